#include "core/rank/simd/selector_segment.h"

// Windows whose counts are updated together.
typedef Rank Ranks __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(Rank))));
enum { LANES = VECTOR_BYTES / sizeof(Rank) };

// Adds 1 where rank < limit.
PORTABLE Ranks count_below(Ranks counts, const Rank *ranks, Ranks limits) {
#if defined(__AVX512BW__)
    return (Ranks)JOIN(_mm512_mask_sub_epi, RANK_BITS)(
        (__m512i)counts,
        JOIN(JOIN(_mm512_cmpgt_epu, RANK_BITS), _mask)((__m512i)limits, _mm512_loadu_si512(ranks)),
        (__m512i)counts, _mm512_set1_epi8(-1));
#else
    return counts - (Ranks)(*(const Ranks *)ranks < limits);
#endif
}

static void locate_ranks(const Slide *slide) {
    const Rank *order = slide->tile->order;
    Coordinate *restrict xs = slide->xs;
    Coordinate *restrict ys = slide->ys;
    int cells = (int)slide->tile->size.cells;
    int width = slide->tile->size.width;
    float inverse = 1.0F / (float)width; // Precise enough below 2^22 cells.
    FOR_VECTORIZED (int rank = 0; rank < cells; rank++) {
        int y = (int)(((float)(int)order[rank] + 0.5F) * inverse);
        xs[rank] = (Coordinate)(order[rank] - y * width);
        ys[rank] = (Coordinate)y;
    }
    // A row that no window reaches, for segments that overhang the order.
    memset(ys - SEGMENT, 0xFF, SEGMENT * sizeof *ys);
    memset(ys + cells, 0xFF, SEGMENT * sizeof *ys);
}

// count_whole for a rectangle, whose windows share whole columns.
static void count_by_columns(const Slide *slide, Rank limit, Rank *counts) {
    const Tile *tile = slide->tile;
    const Window *window = &slide->task->filter.window;
    Rank columns[SLIDE_COLUMNS + RANK_LARGEST_WINDOW + LANES] = {};
    for (int y = 0; y < window->height; y++) {
        const Rank *ranks = (const Rank *)tile->ranks + y * tile->size.width;
        FOR_VECTORIZED (int x = 0; x < tile->size.width; x++)
            columns[x] += ranks[x] < limit;
    }
    Rank count = 0;
    for (int x = 0; x < window->width; x++)
        count += columns[x];
    for (int x = 0; x < tile->size.columns; x++) {
        counts[x] = count;
        count += columns[x + window->width] - columns[x];
    }
}

// Counts the cells that rank below `limit`, for each window of the first row.
static void count_whole(const Slide *slide, Rank limit, Rank *counts) {
    if (slide->shape.kind == SHAPE_RECTANGLE) {
        count_by_columns(slide, limit, counts);
        return;
    }
    const Tile *tile = slide->tile;
    for (int x = 0; x < tile->size.columns; x += LANES) {
        const Rank *ranks = (const Rank *)tile->ranks + x;
        Ranks sums = {};
        for (const Edge *edge = slide->edges; edge < slide->edges + slide->edge_count; edge++)
            for (size_t cell = edge->leaving; cell < edge->entering; cell += tile->size.width)
                sums = count_below(sums, ranks + cell, (Ranks){} + limit);
        *(Ranks *)(counts + x) = sums;
    }
}

// Moves the counts of LANES windows down from the row whose ranks begin at `ranks`.
PORTABLE void count_edges(const Slide *slide, const Rank *ranks, int x, bool has_invalid) {
    Ranks pivots = *(Ranks *)((Rank *)slide->pivots + x);
    Ranks first_invalid = (Ranks){} + (Rank)slide->tile->valid;
    Ranks below[2] = {};
    Ranks valid[2] = {};
#pragma GCC unroll 4
    for (const Edge *edge = slide->edges; edge < slide->edges + slide->edge_count; edge++) {
        const Rank *cells[2] = {ranks + x + edge->entering, ranks + x + edge->leaving};
        for (int side = 0; side < 2; side++) {
            below[side] = count_below(below[side], cells[side], pivots);
            if (has_invalid)
                valid[side] = count_below(valid[side], cells[side], first_invalid);
        }
    }
    *(Ranks *)((Rank *)slide->below + x) += below[0] - below[1];
    *(Ranks *)((Rank *)slide->valid + x) += valid[0] - valid[1];
}

static void start_tile(const Slide *slide) {
    const Tile *tile = slide->tile;
    locate_ranks(slide);
    Rank pivot = (Rank)position_among(slide->task, GREATER(tile->valid, 1)).lower;
    for (int x = 0; x < tile->size.columns; x++)
        ((Rank *)slide->pivots)[x] = pivot;
    count_whole(slide, pivot, slide->below);
    if (tile->valid < tile->size.cells)
        count_whole(slide, (Rank)tile->valid, slide->valid);
}

static void step_down(const Slide *slide, int from_y) {
    const Tile *tile = slide->tile;
    const Rank *ranks = (const Rank *)tile->ranks + from_y * tile->size.width;
    for (int x = 0; x < tile->size.columns; x += LANES) {
        if (tile->valid < tile->size.cells)
            count_edges(slide, ranks, x, true);
        else
            count_edges(slide, ranks, x, false);
    }
}

enum { SPARE = 16 }; // The searches in a vector, which keep_searches reads and writes whole.

// The searches of a row that are under way. Window xs[i] wants the member that is skips[i] members
// after rank starts[i], or before it if that is negative.
typedef struct {
    int32_t xs[SLIDE_COLUMNS + SPARE], starts[SLIDE_COLUMNS + SPARE], skips[SLIDE_COLUMNS + SPARE];
    int count;
} Searches;

// Keeps the searches for which `going` is -1.
PORTABLE void keep_searches(Searches *searches, const int32_t *going) {
    int count = searches->count;
    int kept = 0;
    int32_t *fields[] = {searches->xs, searches->starts, searches->skips};
#ifdef __AVX512BW__
    for (int i = 0; i < count; i += SPARE) {
        __mmask16 keep = _mm512_movepi32_mask(_mm512_loadu_si512(going + i)) &
                         (__mmask16)_bzhi_u32(0xFFFF, (uint32_t)LESSER(count - i, SPARE));
        for (size_t f = 0; f < COUNT_OF(fields); f++) {
            __m512i values = _mm512_loadu_si512(fields[f] + i);
            _mm512_storeu_si512(fields[f] + kept, _mm512_mask_compress_epi32(values, keep, values));
        }
        kept += __builtin_popcount(keep);
    }
#else
    for (int i = 0; i < count; i++) {
        for (size_t f = 0; f < COUNT_OF(fields); f++)
            fields[f][kept] = fields[f][i];
        kept -= going[i];
    }
#endif
    searches->count = kept;
}

// Advances every search by a stride. How long a search lasts is unpredictable, so this takes no
// branch on it.
PORTABLE void search_round(Probe probe, Test test, Searches *restrict searches,
                           Rank *restrict found) {
    int count = searches->count;
    int32_t firsts[SLIDE_COLUMNS], passed[SLIDE_COLUMNS], going[SLIDE_COLUMNS], nth[SLIDE_COLUMNS];
    uint64_t members[SLIDE_COLUMNS];
    FOR_VECTORIZED (int i = 0; i < count; i++)
        firsts[i] = searches->starts[i] - (searches->skips[i] >> 31 & SEGMENT);
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        probe.left = (Coordinate)searches->xs[i];
        members[i] = segment_members(probe, test, firsts[i]);
        passed[i] = __builtin_popcountll(members[i]);
    }
    FOR_VECTORIZED (int i = 0; i < count; i++) {
        int32_t backward = searches->skips[i] >> 31;
        int32_t skip = searches->skips[i] + (backward & passed[i]);
        nth[i] = skip;
        searches->starts[i] = firsts[i] + (~backward & SEGMENT);
        searches->skips[i] = skip - (~backward & passed[i]);
        going[i] = -((uint32_t)skip >= (uint32_t)passed[i]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        found[searches->xs[i]] = (Rank)(firsts[i] + nth_bit(members[i], (uint32_t)nth[i]));
    keep_searches(searches, going);
}

PORTABLE Rank search_to_end(Probe probe, Test test, ptrdiff_t start, int32_t skip) {
    uint64_t members;
    if (skip < 0) {
        do {
            start -= SEGMENT;
            members = segment_members(probe, test, start);
            skip += __builtin_popcountll(members);
        } while (skip < 0);
    } else {
        for (;; start += SEGMENT) {
            members = segment_members(probe, test, start);
            if (skip < __builtin_popcountll(members))
                break;
            skip -= __builtin_popcountll(members);
        }
    }
    return (Rank)(start + nth_bit(members, (uint32_t)skip));
}

PORTABLE void search_as(Probe probe, Test test, Searches *searches, Rank *found) {
    enum { ROUNDS = 2, FEW = 3 }; // Searches that last longer are long enough to pay for a branch.
    for (int round = 0; round < ROUNDS && searches->count > FEW; round++)
        search_round(probe, test, searches, found);
    for (int i = 0; i < searches->count; i++) {
        probe.left = (Coordinate)searches->xs[i];
        found[searches->xs[i]] =
            search_to_end(probe, test, searches->starts[i], searches->skips[i]);
    }
}

static void search(const Slide *slide, int y, Searches *searches, Rank *found) {
    const Window *window = &slide->task->filter.window;
    Probe probe = {.xs = slide->xs,
                   .ys = slide->ys,
                   .cells = window->cells,
                   .bitmap = slide->bitmap,
                   .top = (Coordinate)y,
                   .width = (Coordinate)window->width,
                   .height = (Coordinate)window->height,
                   .radius_squared = (Rank)slide->shape.radius_squared};
    if (slide->shape.kind == SHAPE_RECTANGLE)
        search_as(probe, TEST_RECTANGLE, searches, found);
    else if (TESTS_BITMAPS && slide->bitmap && window->width * window->height <= PAGE_CELLS)
        search_as(probe, TEST_PAGE, searches, found);
    else if (slide->shape.kind == SHAPE_DISC)
        search_as(probe, TEST_DISC, searches, found);
    else if (TESTS_BITMAPS && slide->bitmap)
        search_as(probe, TEST_PAGES, searches, found);
    else
        search_as(probe, TEST_TABLE, searches, found);
}

static void list_pending(Searches *searches, const uint8_t *wanted, int columns) {
    int32_t going[SLIDE_COLUMNS];
    FOR_VECTORIZED (int x = 0; x < columns; x++) {
        searches->xs[x] = x;
        going[x] = -wanted[x];
    }
    searches->count = columns;
    keep_searches(searches, going);
}

// Aims each window at its lower rank, and says which need the next as well.
static bool aim_whole(const Slide *slide, Searches *searches, uint8_t *restrict between) {
    int columns = slide->tile->size.columns;
    Position position = position_among(slide->task, slide->task->value_count);
    Rank *restrict below = slide->below;
    FOR_VECTORIZED (int x = 0; x < columns; x++) {
        searches->skips[x] = (int32_t)(position.lower - below[x]);
        searches->xs[x] = x;
        between[x] = position.remainder != 0;
        below[x] = (Rank)position.lower;
    }
    searches->count = columns;
    return position.remainder != 0;
}

// The same among invalid cells. A window with nothing valid stays where it is.
static bool aim_partial(const Slide *slide, Searches *searches, uint8_t *restrict between) {
    const RankTask task = *slide->task;
    int columns = slide->tile->size.columns;
    const Rank *valid = slide->valid;
    Rank *restrict below = slide->below;
    uint32_t *restrict counts = slide->counts;
    uint8_t any_valid[SLIDE_COLUMNS];
    FOR_VECTORIZED (int x = 0; x < columns; x++) {
        Position position = position_among(&task, GREATER(valid[x], 1));
        counts[x] = valid[x];
        any_valid[x] = valid[x] != 0;
        between[x] = position.remainder != 0;
        searches->skips[x] = (int32_t)(position.lower - below[x]);
        below[x] = (Rank)position.lower;
    }
    list_pending(searches, any_valid, columns);
    return slide->high != NULL;
}

static void look_up_cells(const Tile *tile, const Rank *ranks, uint32_t *restrict cells) {
#pragma GCC unroll 4
    for (int x = 0; x < tile->size.columns; x++)
        cells[x] = ((const Rank *)tile->order)[ranks[x]];
}

void RANKED(slide_to_row)(const Slide *slide, int y) {
    if (y == 0)
        start_tile(slide);
    else
        step_down(slide, y - 1);

    const Tile *tile = slide->tile;
    int columns = tile->size.columns;
    Rank *pivots = slide->pivots;
    Searches searches;
    uint8_t between[SLIDE_COLUMNS];
    FOR_VECTORIZED (int x = 0; x < columns; x++)
        searches.starts[x] = (int32_t)pivots[x];
    bool any_between = tile->valid < tile->size.cells ? aim_partial(slide, &searches, between)
                                                      : aim_whole(slide, &searches, between);
    search(slide, y, &searches, pivots);
    look_up_cells(tile, pivots, slide->low);
    if (!any_between)
        return;

    Rank next[SLIDE_COLUMNS];
    FOR_VECTORIZED (int x = 0; x < columns; x++) {
        next[x] = pivots[x];
        searches.starts[x] = (int32_t)pivots[x] + 1;
        searches.skips[x] = 0;
    }
    list_pending(&searches, between, columns);
    search(slide, y, &searches, next);
    look_up_cells(tile, next, slide->high);
}
