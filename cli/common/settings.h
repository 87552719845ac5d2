// The options that both commands have.
#pragma once
#include "cli/common/options.h"
#include "io/format_options.h"

#include <stdint.h>

enum { MOST_THREADS = 1024 };

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } DeviceChoice;
typedef enum { CHECK_SAMPLE, CHECK_ALL, CHECK_OFF } CheckLevel;
typedef enum { ACTION_RUN, ACTION_HELP, ACTION_VERSION, ACTION_LIST_DEVICES } Action;

typedef struct {
    Action action;
    DeviceChoice device;
    int gpu_index;
    int threads;
    CheckLevel check;
    bool overwrite, skip_existing, quiet, verbose;
    const char *report, *out_dir; // Or NULL.
    bool has_part;
    int part, part_count; // From 0; without --part, 0 of 1.
    FormatOptions formats;
    // From GEOKERNELS_BATCH: bytes of input per batch, or 0 for the reader's own choice.
    size_t batch_bytes;
} Settings;

extern const Option COMMON_OPTIONS[];

// Where a part of so many things starts, and so where the part before it ends.
static inline int64_t part_start(int part, int part_count, int64_t things) {
    return things * part / part_count;
}

// Reads the environment, and fills in the defaults that depend on the machine.
bool settings_complete(Settings *settings, Error *error);
