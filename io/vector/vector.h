// Any of GDAL's vector formats.
#pragma once
#include "io/points/format.h"

extern const PointFormat VECTOR_FORMAT;
