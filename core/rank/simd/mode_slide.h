// Slides a window down a tile of class numbers, and finds the most frequent in each.
#pragma once
#include "core/cpu.h"
#include "core/rank/selector/shape.h"
#include "core/rank/selector/tiling.h"

enum {
    MODE_COLUMNS = 512, // The most results across a tile.
    FEW_CLASSES = 64,   // Up to here, counting each class in vectors is faster than a histogram.
    LARGEST_GROUP = 2048,
};

// A tile's distinct values are its classes, numbered in ascending order. Invalid cells have the
// number `class_count`. A window's height of them lies above the tile, so a window starts empty.
typedef struct {
    const RankTask *task;
    Tiling size;
    const Edge *down, *right;
    int down_count, right_count;

    uint32_t class_count;
    uint32_t *classes;    // By cell, from the first row above the tile.
    uint8_t *few_classes; // The same in bytes, where they are few.
    uint32_t *counts;     // By class; where they are few, by class and column.

    // With many classes, no count in a group of 1 << group_bits exceeds the group's bound.
    int group_bits;
    uint32_t bounds[LARGEST_GROUP];

    uint32_t *modes, *valid; // By window, in rows of mode_pitch.
} ModeSlide;

// Room for whole vectors, and an odd number of cache lines so that a column spreads over the cache.
static inline size_t mode_pitch(const ModeSlide *slide) {
    return ROUND_UP((size_t)slide->size.columns, 64) + 16;
}

// Once `classes` is filled, fills `modes` and `valid`.
void ISA_NAME(mode_slide)(ModeSlide *slide);
