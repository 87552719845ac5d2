#include "cli/common/run.h"

#include "io/paths.h"

#include <unistd.h>

static bool is_free(const Run *run, const char *path, Error *error) {
    bool taken = run->settings->report && output_same_file(path, run->settings->report);
    for (int i = 0; i < run->output_count; i++)
        taken = taken || output_same_file(path, run->outputs[i].path);
    return !taken || fail_usage(error, "%s: named for two outputs", path);
}

static bool is_due(const Run *run, const char *path, const char *const *inputs, Error *error) {
    struct stat file;
    bool skips = run->settings->skip_existing && run->output_count == 0 &&
                 !path_is_standard(path) && output_exists(path) &&
                 !(stat(path, &file) == 0 && paths_lead_to(inputs, &file));
    return !skips || fail_as(error, STATUS_SKIPPED, "%s: exists, and is skipped", path);
}

Output *run_open_output(Run *run, const char *path, bool by_path, const char *const *inputs,
                        Error *error) {
    if (!is_free(run, path, error) || !tally_open_report(run->tally, inputs, error) ||
        !is_due(run, path, inputs, error))
        return NULL;
    OutputRules rules = {
        .overwrite = run->settings->overwrite, .by_path = by_path, .inputs = inputs};
    Output *output = output_open(path, &rules, error);
    if (!output)
        return NULL;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): output_count is never negative.
    run->outputs[run->output_count].path = path;
    run->outputs[run->output_count++].output = output;
    if (path_is_standard(path) && isatty(STDOUT_FILENO))
        run->tally->data_on_terminal = true;
    return output;
}

bool run_pipeline(Run *run, const Pipeline *pipeline, Error *error) {
    return pipeline_run(pipeline, run->settings->threads, &run->times, error);
}

bool run_compute(const Run *run, Computation computation, Error *error) {
    computation.share *= run->weight;
    return devices_compute(run->tally->devices, &computation, error);
}

bool run_uses_gpu(const Run *run) {
    return devices_use_gpu(run->tally->devices);
}

void run_advance(Run *run, double share) {
    const StageTimes *times = &run->times;
    Counts now = {run->count,  run->checked, run->failed,      share * run->weight, times->read,
                  times->work, times->write, times->read_busy, times->write_busy};
    tally_update(run->tally, run->tallied, now);
    run->tallied = now;
}

bool run_commit(Run *run, Output *report, Error *error) {
    Output *outputs[RUN_MOST_OUTPUTS + 1];
    for (int i = 0; i < run->output_count; i++)
        outputs[i] = run->outputs[i].output;
    outputs[run->output_count] = report;
    return output_commit_all(outputs, run->output_count + (report != NULL), error);
}

void run_end(Run *run, bool done) {
    if (!done) {
        run->count = run->checked = run->failed = 0;
        run_advance(run, 1);
    }
    for (int i = 0; i < run->output_count; i++)
        output_close(run->outputs[i].output);
}
