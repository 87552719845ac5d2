#include "core/text/simd/lines.h"

// The tasks are copied, so that no store of a character can seem to change them.
PORTABLE void scan_all(ScanTask task, char separator) {
    const char *line = task.text + task.first;
    uint32_t unusual_count = 0;
    for (size_t i = 0; i < task.line_count; i++) {
        const char *next = scan_line(&task, line, separator, i);
        if (!next) {
            next = next_line(line, task.text + task.end);
            unusual_count++;
        }
        line = next;
    }
    *task.unusual_count = unusual_count;
}

// The commonest separator is a constant.
void ISA_NAME(scan_lines)(const ScanTask *task) {
    if (task->shape.separator == ',')
        scan_all(*task, ',');
    else
        scan_all(*task, task->shape.separator);
}

void ISA_NAME(print_rows)(const PrintTask *shared) {
    const PrintTask task = *shared;
    char *to = task.output;
    for (size_t i = 0; i < task.count; i++)
        to = print_row(&task, i, print_place_after(&task, i), to);
    *task.output_size = (size_t)(to - task.output);
}
