// GDAL lists a file's folder on every open, to find sidecars. With many tiles in one folder, this
// lists it once.
#pragma once

// For GDALOpenEx: the folder's names without the other TIFFs and their sidecars, or NULL to leave
// the search to GDAL. From any thread. Free it with CSLDestroy.
char **siblings_of(const char *path);
