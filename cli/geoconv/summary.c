#include "cli/geoconv/summary.h"

#include "core/log.h"
#include "core/text_list.h"

#include <stdlib.h>

void summary_add(Summary *summary, ConverterSummary layer, double max_error) {
    if (!*layer.operation)
        return;
    pthread_mutex_lock(&summary->lock);
    summary->max_error = fmax(summary->max_error, max_error);
    text_list_add(&summary->operation, layer.operation);
    text_list_add(&summary->name, layer.name);
    if (!summary->engine || strcmp(layer.engine, "proj") == 0)
        summary->engine = layer.engine;
    if (isnan(layer.accuracy) || layer.accuracy > summary->accuracy)
        summary->accuracy = layer.accuracy;
    summary->remark = summary->remark ? summary->remark : layer.remark;
    pthread_mutex_unlock(&summary->lock);
}

void summary_report(const Summary *summary, Tally *tally) {
    const char *engine = summary->engine ? summary->engine : "kernel";
    const char *operation = summary->operation ? summary->operation : "";
    const char *name = summary->name ? summary->name : "";
    double accuracy = summary->engine ? summary->accuracy : NAN;
    log_detail("engine: %s", engine);
    log_detail("operation: %s", name);
    log_detail("as PROJ writes it: %s", operation);
    if (isnan(accuracy))
        log_detail("stated accuracy: unknown");
    else
        log_detail("stated accuracy: %g m", accuracy);
    tally_report_number(tally, "max_error_m", tally->counts.checked ? summary->max_error : NAN);
    tally_report_text(tally, "operation", operation);
    tally_report_text(tally, "operation_name", name);
    tally_report_number(tally, "accuracy_m", accuracy);
    tally_report_text(tally, "engine", engine);
}

void summary_free(Summary *summary) {
    free(summary->operation);
    free(summary->name);
}
