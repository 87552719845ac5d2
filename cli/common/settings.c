#include "cli/common/settings.h"

#include "core/cpu.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool set_device(void *target, const char *value, Error *error) {
    Settings *settings = target;
    int choice = DEVICE_GPU;
    long index = 0;
    if (strncmp(value, "gpu:", 4) == 0 ? !parse_integer(value + 4, 0, INT_MAX, &index, error)
                                       : !parse_choice(value, "auto|cpu|gpu", &choice, error))
        return fail_usage(error, "expected auto, cpu, gpu or gpu:N");
    settings->device = (DeviceChoice)choice;
    settings->gpu_index = (int)index;
    return true;
}

static bool set_threads(void *settings, const char *value, Error *error) {
    long threads = 0;
    bool ok = parse_integer(value, 1, MOST_THREADS, &threads, error);
    ((Settings *)settings)->threads = (int)threads;
    return ok;
}

static bool set_check(void *settings, const char *value, Error *error) {
    int level = 0;
    bool ok = parse_choice(value, "sample|all|off", &level, error);
    ((Settings *)settings)->check = (CheckLevel)level;
    return ok;
}

static bool set_part(void *target, const char *value, Error *error) {
    Settings *settings = target;
    char *slash = NULL;
    long part = strtol(value, &slash, 10);
    long count = 0;
    if (*slash != '/' || !parse_integer(slash + 1, 1, INT_MAX, &count, error) || part < 1 ||
        part > count)
        return fail_usage(error, "expected I/N, with I from 1 to N");
    settings->has_part = true;
    settings->part = (int)part - 1;
    settings->part_count = (int)count;
    return true;
}

static bool set_out_dir(void *settings, const char *value, Error *error) {
    ((Settings *)settings)->out_dir = value;
    return *value || fail_usage(error, "expected a folder");
}

// A later value replaces an earlier one of its key.
static bool add_pair(char ***list, const char *pair, Error *error) {
    size_t key = strcspn(pair, "=");
    if (key == 0 || !pair[key])
        return fail_usage(error, "expected KEY=VALUE");
    size_t place = 0;
    while (*list && (*list)[place] && strncasecmp((*list)[place], pair, key + 1) != 0)
        place++;
    if (!*list || !(*list)[place]) {
        char **longer = realloc(*list, (place + 2) * sizeof *longer);
        if (!longer)
            return fail_memory(error);
        *list = longer;
        longer[place + 1] = NULL;
    }
    (*list)[place] = (char *)pair;
    return true;
}

static bool add_creation_option(void *settings, const char *value, Error *error) {
    return add_pair(&((Settings *)settings)->formats.creation, value, error);
}

static bool add_open_option(void *settings, const char *value, Error *error) {
    return add_pair(&((Settings *)settings)->formats.open, value, error);
}

static bool add_configuration(void *settings, const char *value, Error *error) {
    return add_pair(&((Settings *)settings)->formats.config, value, error);
}

OPTION_SETTER(set_format, Settings, formats.format, value)
OPTION_SETTER(set_report, Settings, report, value)
OPTION_SETTER(set_overwrite, Settings, overwrite, true)
OPTION_SETTER(set_skip_existing, Settings, skip_existing, true)
OPTION_SETTER(set_quiet, Settings, quiet, true)
OPTION_SETTER(set_verbose, Settings, verbose, true)
OPTION_SETTER(ask_devices, Settings, action, ACTION_LIST_DEVICES)
OPTION_SETTER(ask_help, Settings, action, ACTION_HELP)
OPTION_SETTER(ask_version, Settings, action, ACTION_VERSION)

const Option COMMON_OPTIONS[] = {
    {'f', "format", "NAME", "The output's format, as GDAL names it. Default: by its extension.",
     set_format},
    {0, "co", "K=V", "A GDAL creation option. Repeatable.", add_creation_option},
    {0, "oo", "K=V", "A GDAL open option. Repeatable.", add_open_option},
    {0, "config", "K=V", "A GDAL configuration option. Repeatable.", add_configuration},
    {0, "device", "auto|cpu|gpu[:N]",
     "Where to compute. auto, the default, uses the GPU where that finishes sooner.", set_device},
    {'j', "threads", "N", "Default: the CPUs that this process may use.", set_threads},
    {0, "check", "sample|all|off",
     "Compare results with an independent method. Default: a sample of every batch, and all of a "
     "small input.",
     set_check},
    {0, "overwrite", NULL, "Replace an existing output.", set_overwrite},
    {0, "skip-existing", NULL, "Leave an existing output as it is, to resume a batch.",
     set_skip_existing},
    {0, "out-dir", "DIR", "Every operand is an input, and is written under its own name into DIR.",
     set_out_dir},
    {0, "part", "I/N", "Do share I of N: of the files with --out-dir, else of a raster's rows.",
     set_part},
    {0, "report", "FILE", "Write counts and times as JSON.", set_report},
    {0, "list-devices", NULL, "Show the CPU, the GPUs and each kernel's registers.", ask_devices},
    {'q', "quiet", NULL, "Print errors only.", set_quiet},
    {'v', "verbose", NULL, "Say what was chosen and why.", set_verbose},
    {'h', "help", NULL, "Show this help.", ask_help},
    {0, "version", NULL, "Show the versions of the program and its libraries.", ask_version},
    {0},
};

bool settings_complete(Settings *settings, Error *error) {
    if (settings->overwrite && settings->skip_existing)
        return fail_usage(error, "give --overwrite or --skip-existing, not both");
    if (!settings->has_part)
        settings->part_count = 1;
    const char *isa = getenv("GEOKERNELS_ISA");
    if (isa && !cpu_use_isa(isa))
        return fail_usage(error, "GEOKERNELS_ISA=%s: not an instruction set of this processor",
                          isa);
    const char *batch = getenv("GEOKERNELS_BATCH");
    long bytes = 0;
    if (batch && !parse_integer(batch, 1, 1L << 30, &bytes, error))
        return fail_usage(error, "GEOKERNELS_BATCH=%s: %s", batch, error->message);
    settings->batch_bytes = (size_t)bytes;
    if (settings->threads == 0)
        settings->threads = cpu_count();
    return true;
}
