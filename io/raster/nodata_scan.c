// Compiled once for each instruction set.
#include "io/raster/nodata.h"

#include <float.h>
#include <string.h>
#include <tgmath.h>

#define SAME_INTEGER(value, nodata) ((value) == (nodata))
#define SAME_REAL(value, nodata)                                                                   \
    (((value) != (value)) | ((value) == (nodata)) |                                                \
     (fabs((value) - (nodata)) < FLT_EPSILON * fabs((value) + (nodata)) * 2))

// `Flag` is as wide as `Type`, so that the loop without a state needs no narrowing.
#define DEFINE_SCAN(name, Type, Flag, SAME)                                                        \
    static bool name(const Type *restrict pixels, size_t count, Flag bits,                         \
                     uint8_t *restrict state) {                                                    \
        Type nodata;                                                                               \
        memcpy(&nodata, &bits, sizeof nodata);                                                     \
        Flag found = 0;                                                                            \
        FOR_VECTORIZED (size_t i = 0; i < count; i++)                                              \
            found |= SAME(pixels[i], nodata) ? (Flag) - 1 : 0;                                     \
        if (found && state)                                                                        \
            FOR_VECTORIZED (size_t i = 0; i < count; i++)                                          \
                state[i] |= (SAME(pixels[i], nodata) & (state[i] == CELL_VALID)) * CELL_HOLE;      \
        return found != 0;                                                                         \
    }

DEFINE_SCAN(scan_8, uint8_t, uint8_t, SAME_INTEGER)
DEFINE_SCAN(scan_16, uint16_t, uint16_t, SAME_INTEGER)
DEFINE_SCAN(scan_32, uint32_t, uint32_t, SAME_INTEGER)
DEFINE_SCAN(scan_64, uint64_t, uint64_t, SAME_INTEGER)
DEFINE_SCAN(scan_float, float, uint32_t, SAME_REAL)
DEFINE_SCAN(scan_double, double, uint64_t, SAME_REAL)

bool ISA_NAME(nodata_scan)(PixelType type, Nodata nodata, const void *pixels, size_t count,
                           uint8_t *state) {
    PixelBits bits = nodata.present ? nodata.bits : UINT64_MAX; // A NaN in either width.
    if (type == PIXEL_F32)
        return scan_float(pixels, count, (uint32_t)bits, state);
    if (type == PIXEL_F64)
        return scan_double(pixels, count, bits, state);
    if (!nodata.present)
        return false;
    switch (pixel_bytes(type)) {
    case 1:
        return scan_8(pixels, count, (uint8_t)bits, state);
    case 2:
        return scan_16(pixels, count, (uint16_t)bits, state);
    case 4:
        return scan_32(pixels, count, (uint32_t)bits, state);
    default:
        return scan_64(pixels, count, bits, state);
    }
}
