// What every command does around its own job: options, help, signals, errors, exit status.
#pragma once
#include "cli/common/run.h"

#include <stdlib.h>

typedef struct {
    char **names; // Ending in NULL.
    int count;
    // With --out-dir, `prepare` may list further files that the runs read, ending in NULL.
    char **sources;
} Operands;

// Those marked optional may be NULL.
typedef struct {
    const char *name;
    const char *unit;     // What it counts: "point" or "pixel".
    const char *usage;    // --help prints this before the options,
    const char *examples; // and this after them.
    const Option *options;
    void *own; // What `options` are applied to, and the functions below are given.
    void (*print_library_versions)(FILE *stream);
    void (*print_verbs)(FILE *stream); // Optional. What the first operand may be, blank-separated.
    const GpuKernel *(*kernel_at)(int index);
    // Refuses what does not go together, and takes off any operand that is no file.
    bool (*prepare)(void *own, const Settings *settings, Operands *operands, Error *error);
    // Writes the run's outputs, which the caller commits. With --out-dir it is called from many
    // threads at once, and the operands are one input and its output.
    bool (*execute)(Run *run, void *own, Operands operands, Error *error);
    // For --out-dir: the input's file name, with the extension that the output's format needs.
    bool (*name_output)(const Settings *settings, char *name, size_t size, Error *error);
    void (*release_kept)(void *kept); // Optional. See Run.
    // Optional. After the last run: adds to the report, and returns the summary's remark or NULL.
    const char *(*conclude)(Tally *tally, void *own);
} Command;

// Returns the exit status.
int command_main(const Command *command, char **argv);

// Every file is closed by now, and the libraries' own tidying would take a tenth of a small job's
// time. Sanitizers do their last checks in it.
[[noreturn]] static inline void command_exit(int status) {
#ifdef SANITIZED
    exit(status);
#else
    quick_exit(status);
#endif
}
