// Pixels of a type that is known only at run time.
#pragma once
#include "core/rank/filter.h"

#include <string.h>

PORTABLE PixelBits pixel_load(PixelType type, const void *pixels, size_t index) {
    switch (pixel_bytes(type)) {
    case 1:
        return ((const uint8_t *)pixels)[index];
    case 2:
        return ((const uint16_t *)pixels)[index];
    case 4:
        return ((const uint32_t *)pixels)[index];
    default:
        return ((const uint64_t *)pixels)[index];
    }
}

PORTABLE void pixel_store(PixelType type, void *pixels, size_t index, PixelBits bits) {
    switch (pixel_bytes(type)) {
    case 1:
        ((uint8_t *)pixels)[index] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)pixels)[index] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)pixels)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)pixels)[index] = bits;
    }
}

// For the two floating-point types.
PORTABLE double pixel_real(PixelType type, PixelBits bits) {
    uint32_t narrow_bits = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type == PIXEL_F32 ? narrow : wide;
}
