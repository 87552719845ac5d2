#include "core/text/cpu.h"

#include "core/text/simd/lines.h"

void scan_on_cpu(const ScanTask *task) {
    ISA_PICK(scan_lines)(task);
}

void print_on_cpu(const PrintTask *task) {
    ISA_PICK(print_rows)(task);
}
