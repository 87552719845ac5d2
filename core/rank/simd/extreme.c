// The minimum or maximum of any rectangle: down the columns by van Herk's and Gil and Werman's
// method, then along each row by widening spans.
#include "core/rank/extreme.h"
#include "core/rank/finish.h"
#include "core/rank/simd/kernels.h"
#include "core/rank/simd/lanes.h"

enum {
    STRIP_WIDTH = 4096, // Of results.
    STRIP_CELLS = STRIP_WIDTH + RANK_LARGEST_WINDOW + 1,
    ROW_VECTORS = STRIP_CELLS / LANE_COUNT + 2,
};

typedef struct {
    Lanes prefix[ROW_VECTORS];
    uint16_t column_counts[STRIP_CELLS];
    uint32_t counts[STRIP_WIDTH];
    Lanes suffixes[]; // A row for each result row of a group.
} Workspace;

typedef struct {
    const RankTask *task;
    Workspace *work;
    int left, width;
    int cells, vectors; // In a row of input.
} Strip;

static const Lanes NOTHING[ROW_VECTORS];

static size_t row_start(const Strip *strip, int y) {
    return (size_t)y * strip->task->block.pitch + (size_t)strip->left;
}

// `maxima` becomes the greater of `earlier` and input row y.
static void take_row(Strip strip, int y, const Lanes *earlier, Lanes *maxima) {
    const RankTask task = key_constants(strip.task);
    const RankBlock *block = &strip.task->block;
    const Key *pixels = (const Key *)block->pixels + row_start(&strip, y);
    const uint8_t *states = block->has_invalid ? block->state + row_start(&strip, y) : NULL;
    for (int i = 0; i < strip.vectors; i++) {
        Lanes keys = lanes_load_keys(&task, pixels + i * LANE_COUNT);
        if (states)
            keys &= ~lanes_load_holes(states + i * LANE_COUNT);
        maxima[i] = lanes_max(keys, earlier[i]);
    }
}

// Each key stands for a span of cells, which grows up to fourfold with each pass.
static void widen(Strip strip, Lanes *row) {
    int window = strip.task->filter.window.width;
    for (int span = 1; span < window; span *= 4) {
        int last = LESSER(3 * span, window - span);
        int near = LESSER(span, last);
        int far = LESSER(2 * span, last);
        int vectors = DIVIDE_UP(strip.cells - (span + last - 1), LANE_COUNT);
        for (int i = 0; i < vectors; i++) {
            const Key *keys = (const Key *)(row + i);
            Lanes first = lanes_max(row[i], lanes_load(keys + near));
            Lanes second = lanes_max(lanes_load(keys + far), lanes_load(keys + last));
            row[i] = lanes_max(first, second);
        }
    }
}

static void count_row(Strip strip, int y, int change) {
    const uint8_t *states = strip.task->block.state + row_start(&strip, y);
    uint16_t *restrict counts = strip.work->column_counts;
    FOR_VECTORIZED (int x = 0; x < strip.cells; x++)
        counts[x] = (uint16_t)(counts[x] + (states[x] == CELL_VALID ? change : 0));
}

// Rows must come in order.
static const uint32_t *count_windows(Strip strip, int y) {
    const Window window = strip.task->filter.window;
    uint16_t *columns = strip.work->column_counts;
    if (y == 0)
        memset(columns, 0, sizeof strip.work->column_counts);
    else
        count_row(strip, y - 1, -1);
    for (int row = y ? window.height - 1 : 0; row < window.height; row++)
        count_row(strip, y + row, 1);
    uint32_t count = 0;
    for (int x = 0; x < window.width; x++)
        count += columns[x];
    for (int x = 0; x < strip.width; x++) {
        strip.work->counts[x] = count;
        count += (uint32_t)(columns[x + window.width] - columns[x]);
    }
    return strip.work->counts;
}

// Where a result is valid exactly if its centre is.
static void finish_by_centre(Strip strip, int y, const Key *keys) {
    const RankTask task = *strip.task; // A copy, which the stores cannot alias.
    size_t at = result_index(&task, strip.left, y);
    size_t centre = centre_index(&task, strip.left, y);
    const uint8_t *states = task.block.state + centre;
    const Key *pixels = (const Key *)task.block.pixels + centre;
    Key *restrict results = (Key *)task.block.results + at;
    FOR_VECTORIZED (int x = 0; x < strip.width; x++) {
        Key invalid = invalid_result(&task, pixels[x]);
        Key result = pixel_of(&task, keys[x]);
        results[x] = states[x] == CELL_VALID ? result : invalid;
    }
    FOR_VECTORIZED (int x = 0; task.block.result_valid && x < strip.width; x++)
        task.block.result_valid[at + (size_t)x] = states[x] == CELL_VALID ? 255 : 0;
}

static void finish(Strip strip, int y, const Key *keys) {
    const RankTask *task = strip.task;
    const uint32_t *counts = extreme_needs_counts(task) ? count_windows(strip, y) : NULL;
    if (task->block.has_invalid && !counts)
        finish_by_centre(strip, y, keys);
    else
        VARIANT(finish_row)(task, strip.left, y, strip.width, keys, keys, counts);
}

// The windows of up to window.height result rows all reach the last row of the first. Each is thus
// a suffix of the first window, and a prefix of the rows below that.
static void filter_group(Strip strip, int top) {
    int window = strip.task->filter.window.height;
    int rows = LESSER(window, strip.task->block.height - top);
    const Lanes *earlier = NOTHING;
    for (int i = window - 1; i >= 0; i--) {
        Lanes *suffix = strip.work->suffixes + LESSER(i, rows - 1) * strip.vectors;
        take_row(strip, top + i, earlier, suffix);
        earlier = suffix;
    }
    Lanes *prefix = strip.work->prefix;
    Lanes *row = strip.work->suffixes; // The first suffix is a whole window, and then free.
    for (int i = 0; i < rows; i++) {
        if (i > 0) {
            take_row(strip, top + window - 1 + i, i > 1 ? prefix : NOTHING, prefix);
            for (int v = 0; v < strip.vectors; v++)
                row[v] = lanes_max(prefix[v], row[i * strip.vectors + v]);
        }
        widen(strip, row);
        finish(strip, top + i, (const Key *)row);
    }
}

static Strip strip_at(const RankTask *task, Workspace *work, int left) {
    int width = LESSER(STRIP_WIDTH, task->block.width - left);
    int cells = width + task->filter.window.width - 1;
    return (Strip){task, work, left, width, cells, DIVIDE_UP(cells, LANE_COUNT)};
}

bool VARIANT(run_extreme)(const RankTask *task, Buffer *scratch, Error *error) {
    const RankTask maximum = extreme_as_maximum(task);
    int window = task->filter.window.height;
    // Widening reads up to a vector past a row.
    int vectors = LESSER(window, task->block.height) * strip_at(task, NULL, 0).vectors + 1;
    if (!buffer_reserve(scratch, sizeof(Workspace) + (size_t)vectors * sizeof(Lanes), error))
        return false;
    for (int left = 0; left < task->block.width; left += STRIP_WIDTH)
        for (int top = 0; top < task->block.height; top += window)
            filter_group(strip_at(&maximum, scratch->data, left), top);
    return true;
}
