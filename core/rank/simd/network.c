// Runs the networks over a block: strip by strip, sliding down a ring of rows in phase order.
#include "core/rank/choose.h"
#include "core/rank/simd/kernels.h"
#include "core/rank/simd/nine.h"
#include "core/rank/simd/tiles.h"
#include "core/rank/simd/transpose.h"

enum {
    VECTOR_PIXELS = TILE_SIDE * LANE_COUNT,
    STRIP_PIXELS = TILE_SIDE * STRIP_TILES,
};

typedef struct {
    // Bit v: the windows of vector v hold an invalid cell of this row.
    uint64_t holed_vectors;
    bool has_keys, has_masks; // Each is split only once a tile needs it.
    alignas(64) Key cells[2 * PHASED_ROW];
} Row;

typedef struct {
    Row ring[TILE_ROWS];
    Lanes candidates[ROOT_CANDIDATES(STAGED_LIMIT) + 1];
    TileRanks ranks;
} Workspace;

typedef struct {
    const RankTask *task;
    int window;
    bool flat;  // Tiles without holes take the flat network,
    bool plain; // and their results need nothing but their type back.
    int left, width, vectors;
    Row *rows[TILE_ROWS];
    const Key *cells[TILE_ROWS];
    bool is_split; // All of them.
    Context context;
} Strip;

static int phase_length(const Strip *strip) {
    return strip->vectors * LANE_COUNT +
           ROUND_UP(DIVIDE_UP(strip->window - 1, TILE_SIDE), LANE_COUNT);
}

static size_t row_start(const Strip *strip, int y) {
    return (size_t)y * strip->task->block.pitch + (size_t)strip->left;
}

static void split_keys(const RankTask *shared, const Key *pixels, int length,
                       Key *restrict phases) {
    const RankTask task = key_constants(shared);
    for (int i = 0; i < length; i += LANE_COUNT) {
        Lanes keys[TILE_SIDE];
        for (int part = 0; part < TILE_SIDE; part++)
            keys[part] = lanes_load_keys(&task, pixels + i * TILE_SIDE + part * LANE_COUNT);
        split_phases(keys, phases + i, PHASE_LENGTH);
    }
}

static void split_masks(const uint8_t *states, int length, Key *restrict phases) {
    for (int i = 0; i < length; i += LANE_COUNT) {
        Lanes holes[TILE_SIDE];
        for (int part = 0; part < TILE_SIDE; part++)
            holes[part] = lanes_load_holes(states + i * TILE_SIDE + part * LANE_COUNT);
        split_phases(holes, phases + i, PHASE_LENGTH);
    }
}

static bool any_invalid(const uint8_t *states, int length) {
    uint64_t any = 0;
    for (int i = 0; i < length; i += sizeof any) {
        uint64_t eight;
        memcpy(&eight, states + i, sizeof eight);
        any |= eight;
    }
    return any != 0;
}

static void start_row(const Strip *strip, int y, Row *row) {
    const RankBlock *block = &strip->task->block;
    row->has_keys = row->has_masks = false;
    row->holed_vectors = 0;
    const uint8_t *states = block->state + row_start(strip, y);
    for (int v = 0; block->has_invalid && v < strip->vectors; v++)
        row->holed_vectors |=
            (uint64_t)any_invalid(states + v * VECTOR_PIXELS, VECTOR_PIXELS + STAGED_LIMIT - 1)
            << v;
}

// Brings the ring to the tiles whose top is `top`, and returns the vectors that have holes.
static uint64_t slide(Strip *strip, Workspace *workspace, int top) {
    int height = strip->window - 1 + TILE_SIDE;
    uint64_t holed = 0;
    for (int i = 0, place = top % height; i < height;
         i++, place = place + 1 < height ? place + 1 : 0) {
        Row *row = strip->rows[i] = &workspace->ring[place];
        if (top == 0 || i >= height - TILE_SIDE)
            start_row(strip, top + i, row);
        strip->cells[i] = row->cells;
        holed |= row->holed_vectors;
    }
    strip->is_split = false;
    return holed;
}

static void split_rows(Strip *strip, int top, bool with_masks) {
    const RankBlock *block = &strip->task->block;
    for (int i = 0; i < strip->window - 1 + TILE_SIDE; i++) {
        Row *row = strip->rows[i];
        size_t start = row_start(strip, top + i);
        if (!row->has_keys)
            split_keys(strip->task, (const Key *)block->pixels + start, phase_length(strip),
                       row->cells);
        if (with_masks && !row->has_masks)
            split_masks(block->state + start, phase_length(strip), row->cells + PHASED_ROW);
        row->has_keys = true;
        row->has_masks |= with_masks;
    }
    strip->is_split = true;
}

static void store_pixels(const RankTask *shared, const Lanes *phases, Key *row) {
    const RankTask task = key_constants(shared);
    Lanes keys[TILE_SIDE];
    join_phases(phases, keys);
    for (int part = 0; part < TILE_SIDE; part++)
        lanes_store_pixels(&task, row + part * LANE_COUNT, keys[part]);
}

static void finish_phases(const Strip *strip, int tile_row, int x, int y, int length, bool flat) {
    const TileRanks *ranks = strip->context.ranks;
    Lanes low[TILE_SIDE];
    Lanes high[TILE_SIDE];
    alignas(64) uint32_t counts[VECTOR_PIXELS];
    if (strip->context.has_holes) {
        join_phases(&ranks->invalid_count[tile_row * TILE_SIDE], low);
        FOR_VECTORIZED_BELOW_64_BITS (int i = 0; i < VECTOR_PIXELS; i++)
            counts[i] = strip->task->value_count - (uint32_t)((const Key *)low)[i];
    }
    join_phases(&ranks->low[tile_row * TILE_SIDE], low);
    if (!flat)
        join_phases(&ranks->high[tile_row * TILE_SIDE], high);
    VARIANT(finish_row)
    (strip->task, x, y, length, (const Key *)low, (const Key *)(flat ? low : high),
     strip->context.has_holes ? counts : NULL);
}

// Asks for what the tiles below this vector will read and write, to arrive while the network runs.
// Inlined, or gcc would take it for a function without effect and drop it.
PORTABLE void prefetch_below(const Strip *strip, int x, int top) {
    const RankBlock *block = &strip->task->block;
    if (top + 2 * TILE_SIDE > block->height)
        return;
    for (size_t y = (size_t)top + TILE_SIDE; y < (size_t)top + 2 * TILE_SIDE; y++) {
        const Key *pixels = (const Key *)block->pixels + (y + strip->window - 1) * block->pitch + x;
        const Key *results = (const Key *)block->results + y * block->result_pitch + x;
        for (size_t i = 0; i < VECTOR_PIXELS; i += 64 / sizeof(Key)) {
            __builtin_prefetch(pixels + i);
            __builtin_prefetch(results + i, 1);
        }
    }
}

static void filter_vector(Strip *strip, int vector, int top, uint64_t holed) {
    const RankBlock *block = &strip->task->block;
    int x = strip->left + vector * VECTOR_PIXELS;
    int length = LESSER(VECTOR_PIXELS, block->width - x);
    strip->context.has_holes = holed >> vector & 1;
    strip->context.first_tile = vector * LANE_COUNT;
    bool flat = strip->flat && !strip->context.has_holes;
    bool plain = flat && strip->plain && length == VECTOR_PIXELS;
    prefetch_below(strip, x, top);
    if (plain && strip->window == 3) {
        medians_of_nine(strip->task, x, top);
        return;
    }
    if (!strip->is_split)
        split_rows(strip, top, holed != 0);
    (flat ? VARIANT(flat_tiles) : VARIANT(staged_tiles))(&strip->context, strip->window);
    for (int row = 0; row < TILE_SIDE && top + row < block->height; row++) {
        if (plain)
            store_pixels(strip->task, &strip->context.ranks->low[row * TILE_SIDE],
                         (Key *)block->results + (size_t)(top + row) * block->result_pitch + x);
        else
            finish_phases(strip, row, x, top + row, length, flat);
    }
}

bool VARIANT(run_networks)(const RankTask *task, Buffer *scratch, Error *error) {
    if (!buffer_reserve(scratch, sizeof(Workspace), error))
        return false;
    Workspace *workspace = scratch->data;
    const RankBlock *block = &task->block;
    Strip strip = {
        .task = task,
        .window = task->filter.window.width,
        .flat = suits_flat_network(task, FLAT_LIMIT),
        .plain = !block->has_invalid || (!block->result_valid && !block->counts &&
                                         task->filter.min_valid <= task->value_count),
        .context = {.aim = aim_of(task),
                    .candidates = workspace->candidates,
                    .ranks = &workspace->ranks},
    };
    strip.context.rows = strip.cells;
    VARIANT(staged_start)(&strip.context, strip.window);
    for (strip.left = 0; strip.left < block->width; strip.left += STRIP_PIXELS) {
        strip.width = LESSER(STRIP_PIXELS, block->width - strip.left);
        strip.vectors = DIVIDE_UP(strip.width, VECTOR_PIXELS);
        for (int top = 0; top < block->height; top += TILE_SIDE) {
            uint64_t holed = slide(&strip, workspace, top);
            for (int vector = 0; vector < strip.vectors; vector++)
                filter_vector(&strip, vector, top, holed);
        }
    }
    return true;
}
