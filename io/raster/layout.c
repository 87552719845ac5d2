#include "io/raster/layout.h"

#include "core/pipeline.h"

enum {
    MIB = 1 << 20,
    TILE_SIDE = 256,
    TILE_UNIT = 16, // TIFF's rule.
    SMALLEST_BATCH_BYTES = MIB / 2,
    BATCHES_OF_LARGE_JOB = 256,
    LARGE_HALO = 16,
    STRIP_READ_BYTES = 4096,      // A strip's row takes a system call in each batch.
    LARGEST_TILE_BYTES = 4 * MIB, // With all its layers.
    LONGEST_SIDE_FOR_HALO = 2048,
    TALLEST_STEP = 2048,
    // The three large uses of memory.
    SWATH_BYTES = 160 * MIB,
    STACK_SWATHS_BYTES = 256 * MIB,
    BATCHES_BYTES = 112 * MIB,
    CACHE_BYTES = 96 * MIB,
    PLAIN_BATCHES_BYTES = 368 * MIB, // In place of those three.
};

static int halve_tile(int side) {
    return ROUND_UP(side / 2, TILE_UNIT);
}

// A multiple of `tile` that is about `wanted`, and no more than covers `extent`.
static int whole_tiles(size_t wanted, int tile, int extent) {
    return (int)ROUND_UP(LESSER(GREATER(wanted, 1), (size_t)extent), (size_t)tile);
}

static size_t side_for_halo(int halo) {
    return (size_t)LESSER(4 * halo, LONGEST_SIDE_FOR_HALO);
}

static void hold_rows(Layout *layout) {
    int step = layout->row_step;
    int height = layout->batch_height;
    bool aligned = layout->halo_y == 0 && layout->canvas.area.top == layout->step_origin &&
                   (step % height == 0 || height % step == 0);
    int rows = aligned ? height : height + 2 * layout->halo_y + step - 1;
    int64_t reached = LESSER((int64_t)layout->height + 2 * layout->halo_y, layout->canvas.height);
    layout->held_rows = ROUND_UP((int)LESSER(rows, reached), step);
}

static void size_batches(Layout *layout, size_t pixels) {
    size_t tile = (size_t)layout->tile_height;
    size_t height = GREATER(side_for_halo(layout->halo_y), tile);
    if (layout->halo_y >= LARGE_HALO && pixels >= 12 * tile * tile)
        height = GREATER(height, 2 * tile);
    layout->batch_width = whole_tiles(GREATER(side_for_halo(layout->halo_x), pixels / height),
                                      layout->tile_width, layout->width);
    height = GREATER(height, pixels / (size_t)layout->batch_width / tile * tile);
    layout->batch_height = whole_tiles(height, layout->tile_height, layout->height);
    hold_rows(layout);
}

// How many columns of a sweep fit in `bytes`.
static size_t columns_within(const Layout *layout, const Inputs *inputs, size_t bytes) {
    size_t pixel = 0;
    for (const RasterSource *s = inputs->sources; s < inputs->sources + inputs->count; s++) {
        size_t planes = (size_t)layout->held_bands + (s->alpha >= 0);
        size_t masks = s->masks == MASKS_PER_BAND || inputs->neighbours ? (size_t)layout->held_bands
                                                                        : s->masks == MASKS_SHARED;
        pixel += planes * (size_t)pixel_bytes(s->type) + masks;
    }
    return bytes / GREATER(pixel, 1) / (size_t)(layout->held_rows + 2 * layout->far_rows);
}

// A deep stack may have no room for a whole block of each input. A shallower one has room for more
// rows, which spares reopening its files.
static void fit_stack_rows(Layout *layout, const Inputs *inputs, size_t bytes) {
    while (layout->row_step > 1 &&
           columns_within(layout, inputs, bytes) < (size_t)layout->batch_width) {
        layout->row_step /= 2;
        hold_rows(layout);
    }
    while (inputs->count > inputs->kept_open && layout->row_step < layout->height &&
           columns_within(layout, inputs, bytes) >= 3 * (size_t)layout->width) {
        layout->row_step *= 2;
        hold_rows(layout);
    }
}

static int panel_width(const Layout *layout, size_t columns, int block_width) {
    if (columns < (size_t)layout->width) {
        if (layout->halo_x == 0 && columns > (size_t)block_width)
            columns -= columns % (size_t)block_width;
        columns -= LESSER(columns, (size_t)(2 * layout->halo_x + layout->batch_width - 1));
    }
    return whole_tiles(columns, layout->batch_width, layout->width);
}

static int row_step(const RasterSource *source) {
    // A VRT's blocks say nothing of its sources', which mostly divide this.
    if (EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(source->dataset)), "VRT"))
        return LESSER(512, source->height);
    return source->block_height <= TALLEST_STEP ? source->block_height : 1;
}

// A GeoTIFF is read in whole blocks, so a few suffice, and reusing them spares page faults.
static size_t cache_bytes(const Layout *layout, const RasterSource *source) {
    size_t block = (size_t)source->block_width * (size_t)source->block_height *
                   (size_t)pixel_bytes(source->type) *
                   (size_t)(source->pixel_interleaved ? GDALGetRasterCount(source->dataset)
                                                      : layout->held_bands);
    return (source->is_geotiff && !source->mask_file.name ? 2 * MIB : CACHE_BYTES) + 2 * block;
}

static int affordable_threads(const Layout *layout, size_t bytes, LayoutRequest request) {
    size_t results = (size_t)layout->batch_width * (size_t)layout->batch_height;
    int slack = request.layers ? 0 : RANK_SLACK;
    size_t inputs = (size_t)(layout->batch_width + 2 * layout->halo_x + slack) *
                    (size_t)(layout->batch_height + 2 * layout->halo_y + slack);
    size_t batch = ((inputs * (bytes + 1) + results * bytes) * (size_t)GREATER(request.layers, 1) +
                    results * bytes) *
                   (size_t)layout->batch_bands;
    // Huge windows get up to 1 GiB, since they need both large batches and every core.
    size_t area = (size_t)request.window.width * (size_t)request.window.height;
    size_t budget = layout->reads_plainly ? PLAIN_BATCHES_BYTES : BATCHES_BYTES;
    budget = GREATER(budget, area * 1024);
    size_t threads = GREATER(budget / batch / PIPELINE_BATCHES_PER_THREAD, 2);
    return (int)LESSER(threads, (size_t)request.threads);
}

static void shrink_tiles(Layout *layout, size_t most_pixels) {
    while ((size_t)layout->tile_width * (size_t)layout->tile_height > most_pixels &&
           layout->tile_width + layout->tile_height > 2 * TILE_UNIT) {
        layout->tile_width = halve_tile(layout->tile_width);
        layout->tile_height = halve_tile(layout->tile_height);
    }
}

static bool has_strips(const RasterSource *source) {
    return source->block_width >= source->width;
}

// A stack's batches are too narrow to take long strips row by row.
static bool reads_plainly(const Inputs *inputs, LayoutRequest request) {
    for (const RasterSource *s = inputs->sources; s < inputs->sources + inputs->count; s++)
        if (!s->plain || inputs->neighbours ||
            (request.layers && has_strips(s) && s->width > TILE_SIDE))
            return false;
    return true;
}

// Small batches stay in a core's cache and touch little fresh memory. A job that is long enough
// for the GPU gets larger ones, which fill the card and take fewer system calls.
static size_t usual_batch_bytes(const Layout *layout, const RasterSource *source) {
    size_t bytes = (size_t)pixel_bytes(source->type);
    size_t share = (size_t)layout->width * (size_t)layout->height / BATCHES_OF_LARGE_JOB * bytes;
    size_t least = SMALLEST_BATCH_BYTES;
    if (!layout->reads_plainly)
        return LESSER(GREATER(share, least), (size_t)MIB);
    if (has_strips(source))
        least = (size_t)STRIP_READ_BYTES * TILE_SIDE;
    size_t most = GREATER(layout->halo_x, layout->halo_y) >= LARGE_HALO ? 3 * MIB : 2 * MIB;
    return LESSER(GREATER(share, least), most);
}

static Layout first_layout(const Inputs *inputs, LayoutRequest request) {
    const RasterSource *source = inputs->sources;
    bool merges_bands = request.layers && inputs->count == 1;
    int bands = merges_bands ? 1 : source->band_count;
    bool few_bands = bands <= LAYOUT_MOST_BATCH_BANDS;
    Canvas canvas = inputs->canvas;
    Layout layout = {
        .canvas = canvas,
        .width = canvas.area.width,
        .height = canvas.area.height,
        .band_count = bands,
        .halo_x = request.window.width / 2,
        .halo_y = request.window.height / 2,
        .tile_width = whole_tiles(TILE_SIDE, TILE_UNIT, canvas.area.width),
        .tile_height = whole_tiles(TILE_SIDE, TILE_UNIT, canvas.area.height),
        .batch_bands = few_bands ? bands : 1,
        .sweep_bands = few_bands || source->pixel_interleaved ? bands : 1,
        .far_rows = request.wraps_rows ? LESSER(request.window.height / 2, canvas.height) : 0,
        .row_step = row_step(source),
        .step_origin = inputs->neighbours ? canvas.area.top : 0,
        .reads_plainly = reads_plainly(inputs, request),
    };
    layout.held_bands = merges_bands ? source->band_count : layout.sweep_bands;
    return layout;
}

Layout layout_plan(const Inputs *inputs, LayoutRequest request) {
    const RasterSource *source = inputs->sources;
    Layout layout = first_layout(inputs, request);
    size_t bytes = (size_t)pixel_bytes(source->type);
    size_t batch_bytes = usual_batch_bytes(&layout, source);
    size_t swath_bytes = request.layers ? STACK_SWATHS_BYTES : SWATH_BYTES;
    if (request.batch_bytes) { // Scales everything, so that a small raster is cut like a huge one.
        batch_bytes = request.batch_bytes;
        swath_bytes = LESSER(swath_bytes, 32 * batch_bytes);
    }
    if (layout.reads_plainly)
        swath_bytes = SIZE_MAX;
    size_t pixel = bytes * (size_t)layout.batch_bands * (size_t)GREATER(request.layers, 1);
    shrink_tiles(&layout, LESSER(batch_bytes, LARGEST_TILE_BYTES / pixel));
    size_t pixels = batch_bytes / pixel;
    size_batches(&layout, pixels);

    // Every panel would decode the strips again, so lower tiles are tried first.
    while (has_strips(source) && layout.tile_height > TILE_UNIT &&
           layout.tile_height > 4 * layout.halo_y &&
           columns_within(&layout, inputs, swath_bytes) < (size_t)source->width) {
        layout.tile_height = halve_tile(layout.tile_height);
        size_batches(&layout, pixels);
    }
    if (request.layers)
        fit_stack_rows(&layout, inputs, swath_bytes);
    layout.panel_width =
        panel_width(&layout, columns_within(&layout, inputs, swath_bytes), source->block_width);
    layout.threads = affordable_threads(&layout, bytes, request);
    layout.cache_bytes = cache_bytes(&layout, source);
    return layout;
}

Region layout_in_canvas(const Layout *layout, Region region) {
    return region_moved(region, layout->canvas.area.left, layout->canvas.area.top);
}

Region layout_with_halo(const Layout *layout, Region region) {
    region = layout_in_canvas(layout, region);
    return (Region){region.left - layout->halo_x, region.top - layout->halo_y,
                    region.width + 2 * layout->halo_x, region.height + 2 * layout->halo_y};
}

// Steps `*at` within its group of `group` below `end`, or else back to the group's start.
static bool step_within(int *at, int step, int group, int end) {
    int start = *at - *at % group;
    bool more = step < LESSER(group - (*at - start), end - *at);
    *at = more ? *at + step : start;
    return more;
}

bool layout_next(const Layout *layout, Piece *piece) {
    Region *region = &piece->region;
    int bands = layout->band_count;
    bool more =
        region->width == 0 ||
        step_within(&piece->first_band, layout->batch_bands, layout->sweep_bands, bands) ||
        step_within(&region->left, layout->batch_width, layout->panel_width, layout->width) ||
        step_within(&region->top, layout->batch_height, layout->height, layout->height) ||
        step_within(&region->left, layout->panel_width, layout->width, layout->width) ||
        step_within(&piece->first_band, layout->sweep_bands, bands, bands);
    region->width = LESSER(layout->batch_width, layout->width - region->left);
    region->height = LESSER(layout->batch_height, layout->height - region->top);
    return more;
}
