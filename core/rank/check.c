// Shares no arithmetic with the kernels: values are compared as numbers, and simply sorted.
#include "core/rank/check.h"

#include "core/random.h"
#include "core/rank/pixel.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Holds any pixel exactly.
typedef long double Number;
static_assert(LDBL_MANT_DIG >= 64, "long double must hold 64-bit integers");

typedef struct {
    Number *values; // The valid ones, sorted as far as the statistic reads them.
    uint32_t count;
    bool holds_hole;
    Number centre;
    bool centre_valid;
} Sample;

typedef struct {
    bool valid;
    Number value;
    Number tolerance; // Not 0 only for a float between two others.
    Number lower;     // The fallback for a value that cannot be written.
} Expected;

static Number number_of(PixelType type, PixelBits bits) {
    if (pixel_is_float(type))
        return pixel_real(type, bits);
    int unused = 64 - 8 * pixel_bytes(type);
    return pixel_is_signed_integer(type) ? (Number)((int64_t)(bits << unused) >> unused)
                                         : (Number)bits;
}

static int compare(const void *first, const void *second) {
    Number a = *(const Number *)first;
    Number b = *(const Number *)second;
    return a == b ? !signbit(a) - !signbit(b) : a > b ? 1 : -1;
}

// A quicksort of [low, high] that stops once the value at `rank` is in its place.
static void place_rank(Number *values, int64_t low, int64_t high, int64_t rank) {
    for (uint64_t seed = 0; low < high;) {
        Number pivot = values[low + (int64_t)(random_next(&seed) % (uint64_t)(high - low + 1))];
        int64_t up = low;
        int64_t down = high;
        while (up <= down) {
            while (compare(&values[up], &pivot) < 0)
                up++;
            while (compare(&values[down], &pivot) > 0)
                down--;
            if (up <= down) {
                Number held = values[up];
                values[up++] = values[down];
                values[down--] = held;
            }
        }
        low = rank > down ? up : low;
        high = rank < up ? down : high;
    }
}

// A percentile reads two neighbours, and placing only those lets far more results be checked.
static void sort_sample(const RankFilter *filter, Sample *sample) {
    if (filter->statistic != STAT_PERCENTILE || sample->count == 0) {
        qsort(sample->values, sample->count, sizeof(Number), compare);
        return;
    }
    int64_t last = sample->count - 1;
    int64_t rank = (int64_t)((uint64_t)last * filter->numerator / filter->denominator);
    place_rank(sample->values, 0, last, rank);
    place_rank(sample->values, rank + 1, last, rank + 1);
}

static void add_cell(const RankFilter *filter, const RankBlock *block, size_t at, Sample *sample) {
    uint8_t state = block->has_invalid ? block->state[at] : CELL_VALID;
    sample->holds_hole |= state == CELL_HOLE;
    if (state == CELL_VALID)
        sample->values[sample->count++] =
            number_of(filter->type, pixel_load(filter->type, block->pixels, at));
}

static Sample take_sample(const RankFilter *filter, const RankBlock *block, size_t corner,
                          size_t centre, Number *values) {
    const Window *window = &filter->window;
    Sample sample = {
        .values = values,
        .centre = number_of(filter->type, pixel_load(filter->type, block->pixels, centre)),
        .centre_valid = !filter->layers && (!block->has_invalid || !block->state[centre]),
    };
    for (size_t layer = 0; layer < (size_t)GREATER(filter->layers, 1); layer++)
        for (int y = 0; y < window->height; y++)
            for (int x = 0; x < window->width; x++)
                if (!window->cells || window->cells[y * window->width + x])
                    add_cell(filter, block,
                             corner + layer * block->layer_stride + (size_t)y * block->pitch + x,
                             &sample);
    sort_sample(filter, &sample);
    return sample;
}

static Number integer_between(Number low, Number high, uint64_t share, uint64_t whole) {
    __int128 scaled = ((__int128)high - (__int128)low) * share;
    __int128 down = (__int128)low + scaled / whole;
    __int128 twice_left = 2 * (scaled % whole);
    return (Number)(down + (twice_left > whole || (twice_left == whole && down % 2 != 0)));
}

static Expected percentile(const RankFilter *filter, const Sample *sample) {
    uint64_t position = (uint64_t)(sample->count - 1) * filter->numerator;
    uint64_t share = position % filter->denominator;
    const Number *at = sample->values + position / filter->denominator;
    Expected expected = {.valid = true, .value = at[0], .lower = at[0]};
    if (share == 0 || filter->method == METHOD_LOWER || compare(at, at + 1) == 0)
        return expected;
    if (filter->method == METHOD_HIGHER) {
        expected.value = at[1];
        return expected;
    }
    if (pixel_is_float(filter->type)) {
        Number fraction = (Number)share / filter->denominator;
        expected.value = at[0] * (1 - fraction) + at[1] * fraction;
        if (isfinite(expected.value))
            expected.tolerance =
                2 * DBL_EPSILON * fmaxl(fabsl(at[0]), fabsl(at[1])) +
                (filter->type == PIXEL_F32 ? FLT_EPSILON / 2 * fabsl(expected.value) + FLT_TRUE_MIN
                                           : DBL_TRUE_MIN);
    } else {
        expected.value = integer_between(at[0], at[1], share, filter->denominator);
    }
    bool is_nodata = filter->has_nodata && expected.tolerance == 0 &&
                     expected.value == number_of(filter->type, filter->nodata);
    if (isnan(expected.value) || is_nodata)
        expected.value = at[0];
    return expected;
}

// The two zeros are one value here, written as +0.
static Expected mode(const Sample *sample) {
    Expected expected = {.valid = true};
    uint32_t longest = 0;
    for (uint32_t start = 0, end = 0; start < sample->count; start = end) {
        Number value = sample->values[start];
        while (end < sample->count && sample->values[end] == value)
            end++;
        bool is_centre = sample->centre_valid && value == sample->centre;
        if (end - start > longest || (end - start == longest && is_centre)) {
            longest = end - start;
            expected.value = value + 0;
        }
    }
    return expected;
}

static Expected expect(const RankFilter *filter, const Sample *sample, uint32_t layer) {
    bool keeps_centre = !filter->layers && filter->holes != HOLES_FILL;
    if (sample->count < filter->min_valid || layer >= sample->count ||
        (keeps_centre && !sample->centre_valid) ||
        (filter->holes == HOLES_SPREAD && sample->holds_hole))
        return (Expected){.value = filter->has_fill ? number_of(filter->type, filter->fill)
                                                    : sample->centre};
    if (filter->statistic == STAT_SORT)
        return (Expected){.valid = true, .value = sample->values[layer]};
    return filter->statistic == STAT_MODE ? mode(sample) : percentile(filter, sample);
}

static bool is_close(Number found, Number value, Number tolerance) {
    if (isnan(found) || isnan(value))
        return isnan(found) && isnan(value);
    return tolerance > 0 ? fabsl(found - value) <= tolerance : compare(&found, &value) == 0;
}

static bool matches(const RankFilter *filter, const Sample *sample, Number value, Number tolerance,
                    Number found) {
    if (!filter->despike || !sample->centre_valid)
        return is_close(found, value, tolerance);
    Number gap = sample->centre == value ? 0 : fabsl(sample->centre - value);
    if (pixel_is_float(filter->type))
        gap = (double)gap;
    // Within a float's rounding of the threshold, either answer is right.
    Number doubt =
        tolerance + (pixel_is_float(filter->type) && isfinite(gap) ? gap * DBL_EPSILON : 0);
    return (gap - doubt <= filter->despike_threshold && is_close(found, sample->centre, 0)) ||
           (gap + doubt > filter->despike_threshold && is_close(found, value, tolerance));
}

static bool is_right(const RankFilter *filter, const Sample *sample, Expected expected,
                     Number found) {
    if (!expected.valid)
        return is_close(found, expected.value, 0);
    Number nodata = number_of(filter->type, filter->nodata);
    if (filter->has_nodata && expected.tolerance > 0) {
        if (found == nodata)
            return false;
        if (is_close(nodata, expected.value, expected.tolerance) &&
            matches(filter, sample, expected.lower, 0, found))
            return true;
    }
    return matches(filter, sample, expected.value, expected.tolerance, found);
}

static bool check_result(const RankFilter *filter, const RankBlock *block, RankCheck check, int x,
                         int y, Number *values, Error *error) {
    size_t corner = (size_t)y * block->pitch + (size_t)x;
    size_t centre = corner + (size_t)(filter->window.height / 2) * block->pitch +
                    (size_t)(filter->window.width / 2);
    Sample sample = take_sample(filter, block, corner, centre, values);
    size_t at = (size_t)y * block->result_pitch + (size_t)x;
    bool counted = !block->counts || block->counts[at] == sample.count;
    uint32_t layers = (uint32_t)rank_result_layers(filter);
    for (uint32_t layer = 0; layer < layers; layer++, at += block->result_layer_stride) {
        Expected expected = expect(filter, &sample, layer);
        Number found = number_of(filter->type, pixel_load(filter->type, block->results, at));
        bool marked = !block->result_valid || block->result_valid[at] == (expected.valid ? 255 : 0);
        if (!is_right(filter, &sample, expected, found) || !marked || !counted)
            return fail_as(error, STATUS_WRONG_RESULT,
                           "the check failed at column %d, row %d: got %.20Lg%s, but a plain sort "
                           "of %u values gives %.20Lg%s",
                           check.left + x, check.top + y, found,
                           marked && counted ? "" : " with a wrong mask or count", sample.count,
                           expected.value, expected.valid ? "" : " (invalid)");
    }
    return true;
}

bool rank_check(const RankFilter *filter, const RankBlock *block, RankCheck check, Buffer *scratch,
                uint64_t *checked, Error *error) {
    if (!buffer_reserve(scratch, rank_value_count(filter) * sizeof(Number), error))
        return false;
    uint64_t width = (uint64_t)block->width;
    uint64_t total = width * (uint64_t)block->height;
    uint64_t samples = LESSER(check.samples, total);
    for (uint64_t i = 0; i < samples; i++) {
        // One from each of `samples` equal runs, so that none is checked twice.
        uint64_t start = i * total / samples;
        uint64_t index = start + random_next(&check.seed) % ((i + 1) * total / samples - start);
        if (!check_result(filter, block, check, (int)(index % width), (int)(index / width),
                          scratch->data, error))
            return false;
    }
    *checked += samples;
    return true;
}
