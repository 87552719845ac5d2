// The ordered, bounded read -> work -> write loop that both commands run.
//
// Every thread takes every role, so a batch is usually read, worked on and written by one core
// while it is in that core's cache.
#pragma once
#include "core/error.h"

#include <stddef.h>

enum { PIPELINE_BATCHES_PER_THREAD = 2 };

typedef enum { READ_BATCH, READ_END, READ_FAILED } ReadResult;

typedef struct {
    void *job;
    // Batches are this many bytes, zero at first, and reused as they were left.
    size_t batch_size;
    // One call at a time, in the input's order.
    ReadResult (*read)(void *job, void *batch, Error *error);
    // Many calls at once. `worker` is below the thread count and belongs to the calling thread.
    bool (*work)(void *job, void *batch, int worker, Error *error);
    // One call at a time, in the order of reading; it may overlap a read.
    bool (*write)(void *job, void *batch, Error *error);
    // Frees what a batch holds.
    void (*release)(void *batch); // Or NULL.
    // Optional. After a failure, wakes a read that is waiting for input.
    void (*interrupt)(void *job);
} Pipeline;

// Seconds, summed over threads. A stage may look at them while they grow.
typedef struct {
    _Atomic double read, work, write;
    _Atomic double read_busy, write_busy; // Without the time that the stage spent waiting.
} StageTimes;

// On failure, every batch before the first that failed has been written, none after it has, and
// the error is that batch's, whatever the thread count.
bool pipeline_run(const Pipeline *pipeline, int threads, StageTimes *times, Error *error);
