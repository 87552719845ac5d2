// What both devices do with the full sorted list of a pixel's values. Invalid ones sort last.
// The includer supplies Context and the lanes_ operations.
#pragma once
#include "core/rank/finish.h"
#include "core/rank/network/shapes.h"
#include "core/rank/sorting_networks.h"

enum { PIECE = LONGEST_SORT / 2 };

// Leaves the lesser half of two sorted pieces in the first, and the greater in the second.
LANE_CODE void exchange_pieces(const Context *context, Lanes *first, Lanes *second, int step) {
    Lanes both[2 * PIECE];
    Lanes merged[2 * PIECE];
    FOR_UNROLLED (int i = 0; i < PIECE; i++) {
        both[i] = first[i * step];
        both[PIECE + i] = second[i * step];
    }
    merge_pieces_64(context, both, merged);
    FOR_UNROLLED (int i = 0; i < PIECE; i++) {
        first[i * step] = merged[i];
        second[i * step] = merged[PIECE + i];
    }
}

// Merges sorted runs of LONGEST_SORT values, the last filled up with the largest key. It is
// Batcher's odd-even merge, on pieces in place of single values.
LANE_CODE void merge_runs(const Context *context, Lanes *list, int step, int length) {
    int pieces = DIVIDE_UP(length, PIECE);
    for (int run = 2; run < pieces; run *= 2)
        for (int gap = run; gap >= 1; gap /= 2)
            for (int start = 0; start + run < pieces; start += 2 * run)
                for (int i = start; i + gap < LESSER(start + 2 * run, pieces); i++)
                    if (((i - start) / gap & 1) == (gap < run))
                        exchange_pieces(context, list + i * PIECE * step,
                                        list + (i + gap) * PIECE * step, step);
}

// A search through a sorted list for its mode, for one pixel or a vector of them. All fields have
// one type, which must count to twice the list's length. `run` and `best` count in halves: the
// centre's value gets one more (`bonus`), so it wins a tie, and otherwise the first does.
#define MODE_SEARCH(Type)                                                                          \
    struct {                                                                                       \
        Type centre, bonus, count, previous, run, best, mode;                                      \
    }

// WHERE(comparison) is all ones where it holds.
#define MODE_STEP(Type, WHERE, search, key, rank)                                                  \
    do {                                                                                           \
        (search).run = ((search).run & WHERE((key) == (search).previous)) + 2;                     \
        Type score = ((search).run + ((search).bonus & WHERE((key) == (search).centre))) &         \
                     WHERE((rank) < (search).count);                                               \
        Type better = WHERE(score > (search).best);                                                \
        (search).best ^= ((search).best ^ score) & better;                                         \
        (search).mode ^= ((search).mode ^ (key)) & better;                                         \
        (search).previous = (key);                                                                 \
    } while (0)

PORTABLE bool sorted_layer_is_valid(const RankTask *task, uint32_t layer, uint32_t count) {
    return (layer < count) & (count >= task->filter.min_valid);
}
