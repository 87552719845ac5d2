#include "io/raster/mosaic.h"

#include "core/pipeline.h"
#include "io/raster/grid.h"
#include "io/raster/likeness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Mosaic *mosaic;
    SourceRequest request;
    char **names, **masks;
    int next;
} Survey;

static ReadResult next_tile(void *argument, void *slot, Error *) {
    Survey *survey = argument;
    *(int *)slot = survey->next;
    return survey->next++ < survey->mosaic->count ? READ_BATCH : READ_END;
}

static bool open_tile(void *argument, void *slot, int, Error *error) {
    const Survey *survey = argument;
    int index = *(int *)slot;
    Tile *tile = &survey->mosaic->tiles[index];
    SourceRequest request = survey->request;
    request.name = survey->names[index];
    request.mask = survey->masks ? survey->masks[index] : NULL;
    if (source_is_stream(request.name))
        return fail_usage(error, "%s: a tile is read more than once, so it cannot be piped",
                          request.name);
    if (source_open(&tile->source, request, error))
        return true;
    if (tile->source.width == 0)
        return fail(error, "%s (any tile of the mosaic may adjoin it, so none is written)",
                    error->message);
    tile->failure = strdup(error->message);
    return tile->failure || fail_memory(error);
}

// Finds the tile's place in the first one's pixels.
static bool locate(const RasterSource *first, Tile *tile, Error *error) {
    const RasterSource *source = &tile->source;
    double map[6];
    if (!grid_map(source->dataset, first->dataset, map))
        return fail(error, "%s: has no geotransform, so it has no place in a mosaic", source->name);
    const char *difference = NULL;
    if (!crs_same(GDALGetSpatialRef(first->dataset), GDALGetSpatialRef(source->dataset)))
        difference = "differ in CRS";
    else if (!(hypot(map[1] - 1, map[4]) * source->width < GRID_TOLERANCE &&
               hypot(map[2], map[5] - 1) * source->height < GRID_TOLERANCE))
        difference = "differ in resolution, rotation or row order";
    else if (!(hypot(map[0] - round(map[0]), map[3] - round(map[3])) < GRID_TOLERANCE))
        difference = "are not a whole number of pixels apart";
    if (difference)
        return fail(error, "%s and %s %s, so they are not tiles of one raster; align them with %s",
                    first->name, source->name, difference, "gdalwarp");
    if (fabs(map[0]) + source->width > MOSAIC_LONGEST_SIDE ||
        fabs(map[3]) + source->height > MOSAIC_LONGEST_SIDE)
        return fail(error, "%s and %s span over %d pixels, the limit of a mosaic", first->name,
                    source->name, MOSAIC_LONGEST_SIDE);
    tile->place = (Region){(int)round(map[0]), (int)round(map[3]), source->width, source->height};
    return true;
}

// The first stays open, for the others to be compared with.
static bool place_tile(void *argument, void *slot, Error *error) {
    const Survey *survey = argument;
    Tile *first = survey->mosaic->tiles;
    Tile *tile = first + *(int *)slot;
    bool fits =
        locate(&first->source, tile, error) && source_is_like(&first->source, &tile->source, error);
    if (tile != first)
        source_suspend(&tile->source);
    return fits;
}

// A little inside it, so that regions meet only if they share a pixel.
static CPLRectObj bounds_of(Region region) {
    return (CPLRectObj){region.left + 0.25, region.top + 0.25, region.left + region.width - 0.25,
                        region.top + region.height - 0.25};
}

static void index_tiles(Mosaic *mosaic) {
    Tile *end = mosaic->tiles + mosaic->count;
    int left = 0;
    int top = 0;
    for (const Tile *tile = mosaic->tiles; tile < end; tile++) {
        left = LESSER(left, tile->place.left);
        top = LESSER(top, tile->place.top);
    }
    for (Tile *tile = mosaic->tiles; tile < end; tile++) {
        tile->place = region_moved(tile->place, -left, -top);
        mosaic->width = GREATER(mosaic->width, tile->place.left + tile->place.width);
        mosaic->height = GREATER(mosaic->height, tile->place.top + tile->place.height);
    }
    CPLRectObj bounds = {0, 0, mosaic->width, mosaic->height};
    mosaic->index = CPLQuadTreeCreate(&bounds, NULL);
    for (Tile *tile = mosaic->tiles; tile < end; tile++) {
        bounds = bounds_of(tile->place);
        CPLQuadTreeInsertWithBounds(mosaic->index, tile, &bounds);
    }
}

bool mosaic_survey(Mosaic *mosaic, SourceRequest request, char **names, char **masks, int count,
                   Error *error) {
    *mosaic = (Mosaic){.tiles = calloc((size_t)count, sizeof(Tile))};
    if (!mosaic->tiles)
        return fail_memory(error);
    mosaic->count = count;
    int threads = LESSER(request.threads, sources_affordable() / PIPELINE_BATCHES_PER_THREAD);
    request.threads = 1;
    Survey survey = {mosaic, request, names, masks, 0};
    Pipeline pipeline = {.job = &survey,
                         .batch_size = sizeof(int),
                         .read = next_tile,
                         .work = open_tile,
                         .write = place_tile};
    StageTimes times = {};
    if (!pipeline_run(&pipeline, GREATER(threads, 1), &times, error))
        return false;
    source_suspend(&mosaic->tiles->source);
    index_tiles(mosaic);
    return true;
}

const Tile **mosaic_tiles_in(const Mosaic *mosaic, Region region, int *count) {
    CPLRectObj bounds = bounds_of(region);
    return (const Tile **)CPLQuadTreeSearch(mosaic->index, &bounds, count);
}

void mosaic_close(Mosaic *mosaic) {
    for (int i = 0; i < mosaic->count; i++) {
        source_close(&mosaic->tiles[i].source);
        free(mosaic->tiles[i].failure);
    }
    free(mosaic->tiles);
    if (mosaic->index)
        CPLQuadTreeDestroy(mosaic->index);
    *mosaic = (Mosaic){};
}
