#include "io/raster/inputs.h"

#include "io/raster/description.h"
#include "io/raster/grid.h"
#include "io/raster/likeness.h"

#include <cpl_string.h>
#include <math.h>
#include <stdlib.h>

enum {
    OPEN_BLOCKS_BYTES = 64 << 20, // An open file holds on to a block.
};

static int affordable_open(const RasterSource *source) {
    size_t block = (size_t)source->block_width * (size_t)source->block_height *
                   (size_t)pixel_bytes(source->type) * (size_t)GDALGetRasterCount(source->dataset);
    size_t count = LESSER((size_t)sources_affordable(), OPEN_BLOCKS_BYTES / block);
    return (int)GREATER(count, 1);
}

static bool is_like(const RasterSource *first, const RasterSource *other, Error *error) {
    const char *grid = grid_difference(first->dataset, other->dataset, false);
    grid = grid ? grid : grid_difference(other->dataset, first->dataset, false);
    if (grid)
        return fail(error, "%s and %s differ in grid, namely in %s; align them with gdalwarp",
                    first->name, other->name, grid);
    return source_is_like(first, other, error);
}

static bool holds_quantities(const RasterSource *source, Error *error) {
    for (int i = 0; i < source->band_count; i++)
        if (band_has_classes(source->bands[i].handle))
            return fail(error,
                        "%s: band %d has a colour table, category names or a thematic attribute "
                        "table, so it may hold classes; use --stat mode for those, or --stat "
                        "median if it holds quantities",
                        source->name, source->bands[i].number);
    return true;
}

bool inputs_add(Inputs *inputs, SourceRequest request, Error *error) {
    RasterSource *sources =
        reallocarray(inputs->sources, (size_t)inputs->count + 1, sizeof *sources);
    if (!sources)
        return fail_memory(error);
    inputs->sources = sources;
    RasterSource *source = &sources[inputs->count++];
    if (!source_open(source, request, error) ||
        !(inputs->accepts_classes || holds_quantities(source, error)) ||
        !(source == sources || is_like(sources, source, error)))
        return false;
    inputs->files = CSLInsertStrings(inputs->files, -1, source->files);
    if (source == sources) {
        inputs->kept_open = affordable_open(source);
        inputs->canvas =
            (Canvas){source->width, source->height, {0, 0, source->width, source->height}};
    } else {
        description_dispute(sources, source);
    }
    if (inputs->count > inputs->kept_open)
        source_suspend(source);
    return true;
}

bool inputs_bands_are_alike(const Inputs *inputs, Error *error) {
    const RasterSource *source = inputs->sources;
    for (int i = 1; i < source->band_count; i++)
        if (!band_same_scaling(&source->bands[0], &source->bands[i]))
            return fail(error, "%s: bands %d and %d differ in scale or offset", source->name,
                        source->bands[0].number, source->bands[i].number);
    return true;
}

bool inputs_span_globe(const Inputs *inputs) {
    double pixel = inputs->sources->pixel_degrees;
    // Files often round the pixel size.
    return fabs(pixel * inputs->canvas.width - 360) < pixel / 4;
}

void inputs_close(Inputs *inputs) {
    for (int i = 0; i < inputs->count; i++)
        source_close(&inputs->sources[i]);
    free(inputs->sources);
    CSLDestroy(inputs->files);
    *inputs = (Inputs){};
}
