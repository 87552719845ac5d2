// The files that a raster is read from, so that no output replaces one.
#pragma once
#include <gdal.h>

// Includes those behind nested VRTs. Ends in NULL; free it with CSLDestroy.
char **files_of(GDALDatasetH dataset);

bool is_named_vrt(const char *path);
// The same of all the VRTs among these names, which end in NULL.
char **files_behind_vrts(char *const *names);
