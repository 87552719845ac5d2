#include "io/heights/cells.h"

#include "io/raster/grid.h"

#include <cpl_conv.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_CELLS = 8192,          // With its results, a batch stays in a core's cache.
    USUAL_PANEL_CELLS = 1 << 20, // Enough strips for several threads to decode.
    MOST_PANEL_BYTES = 128 << 20,
    WIDEST_PANEL = 1 << 17, // A batch has at least one of its rows.
    LEAST_CACHE_BYTES = 16 << 20,
};

// In whole blocks, unless even one is too large.
static int fit(int64_t most, int block, int extent) {
    int64_t fitted = most >= extent ? extent : most >= block ? most - most % block : most;
    return (int)GREATER(fitted, 1);
}

void cells_plan(HeightGrid *grid) {
    const RasterSource *source = &grid->source;
    int bands = source->pixel_interleaved ? GDALGetRasterCount(source->dataset) : 1;
    int64_t cell_bytes = (int64_t)pixel_bytes(source->type) * bands;
    int64_t most_cells = MOST_PANEL_BYTES / cell_bytes;
    int block_height = LESSER(source->block_height, source->height);
    int64_t widest = GREATER(most_cells / block_height, source->block_width);
    int width = fit(LESSER(widest, WIDEST_PANEL), source->block_width, source->width);
    int64_t rows = width < source->width ? 0 : USUAL_PANEL_CELLS / width;
    grid->panel_width = width;
    grid->panel_height =
        fit(LESSER(GREATER(rows, block_height), most_cells / width), block_height, source->height);
    // A mask is read after the pixels, and may need their blocks again.
    int64_t cached = source->masks == MASKS_NONE ? 0 : (int64_t)width * grid->panel_height;
    double block = (double)source->block_width * source->block_height;
    if (!CPLGetConfigOption("GDAL_CACHEMAX", NULL))
        gdal_allow_cache(LEAST_CACHE_BYTES + cached * cell_bytes +
                         (int64_t)fmin(2 * block * (double)cell_bytes, 0x1p40));
}

static bool patch_reserve(Patch *patch, const RasterSource *source, Error *error) {
    size_t size = patch_size(patch);
    return buffer_reserve(&patch->pixels, size * (size_t)pixel_bytes(source->type), error) &&
           (source->masks == MASKS_NONE || buffer_reserve(&patch->mask, size, error));
}

void patch_free(Patch *patch) {
    buffer_free(&patch->pixels);
    buffer_free(&patch->mask);
}

static ReadResult next_panel(HeightGrid *grid, Error *error) {
    const RasterSource *source = &grid->source;
    Patch *panel = &grid->panel;
    Region next = {.left = panel->region.left + panel->region.width, .top = panel->region.top};
    if (next.left == source->width)
        next = (Region){.top = next.top + panel->region.height};
    if (next.top == source->height)
        return READ_END;
    next.width = LESSER(grid->panel_width, source->width - next.left);
    next.height = LESSER(grid->panel_height, source->height - next.top);
    panel->region = next;
    grid->next_row = 0;
    size_t pitch = (size_t)next.width;
    bool ok = patch_reserve(panel, source, error) &&
              source_read(source, 0, 1, next, panel->pixels.data, pitch, 0, error) &&
              (source->masks == MASKS_NONE ||
               source_read_mask(source, 0, next, panel->mask.data, pitch, error));
    return ok ? READ_BATCH : READ_FAILED;
}

static bool cut_patch(HeightGrid *grid, PointBatch *batch, Error *error) {
    Cells *own = batch_own(&batch->reader_own, sizeof *own, error);
    if (!own)
        return false;
    const RasterSource *source = &grid->source;
    Patch *patch = &own->patch;
    Region panel = grid->panel.region;
    size_t width = (size_t)panel.width;
    size_t bytes = (size_t)pixel_bytes(source->type);
    size_t asked = grid->request->batch_bytes;
    size_t rows = DIVIDE_UP(asked ? DIVIDE_UP(asked, bytes) : BATCH_CELLS, width);
    patch->region = (Region){panel.left, panel.top + grid->next_row, panel.width,
                             (int)LESSER(rows, (size_t)(panel.height - grid->next_row))};
    if (!patch_reserve(patch, source, error))
        return false;
    size_t first = (size_t)grid->next_row * width;
    size_t size = patch_size(patch);
    memcpy(patch->pixels.data, (char *)grid->panel.pixels.data + first * bytes, size * bytes);
    if (source->masks != MASKS_NONE)
        memcpy(patch->mask.data, (char *)grid->panel.mask.data + first, size);
    grid->next_row += patch->region.height;
    batch->offset = bytes * ((uint64_t)panel.top * (uint64_t)source->width +
                             (uint64_t)panel.left * (uint64_t)panel.height + first);
    batch->share = (double)size / source->width / source->height;
    return true;
}

ReadResult cells_read(HeightGrid *grid, PointBatch *batch, Error *error) {
    ReadResult result =
        grid->next_row < grid->panel.region.height ? READ_BATCH : next_panel(grid, error);
    return result == READ_BATCH && !cut_patch(grid, batch, error) ? READ_FAILED : result;
}

static void find_valid(const RasterSource *source, const Patch *patch, uint8_t *states) {
    size_t size = patch_size(patch);
    const uint8_t *mask = patch->mask.data;
    memset(states, CELL_VALID, size);
    for (size_t i = 0; source->masks != MASKS_NONE && i < size; i++)
        states[i] = mask[i] ? CELL_VALID : CELL_HOLE;
    ISA_PICK(nodata_scan)
    (source->type, source->bands->nodata.matches, patch->pixels.data, size, states);
}

static void widen(const RasterSource *source, const Patch *patch, double *values) {
    size_t size = patch_size(patch);
    if (source->type != PIXEL_I8) // Which older versions of GDAL take for unsigned.
        GDALCopyWords64(patch->pixels.data, source->gdal_type, pixel_bytes(source->type), values,
                        GDT_Float64, sizeof *values, (GPtrDiff_t)size);
    for (size_t i = 0; source->type == PIXEL_I8 && i < size; i++)
        values[i] = ((const int8_t *)patch->pixels.data)[i];
}

// A rounded cell size can put the centres of a last row just beyond a pole.
static void stop_at_poles(const HeightGrid *grid, double *latitudes, size_t count) {
    const Axis *axis = &grid->request->from->axes[0];
    if (!frame_is_geographic(grid->request->from))
        return;
    double pole = axis->limit / axis->unit;
    double farthest = pole + GRID_TOLERANCE * fabs(grid->transform[5]);
    for (size_t i = 0; i < count; i++) {
        double size = fabs(latitudes[i]);
        latitudes[i] = copysign(size > pole && size < farthest ? pole : size, latitudes[i]);
    }
}

bool cells_decode(const void *file, PointBatch *batch, Error *error) {
    const HeightGrid *grid = file;
    Cells *own = batch->reader_own;
    size_t size = patch_size(&own->patch);
    if (!batch_reserve(batch, size, error) || !buffer_reserve(&own->states, size, error) ||
        !buffer_reserve(&own->cells, size * sizeof(uint32_t), error))
        return false;
    uint8_t *states = own->states.data;
    uint32_t *cells = own->cells.data;
    Points points = points_in_file_order(batch->points, grid->request->from);
    find_valid(&grid->source, &own->patch, states);
    widen(&grid->source, &own->patch, points.z);
    Region region = own->patch.region;
    double transform[6];
    memcpy(transform, grid->transform, sizeof transform);
    double scale = grid->scale, offset = grid->offset;
    size_t count = 0;
    uint32_t cell = 0;
    for (int row = region.top; row < region.top + region.height; row++) {
        double x = transform[0] + (row + 0.5) * transform[2];
        double y = transform[3] + (row + 0.5) * transform[5];
        for (int column = region.left; column < region.left + region.width; column++, cell++) {
            points_set(points, count,
                       point_of(x + (column + 0.5) * transform[1],
                                y + (column + 0.5) * transform[4],
                                points.z[cell] * scale + offset));
            cells[count] = cell;
            count += states[cell] == CELL_VALID;
        }
    }
    batch->count = count;
    stop_at_poles(grid, batch->points.x, count);
    return true;
}

void cells_release(PointBatch *batch) {
    Cells *own = batch->reader_own;
    if (!own)
        return;
    patch_free(&own->patch);
    buffer_free(&own->states);
    buffer_free(&own->cells);
    free(own);
}
