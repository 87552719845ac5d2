#pragma once
#include "io/points/format.h"

extern const PointWriter LAS_WRITER;   // From any kind.
extern const PointWriter LAS_REWRITER; // From LAS, keeping all that it has.
