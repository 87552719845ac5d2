// GDAL for a program that does not link it, because loading it would slow the start of every job.
// Once it is loaded, its C functions are called as usual. Any thread may call these.
#pragma once
#include "io/gdal/library.h"

// Only loads it: no driver is registered.
bool gdal_load(Error *error);
// Loads it and calls gdal_start, the first time; and gdal_watch.
bool gdal_require(const FormatOptions *options, Error *error);
