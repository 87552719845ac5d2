#include "gpu/budget.cuh"
#include "gpu/text.h"

constexpr int WARPS = TEXT_BLOCK_THREADS / 32;

struct Sums {
    uint32_t before, total; // Of the threads before this one, and of the whole block.
};

static __device__ Sums sum_over_block(uint32_t own) {
    __shared__ uint32_t of_warp[WARPS];
    uint32_t through = own;
    for (unsigned step = 1; step < 32; step *= 2) {
        uint32_t earlier = __shfl_up_sync(~0U, through, step);
        through += threadIdx.x % 32 >= step ? earlier : 0;
    }
    __syncthreads(); // An earlier call's readers are done.
    if (threadIdx.x % 32 == 31)
        of_warp[threadIdx.x / 32] = through;
    __syncthreads();
    Sums sums = {through - own, 0};
    for (unsigned warp = 0; warp < WARPS; warp++) {
        sums.before += warp < threadIdx.x / 32 ? of_warp[warp] : 0;
        sums.total += of_warp[warp];
    }
    return sums;
}

// Of all threads before this one. A batch has few blocks, so each adds up those before it.
static __device__ uint32_t sum_before(uint32_t own, const uint32_t *of_block) {
    uint32_t earlier = 0;
    for (unsigned block = threadIdx.x; block < blockIdx.x; block += TEXT_BLOCK_THREADS)
        earlier += of_block[block];
    uint32_t base = sum_over_block(earlier).total;
    return base + sum_over_block(own).before;
}

static __device__ void store_block_sum(uint32_t own, uint32_t *of_block) {
    uint32_t total = sum_over_block(own).total;
    if (threadIdx.x == 0)
        of_block[blockIdx.x] = total;
}

static __device__ size_t thread_index() {
    return (size_t)blockIdx.x * TEXT_BLOCK_THREADS + threadIdx.x;
}

static __device__ size_t first_byte(const ScanTask &task) {
    return task.first + thread_index() * TEXT_THREAD_BYTES;
}

// A bit for each of this thread's bytes that starts a line.
static __device__ uint32_t line_starts(const ScanTask &task) {
    uint32_t starts = 0;
    for (int i = 0; i < TEXT_THREAD_BYTES; i++) {
        size_t place = first_byte(task) + i;
        if (place < task.end && (place == task.first || task.text[place - 1] == '\n'))
            starts |= 1U << i;
    }
    return starts;
}

static KERNEL(TEXT_BLOCK_THREADS, 32) count_lines(const __grid_constant__ ScanLaunch launch) {
    store_block_sum(__popc(line_starts(launch.task)), launch.sums);
    if (thread_index() == 0)
        *launch.task.unusual_count = 0;
}

static KERNEL(TEXT_BLOCK_THREADS, 32) find_lines(const __grid_constant__ ScanLaunch launch) {
    uint32_t starts = line_starts(launch.task);
    for (uint32_t line = sum_before(__popc(starts), launch.sums); starts; starts &= starts - 1)
        launch.task.rows[line++].place = (uint32_t)first_byte(launch.task) + __ffs(starts) - 1;
}

static KERNEL(TEXT_BLOCK_THREADS, 64) scan_lines(const __grid_constant__ ScanLaunch launch) {
    const ScanTask *task = &launch.task;
    size_t i = thread_index();
    if (i < task->line_count &&
        !scan_line(task, task->text + task->rows[i].place, task->shape.separator, i))
        atomicAdd(task->unusual_count, 1);
}

static __device__ char *draft_of(const PrintLaunch &launch, size_t row) {
    const PrintTask *task = &launch.task;
    return launch.drafts + (print_place_after(task, row) - task->first) + row * draft_room(task);
}

static KERNEL(TEXT_BLOCK_THREADS, 64) draft_rows(const __grid_constant__ PrintLaunch launch) {
    const PrintTask *task = &launch.task;
    size_t i = thread_index();
    uint32_t size = 0;
    if (i < task->count) {
        char *draft = draft_of(launch, i);
        char *end = print_row(task, i, print_place_after(task, i), draft);
        if (!end)
            *task->output_size = PRINT_DECLINED;
        launch.sizes[i] = size = end ? (uint32_t)(end - draft) : 0;
    }
    store_block_sum(size, launch.sums);
}

static KERNEL(TEXT_BLOCK_THREADS, 32) join_rows(const __grid_constant__ PrintLaunch launch) {
    const PrintTask *task = &launch.task;
    size_t i = thread_index();
    uint32_t size = i < task->count ? launch.sizes[i] : 0;
    size_t place = sum_before(size, launch.sums);
    if (i >= task->count)
        return;
    memcpy(task->output + place, draft_of(launch, i), size);
    if (i == task->count - 1 && *task->output_size != PRINT_DECLINED)
        *task->output_size = place + size;
}

static const GpuKernel KERNELS[TEXT_KERNEL_COUNT] = {
    {"count lines", (const void *)count_lines, TEXT_BLOCK_THREADS, 0},
    {"find lines", (const void *)find_lines, TEXT_BLOCK_THREADS, 0},
    {"scan lines", (const void *)scan_lines, TEXT_BLOCK_THREADS, 0},
    {"draft rows", (const void *)draft_rows, TEXT_BLOCK_THREADS, 0},
    {"join rows", (const void *)join_rows, TEXT_BLOCK_THREADS, 0},
};

const GpuKernel *text_kernel_at(int index) {
    return index < TEXT_KERNEL_COUNT ? &KERNELS[index] : nullptr;
}
