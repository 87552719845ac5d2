#include "cli/common/tally.h"

#include "cli/common/console.h"
#include "core/clock.h"
#include "core/cpu.h"
#include "core/log.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool tally_begin(Tally *tally, const Settings *settings, const char *unit, Error *error) {
    *tally = (Tally){settings, unit, .began = clock_seconds(), .lock = PTHREAD_MUTEX_INITIALIZER};
    tally->extra_fields = open_memstream(&tally->extra_text, &tally->extra_size);
    if (!tally->extra_fields)
        return fail_memory(error);
    log_detail("%d threads, %s", settings->threads, cpu_isa_name(cpu_isa()));
    tally->devices = devices_open(settings, error);
    return tally->devices != NULL;
}

// An earlier run's report may be replaced unasked; any other file is the user's.
static bool is_report(const char *path) {
    struct stat file;
    FILE *stream = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? fopen(path, "r") : NULL;
    if (!stream)
        return false;
    int matched = 0;
    bool read = fscanf(stream, " { \"device\": %*s \"threads\": %*s \"count\": %*s \"checked\":%n",
                       &matched) == 0;
    fclose(stream);
    return read && matched > 0;
}

bool tally_open_report(Tally *tally, const char *const *inputs, Error *error) {
    const char *path = tally->settings->report;
    if (!path || tally->report)
        return true;
    output_recover(path);
    OutputRules rules = {.overwrite = tally->settings->overwrite || is_report(path),
                         .inputs = inputs};
    tally->report = output_open(path, &rules, error);
    return tally->report;
}

// While the CPUs are full, a stage waits for threads that need them too, such as those that
// compress for GDAL; the GPU would shorten that wait. Otherwise it waits for a disk or a pipe.
static void review_devices(const Tally *tally, double seconds) {
    static const double FULL = 0.7;
    const Counts *counts = &tally->counts;
    bool full = clock_read(CLOCK_PROCESS_CPUTIME_ID) > FULL * seconds * tally->settings->threads;
    devices_review(tally->devices, full ? counts->read_busy : counts->read,
                   full ? counts->write_busy : counts->write, counts->share, seconds);
}

void tally_update(Tally *tally, Counts before, Counts now) {
    double seconds = clock_seconds() - tally->began;
    pthread_mutex_lock(&tally->lock);
    Counts *counts = &tally->counts;
    counts->count += now.count - before.count;
    counts->checked += now.checked - before.checked;
    counts->failed += now.failed - before.failed;
    counts->share += now.share - before.share;
    counts->read += now.read - before.read;
    counts->work += now.work - before.work;
    counts->write += now.write - before.write;
    counts->read_busy += now.read_busy - before.read_busy;
    counts->write_busy += now.write_busy - before.write_busy;
    review_devices(tally, seconds);
    if (!tally->data_on_terminal)
        console_progress(counts->count, tally->unit, counts->share, seconds);
    pthread_mutex_unlock(&tally->lock);
}

void tally_report_text(Tally *tally, const char *key, const char *text) {
    fprintf(tally->extra_fields, ",\n  \"%s\": \"", key);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(tally->extra_fields, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputc('"', tally->extra_fields);
}

void tally_report_number(Tally *tally, const char *key, double number) {
    fprintf(tally->extra_fields, isfinite(number) ? ",\n  \"%s\": %.9g" : ",\n  \"%s\": null", key,
            number);
}

bool tally_write_report(Tally *tally, Error *error) {
    if (!tally->report)
        return true;
    const Counts *counts = &tally->counts;
    char *json = NULL;
    if (fflush(tally->extra_fields) != 0 ||
        asprintf(&json,
                 "{\n  \"device\": \"%s\",\n  \"threads\": %d,\n  \"count\": %" PRIu64
                 ",\n  \"checked\": %" PRIu64 ",\n  \"failed\": %" PRIu64
                 ",\n  \"files\": {\"done\": %" PRIu64 ", \"skipped\": %" PRIu64
                 ", \"failed\": %" PRIu64
                 "},\n  \"seconds\": %.6f,\n  \"stages\": {\"read\": %.6f, \"work\": %.6f, "
                 "\"kernel\": %.6f, \"write\": %.6f}%s\n}\n",
                 devices_used(tally->devices), tally->settings->threads, counts->count,
                 counts->checked, counts->failed, tally->files_done, tally->files_skipped,
                 tally->files_failed, clock_seconds() - tally->began, counts->read, counts->work,
                 devices_seconds(tally->devices), counts->write, tally->extra_text) < 0)
        return fail_memory(error);
    bool written = output_write(tally->report, json, strlen(json), error);
    free(json);
    return written;
}

void tally_print_summary(Tally *tally, const char *remark) {
    const Counts *counts = &tally->counts;
    log_detail("thread-seconds: read %.3f, work %.3f (kernel %.3f), write %.3f", counts->read,
               counts->work, devices_seconds(tally->devices), counts->write);
    char files[128] = "";
    if (tally->settings->out_dir || tally->files_skipped)
        snprintf(files, sizeof files,
                 "files: %" PRIu64 " done, %" PRIu64 " skipped, %" PRIu64 " failed; ",
                 tally->files_done, tally->files_skipped, tally->files_failed);
    char summary[1024];
    snprintf(summary, sizeof summary, "%s%" PRIu64 " %s%s in %.2f s on %s, %" PRIu64 " checked%s%s",
             files, counts->count, tally->unit, counts->count == 1 ? "" : "s",
             clock_seconds() - tally->began, devices_used(tally->devices), counts->checked,
             remark ? "; " : "", remark ? remark : "");
    console_summary(summary);
}

void tally_end(Tally *tally) {
    console_clear();
    output_close(tally->report);
    devices_close(tally->devices);
    if (tally->extra_fields)
        fclose(tally->extra_fields);
    free(tally->extra_text);
}
