// The parts of the staged networks that are not generated, for both devices.
//
// The includer supplies, besides the lanes_ operations:
//   Context         with `aim`, `has_holes`, and `candidates`: room for ROOT_CANDIDATES + 1 values,
//                   CANDIDATE_STEP apart
//   keys_at, holes_at(context, x, dx, y)   cell (x + dx, y) of each lane's tile; dx is a constant
//   core_context(context)   the context for the first sort
//   deliver_ranks(context, x, y, low, high, invalid_count)
#pragma once

typedef struct {
    Lanes balance; // See aim.h.
    Lanes invalid_count;
} Tally;

// For the median, invalid cells simply take turns, and the balance is kept as a mask.
LANE_CODE bool alternates(const Aim *aim) {
    return aim->period == 2;
}

LANE_CODE Tally empty_tally(const Context *context) {
    Lanes start = lanes_all(context->aim.start);
    Tally tally = {alternates(&context->aim) ? lanes_below(lanes_all(0), start) : start,
                   lanes_all(0)};
    return tally;
}

LANE_CODE Lanes replace_hole(const Aim *aim, bool alternating, Lanes key, Lanes hole,
                             Tally *tally) {
    tally->invalid_count = lanes_count(tally->invalid_count, hole);
    if (alternating) {
        key = (key & ~hole) | (tally->balance & hole);
        tally->balance ^= hole;
        return key;
    }
    Lanes step = hole & lanes_all(aim->step);
    Lanes overdrawn = lanes_below(tally->balance, step);
    tally->balance = tally->balance - step + (overdrawn & lanes_all(aim->period));
    return (key | hole) & ~overdrawn;
}

LANE_CODE void gather(const Context *context, int x, int y, int width, int height, Tally *tally,
                      Lanes *__restrict keys) {
    const Aim aim = context->aim;
#define EACH_CELL(expression)                                                                      \
    FOR_UNROLLED_ON_GPU (int row = 0; row < height; row++) {                                       \
        FOR_UNROLLED (int column = 0; column < width; column++) {                                  \
            Lanes key = keys_at(context, x, column, y + row);                                      \
            keys[row * width + column] = (expression);                                             \
        }                                                                                          \
    }
    if (!context->has_holes) {
        EACH_CELL(key)
    } else if (alternates(&aim)) {
        EACH_CELL(replace_hole(&aim, true, key, holes_at(context, x, column, y + row), tally))
    } else {
        EACH_CELL(replace_hole(&aim, false, key, holes_at(context, x, column, y + row), tally))
    }
#undef EACH_CELL
}

// The core's rank in the first candidate's place. It may lie before the core's first.
LANE_CODE int first_candidate(const Context *context, int window) {
    return context->aim.rank + 2 - ROOT_CANDIDATES(window);
}

// Once per context: places beyond the core's ends hold keys that no cell can pass.
LANE_CODE void reset_candidates(const Context *context, int window) {
    for (int i = 0; i < ROOT_CANDIDATES(window); i++)
        context->candidates[i * CANDIDATE_STEP] =
            i + first_candidate(context, window) < 0 ? lanes_all(0) : ~lanes_all(0);
}

// Through memory, since registers cannot be indexed by a rank known only at run time.
LANE_CODE void keep_candidates(const Context *context, int window, const Lanes *sorted, int count) {
    Lanes *candidates = context->candidates;
    int first = first_candidate(context, window);
    FOR_UNROLLED_ON_GPU (int i = 0; i < count; i++) {
        unsigned place = (unsigned)(i - first);
        candidates[LESSER(place, (unsigned)ROOT_CANDIDATES(window)) * CANDIDATE_STEP] = sorted[i];
    }
}

LANE_CODE void deliver(const Context *context, const Lanes *pair, const Tally *tally, int x,
                       int y) {
    deliver_ranks(context, x, y, pair[0], pair[1], tally->invalid_count);
}

#include "core/rank/staged_networks.h"
