// What a command's runs add up to: counts, times, progress, the summary and the report.
#pragma once
#include "cli/common/devices.h"
#include "io/output.h"

#include <pthread.h>
#include <stdint.h>

typedef struct {
    uint64_t count, checked, failed;                 // Of points or pixels.
    double share;                                    // Of the command's whole input.
    double read, work, write, read_busy, write_busy; // As in StageTimes.
} Counts;

typedef struct {
    const Settings *settings;
    const char *unit; // "point" or "pixel".
    Devices *devices;
    double began;
    bool data_on_terminal;
    _Atomic uint64_t files_done, files_skipped, files_failed;
    pthread_mutex_t lock; // Guards the counts.
    Counts counts;

    Output *report;
    FILE *extra_fields; // The report's fields so far, kept in extra_text.
    char *extra_text;
    size_t extra_size;
} Tally;

// End the tally even if this fails.
bool tally_begin(Tally *tally, const Settings *settings, const char *unit, Error *error);
// Opens the report, if one is asked for and it is not open yet. `inputs` is as in OutputRules.
bool tally_open_report(Tally *tally, const char *const *inputs, Error *error);
// From any thread, with one run's counts. Shows the progress, and lets the devices reconsider.
void tally_update(Tally *tally, Counts before, Counts now);

// Fields that one command adds to the report.
void tally_report_text(Tally *tally, const char *key, const char *text);
void tally_report_number(Tally *tally, const char *key, double number);

// Writes the report, which is still to be committed.
bool tally_write_report(Tally *tally, Error *error);
// `remark` (or NULL) ends it.
void tally_print_summary(Tally *tally, const char *remark);
void tally_end(Tally *tally);
