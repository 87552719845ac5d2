// Outputs on GDAL's /vsi file systems, which are built in a local folder and copied at the end.
#pragma once
#include "io/output.h"

// Whether a file that is not empty has this name.
bool virtual_exists(const char *path);
// Refuses, before any work, what could not be written or must not be replaced.
bool virtual_may_write(const char *path, const OutputRules *rules, Error *error);
// Copies what the folder holds: the file that `path` names last, the others beside it.
bool virtual_deliver(const char *folder, const char *path, const OutputRules *rules, Error *error);
