// LAS 1.0 to 1.4, and its compressed forms LAZ and COPC.
#pragma once
#include "io/points/format.h"

extern const PointFormat LAS_FORMAT;

// Such as "3.4.3", or why there is none.
const char *laszip_version(void);
