// Text from any other kind of file: a header, the coordinates, then the attributes.
#pragma once
#include "io/points/format.h"

extern const PointWriter TEXT_WRITER;
