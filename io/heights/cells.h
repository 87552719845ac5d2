// A raster's cells, cut into batches so that memory is bounded and each block is decoded once.
//
// They come row by row. Only where a row of blocks is too large to hold is it taken in panels, from
// left to right. The order never depends on the size of a batch.
#pragma once
#include "core/pipeline.h"
#include "io/points/batch.h"
#include "io/raster/source.h"

// Some whole rows of a panel, as they are stored.
typedef struct {
    Region region;
    Buffer pixels, mask;
} Patch;

static inline size_t patch_size(const Patch *patch) {
    return (size_t)patch->region.width * (size_t)patch->region.height;
}

typedef struct {
    RasterSource source;
    const PointRequest *request;
    double transform[6];
    char *crs;
    double height_unit; // In metres, or 0.
    double scale, offset;
    int panel_width, panel_height;
    Patch panel;
    int next_row; // Within the panel.
} HeightGrid;

// A batch's reader_own.
typedef struct {
    Patch patch;
    Buffer states;
    Buffer cells; // For each point, the index of its cell in the patch, as uint32_t.
} Cells;

void cells_plan(HeightGrid *grid);
ReadResult cells_read(HeightGrid *grid, PointBatch *batch, Error *error);
bool cells_decode(const void *file, PointBatch *batch, Error *error);
void cells_release(PointBatch *batch);
void patch_free(Patch *patch);
