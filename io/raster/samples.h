// Copies between the rows of separate bands and a row of interleaved ones.
#pragma once
#include "core/cpu.h"

#include <stddef.h>
#include <stdint.h>

enum { MOST_SAMPLES = 4 };

typedef struct {
    size_t bytes;   // Of a sample.
    size_t samples; // In a pixel, up to MOST_SAMPLES.
    size_t pixels;
} SampleRow;

// Takes each pixel's first sample, and reads nothing after the last of those.
typedef void SamplesTake(SampleRow row, const uint8_t *interleaved, uint8_t *band);
typedef void SamplesJoin(SampleRow row, const uint8_t *const *bands, uint8_t *interleaved);
ISA_DECLARE(SamplesTake, samples_take);
ISA_DECLARE(SamplesJoin, samples_join);
