// A rank benchmark's case, from words such as "f32 5 holed". Its input is generated.
//
//   u8 i16 u16 i32 f32 f64      the type
//   5, 3x15, stack32            the window, or a stack's depth
//   circle, ring                else a rectangle
//   p25, min, max, mode, sort   else the median
//   holed                       5% of the cells are invalid, scattered
//   terrain, classes            smooth, or in patches of a few values; else uniform noise
//   @300x300                    the raster's size, in place of the device's usual
#pragma once
#include "core/rank/block.h"

typedef enum { TEXTURE_NOISE, TEXTURE_TERRAIN, TEXTURE_CLASSES } Texture;

typedef struct {
    RankFilter filter;
    RankRequest request;
    Texture texture;
    bool holed;
    RankBlock block;
    Buffer memory, cells;
} BenchCase;

// Sets everything up to `holed`; the request's size stays 0 unless the words give one.
bool bench_case_parse(BenchCase *bench, const char *words, Error *error);
bool bench_case_fill(BenchCase *bench, Error *error);
