#include "io/raster/neighbours.h"

#include <cpl_conv.h>
#include <stdlib.h>
#include <string.h>

enum { SEARCH_PIXELS = 1 << 22 };

static size_t bytes_of(const Neighbours *neighbours) {
    return (size_t)pixel_bytes(neighbours->source->type);
}

// The same planes, from a later band, row and column on.
static Planes planes_from(Planes planes, size_t bytes, int band, int x, int y) {
    size_t at = (size_t)band * planes.band_stride + (size_t)y * planes.pitch + (size_t)x;
    planes.pixels += at * bytes;
    planes.masks += at;
    return planes;
}

static void mask_matches(PixelType type, Nodata nodata, const void *pixels, size_t count,
                         uint8_t *mask, uint8_t *restrict state) {
    memset(state, CELL_VALID, count);
    if (ISA_PICK(nodata_scan)(type, nodata, pixels, count, state))
        for (size_t i = 0; i < count; i++)
            mask[i] = state[i] == CELL_VALID ? mask[i] : 0;
}

// `region` is in the source's own pixels. Alpha goes into the masks, and nodata if `masks_nodata`.
static bool read_source(Neighbours *neighbours, const RasterSource *source, Region region,
                        Planes planes, bool masks_nodata, Error *error) {
    static const Nodata ZERO = {.present = true};
    size_t bytes = bytes_of(neighbours);
    size_t width = (size_t)region.width;
    Buffer *alpha = &neighbours->alpha;
    if (!buffer_reserve(&neighbours->state, width, error) ||
        !source_read(source, planes.first_band, planes.band_count, region, planes.pixels,
                     planes.pitch, planes.band_stride, error))
        return false;
    if (source->alpha >= 0 &&
        !(buffer_reserve(alpha, width * (size_t)region.height * bytes, error) &&
          source_read(source, source->alpha, 1, region, alpha->data, width, 0, error)))
        return false;
    for (int i = 0; i < planes.band_count; i++) {
        int band = planes.first_band + i;
        if (!source_read_mask(source, band, region, planes_from(planes, bytes, i, 0, 0).masks,
                              planes.pitch, error))
            return false;
        for (int y = 0; y < region.height; y++) {
            Planes row = planes_from(planes, bytes, i, 0, y);
            if (masks_nodata)
                mask_matches(source->type, source->bands[band].nodata.matches, row.pixels, width,
                             row.masks, neighbours->state.data);
            if (source->alpha >= 0)
                mask_matches(source->type, ZERO, (uint8_t *)alpha->data + (size_t)y * width * bytes,
                             width, row.masks, neighbours->state.data);
        }
    }
    return true;
}

// Reads a region of the mosaic into the scratch, where it points the planes.
static bool read_neighbour(Neighbours *neighbours, Neighbour *neighbour, Region region,
                           Planes *planes, Error *error) {
    planes->pitch = (size_t)region.width;
    planes->band_stride = planes->pitch * (size_t)region.height;
    size_t pixels = planes->band_stride * (size_t)planes->band_count;
    if (!buffer_reserve(&neighbours->scratch, pixels * (bytes_of(neighbours) + 1), error))
        return false;
    planes->pixels = neighbours->scratch.data;
    planes->masks = planes->pixels + pixels * bytes_of(neighbours);
    RasterSource *source = &neighbour->source;
    Region place = neighbour->tile->place;
    bool was_open = source->dataset != NULL;
    bool read = (was_open || source_resume(source, error)) &&
                read_source(neighbours, source, region_moved(region, -place.left, -place.top),
                            *planes, true, error);
    if (!was_open && neighbours->open_count == neighbours->most_open)
        source_suspend(source);
    else
        neighbours->open_count += !was_open;
    return read ||
           fail(error, "%s: needs its neighbour %s", neighbours->source->name, error->message);
}

// Copies each run of valid pixels; unless it `wins`, only onto invalid ones.
static void lay_row(Planes from, Planes to, size_t width, size_t bytes, bool wins) {
    for (size_t x = 0; x < width; x++) {
        size_t start = x;
        while (x < width && from.masks[x] && (wins || !to.masks[x]))
            x++;
        memcpy(to.pixels + start * bytes, from.pixels + start * bytes, (x - start) * bytes);
        memcpy(to.masks + start, from.masks + start, x - start);
    }
}

static bool lay_neighbour(Neighbours *neighbours, Neighbour *neighbour, Region region,
                          Planes planes, Error *error) {
    Region part = region_overlap(region, neighbour->tile->place);
    Planes read = planes;
    if (part.width && !read_neighbour(neighbours, neighbour, part, &read, error))
        return false;
    size_t bytes = bytes_of(neighbours);
    for (int band = 0; band < planes.band_count; band++)
        for (int y = 0; y < part.height; y++)
            lay_row(planes_from(read, bytes, band, 0, y),
                    planes_from(planes, bytes, band, part.left - region.left,
                                part.top - region.top + y),
                    (size_t)part.width, bytes, neighbour->tile > neighbours->tile);
    return true;
}

bool neighbours_read(Neighbours *neighbours, Region region, Planes planes, Error *error) {
    size_t bytes = bytes_of(neighbours);
    for (int band = 0; band < planes.band_count; band++)
        for (int y = 0; y < region.height; y++)
            memset(planes_from(planes, bytes, band, 0, y).masks, 0, (size_t)region.width);
    Region place = neighbours->tile->place;
    Region own = region_overlap(region, place);
    bool ok =
        !own.width ||
        read_source(neighbours, neighbours->source, region_moved(own, -place.left, -place.top),
                    planes_from(planes, bytes, 0, own.left - region.left, own.top - region.top),
                    neighbours->overlap || neighbours->nodata_clashes, error);
    // The tile goes first, so that a pixel that is valid nowhere keeps its own bits.
    Neighbour *list = neighbours->list;
    for (int i = neighbours->count - 1; ok && i >= 0; i--)
        ok = list[i].tile > neighbours->tile ||
             lay_neighbour(neighbours, &list[i], region, planes, error);
    for (int i = 0; ok && i < neighbours->count; i++)
        ok = list[i].tile < neighbours->tile ||
             lay_neighbour(neighbours, &list[i], region, planes, error);
    return ok;
}

// What windows reach: up to four regions of the mosaic, where they wrap both ways.
enum { REACH_REGIONS = 4 };

static void find_reach(NeighboursRequest request, Region reach[REACH_REGIONS]) {
    Region whole = {0, 0, request.mosaic->width, request.mosaic->height};
    Region padded = request.mosaic->tiles[request.tile].place;
    padded = region_moved(padded, -(request.window.width / 2), -(request.window.height / 2));
    padded.width += request.window.width - 1;
    padded.height += request.window.height - 1;
    int right = request.wraps_x ? (padded.left < 0 ? whole.width : -whole.width) : 0;
    int down = request.wraps_y ? (padded.top < 0 ? whole.height : -whole.height) : 0;
    for (int i = 0; i < REACH_REGIONS; i++) {
        int64_t left = (int64_t)padded.left + (i & 1 ? right : 0);
        int64_t top = (int64_t)padded.top + (i & 2 ? down : 0);
        bool exists = (right || !(i & 1)) && (down || !(i & 2));
        Region moved = {(int)left, (int)top, (int)LESSER(padded.width, whole.width - left),
                        (int)LESSER(padded.height, whole.height - top)};
        reach[i] = exists ? region_overlap(moved, whole) : (Region){};
    }
}

static bool add_neighbour(Neighbours *neighbours, const Tile *tile, Error *error) {
    if (tile->failure)
        return fail(error, "%s: needs its neighbour %s: %s", neighbours->source->name,
                    tile->source.name, tile->failure);
    size_t size = (size_t)tile->source.band_count * sizeof(SourceBand);
    SourceBand *bands = malloc(size);
    if (!bands)
        return fail_memory(error);
    Neighbour *neighbour = &neighbours->list[neighbours->count++];
    *neighbour = (Neighbour){tile, tile->source};
    neighbour->source.bands = memcpy(bands, tile->source.bands, size);
    neighbours->overlap |= region_overlap(tile->place, neighbours->tile->place).width > 0;
    neighbours->masks = GREATER(neighbours->masks, tile->source.masks);
    return true;
}

static bool is_in_any(const Tile *tile, const Region *regions, int count) {
    bool found = false;
    for (int i = 0; i < count; i++)
        found |= region_overlap(tile->place, regions[i]).width > 0;
    return found;
}

// Adds the tiles in the last of the regions that are in none before it.
static bool add_neighbours(Neighbours *neighbours, const Mosaic *mosaic, const Region *reach,
                           int last, Error *error) {
    int count = 0;
    const Tile **tiles = mosaic_tiles_in(mosaic, reach[last], &count);
    Neighbour *list =
        reallocarray(neighbours->list, (size_t)neighbours->count + (size_t)count + 1, sizeof *list);
    neighbours->list = list ? list : neighbours->list;
    bool ok = list || fail_memory(error);
    for (int i = 0; ok && i < count; i++)
        ok = tiles[i] == neighbours->tile || is_in_any(tiles[i], reach, last) ||
             add_neighbour(neighbours, tiles[i], error);
    CPLFree((void *)tiles);
    return ok;
}

static bool search_for_clash(Neighbours *neighbours, Neighbour *neighbour, int band, Region region,
                             Error *error) {
    const RasterSource *source = neighbours->source;
    Nodata nodata = source->bands[band].nodata.matches;
    size_t width = (size_t)region.width;
    for (int rows = 0; nodata.present && region.height > 0; region.height -= rows) {
        rows = LESSER(region.height, SEARCH_PIXELS / region.width + 1);
        Planes read = {band, .band_count = 1};
        if (!read_neighbour(neighbours, neighbour,
                            (Region){region.left, region.top, region.width, rows}, &read, error))
            return false;
        for (int y = 0; y < rows; y++) {
            Planes row = planes_from(read, bytes_of(neighbours), 0, 0, y);
            uint8_t *state = memset(neighbours->state.data, CELL_VALID, width);
            ISA_PICK(nodata_scan)(source->type, nodata, row.pixels, width, state);
            for (size_t x = 0; x < width; x++)
                neighbours->nodata_clashes |= row.masks[x] && state[x] != CELL_VALID;
        }
        region.top += rows;
    }
    return true;
}

static bool compare_nodata(Neighbours *neighbours, Neighbour *neighbour, const Region *reach,
                           Error *error) {
    for (int band = 0; band < neighbours->source->band_count; band++) {
        if (nodata_same(neighbours->source->bands[band].nodata.matches,
                        neighbour->source.bands[band].nodata.matches))
            continue;
        neighbours->masks = MASKS_PER_BAND;
        for (int i = 0; i < REACH_REGIONS; i++)
            if (!search_for_clash(neighbours, neighbour, band,
                                  region_overlap(reach[i], neighbour->tile->place), error))
                return false;
    }
    return true;
}

static int in_mosaic_order(const void *first, const void *second) {
    return (int)(((const Neighbour *)first)->tile - ((const Neighbour *)second)->tile);
}

bool neighbours_open(Neighbours *neighbours, const RasterSource *source, NeighboursRequest request,
                     Error *error) {
    *neighbours =
        (Neighbours){source, &request.mosaic->tiles[request.tile], .most_open = request.most_open};
    Region reach[REACH_REGIONS];
    find_reach(request, reach);
    for (int i = 0; i < REACH_REGIONS; i++)
        if (reach[i].width && !add_neighbours(neighbours, request.mosaic, reach, i, error))
            return false;
    qsort(neighbours->list, (size_t)neighbours->count, sizeof(Neighbour), in_mosaic_order);
    for (int i = 0; i < neighbours->count; i++)
        if (!compare_nodata(neighbours, &neighbours->list[i], reach, error))
            return false;
    return true;
}

void neighbours_close(Neighbours *neighbours) {
    for (int i = 0; i < neighbours->count; i++) {
        source_suspend(&neighbours->list[i].source);
        free(neighbours->list[i].source.bands);
    }
    free(neighbours->list);
    buffer_free(&neighbours->scratch);
    buffer_free(&neighbours->alpha);
    buffer_free(&neighbours->state);
    *neighbours = (Neighbours){};
}
