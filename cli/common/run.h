// One run of a command, from its input to its outputs. With --out-dir there is one for each file.
#pragma once
#include "cli/common/tally.h"
#include "core/pipeline.h"

enum { RUN_MOST_OUTPUTS = 4 };

// Set the first group of fields, and zero the rest.
typedef struct {
    Tally *tally;
    const Settings *settings; // With the threads that this run may use.
    double weight;            // Its share of the command's whole input.
    int index;                // With --out-dir, its input's among all the operands.
    int lanes;                // So many runs may be under way at once.
    void **kept;              // What the command keeps from one run of a lane to the next.

    StageTimes times;
    uint64_t count, checked, failed; // The write stage adds to these.
    Counts tallied;
    struct {
        const char *path;
        Output *output;
    } outputs[RUN_MOST_OUTPUTS];
    int output_count;
} Run;

// Opens an output that the run owns. `inputs` ends in NULL; `by_path` is as in OutputRules. Under
// --skip-existing, a first output that exists fails with STATUS_SKIPPED.
Output *run_open_output(Run *run, const char *path, bool by_path, const char *const *inputs,
                        Error *error);

bool run_pipeline(Run *run, const Pipeline *pipeline, Error *error);
// On the device that suits. The computation's share is of this run's input.
bool run_compute(const Run *run, Computation computation, Error *error);
bool run_uses_gpu(const Run *run);
// For the write stage, after it has added to the counts. `share` is of this run's input, or 0 where
// its size is unknown.
void run_advance(Run *run, double share);

// Commits the outputs and the report, if there is one: all or none, and the first opened last.
bool run_commit(Run *run, Output *report, Error *error);
// Discards what was not committed, and takes the counts of a failed run off the tally.
void run_end(Run *run, bool done);
