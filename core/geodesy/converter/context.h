// A PROJ context that prints nothing, and keeps its last complaint. For one thread at a time.
#pragma once
#include "core/error.h"

#include <proj.h>

typedef struct {
    PJ_CONTEXT *proj;
    char complaint[256];
} Context;

// The context must not move afterwards. Without `uses_files` it finds neither database nor grids.
bool context_open(Context *context, bool uses_files, Error *error);
// The CRS's name, or `otherwise` where it has none, as when it comes from a PROJ string.
const char *crs_name_or(const PJ *crs, const char *otherwise);
void context_close(Context *context); // Accepts a zeroed one.
// Why the last call failed.
const char *context_complaint(Context *context);
