// Any percentile of any window: ranks the block a tile at a time, and slides the window over each.
#include "core/rank/simd/kernels.h"
#include "core/rank/simd/selector_slide.h"

#include <float.h>

// Processor cycles per result, roughly.
static double tiling_cost(const RankTask *task, const Tiling *size, int edge_count) {
    int lanes = 64 / (int)rank_bytes(size);
    double spill = size->cells * rank_bytes(size) > 24 * 1024 ? 1.25 : 1; // Out of the first cache.
    double sort = (5 + 0.35 * KEY_BITS) * (size->wide ? 2 : spill) * size->cells + 4000;
    int vectors = DIVIDE_UP(size->columns, lanes);
    double first_row = task->filter.window.cells ? task->value_count : 0;
    double counting = vectors * (2.5 * edge_count * size->rows + first_row);
    double searches = (size->wide ? 0.4 : 0.1) * tiling_search_length(task, size, edge_count);
    return (sort + counting + 200.0 * size->rows) / (size->columns * size->rows) + searches;
}

static Tiling choose_tiling(const RankTask *task, int edge_count) {
    const Window *window = &task->filter.window;
    const int columns[] = {32, 64, 96, 128, 256, SLIDE_COLUMNS, NARROW_WIDTH + 1 - window->width};
    const int rows[] = {8, 16, 32, 48, 64, 96, 128, 256, 512, NARROW_HEIGHT + 1 - window->height};
    Tiling best = {};
    double least = DBL_MAX;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        for (size_t j = 0; j < COUNT_OF(rows); j++) {
            Tiling size = tiling_of(window, even_share(task->block.width, GREATER(columns[i], 1)),
                                    even_share(task->block.height, GREATER(rows[j], 1)));
            double cost = tiling_cost(task, &size, edge_count);
            if (cost < least) {
                least = cost;
                best = size;
            }
        }
    }
    return best;
}

// Returns where the edges go.
static Edge *lay_out(Arena *arena, Tiling size, Tile *tile, Slide *slide) {
    const RankFilter *filter = &slide->task->filter;
    size_t columns = (size_t)size.columns;
    *tile = tile_in(arena, size, sizeof(Key));
    slide->xs = arena_take(arena, size.cells * rank_bytes(&size) / 2);
    slide->ys = arena_take(arena, size.cells * rank_bytes(&size) / 2);
    slide->pivots = arena_take(arena, columns * rank_bytes(&size));
    slide->below = arena_take(arena, columns * rank_bytes(&size));
    slide->valid = arena_take(arena, columns * rank_bytes(&size));
    slide->counts = arena_take(arena, columns * sizeof(uint32_t));
    slide->low = arena_take(arena, columns * sizeof(uint32_t));
    if (filter->method == METHOD_LINEAR && filter->denominator > 1)
        slide->high = arena_take(arena, columns * sizeof(uint32_t));
    return arena_take(arena, (size_t)slide->edge_count * sizeof(Edge));
}

static void look_up_keys(const Tile *tile, const uint32_t *cells, Key *restrict keys) {
#pragma GCC unroll 4
    for (int x = 0; x < tile->size.columns; x++)
        keys[x] = ((const Key *)tile->keys)[cells[x]];
}

// Asks the cache for a row of the next tile's new cells.
static void prefetch_right(const RankTask *task, const Tiling *size, int left, int y) {
    const RankBlock *block = &task->block;
    const Key *pixels = (const Key *)block->pixels + (size_t)y * block->pitch;
    int end = LESSER(left + size->width + size->columns, (int)block->pitch);
    for (int x = left + size->width; x < end; x += CACHE_LINE / (int)sizeof(Key))
        __builtin_prefetch(pixels + x, 0, 2);
}

static void filter_tile(const Slide *slide, Tile *tile, int left, int top) {
    const RankTask *task = slide->task;
    VARIANT(tile_rank)(task, left, top, tile);
    bool whole = tile->valid == tile->size.cells;
    bool between = whole ? position_among(task, task->value_count).remainder : slide->high != NULL;
    Key low[SLIDE_COLUMNS];
    Key high[SLIDE_COLUMNS];
    for (int y = 0; y < tile->size.rows; y++) {
        for (int ahead = y; ahead < tile->size.height; ahead += tile->size.rows)
            prefetch_right(task, &tile->size, left, top + ahead);
        RANKED_PICK(tile, slide_to_row)(slide, y);
        look_up_keys(tile, slide->low, low);
        if (between)
            look_up_keys(tile, slide->high, high);
        VARIANT(finish_row)
        (task, left, top + y, tile->size.columns, low, between ? high : low,
         whole ? NULL : slide->counts);
    }
}

static const uint16_t *draw_bitmap(const Window *window, uint16_t bitmap[BITMAP_WORDS]) {
    if (!window->cells || GREATER(window->width, window->height) > BITMAP_SIDE)
        return NULL;
    for (int cell = 0; cell < window->width * window->height; cell++)
        bitmap[cell / 16] |= window->cells[cell] << (15 - cell % 16);
    return bitmap;
}

bool VARIANT(run_selector)(const RankTask *task, Buffer *scratch, Error *error) {
    const Window *window = &task->filter.window;
    Tile tile;
    uint16_t bitmap[BITMAP_WORDS] = {};
    Slide slide = {.task = task,
                   .tile = &tile,
                   .shape = window_shape(window),
                   .bitmap = draw_bitmap(window, bitmap),
                   .edge_count = window_edges(window, STEP_DOWN, 0, NULL)};
    Tiling size = choose_tiling(task, slide.edge_count);
    Arena measure = {};
    lay_out(&measure, size, &tile, &slide);
    if (!buffer_reserve(scratch, measure.used, error))
        return false;
    Edge *edges = lay_out(&(Arena){.base = scratch->data}, size, &tile, &slide);
    window_edges(window, STEP_DOWN, size.width, edges);
    slide.edges = edges;
    RANKED_PICK(&tile, tile_scramble)(&tile);

    // The last tiles step back to overlap their neighbours, so that all have one size.
    for (int y = 0; y < task->block.height; y += size.rows)
        for (int x = 0; x < task->block.width; x += size.columns)
            filter_tile(&slide, &tile, LESSER(x, task->block.width - size.columns),
                        LESSER(y, task->block.height - size.rows));
    return true;
}
