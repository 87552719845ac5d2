#include "cli/common/files.h"

#include "io/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// So that links cannot make one file pass for two.
typedef struct {
    dev_t device;
    ino_t inode;
    const char *name;
    bool is_output;
} Identity;

static bool name_pair(FilePair *pair, const Command *command, const Settings *settings,
                      Error *error) {
    const char *input = pair->names[0];
    if (path_is_standard(input))
        return fail_usage(error, "standard input has no name to be written under in --out-dir");
    char name[PATH_MAX];
    size_t length = strlen(input);
    while (length > 0 && input[length - 1] == '/') // Some formats are folders.
        length--;
    if (!path_join(name, input, length, ""))
        return fail(error, "%s: %s", input, strerror(errno));
    memmove(name, path_base(name), strlen(path_base(name)) + 1);
    if (!command->name_output(settings, name, sizeof name, error))
        return false;
    const char *folder = settings->out_dir;
    if (asprintf(&pair->names[1], "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                 name) >= 0)
        return true;
    pair->names[1] = NULL;
    return fail_memory(error);
}

static int by_index(const void *first, const void *second) {
    return ((const FilePair *)first)->index - ((const FilePair *)second)->index;
}

static int by_output(const void *first, const void *second) {
    int order = strcmp(((const FilePair *)first)->names[1], ((const FilePair *)second)->names[1]);
    return order ? order : by_index(first, second);
}

static bool outputs_differ(FileList *list, Error *error) {
    FilePair *pairs = list->pairs;
    qsort(pairs, (size_t)list->count, sizeof *pairs, by_output);
    for (int i = 1; i < list->count; i++)
        if (strcmp(pairs[i - 1].names[1], pairs[i].names[1]) == 0)
            return fail_usage(error, "%s and %s would both be written to %s", pairs[i - 1].names[0],
                              pairs[i].names[0], pairs[i].names[1]);
    qsort(pairs, (size_t)list->count, sizeof *pairs, by_index);
    return true;
}

// A file's inputs come before its outputs.
static int by_file(const void *first, const void *second) {
    const Identity *a = first;
    const Identity *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return a->inode != b->inode ? (a->inode < b->inode ? -1 : 1) : a->is_output - b->is_output;
}

// Also finds the inputs' sizes.
static bool outputs_are_no_inputs(FileList *list, char *const *sources, Error *error) {
    size_t source_count = 0;
    while (sources && sources[source_count])
        source_count++;
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): list->count is positive.
    Identity *files = calloc(2 * (size_t)list->count + source_count, sizeof *files);
    if (!files)
        return fail_memory(error);
    size_t count = 0;
    struct stat file;
    for (size_t i = 0; i < source_count; i++)
        if (stat(sources[i], &file) == 0)
            files[count++] = (Identity){file.st_dev, file.st_ino, sources[i], false};
    for (int i = 0; i < 2 * list->count; i++) {
        FilePair *pair = &list->pairs[i / 2];
        if (stat(pair->names[i % 2], &file) != 0)
            continue;
        files[count++] = (Identity){file.st_dev, file.st_ino, pair->names[i % 2], i % 2};
        if (i % 2 == 0)
            pair->size += (uint64_t)file.st_size;
    }
    qsort(files, count, sizeof *files, by_file);
    bool apart = true;
    for (size_t i = 1; apart && i < count; i++)
        if (files[i].is_output && !files[i - 1].is_output &&
            files[i].device == files[i - 1].device && files[i].inode == files[i - 1].inode)
            apart = fail(error, "%s: is also the input %s; name another --out-dir", files[i].name,
                         files[i - 1].name);
    free(files);
    return apart;
}

// Parts are runs of neighbours in the operands, which tend to be neighbours on the ground.
static void keep_due(FileList *list, const Settings *settings) {
    int end = (int)part_start(settings->part + 1, settings->part_count, list->count);
    for (int i = (int)part_start(settings->part, settings->part_count, list->count); i < end; i++) {
        FilePair pair = list->pairs[i];
        if (settings->skip_existing && output_exists(pair.names[1])) {
            list->skipped++;
            continue;
        }
        list->pairs[i] = list->pairs[list->due];
        list->pairs[list->due++] = pair;
    }
}

bool files_list(FileList *list, const Command *command, const Settings *settings, Operands inputs,
                Error *error) {
    *list = (FileList){};
    if (inputs.count == 0)
        return fail_usage(error, "--out-dir needs at least one input");
    list->pairs = calloc((size_t)inputs.count, sizeof *list->pairs);
    if (!list->pairs)
        return fail_memory(error);
    for (; list->count < inputs.count; list->count++) {
        FilePair *pair = &list->pairs[list->count];
        *pair = (FilePair){{inputs.names[list->count]}, list->count, 1};
        if (!name_pair(pair, command, settings, error))
            return false;
    }
    if (!outputs_differ(list, error) || !outputs_are_no_inputs(list, inputs.sources, error))
        return false;
    if (!path_is_virtual(settings->out_dir) && !path_make_folder(settings->out_dir))
        return fail(error, "%s: cannot make the folder: %s", settings->out_dir, strerror(errno));
    keep_due(list, settings);
    return true;
}

void files_free(FileList *list) {
    for (int i = 0; i < list->count; i++)
        free(list->pairs[i].names[1]);
    free(list->pairs);
}
