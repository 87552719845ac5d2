// Compiled once for each instruction set. Constant sizes turn the loops into shuffles.
#include "io/raster/samples.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

#define WITH_SAMPLES(function, bytes, ...)                                                         \
    (row.samples == 2   ? function(bytes, 2, __VA_ARGS__)                                          \
     : row.samples == 3 ? function(bytes, 3, __VA_ARGS__)                                          \
                        : function(bytes, 4, __VA_ARGS__))
#define WITH_SIZES(function, ...)                                                                  \
    (row.bytes == 1   ? WITH_SAMPLES(function, 1, __VA_ARGS__)                                     \
     : row.bytes == 2 ? WITH_SAMPLES(function, 2, __VA_ARGS__)                                     \
     : row.bytes == 4 ? WITH_SAMPLES(function, 4, __VA_ARGS__)                                     \
                      : WITH_SAMPLES(function, 8, __VA_ARGS__))

INLINE void take(size_t bytes, size_t samples, size_t pixels, const uint8_t *restrict from,
                 uint8_t *restrict to) {
    if (bytes * samples >= VECTOR_BYTES) { // A vector would hold only one sample of the band.
#pragma GCC unroll 4
        for (size_t i = 0; i < pixels; i++)
            memcpy(to + i * bytes, from + i * samples * bytes, bytes);
        return;
    }
    FOR_VECTORIZED (size_t i = 0; i < pixels; i++)
        memcpy(to + i * bytes, from + i * samples * bytes, bytes);
}

INLINE void join(size_t bytes, size_t samples, size_t pixels, const uint8_t *const *bands,
                 uint8_t *restrict to) {
    const uint8_t *from[MOST_SAMPLES];
    for (size_t s = 0; s < samples; s++)
        from[s] = bands[s];
    FOR_VECTORIZED (size_t i = 0; i < pixels; i++)
        for (size_t s = 0; s < samples; s++)
            memcpy(to + (i * samples + s) * bytes, from[s] + i * bytes, bytes);
}

void ISA_NAME(samples_take)(SampleRow row, const uint8_t *interleaved, uint8_t *band) {
    if (row.samples == 1)
        memcpy(band, interleaved, row.pixels * row.bytes);
    else
        WITH_SIZES(take, row.pixels, interleaved, band);
}

void ISA_NAME(samples_join)(SampleRow row, const uint8_t *const *bands, uint8_t *interleaved) {
    if (row.samples == 1)
        memcpy(interleaved, bands[0], row.pixels * row.bytes);
    else
        WITH_SIZES(join, row.pixels, bands, interleaved);
}
