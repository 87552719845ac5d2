// After Perreault and Hebert, "Median Filtering in Constant Time" (2007). Every column of a strip
// has a histogram of the window's rows, so a step right adds one column and drops another.
//
// A key is two hexadecimal digits. The coarse histogram counts first digits and finds the answer's.
// Only that digit's fine histogram is then brought up to date.
#define KEY_BITS 8
#include "core/rank/simd/histogram.h"

#include "core/rank/simd/histogram_bins.h"
#include "core/rank/simd/kernels.h"

#include <string.h>

// An invalid cell has this for both digits, and counts in no bin.
enum { NO_DIGIT = BINS };
enum { MOST_COLUMNS = 2048, MOST_CELLS = MOST_COLUMNS + RANK_LARGEST_WINDOW };

typedef struct {
    const RankTask *task;
    int columns, width; // Of results, and of the cells that their windows cover.
    size_t pitch;
    ColumnBins *coarse;             // By column.
    ColumnBins *fine;               // By first digit, `pitch` apart, and column.
    ColumnBins steps[NO_DIGIT + 1]; // What a cell with each digit adds.
} Strip;

// A row of cells, as the byte offsets that counting them takes.
typedef struct {
    uint16_t first[MOST_CELLS], second[MOST_CELLS]; // Of each digit's step.
    uint32_t fine[MOST_CELLS];                      // Of the fine histogram.
} Digits;

// By window.
typedef struct {
    Key low[MOST_COLUMNS], high[MOST_COLUMNS]; // `low` holds the first digit until both are known.
    Rank ranks[MOST_COLUMNS];   // Of `low`: in the window, then among cells with its first digit.
    bool between[MOST_COLUMNS]; // Whether `high` is needed.
    uint32_t counts[MOST_COLUMNS];
} Answers;

// For each first digit, the fine histogram of the last window that needed it.
typedef struct {
    WindowBins bins[NO_DIGIT + 1];
    int x[NO_DIGIT + 1];
} FineWindows;

// For the row of cells that begins at `start`.
static void split_keys(const Strip *strip, size_t start, Digits *restrict digits) {
    const RankTask task = *strip->task; // A copy, which the stores cannot alias.
    const Key *pixels = (const Key *)task.block.pixels + start;
    int width = strip->width;
    uint32_t pitch = (uint32_t)strip->pitch;
    FOR_VECTORIZED (int x = 0; x < width; x++) {
        Key key = key_of(&task, pixels[x]);
        bool invalid = task.block.has_invalid && task.block.state[start + (size_t)x] != CELL_VALID;
        uint8_t first = invalid ? NO_DIGIT : key / BINS;
        uint8_t second = invalid ? NO_DIGIT : key % BINS;
        digits->first[x] = first * sizeof(ColumnBins);
        digits->second[x] = second * sizeof(ColumnBins);
        digits->fine[x] = (first * pitch + (uint32_t)x) * (uint32_t)sizeof(ColumnBins);
    }
}

#define BINS_AT(base, offset) (*(ColumnBins *)((char *)(base) + (offset)))

// Adds row y to the columns, and drops the row that leaves the window if there is one.
PORTABLE void step_down(Strip *strip, int left, int y, bool dropping) {
    const RankBlock *block = &strip->task->block;
    size_t start = (size_t)y * block->pitch + (size_t)left;
    Digits in;
    Digits out;
    split_keys(strip, start, &in);
    if (dropping)
        split_keys(strip, start - (size_t)strip->task->filter.window.height * block->pitch, &out);
    size_t width = (size_t)strip->width;
    for (size_t next = start + block->pitch, x = 0; x < width; x += CACHE_LINE) {
        __builtin_prefetch((const Key *)block->pixels + next + x);
        if (block->has_invalid)
            __builtin_prefetch(block->state + next + x);
    }
    ColumnBins *coarse = strip->coarse;
    ColumnBins *fine = strip->fine;
    ColumnBins *steps = strip->steps;
#pragma GCC unroll 4
    for (size_t x = 0; x < width; x++) {
        coarse[x] += dropping ? BINS_AT(steps, in.first[x]) - BINS_AT(steps, out.first[x])
                              : BINS_AT(steps, in.first[x]);
        BINS_AT(fine, in.fine[x]) += BINS_AT(steps, in.second[x]);
    }
    // Apart, since both rows often change the same histogram.
#pragma GCC unroll 4
    for (size_t x = 0; dropping && x < width; x++)
        BINS_AT(fine, out.fine[x]) -= BINS_AT(steps, out.second[x]);
}

PORTABLE void sum_columns(const ColumnBins *columns, int count, WindowBins *sum) {
    WindowBins even = {};
    WindowBins odd = {};
    for (int x = 0; x + 1 < count; x += 2) {
        even += WIDEN(columns[x]);
        odd += WIDEN(columns[x + 1]);
    }
    *sum = even + odd + WIDEN(columns[count - 1]); // Windows are odd.
}

// Returns whether every window is whole.
static bool count_valid(const Strip *strip, uint32_t *restrict counts) {
    const ColumnBins *coarse = strip->coarse;
    int side = strip->task->filter.window.width;
    int columns = strip->columns;
    uint32_t count = 0;
    for (int x = 0; x < side; x++)
        count += coarse[x][BINS - 1];
#pragma GCC unroll 4
    for (int x = 0; x < columns; x++) {
        counts[x] = count;
        count += (uint32_t)(coarse[x + side][BINS - 1] - coarse[x][BINS - 1]);
    }
    uint32_t least = UINT32_MAX;
    FOR_VECTORIZED (int x = 0; x < columns; x++)
        least = LESSER(least, counts[x]);
    return least == strip->task->value_count;
}

PORTABLE void aim(const Strip *strip, Answers *restrict answers, bool whole) {
    const RankTask task = *strip->task;
    int columns = strip->columns;
    FOR_VECTORIZED (int x = 0; x < columns; x++) {
        Position position =
            position_among(&task, whole ? task.value_count : GREATER(answers->counts[x], 1));
        answers->ranks[x] = (Rank)position.lower;
        answers->between[x] = position.remainder != 0;
    }
}

static void find_first_digits(const Strip *strip, Answers *restrict answers) {
    enum { RUN = 64 };
    const ColumnBins *coarse = strip->coarse;
    ptrdiff_t side = strip->task->filter.window.width;
    WindowBins window;
    sum_columns(coarse, (int)side, &window);
    for (ptrdiff_t left = 0; left < strip->columns; left += RUN) {
        ptrdiff_t length = LESSER(RUN, strip->columns - left);
        Key *digits = answers->low + left;
        Rank *ranks = answers->ranks + left;
        // Each window in turn, after a gap so that digit 0 has a bin before it.
        alignas(WindowBins) Rank seen[(RUN + 1) * BINS];
        seen[BINS - 1] = 0;
        Rank before[RUN];
#pragma GCC unroll 4
        for (ptrdiff_t i = 0; i < length; i++) {
            memcpy(seen + (i + 1) * BINS, &window, sizeof window);
            size_t digit = digit_at(&window, ranks[i]);
            digits[i] = (Key)digit;
            before[i] = (seen + (i + 1) * BINS - 1)[digit];
            window += WIDEN(coarse[left + i + side] - coarse[left + i]);
        }
        FOR_VECTORIZED (ptrdiff_t i = 0; i < length; i++)
            ranks[i] -= before[i] & (Rank) - (digits[i] != 0);
    }
}

// Slides a fine histogram to window x, or sums it afresh if that is less work.
PORTABLE void catch_up(const Strip *strip, const FineWindows *windows, size_t digit, int x,
                       WindowBins *window) {
    const ColumnBins *fine = strip->fine + digit * strip->pitch;
    int side = strip->task->filter.window.width;
    if (2 * (x - windows->x[digit]) > side) {
        sum_columns(fine + x, side, window);
        return;
    }
    *window = windows->bins[digit];
    for (int from = windows->x[digit]; from < x; from++)
        *window += WIDEN(fine[from + side] - fine[from]);
}

// The least key in window x whose first digit is above `digit`. There must be one.
static Key least_above(const Strip *strip, FineWindows *windows, size_t digit, int x) {
    WindowBins window;
    do {
        catch_up(strip, windows, ++digit, x, &window);
        windows->bins[digit] = window;
        windows->x[digit] = x;
    } while (window[BINS - 1] == 0);
    return (Key)(digit * BINS + digit_at(&window, 0));
}

PORTABLE void find_second_digits(const Strip *strip, Answers *restrict answers, bool between) {
    ptrdiff_t side = strip->task->filter.window.width;
    ptrdiff_t columns = strip->columns;
    FineWindows windows;
    for (int digit = 0; digit <= NO_DIGIT; digit++)
        windows.x[digit] = -RANK_LARGEST_WINDOW;
    for (ptrdiff_t x = 0; x < columns;) {
        size_t digit = answers->low[x];
        const ColumnBins *fine = strip->fine + digit * strip->pitch;
        WindowBins window;
        catch_up(strip, &windows, digit, (int)x, &window);
        do {
            Rank rank = answers->ranks[x];
            answers->low[x] = (Key)(digit * BINS + digit_at(&window, rank));
            if (between) {
                uint32_t next = digit_at(&window, (Rank)(rank + answers->between[x]));
                answers->high[x] = (Key)(digit * BINS + next);
                if (__builtin_expect(next == BINS, 0) && answers->between[x])
                    answers->high[x] = least_above(strip, &windows, digit, (int)x);
            }
            window += WIDEN(fine[x + side] - fine[x]);
        } while (++x < columns && answers->low[x] == digit);
        windows.bins[digit] = window;
        windows.x[digit] = (int)x;
    }
}

static void answer_row(const Strip *strip, int left, int y) {
    const RankTask *task = strip->task;
    Answers answers;
    bool whole = !task->block.has_invalid || count_valid(strip, answers.counts);
    if (whole)
        aim(strip, &answers, true);
    else
        aim(strip, &answers, false);
    find_first_digits(strip, &answers);
    bool between = whole ? position_among(task, task->value_count).remainder != 0
                         : task->filter.method == METHOD_LINEAR;
    if (between)
        find_second_digits(strip, &answers, true);
    else
        find_second_digits(strip, &answers, false);
    VARIANT(finish_row)
    (task, left, y, strip->columns, answers.low, between ? answers.high : answers.low,
     whole ? NULL : answers.counts);
}

static void filter_strip(Strip *strip, int left) {
    int side = strip->task->filter.window.height;
    for (int y = 0; y < side; y++)
        step_down(strip, left, y, false);
    answer_row(strip, left, 0);
    for (int y = 1; y < strip->task->block.height; y++) {
        step_down(strip, left, y + side - 1, true);
        answer_row(strip, left, y);
    }
}

bool RANKED(run_histograms)(const RankTask *task, Buffer *scratch, Error *error) {
    int side = task->filter.window.width;
    int columns = even_share(task->block.width, LESSER(GREATER(1024, 8 * side), MOST_COLUMNS));
    // A spare column for the step past the last window. An odd number of cache lines spreads the
    // digits over the cache.
    Strip strip = {.task = task, .pitch = (size_t)ROUND_UP(columns + side, 4) + 2};
    size_t bytes = (NO_DIGIT + 2) * strip.pitch * sizeof(ColumnBins);
    if (!buffer_reserve(scratch, bytes, error))
        return false;
    strip.coarse = scratch->data;
    strip.fine = strip.coarse + strip.pitch;
    for (int digit = 0; digit < BINS; digit++)
        for (int bin = digit; bin < BINS; bin++)
            strip.steps[digit][bin] = 1;
    for (int left = 0; left < task->block.width; left += columns) {
        strip.columns = LESSER(columns, task->block.width - left);
        strip.width = strip.columns + side - 1;
        memset(scratch->data, 0, bytes);
        filter_strip(&strip, left);
    }
    return true;
}
