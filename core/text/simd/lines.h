#pragma once
#include "core/cpu.h"
#include "core/text/rows.h"

typedef void ScanLines(const ScanTask *task);
typedef void PrintRows(const PrintTask *task);
ISA_DECLARE(ScanLines, scan_lines);
ISA_DECLARE(PrintRows, print_rows);
