// Which values mark a pixel as invalid, and the scan for them.
#pragma once
#include "core/cpu.h"
#include "core/rank/block.h"

// NaN is always invalid, so it is never the value here.
typedef struct {
    bool present;
    PixelBits bits;
} Nodata;

static inline bool nodata_same(Nodata a, Nodata b) {
    return a.present == b.present && a.bits == b.bits;
}

// Whether any of `count` pixels is invalid. Unless `state` is NULL, those of them that are
// CELL_VALID there become CELL_HOLE. Floats match nodata within the tolerance of GDAL's own mask.
typedef bool NodataScan(PixelType type, Nodata nodata, const void *pixels, size_t count,
                        uint8_t *state);
ISA_DECLARE(NodataScan, nodata_scan);
