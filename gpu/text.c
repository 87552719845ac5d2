#include "gpu/text.h"

#include "core/text/cpu.h"
#include "gpu/pieces.h"
#include "gpu/stream.h"

static size_t blocks_for(size_t threads) {
    return DIVIDE_UP(threads, (size_t)TEXT_BLOCK_THREADS);
}

static bool launch(TextKernel kernel, size_t threads, const void *argument, GpuStream *stream,
                   Error *error) {
    dim3 blocks = {(unsigned)blocks_for(threads), 1, 1};
    return gpu_launch(stream, text_kernel_at((int)kernel), blocks, 0, argument, error);
}

// The card has the text from the aligned place before `first`, and rows count from its true start.
static size_t text_bytes(size_t first, size_t end) {
    return first % GPU_ALIGNMENT + end - first + TEXT_PADDING;
}

static char *text_start(void *part, size_t first) {
    return (char *)part - (first - first % GPU_ALIGNMENT);
}

// Of a task's lines, when those before `first` have been scanned.
static ScanTask lines_of(const ScanTask *whole, size_t first, size_t count) {
    ScanTask piece = *whole;
    const char *limit = whole->text + whole->end;
    const char *line = first ? next_line(whole->text + whole->rows[first - 1].place, limit)
                             : whole->text + whole->first;
    piece.first = (size_t)(line - whole->text);
    if (first + count < whole->line_count) {
        for (size_t i = 0; i < count; i++)
            line = next_line(line, limit);
        piece.end = (size_t)(line - whole->text);
    }
    piece.line_count = count;
    piece.rows += first;
    for (int i = 0; i < whole->shape.column_count; i++)
        piece.values[i] += first;
    return piece;
}

static bool scan_at_once(const ScanTask *task, GpuStream *stream, Error *error) {
    enum { TEXT, ROWS, FIRST_VALUES, SUMS = FIRST_VALUES + 3, UNUSUAL, PARTS };
    size_t slices = DIVIDE_UP(task->end - task->first, (size_t)TEXT_THREAD_BYTES);
    size_t values = task->line_count * sizeof(double);
    size_t sizes[PARTS] = {text_bytes(task->first, task->end),
                           task->line_count * sizeof(Row),
                           values,
                           values,
                           task->shape.column_count == 3 ? values : 0,
                           blocks_for(slices) * sizeof(uint32_t),
                           sizeof(uint32_t)};
    void *parts[PARTS];
    if (!gpu_stream_divide(stream, sizes, parts, PARTS, error))
        return false;
    ScanLaunch resident = {*task, parts[SUMS]};
    char *text = text_start(parts[TEXT], task->first);
    resident.task.text = text;
    resident.task.rows = parts[ROWS];
    resident.task.unusual_count = parts[UNUSUAL];
    for (int i = 0; i < 3; i++)
        resident.task.values[i] = parts[FIRST_VALUES + i];
    bool ok = gpu_upload(stream, text + task->first, task->text + task->first,
                         task->end - task->first + TEXT_PADDING, error) &&
              launch(KERNEL_COUNT_LINES, slices, &resident, stream, error) &&
              launch(KERNEL_FIND_LINES, slices, &resident, stream, error) &&
              launch(KERNEL_SCAN_LINES, task->line_count, &resident, stream, error) &&
              gpu_download(stream, task->rows, parts[ROWS], sizes[ROWS], error);
    for (int i = 0; ok && i < task->shape.column_count; i++)
        ok = gpu_download(stream, task->values[i], parts[FIRST_VALUES + i], values, error);
    return ok && gpu_download(stream, task->unusual_count, parts[UNUSUAL], sizes[UNUSUAL], error) &&
           gpu_stream_wait(stream, error);
}

static bool scan_piece(const void *task, size_t first, size_t count, GpuStream *stream,
                       Error *error) {
    const ScanTask *whole = task;
    ScanTask piece = lines_of(whole, first, count);
    uint32_t unusual_count = 0;
    piece.unusual_count = &unusual_count;
    if (!scan_at_once(&piece, stream, error))
        return false;
    *whole->unusual_count += unusual_count;
    return true;
}

bool scan_on_gpu(const ScanTask *task, GpuStream *stream, Error *error) {
    *task->unusual_count = 0;
    return gpu_in_pieces(scan_piece, task, task->line_count, TEXT_BLOCK_THREADS, stream, error);
}

static bool print_at_once(const PrintTask *task, GpuStream *stream, Error *error) {
    enum { TEXT, ROWS, FIRST_VALUES, DRAFTS = FIRST_VALUES + 3, OUTPUT, SIZES, SUMS, SIZE, PARTS };
    size_t end = print_place_after(task, task->count);
    size_t values = task->count * sizeof(double);
    size_t most = end - task->first + task->count * draft_room(task) + TEXT_PADDING;
    size_t sizes[PARTS] = {text_bytes(task->first, end),
                           task->count * sizeof(Row),
                           values,
                           values,
                           task->result_count == 3 ? values : 0,
                           most,
                           most,
                           task->count * sizeof(uint32_t),
                           blocks_for(task->count) * sizeof(uint32_t),
                           sizeof(size_t)};
    void *parts[PARTS];
    if (!gpu_stream_divide(stream, sizes, parts, PARTS, error))
        return false;
    PrintLaunch resident = {*task, parts[DRAFTS], parts[SIZES], parts[SUMS]};
    char *text = text_start(parts[TEXT], task->first);
    resident.task.text = text;
    resident.task.rows = parts[ROWS];
    resident.task.output = parts[OUTPUT];
    resident.task.output_size = parts[SIZE];
    *task->output_size = 0;
    bool ok = gpu_upload(stream, parts[SIZE], task->output_size, sizes[SIZE], error) &&
              gpu_upload(stream, text + task->first, task->text + task->first, end - task->first,
                         error) &&
              gpu_upload(stream, parts[ROWS], task->rows, sizes[ROWS], error);
    for (int i = 0; ok && i < task->result_count; i++) {
        resident.task.values[i] = parts[FIRST_VALUES + i];
        ok = gpu_upload(stream, parts[FIRST_VALUES + i], task->values[i], values, error);
    }
    if (!ok || !launch(KERNEL_DRAFT_ROWS, task->count, &resident, stream, error) ||
        !launch(KERNEL_JOIN_ROWS, task->count, &resident, stream, error) ||
        !gpu_download(stream, task->output_size, parts[SIZE], sizes[SIZE], error) ||
        !gpu_stream_wait(stream, error))
        return false;
    if (*task->output_size == PRINT_DECLINED) {
        print_on_cpu(task);
        return true;
    }
    return gpu_download(stream, task->output, parts[OUTPUT], *task->output_size, error) &&
           gpu_stream_wait(stream, error);
}

static bool print_piece(const void *task, size_t first, size_t count, GpuStream *stream,
                        Error *error) {
    const PrintTask *whole = task;
    PrintTask piece = *whole;
    size_t size = 0;
    piece.first = print_place_after(whole, first);
    piece.rows += first;
    for (int i = 0; i < whole->result_count; i++)
        piece.values[i] += first;
    piece.count = count;
    piece.output += *whole->output_size;
    piece.output_size = &size;
    if (!print_at_once(&piece, stream, error))
        return false;
    *whole->output_size += size;
    return true;
}

bool print_on_gpu(const PrintTask *task, GpuStream *stream, Error *error) {
    *task->output_size = 0;
    return gpu_in_pieces(print_piece, task, task->count, TEXT_BLOCK_THREADS, stream, error);
}
