#include "cli/common/command.h"

#include "cli/common/console.h"
#include "cli/common/lanes.h"
#include "cli/common/signals.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

static void print_help(const Command *command) {
    printf("%s\nOptions:\n", command->usage);
    options_print(stdout, command->options);
    options_print(stdout, COMMON_OPTIONS);
    printf("\nExamples:\n%s\nExit status: 0 done, 1 failed, 2 wrong usage, 3 the check found a "
           "wrong result.\nMore in `man %s`.\n",
           command->examples, command->name);
}

static void print_version(const Command *command) {
    printf("%s %s\n", command->name, VERSION);
    command->print_library_versions(stdout);
    const char *cuda = gpu_cuda_version();
    printf("CUDA %s\n", cuda ? cuda : "not built in");
}

static const char *conclude(const Command *command, Tally *tally) {
    return command->conclude ? command->conclude(tally, command->own) : NULL;
}

static bool run_one(const Command *command, Tally *tally, Operands operands, Error *error) {
    void *kept = NULL;
    Run run = {tally, tally->settings, .weight = 1, .lanes = 1, .kept = &kept};
    bool done = command->execute(&run, command->own, operands, error);
    bool skipped = !done && error->status == STATUS_SKIPPED;
    tally->files_done = done;
    tally->files_skipped = skipped;
    if (done || skipped) {
        run_advance(&run, 1);
        const char *remark = conclude(command, tally);
        done = tally_write_report(tally, error) && run_commit(&run, tally->report, error);
        if (done)
            tally_print_summary(tally, remark);
    }
    run_end(&run, true);
    if (kept)
        command->release_kept(kept);
    return done;
}

static bool run_many(const Command *command, Tally *tally, Operands inputs, Error *error) {
    FileList files;
    bool done = files_list(&files, command, tally->settings, inputs, error) &&
                tally_open_report(tally, (const char *const *)inputs.names, error);
    tally->files_skipped = (uint64_t)files.skipped;
    Status status = done ? lanes_run(command, tally, &files) : STATUS_DONE;
    const char *remark = done ? conclude(command, tally) : NULL;
    done = done && tally_write_report(tally, error) &&
           (!tally->report || output_commit(tally->report, error));
    if (done)
        tally_print_summary(tally, remark);
    done =
        done && (status == STATUS_DONE || fail_as(error, status, "%" PRIu64 " of %d files failed",
                                                  tally->files_failed, files.due));
    files_free(&files);
    return done;
}

static bool execute(const Command *command, const Settings *settings, Operands operands,
                    Error *error) {
    signals_handle();
    if (!command->prepare(command->own, settings, &operands, error))
        return false;
    Tally tally;
    bool done = tally_begin(&tally, settings, command->unit, error) &&
                (settings->out_dir ? run_many : run_one)(command, &tally, operands, error);
    tally_end(&tally);
    return done;
}

static bool act(const Command *command, const Settings *settings, Operands operands, Error *error) {
    switch (settings->action) {
    case ACTION_RUN:
        return execute(command, settings, operands, error);
    case ACTION_HELP:
        print_help(command);
        break;
    case ACTION_VERSION:
        print_version(command);
        break;
    case ACTION_LIST_DEVICES:
        if (!devices_print(stdout, command->kernel_at, error))
            return false;
        break;
    }
    return fflush(stdout) == 0 || fail(error, "standard output: %s", strerror(errno));
}

// GDAL's names for the standard streams.
static void shorten_stream_names(char **arguments) {
    for (; *arguments; arguments++)
        if (strcmp(*arguments, "/vsistdin/") == 0 || strcmp(*arguments, "/vsistdout/") == 0)
            memcpy(*arguments, "-", sizeof "-");
}

int command_main(const Command *command, char **argv) {
    static Settings settings;
    OptionGroup groups[] = {{command->options, command->own}, {COMMON_OPTIONS, &settings}};
    Error error = {};
    int count = 0;
    shorten_stream_names(argv + 1);
    bool parsed = options_parse(groups, COUNT_OF(groups), argv + 1, &count, &error) &&
                  settings_complete(&settings, &error);
    console_start(command->name, &settings);
    if (parsed && act(command, &settings, (Operands){argv + 1, count, NULL}, &error))
        return STATUS_DONE;
    if (error.status == STATUS_PIPE_CLOSED)
        signals_die_of(SIGPIPE);
    if (error.status == STATUS_USAGE)
        error_set(&error, STATUS_USAGE, "%s (see %s --help)", error.message, command->name);
    console_error(error.message);
    return (int)error.status;
}
