// The operations that a command used, over all its files and layers, for -v and the report.
#pragma once
#include "cli/common/tally.h"
#include "core/geodesy/converter.h"

// The fields are zero at first, and as in ConverterSummary.
typedef struct {
    pthread_mutex_t lock;
    char *operation, *name;
    const char *engine, *remark;
    double accuracy, max_error;
} Summary;

// From any thread.
void summary_add(Summary *summary, ConverterSummary layer, double max_error);
void summary_report(const Summary *summary, Tally *tally);
void summary_free(Summary *summary);
