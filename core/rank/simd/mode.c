// The mode of any window: numbers the distinct values of each tile, and slides the window over
// them.
#include "core/rank/simd/kernels.h"
#include "core/rank/simd/mode_slide.h"
#include "core/rank/simd/tile.h"

typedef struct {
    Tile tile;
    ModeSlide slide;
    Key *class_keys;
} ModeWork;

// The largest narrow tile in whole vectors, unless that would be nearly all margin.
static Tiling choose_tiling(const RankTask *task) {
    enum { VECTOR = 64 };
    const Window *window = &task->filter.window;
    int columns = (NARROW_WIDTH + 1 - window->width) / VECTOR * VECTOR;
    int rows = NARROW_HEIGHT + 1 - window->height;
    if (LESSER(columns, rows) < 2 * VECTOR) {
        // A thin window walks down columns, which stay in the cache if the tile is thin too.
        columns = LESSER(ROUND_UP(4 * window->width, VECTOR), MODE_COLUMNS);
        rows = MODE_COLUMNS;
    }
    return tiling_of(window, even_share(task->block.width, columns),
                     even_share(task->block.height, rows));
}

static size_t cells_above(const ModeSlide *slide) {
    return (size_t)slide->task->filter.window.height * (size_t)slide->size.width;
}

// Returns where the edges go.
static Edge *lay_out(Arena *arena, ModeWork *work) {
    ModeSlide *slide = &work->slide;
    size_t cells = slide->size.cells;
    size_t counts = GREATER(cells + 1, (size_t)FEW_CLASSES * MODE_COLUMNS);
    work->tile = tile_in(arena, slide->size, sizeof(Key));
    work->class_keys = arena_take(arena, cells * sizeof(Key));
    slide->classes = arena_take(arena, (cells_above(slide) + cells) * sizeof *slide->classes);
    slide->few_classes = arena_take(arena, cells_above(slide) + cells);
    slide->counts = arena_take(arena, counts * sizeof *slide->counts);
    size_t windows = mode_pitch(slide) * (size_t)slide->size.rows;
    slide->modes = arena_take(arena, windows * sizeof *slide->modes);
    slide->valid = arena_take(arena, windows * sizeof *slide->valid);
    return arena_take(arena, (size_t)(slide->down_count + slide->right_count) * sizeof(Edge));
}

static uint32_t cell_of_rank(const Tile *tile, uint32_t rank) {
    return tile->size.wide ? ((const uint32_t *)tile->order)[rank]
                           : ((const uint16_t *)tile->order)[rank];
}

static void number_classes(ModeWork *work) {
    const RankTask task = *work->slide.task; // Copies, which the stores cannot alias.
    const Tile tile = work->tile;
    size_t above = cells_above(&work->slide);
    uint32_t *classes = work->slide.classes;
    Key *class_keys = work->class_keys;
    uint32_t count = 0;
    Key previous = 0;
    for (uint32_t rank = 0; rank < tile.valid; rank++) {
        uint32_t cell = cell_of_rank(&tile, rank);
        Key key = mode_key(&task, ((const Key *)tile.keys)[cell]);
        count += (rank == 0) | (key != previous);
        class_keys[count - 1] = previous = key;
        classes[above + cell] = count - 1;
    }
    for (uint32_t rank = tile.valid; rank < tile.size.cells; rank++)
        classes[above + cell_of_rank(&tile, rank)] = count;
    for (size_t cell = 0; cell < above; cell++)
        classes[cell] = count;
    work->slide.class_count = count;
}

static void filter_tile(ModeWork *work, int left, int top) {
    ModeSlide *slide = &work->slide;
    VARIANT(tile_rank)(slide->task, left, top, &work->tile);
    number_classes(work);
    ISA_NAME(mode_slide)(slide);
    bool whole = work->tile.valid == slide->size.cells;
    Key keys[MODE_COLUMNS];
    for (int y = 0; y < slide->size.rows; y++) {
        size_t row = (size_t)y * mode_pitch(slide);
        const uint32_t *modes = slide->modes + row;
        const uint32_t *counts = whole ? NULL : slide->valid + row;
        for (int x = 0; x < slide->size.columns; x++)
            keys[x] = work->class_keys[modes[x]];
        VARIANT(finish_row)(slide->task, left, top + y, slide->size.columns, keys, keys, counts);
    }
}

bool VARIANT(run_mode)(const RankTask *task, Buffer *scratch, Error *error) {
    const Window *window = &task->filter.window;
    Tiling size = choose_tiling(task);
    ModeWork work = {.slide = {.task = task,
                               .size = size,
                               .down_count = window_edges(window, STEP_DOWN, 0, NULL),
                               .right_count = window_edges(window, STEP_RIGHT, 0, NULL)}};
    Arena measure = {};
    lay_out(&measure, &work);
    if (!buffer_reserve(scratch, measure.used, error))
        return false;
    Edge *down = lay_out(&(Arena){.base = scratch->data}, &work);
    Edge *right = down + window_edges(window, STEP_DOWN, size.width, down);
    window_edges(window, STEP_RIGHT, size.width, right);
    work.slide.down = down;
    work.slide.right = right;
    RANKED_PICK(&work.tile, tile_scramble)(&work.tile);

    // The last tiles step back to overlap their neighbours, so that all have one size.
    for (int y = 0; y < task->block.height; y += size.rows)
        for (int x = 0; x < task->block.width; x += size.columns)
            filter_tile(&work, LESSER(x, task->block.width - size.columns),
                        LESSER(y, task->block.height - size.rows));
    return true;
}
