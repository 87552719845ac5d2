#pragma once
#include "core/geodesy/grid.h"

// False, with nothing to free, unless the file is one plain grid that we read just as PROJ does.
// The caller frees the values.
bool grid_read(const char *path, bool vertical, Grid *grid);
