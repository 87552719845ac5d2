// Text tables: the results replace the coordinates, and all else passes through byte for byte.
#pragma once
#include "io/points/format.h"

extern const PointFormat TEXT_FORMAT;
extern const PointWriter TEXT_REWRITER;
