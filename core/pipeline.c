#include "core/pipeline.h"

#include "core/clock.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Slot {
    struct Slot *next;
    void *batch;
    bool finished, failed;
    Error error;
} Slot;

typedef struct Loop Loop;

typedef struct {
    Loop *loop;
    pthread_t thread;
} Worker;

struct Loop {
    const Pipeline *pipeline;
    pthread_mutex_t lock; // Guards all below; never held during a stage.
    pthread_cond_t may_read;
    Slot *idle;            // A stack, so that the warmest batch is reused first.
    Slot *oldest, *newest; // In flight, in the order of reading.
    Worker *workers;
    int started, thread_limit;
    bool reading, writing, input_over, failed;
    StageTimes *times;
    Error *error;
};

static void *run_worker(void *argument);

// Threads start as batches arrive, so a small job starts few. One that cannot start is done
// without.
static void add_worker(Loop *loop) {
    if (loop->started == loop->thread_limit || loop->input_over)
        return;
    Worker *worker = &loop->workers[loop->started];
    worker->loop = loop;
    if (pthread_create(&worker->thread, NULL, run_worker, worker) == 0)
        loop->started++;
}

static void end_input(Loop *loop) {
    loop->input_over = true;
    pthread_cond_broadcast(&loop->may_read);
}

typedef struct {
    double wall, busy;
} Moment;

static Moment now(void) {
    return (Moment){clock_seconds(), clock_read(CLOCK_THREAD_CPUTIME_ID)};
}

static Moment begin_stage(Loop *loop) {
    pthread_mutex_unlock(&loop->lock);
    return now();
}

// `busy` may be NULL.
static void end_stage(Loop *loop, Moment began, _Atomic double *total, _Atomic double *busy) {
    Moment ended = now();
    pthread_mutex_lock(&loop->lock);
    *total = *total + (ended.wall - began.wall);
    if (busy)
        *busy = *busy + (ended.busy - began.busy);
}

// The next batch, queued for writing, or NULL at the end.
static Slot *read_next(Loop *loop) {
    while (!loop->input_over && (loop->reading || !loop->idle))
        pthread_cond_wait(&loop->may_read, &loop->lock);
    if (loop->input_over)
        return NULL;
    Slot *slot = loop->idle;
    loop->idle = slot->next;

    loop->reading = true;
    Moment began = begin_stage(loop);
    ReadResult result = loop->pipeline->read(loop->pipeline->job, slot->batch, &slot->error);
    end_stage(loop, began, &loop->times->read, &loop->times->read_busy);
    loop->reading = false;

    if (result != READ_BATCH)
        end_input(loop);
    if (result == READ_END)
        return NULL;
    slot->next = NULL;
    slot->finished = false;
    slot->failed = result == READ_FAILED;
    *(loop->oldest ? &loop->newest->next : &loop->oldest) = slot;
    loop->newest = slot;
    pthread_cond_signal(&loop->may_read);
    add_worker(loop);
    return slot;
}

static void write_finished(Loop *loop) {
    const Pipeline *pipeline = loop->pipeline;
    if (loop->writing)
        return; // The thread that is writing will come to ours.
    loop->writing = true;
    while (!loop->failed && loop->oldest && loop->oldest->finished) {
        Slot *slot = loop->oldest;
        Moment began = begin_stage(loop);
        bool written = !slot->failed && pipeline->write(pipeline->job, slot->batch, &slot->error);
        end_stage(loop, began, &loop->times->write, &loop->times->write_busy);
        if (!written) {
            loop->failed = true;
            *loop->error = slot->error;
            end_input(loop);
            if (pipeline->interrupt)
                pipeline->interrupt(pipeline->job);
        }
        loop->oldest = slot->next;
        slot->next = loop->idle;
        loop->idle = slot;
        pthread_cond_signal(&loop->may_read);
    }
    loop->writing = false;
}

static void *run_worker(void *argument) {
    Worker *worker = argument;
    Loop *loop = worker->loop;
    const Pipeline *pipeline = loop->pipeline;
    int index = (int)(worker - loop->workers);
    pthread_mutex_lock(&loop->lock);
    for (Slot *slot = read_next(loop); slot; slot = read_next(loop)) {
        if (!slot->failed && !loop->failed) {
            Moment began = begin_stage(loop);
            bool worked = pipeline->work(pipeline->job, slot->batch, index, &slot->error);
            end_stage(loop, began, &loop->times->work, NULL);
            slot->failed = !worked;
        }
        if (slot->failed)
            end_input(loop);
        slot->finished = true;
        write_finished(loop);
    }
    pthread_mutex_unlock(&loop->lock);
    return NULL;
}

bool pipeline_run(const Pipeline *pipeline, int threads, StageTimes *times, Error *error) {
    size_t slot_count = (size_t)threads * PIPELINE_BATCHES_PER_THREAD;
    Slot *slots = calloc(slot_count, sizeof *slots);
    char *batches = calloc(slot_count, pipeline->batch_size);
    Loop loop = {
        .pipeline = pipeline,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .may_read = PTHREAD_COND_INITIALIZER,
        .workers = calloc((size_t)threads, sizeof(Worker)),
        .started = 1,
        .thread_limit = threads,
        .times = times,
        .error = error,
    };
    bool allocated = slots && batches && loop.workers;
    if (allocated) {
        for (size_t i = 0; i < slot_count; i++) {
            slots[i].batch = batches + i * pipeline->batch_size;
            slots[i].next = loop.idle;
            loop.idle = &slots[i];
        }
        loop.workers[0].loop = &loop;
        run_worker(&loop.workers[0]);
        for (int i = 1; i < loop.started; i++)
            pthread_join(loop.workers[i].thread, NULL);
        for (size_t i = 0; pipeline->release && i < slot_count; i++)
            pipeline->release(slots[i].batch);
    }
    free(loop.workers);
    free(batches);
    free(slots);
    return allocated ? !loop.failed : fail_memory(error);
}
