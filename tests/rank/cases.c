#include "tests/rank/cases.h"

#include "core/rank/pixel.h"
#include "tests/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int below(uint64_t *random, int limit) {
    return (int)(random_next(random) % (uint64_t)limit);
}

static bool one_in(uint64_t *random, int odds) {
    return below(random, odds) == 0;
}

static PixelBits from_double(PixelType type, double value) {
    PixelBits bits = (PixelBits)(int64_t)fmax(-1e18, fmin(1e18, value));
    float narrow = (float)value;
    if (pixel_is_float(type))
        memcpy(&bits, type == PIXEL_F32 ? (void *)&narrow : &value, (size_t)pixel_bytes(type));
    return bits & UINT64_MAX >> (64 - 8 * pixel_bytes(type));
}

// Zeros, subnormals, infinities and the largest values of either sign, and their neighbours.
static PixelBits extreme(PixelType type, uint64_t *random) {
    PixelBits sign = (PixelBits)1 << (8 * pixel_bytes(type) - 1);
    PixelBits largest = pixel_is_float(type) ? from_double(type, INFINITY) : sign - 1;
    PixelBits step = (PixelBits)below(random, 3);
    return (one_in(random, 2) ? sign : 0) | (one_in(random, 2) ? step : largest - step);
}

typedef enum { NOISE, EXTREMES, FEW_VALUES, TERRAIN, PLATEAUS, TEXTURE_KINDS } Texture;

static PixelBits make_pixel(PixelType type, Texture texture, int x, int y, uint64_t *random) {
    switch (texture) {
    case EXTREMES:
        return extreme(type, random);
    case FEW_VALUES:
        return from_double(type, below(random, 5) - 2);
    case TERRAIN:
        return from_double(type, 60 * sin(x * 0.05) * cos(y * 0.07) + random_fraction(random));
    case PLATEAUS:
        return from_double(type, (x / 23 + y / 9) % 3 == 0 ? 7 : -100);
    default:
        return random_next(random) >> (64 - 8 * pixel_bytes(type));
    }
}

static void make_footprint(Case *test_case, uint64_t *random) {
    Window *window = &test_case->filter.window;
    Error error;
    assert_true(
        buffer_reserve(&test_case->cells, (size_t)window->width * (size_t)window->height, &error));
    uint8_t *cells = test_case->cells.data;
    bool circle = one_in(random, 2);
    int radius = window->width / 2;
    for (int i = 0; i < window->width * window->height; i++) {
        int dx = i % window->width - radius;
        int dy = i / window->width - window->height / 2;
        cells[i] = circle ? dx * dx + dy * dy <= radius * radius : one_in(random, 2);
    }
    cells[below(random, window->width * window->height)] |= !circle;
    window->cells = cells;
}

static void make_window(Case *test_case, uint64_t *random) {
    Window *window = &test_case->filter.window;
    int reach = one_in(random, 60) ? 140 : one_in(random, 4) ? 24 : 8;
    window->width = 2 * below(random, reach) + 1;
    window->height = one_in(random, 5) ? 2 * below(random, reach) + 1 : window->width;
    if (one_in(random, 5))
        make_footprint(test_case, random);
}

static void make_statistic(RankFilter *filter, uint64_t *random) {
    static const uint32_t DENOMINATORS[] = {1, 4, 100, 1000, RANK_LARGEST_DENOMINATOR};
    bool median = one_in(random, 2);
    filter->denominator = median ? 2 : DENOMINATORS[below(random, COUNT_OF(DENOMINATORS))];
    filter->numerator = median ? 1 : (uint32_t)below(random, (int)filter->denominator + 1);
    filter->method = one_in(random, 2) ? METHOD_LINEAR : (Method)below(random, 3);
    if (one_in(random, 8)) { // The minimum or maximum.
        filter->denominator = 1;
        filter->numerator = one_in(random, 2);
    }
    if (one_in(random, 5))
        filter->statistic = filter->layers && one_in(random, 2) ? STAT_SORT : STAT_MODE;
    filter->holes = (Holes)below(random, 3);
    uint32_t count = rank_value_count(filter);
    filter->min_valid = one_in(random, 6) ? 1 + (uint32_t)below(random, (int)count + 1) : 1;
    filter->despike = !filter->layers && one_in(random, 8);
    filter->despike_threshold =
        one_in(random, 2) ? below(random, 4) : 1e9 * random_fraction(random);
    filter->has_nodata = one_in(random, 2);
    filter->has_fill = filter->has_nodata || one_in(random, 2);
    filter->nodata = filter->fill = from_double(filter->type, below(random, 2));
}

// Slack is filled like the rest, so that a kernel which lets it into a result is caught.
static void fill_block(Case *test_case, Texture texture, int hole_odds, uint64_t *random) {
    const RankFilter *filter = &test_case->filter;
    RankBlock *block = &test_case->block;
    size_t cells = block->layer_stride * (size_t)GREATER(filter->layers, 1);
    for (size_t i = 0; i < cells; i++) {
        PixelBits pixel = make_pixel(filter->type, texture, (int)(i % block->pitch),
                                     (int)(i / block->pitch), random);
        bool is_float = pixel_is_float(filter->type);
        double value = is_float ? pixel_real(filter->type, pixel) : 1;
        bool is_nodata = pixel == filter->nodata || (filter->nodata == 0 && value == 0);
        if (isnan(value) || (filter->has_nodata && is_nodata))
            pixel = from_double(filter->type, 3);
        bool invalid = hole_odds && (one_in(random, abs(hole_odds)) != (hole_odds < 0));
        block->state[i] = invalid ? (uint8_t)(CELL_OUTSIDE + one_in(random, 4)) : CELL_VALID;
        pixel_store(filter->type, block->pixels, i,
                    invalid && is_float ? from_double(filter->type, NAN) : pixel);
    }
    block->has_invalid = hole_odds != 0;
    memset(block->results, 0xa5, rank_plane_bytes(block, filter, PLANE_RESULTS));
}

static RankRequest make_request(const RankFilter *filter, uint64_t *random) {
    RankRequest request = {.width = 1 + below(random, one_in(random, 6) ? 3 : 150),
                           .height = 1 + below(random, one_in(random, 6) ? 3 : 45),
                           .result_valid = one_in(random, 2),
                           .counts = one_in(random, 3)};
    if (one_in(random, 10)) { // Past a strip of the widest vectors.
        request.width += one_in(random, 4) ? 4100 : 2200;
        request.height = 1 + request.height % 9;
    } else if (one_in(random, 20)) { // Past a selector's tile.
        request.width += 150;
        request.height += 250;
    }
    if (filter->window.width > 50 || filter->window.height > 50)
        request.width = 1 + request.width % 300;
    request.height = 1 + (request.height - 1) / GREATER(filter->layers, 1);
    request.width = filter->layers > 70 ? 1 + request.width % 300 : request.width;
    return request;
}

void case_make(Case *test_case, uint64_t seed) {
    uint64_t random = seed;
    RankFilter *filter = &test_case->filter;
    *filter = (RankFilter){.type = (PixelType)below(&random, PIXEL_F64 + 1)};
    if (one_in(&random, 6)) {
        filter->window = (Window){.width = 1, .height = 1};
        filter->layers = 1 + below(&random, one_in(&random, 12)  ? 600
                                            : one_in(&random, 2) ? 70
                                                                 : 12);
    } else {
        make_window(test_case, &random);
    }
    make_statistic(filter, &random);
    RankRequest request = make_request(filter, &random);
    Error error;
    assert_true(
        rank_block_allocate(&test_case->block, &test_case->memory, filter, request, &error));

    static const int HOLE_ODDS[] = {0,  0,    0,  2,
                                    20, 2000, -30}; // Negative: the odds of a valid cell.
    int hole_odds = HOLE_ODDS[below(&random, COUNT_OF(HOLE_ODDS))];
    Texture texture = (Texture)below(&random, TEXTURE_KINDS);
    fill_block(test_case, texture, hole_odds, &random);
    snprintf(test_case->description, sizeof test_case->description,
             "seed %d: type %d, %dx%d pixels, window %dx%d%s, %d layers, statistic %d %u/%u, "
             "method %d, holes %d (1 in %d), texture %d",
             (int)seed, filter->type, request.width, request.height, filter->window.width,
             filter->window.height, filter->window.cells ? " footprint" : "", filter->layers,
             filter->statistic, filter->numerator, filter->denominator, filter->method,
             filter->holes, hole_odds, texture);
}

void case_free(Case *test_case) {
    buffer_free(&test_case->memory);
    buffer_free(&test_case->cells);
}
