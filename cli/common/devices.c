#include "cli/common/devices.h"

#include "cli/common/payoff.h"
#include "core/clock.h"
#include "core/cpu.h"
#include "core/log.h"
#include "gpu/pieces.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

// About what starting and ending a context costs, although the CPU works on meanwhile.
static const double SECONDS_WORTH_A_GPU = 0.5;
static const double SECONDS_BEFORE_JUDGING = 0.03; // The first batches are slow for other reasons.

typedef enum { GPU_UNTRIED, GPU_STARTING, GPU_READY, GPU_UNUSED } GpuState;

struct Devices {
    const Settings *settings;
    _Atomic GpuState state;
    bool has_starter;
    pthread_t starter;
    pthread_mutex_t lock; // Guards all below.
    GpuStream *idle[MOST_THREADS];
    int idle_count, stream_count;
    bool card_is_full; // No more streams are opened, and workers wait for one.
    pthread_cond_t streams_changed;
    bool used_cpu, used_gpu;
    double seconds;
    Payoff payoff;
};

// A worker's use of a stream.
typedef struct {
    GpuStream *stream; // NULL if none could be opened.
    bool is_alone;     // No other holds any of the card's memory.
} Loan;

// There are as many streams as have been needed at once, and fit.
static Loan borrow_stream(Devices *devices, Error *error) {
    pthread_mutex_lock(&devices->lock);
    while (devices->card_is_full && devices->stream_count > 0 && devices->idle_count == 0)
        pthread_cond_wait(&devices->streams_changed, &devices->lock);
    GpuStream *stream = devices->idle_count ? devices->idle[--devices->idle_count] : NULL;
    devices->stream_count += !stream;
    bool is_alone = devices->card_is_full && devices->stream_count == 1;
    pthread_mutex_unlock(&devices->lock);
    return (Loan){stream ? stream : gpu_stream_open(devices->settings->gpu_index, error), is_alone};
}

// A stream that ran short leaves its memory to the others.
static void return_stream(Devices *devices, GpuStream *stream, bool ran_short) {
    pthread_mutex_lock(&devices->lock);
    devices->card_is_full |= ran_short;
    if (stream && !ran_short) {
        devices->idle[devices->idle_count++] = stream;
    } else {
        gpu_stream_close(stream);
        devices->stream_count--;
    }
    pthread_cond_broadcast(&devices->streams_changed);
    pthread_mutex_unlock(&devices->lock);
}

static bool open_first_stream(Devices *devices, Error *error) {
    GpuStream *stream = borrow_stream(devices, error).stream;
    return_stream(devices, stream, false);
    return stream;
}

Devices *devices_open(const Settings *settings, Error *error) {
    static const GpuState FIRST_STATES[] = {
        [DEVICE_AUTO] = GPU_UNTRIED, [DEVICE_CPU] = GPU_UNUSED, [DEVICE_GPU] = GPU_READY};
    Devices *devices = malloc(sizeof *devices);
    if (!devices) {
        (void)fail_memory(error);
        return NULL;
    }
    *devices =
        (Devices){settings, FIRST_STATES[settings->device], .lock = PTHREAD_MUTEX_INITIALIZER,
                  .streams_changed = PTHREAD_COND_INITIALIZER};
    if (settings->device != DEVICE_GPU || open_first_stream(devices, error))
        return devices;
    devices_close(devices);
    return NULL;
}

// On a thread of its own, while the workers carry on with the CPU.
static void *start_gpu(void *argument) {
    Devices *devices = argument;
    Error error;
    bool started = open_first_stream(devices, &error);
    if (!started)
        log_detail("staying on the CPU: %s", error.message);
    devices->state = started ? GPU_READY : GPU_UNUSED;
    return NULL;
}

void devices_review(Devices *devices, double read, double write, double share, double seconds) {
    if (devices->state != GPU_UNTRIED || seconds < SECONDS_BEFORE_JUDGING)
        return;
    pthread_mutex_lock(&devices->lock);
    double saving = payoff_saving(&devices->payoff, read, write, share, devices->settings->threads);
    if (saving > SECONDS_WORTH_A_GPU && devices->state == GPU_UNTRIED) {
        log_detail("starting the GPU, which should save %.1f s", saving);
        devices->state = GPU_STARTING;
        devices->has_starter = pthread_create(&devices->starter, NULL, start_gpu, devices) == 0;
    }
    pthread_mutex_unlock(&devices->lock);
}

bool devices_use_gpu(const Devices *devices) {
    return devices->state == GPU_READY;
}

static void record(Devices *devices, const Computation *computation, bool on_gpu, double began) {
    double seconds = clock_seconds() - began;
    pthread_mutex_lock(&devices->lock);
    devices->seconds += seconds;
    *(on_gpu ? &devices->used_gpu : &devices->used_cpu) = true;
    if (!on_gpu)
        payoff_record(&devices->payoff, computation->step, computation->share, seconds,
                      computation->transfer_bytes);
    pthread_mutex_unlock(&devices->lock);
}

static bool compute_on_stream(const Computation *computation, GpuStream *stream, Error *error) {
    for (size_t i = 0; i < COUNT_OF(computation->buffers); i++)
        if (computation->buffers[i])
            gpu_pin(stream, computation->buffers[i]);
    bool done = computation->on_gpu(computation->task, stream, error);
    if (!done)
        gpu_stream_drain(stream);
    return done;
}

// Gives up for want of memory only where the smallest pieces fail with the card to themselves.
static bool compute_on_gpu(Devices *devices, const Computation *computation, Error *error) {
    for (;;) {
        Loan loan = borrow_stream(devices, error);
        bool done = loan.stream && compute_on_stream(computation, loan.stream, error);
        bool ran_short = !done && gpu_ran_short();
        return_stream(devices, loan.stream, ran_short);
        if (!ran_short || loan.is_alone)
            return done;
    }
}

bool devices_compute(Devices *devices, const Computation *computation, Error *error) {
    double began = clock_seconds();
    if (devices_use_gpu(devices)) {
        if (compute_on_gpu(devices, computation, error)) {
            record(devices, computation, true, began);
            return true;
        }
        if (devices->settings->device == DEVICE_GPU)
            return false;
        if (atomic_exchange(&devices->state, GPU_UNUSED) == GPU_READY)
            log_note("%s; the CPU finishes the job", error->message);
    }
    if (!computation->on_cpu(computation->task, error))
        return false;
    record(devices, computation, false, began);
    return true;
}

const char *devices_used(const Devices *devices) {
    if (devices->used_gpu)
        return devices->used_cpu ? "cpu+gpu" : "gpu";
    return devices->settings->device == DEVICE_GPU ? "gpu" : "cpu";
}

double devices_seconds(const Devices *devices) {
    return devices->seconds;
}

void devices_close(Devices *devices) {
    if (!devices)
        return;
    if (devices->has_starter)
        pthread_join(devices->starter, NULL);
    for (int i = 0; i < devices->idle_count; i++)
        gpu_stream_close(devices->idle[i]);
    free(devices);
}

static bool print_gpu(FILE *stream, int index, const GpuKernel *(*kernel_at)(int), Error *error) {
    GpuInfo info;
    if (!gpu_describe(index, &info, error))
        return false;
    fprintf(stream, "gpu:%d  %s, sm_%d%d, %d multiprocessors, %.0f GiB\n", index, info.name,
            info.major, info.minor, info.multiprocessors, (double)info.memory / (1 << 30));
    fprintf(stream, "  %-28s %9s %11s %9s\n", "kernel", "registers", "local bytes", "occupancy");
    for (int i = 0; kernel_at(i); i++) {
        GpuKernelUse use;
        if (!gpu_kernel_use(index, kernel_at(i), &use, error))
            return false;
        fprintf(stream, "  %-28s %9d %11d %8.0f%%\n", kernel_at(i)->name, use.registers,
                use.local_bytes, 100 * use.occupancy);
    }
    return true;
}

bool devices_print(FILE *stream, const GpuKernel *(*kernel_at)(int index), Error *error) {
    fprintf(stream, "cpu    %s, %d threads\n", cpu_isa_name(cpu_isa()), cpu_count());
    int count = 0;
    if (!gpu_count(&count, error)) {
        fprintf(stream, "gpu    %s\n", error->message);
        return true;
    }
    for (int index = 0; index < count; index++)
        if (!print_gpu(stream, index, kernel_at, error))
            return false;
    return true;
}
