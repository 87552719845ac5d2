// The usual rows on the calling thread, with the best instruction set.
#pragma once
#include "core/text/rows.h"

BEGIN_C

void scan_on_cpu(const ScanTask *task);
void print_on_cpu(const PrintTask *task);

END_C
