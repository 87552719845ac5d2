#include "cli/common/lanes.h"

#include "cli/common/console.h"
#include "io/gdal/library.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

// A lane takes one file after another. Small files have a lane and a thread each, so that opening
// and closing them is shared out too. A large one gets all threads, which bounds memory and leaves
// no lane to finish alone.
static const uint64_t ALWAYS_LARGE = 256 << 20;

typedef struct {
    const Command *command;
    Tally *tally;
    double total_size;
    _Atomic bool found_wrong;
    // Of the pass under way.
    Settings settings;
    FilePair *pairs;
    int count, lanes;
    _Atomic int next;
} Pass;

static void report_failure(Pass *pass, const FilePair *pair, Error *error) {
    pass->tally->files_failed++;
    if (error->status == STATUS_WRONG_RESULT)
        pass->found_wrong = true;
    if (!strstr(error->message, pair->names[0]) && !strstr(error->message, pair->names[1]))
        error_set(error, error->status, "%s: %s", pair->names[0], error->message);
    console_error(error->message);
}

static void *run_lane(void *argument) {
    Pass *pass = argument;
    const Command *command = pass->command;
    void *kept = NULL;
    for (int i = pass->next++; i < pass->count; i = pass->next++) {
        FilePair *pair = &pass->pairs[i];
        Run run = {pass->tally,          &pass->settings, (double)pair->size / pass->total_size,
                   .index = pair->index, pass->lanes,     &kept};
        Error error = {};
        gdal_begin_run(pass->lanes > 1);
        bool done =
            command->execute(&run, command->own, (Operands){pair->names, 2, NULL}, &error) &&
            run_commit(&run, NULL, &error);
        if (done)
            run_advance(&run, 1);
        run_end(&run, done);
        if (done)
            pass->tally->files_done++;
        else if (error.status == STATUS_SKIPPED) // Another job has just written it.
            pass->tally->files_skipped++;
        else
            report_failure(pass, pair, &error);
    }
    if (kept)
        command->release_kept(kept);
    return NULL;
}

// A lane that cannot start is done without.
static void run_pass(Pass *pass, FilePair *pairs, int count, int lanes) {
    pass->pairs = pairs;
    pass->count = count;
    pass->lanes = lanes;
    pass->next = 0;
    pass->settings.threads = pass->tally->settings->threads / lanes;
    pthread_t threads[MOST_THREADS];
    int started = 0;
    while (started < lanes - 1 && pthread_create(&threads[started], NULL, run_lane, pass) == 0)
        started++;
    run_lane(pass);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

static int most_lanes(int threads) {
    enum { FILES_PER_LANE = 16 };
    struct rlimit files;
    bool is_known = getrlimit(RLIMIT_NOFILE, &files) == 0;
    return is_known ? (int)LESSER((rlim_t)threads, files.rlim_cur / FILES_PER_LANE) : threads;
}

static int largest_first(const void *first, const void *second) {
    const FilePair *a = first;
    const FilePair *b = second;
    return a->size != b->size ? (a->size > b->size ? -1 : 1) : a->index - b->index;
}

Status lanes_run(const Command *command, Tally *tally, FileList *files) {
    Pass pass = {command, tally, .settings = *tally->settings};
    int threads = tally->settings->threads;
    FilePair *pairs = files->pairs;
    for (int i = 0; i < files->due; i++)
        pass.total_size += (double)pairs[i].size;
    qsort(pairs, (size_t)files->due, sizeof *pairs, largest_first);
    int large = 0;
    while (large < files->due && (pairs[large].size >= ALWAYS_LARGE ||
                                  (double)pairs[large].size > pass.total_size / (2 * threads)))
        large++;
    run_pass(&pass, pairs, large, 1);
    int small = files->due - large;
    run_pass(&pass, pairs + large, small, GREATER(LESSER(small, most_lanes(threads)), 1));
    return pass.found_wrong      ? STATUS_WRONG_RESULT
           : tally->files_failed ? STATUS_FAILED
                                 : STATUS_DONE;
}
