#include "io/output.h"

#include "io/gzip.h"
#include "io/paths.h"
#include "io/sidecars.h"
#include "io/staging.h"
#include "io/virtual.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct Output {
    const char *name;
    const char *path; // Without /vsigzip/.
    OutputRules rules;
    int fd;        // What output_write writes to, or -1.
    int staged_fd; // What output_write_at writes to, or -1.
    bool compresses;
    GzipSum sum;
    OutputPiece piece; // For output_write.
    bool is_virtual, has_companions;
    bool stream; // The destination is not a file that can be replaced.
    char destination[PATH_MAX];
    Staging staging;
    char staged[PATH_MAX];
    char packed[PATH_MAX]; // Where `staged` is compressed to on commit; or empty.
    char *names[]; // The rules' inputs, ending in NULL; then their text, and the output's own.
};

static bool fail_system(Error *error, const char *name) {
    return fail_as(error, errno == EPIPE ? STATUS_PIPE_CLOSED : STATUS_FAILED,
                   "%s: cannot write: %s", name, strerror(errno));
}

bool output_same_file(const char *first, const char *second) {
    if (path_is_standard(first) || path_is_standard(second))
        return path_is_standard(first) && path_is_standard(second);
    first = path_beneath_gzip(first);
    second = path_beneath_gzip(second);
    if (path_is_virtual(first))
        return strcmp(first, second) == 0;
    char a[PATH_MAX];
    char b[PATH_MAX];
    return path_resolve(first, a) && path_resolve(second, b) && strcmp(a, b) == 0;
}

void output_recover(const char *path) {
    char destination[PATH_MAX];
    if (!path_is_virtual(path) && path_resolve(path_beneath_gzip(path), destination))
        staging_recover(destination);
}

bool output_exists(const char *path) {
    struct stat file;
    path = path_beneath_gzip(path);
    output_recover(path);
    return path_is_virtual(path) ? virtual_exists(path)
                                 : stat(path, &file) == 0 && file.st_size > 0;
}

static bool may_replace(const Output *output, const char *path, const char *name, Error *error) {
    struct stat file;
    if (stat(path, &file) != 0)
        return true;
    if (S_ISDIR(file.st_mode))
        return fail(error, "%s: is a folder, which is never replaced; name a new output", name);
    if (paths_lead_to(output->rules.inputs, &file))
        return fail(error, "%s: is also an input; name another output", name);
    if (file.st_size > 0 && !output->rules.overwrite)
        return fail(error, "%s: exists; use --overwrite to replace it", name);
    return true;
}

static bool name_staged(const Output *output, const char *file_name, char path[PATH_MAX]) {
    const char *folder = output->staging.folder;
    char prefix[PATH_MAX];
    return path_join(prefix, folder, strlen(folder), "/") && path_sibling(path, prefix, file_name);
}

static bool stage_in_spool(Output *output, const char *file_name, Error *error) {
    const char *spool = spool_folder();
    char beside[PATH_MAX];
    if (!path_join(beside, spool, strlen(spool), "/spool"))
        return fail_system(error, spool);
    staging_recover(beside);
    return (staging_open(&output->staging, beside) &&
            name_staged(output, file_name, output->staged)) ||
           fail_system(error, spool);
}

static bool open_stream(Output *output, int inherited, Error *error) {
    output->stream = true;
    output->fd = inherited >= 0 ? dup(inherited) : open(output->path, O_WRONLY | O_CLOEXEC);
    struct stat file;
    if (output->fd < 0 || fstat(output->fd, &file) != 0)
        return fail_system(error, output->name);
    if (S_ISREG(file.st_mode) && paths_lead_to(output->rules.inputs, &file))
        return fail(error, "%s is also an input; write to another file", output->name);
    return !output->rules.by_path || stage_in_spool(output, "output", error);
}

// What a library writes to be compressed keeps its own extension until then.
static bool open_staged(Output *output, Error *error) {
    if (output->rules.by_path && !output->compresses)
        return true;
    output->fd = open(output->staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (output->fd < 0)
        return fail_system(error, output->name);
    if (!output->rules.by_path)
        return true;
    memcpy(output->packed, output->staged, PATH_MAX);
    size_t stem = gzip_stem_length(output->packed);
    return path_join(output->staged, output->packed, stem, output->packed[stem] ? "" : ".plain") ||
           fail_system(error, output->name);
}

static bool open_file(Output *output, Error *error) {
    if (output->is_virtual)
        return virtual_may_write(output->path, &output->rules, error) &&
               stage_in_spool(output, path_base(output->path), error) && open_staged(output, error);
    if (!path_resolve(output->path, output->destination))
        return fail_system(error, output->name);
    staging_recover(output->destination);
    if (!may_replace(output, output->destination, output->name, error))
        return false;
    if (!staging_open(&output->staging, output->destination) ||
        !name_staged(output, path_base(output->destination), output->staged))
        return fail_system(error, output->name);
    return open_staged(output, error);
}

// At the descriptor's own place where the offset is negative.
static bool put(const Output *output, int fd, off_t offset, const void *data, size_t size,
                Error *error) {
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)data + done;
        ssize_t written = offset < 0 ? write(fd, rest, size - done)
                                     : pwrite(fd, rest, size - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return fail_system(error, output->name);
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

// The descriptor that a name stands for, or -1. The file behind it is the shell's, not ours to
// replace.
static int inherited_descriptor(const char *path) {
    if (path_is_standard(path) || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    if (strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/fd/", 14) == 0)
        return (int)strtol(path_base(path), NULL, 10);
    return -1;
}

// With copies of the names. `path` then points to its own.
static Output *allocate(const char **path, const OutputRules *rules) {
    size_t count = 0;
    size_t text_size = strlen(*path) + 1;
    for (; rules->inputs && rules->inputs[count]; count++)
        text_size += strlen(rules->inputs[count]) + 1;
    Output *output = calloc(1, sizeof *output + (count + 1) * sizeof(char *) + text_size);
    if (!output)
        return NULL;
    char *text = (char *)&output->names[count + 1];
    for (size_t i = 0; i < count; i++) {
        output->names[i] = text;
        text = stpcpy(text, rules->inputs[i]) + 1;
    }
    *path = memcpy(text, *path, strlen(*path));
    output->rules = *rules;
    output->rules.inputs = (const char *const *)output->names;
    return output;
}

Output *output_open(const char *path, const OutputRules *rules, Error *error) {
    Output *output = allocate(&path, rules);
    if (!output) {
        (void)fail_memory(error);
        return NULL;
    }
    output->name = path_is_standard(path) ? "standard output" : path;
    output->fd = output->staged_fd = -1;
    output->path = path_beneath_gzip(path);
    output->compresses = output->path != path || path[gzip_stem_length(path)];
    output->is_virtual = path_is_virtual(path);
    path = output->path;
    int inherited = inherited_descriptor(path);
    struct stat file;
    bool stream = inherited >= 0 ||
                  (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
    if ((stream ? open_stream(output, inherited, error) : open_file(output, error)) &&
        (!output->compresses || put(output, output->fd, -1, GZIP_HEADER, GZIP_HEADER_BYTES, error)))
        return output;
    output_close(output);
    return NULL;
}

const char *output_name(const Output *output) {
    return output->name;
}

const char *output_path(const Output *output) {
    return output->staged;
}

bool output_prepare(const Output *output, const void *data, size_t size, OutputPiece *piece,
                    Error *error) {
    piece->data = data;
    piece->size = size;
    return !output->compresses || gzip_pack(data, size, &piece->packed, &piece->packed_size, error);
}

bool output_write_piece(Output *output, const OutputPiece *piece, Error *error) {
    if (!output->compresses)
        return put(output, output->fd, -1, piece->data, piece->size, error);
    gzip_add(&output->sum, piece->data, piece->size);
    return put(output, output->fd, -1, piece->packed.data, piece->packed_size, error);
}

bool output_write(Output *output, const void *data, size_t size, Error *error) {
    return output_prepare(output, data, size, &output->piece, error) &&
           output_write_piece(output, &output->piece, error);
}

bool output_write_at(Output *output, uint64_t offset, const void *data, size_t size, Error *error) {
    if (output->staged_fd < 0)
        output->staged_fd = open(output->staged, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return output->staged_fd < 0 ? fail_system(error, output->name)
                                 : put(output, output->staged_fd, (off_t)offset, data, size, error);
}

static bool send_spool(Output *output, Error *error) {
    FILE *spool = fopen(output->staged, "rb");
    if (!spool)
        return fail_system(error, output->name);
    char chunk[1 << 16];
    bool sent = true;
    while (sent && !feof(spool)) {
        size_t size = fread(chunk, 1, sizeof chunk, spool);
        sent = ferror(spool) ? fail_system(error, output->name)
                             : output_write(output, chunk, size, error);
    }
    fclose(spool);
    return sent;
}

static bool may_replace_companion(const Output *output, const char *path, Error *error) {
    const char *destination = output->destination;
    if (access(path, F_OK) == 0 && access(destination, F_OK) != 0)
        return fail(error,
                    "%s: this format also writes %s, which belongs to another file; name "
                    "the output differently",
                    output->name, path);
    return may_replace(output, path, path, error);
}

static bool check_companion(Output *output, const char *name, const char *target, Error *error) {
    const char *main_name = path_base(output->staged);
    output->has_companions = true;
    if (*output->packed)
        return fail(error, "%s: this format also writes %s, so it cannot be gzipped", output->name,
                    name);
    return path_after(name, main_name) || // NAME.* can only be ours.
           may_replace_companion(output, target, error);
}

static bool move_companion(Output *output, const char *name, const char *target, Error *error) {
    char staged[PATH_MAX];
    return (name_staged(output, name, staged) &&
            journal_move(&output->staging.journal, staged, target)) ||
           fail_system(error, target);
}

// Those are the files that were written beside the main one.
static bool visit_companions(Output *output,
                             bool (*visit)(Output *, const char *, const char *, Error *),
                             Error *error) {
    DIR *entries = opendir(output->staging.folder);
    if (!entries)
        return fail_system(error, output->name);
    bool ok = true;
    for (struct dirent *entry = readdir(entries); entry && ok; entry = readdir(entries)) {
        const char *name = entry->d_name;
        char target[PATH_MAX];
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            strcmp(name, path_base(output->staged)) != 0)
            ok = path_sibling(target, output->destination, name)
                     ? visit(output, name, target, error)
                     : fail_system(error, name);
    }
    closedir(entries);
    return ok;
}

static bool move_into_place(Output *output, const Output *last, Error *error) {
    const char *destination = output->destination;
    // Asked again, since another job may have taken the name meanwhile.
    if (!may_replace(output, destination, output->name, error) ||
        !visit_companions(output, check_companion, error))
        return false;
    struct stat older;
    struct stat newer;
    if (stat(destination, &older) == 0) {
        if (stat(output->staged, &newer) == 0 && S_ISDIR(newer.st_mode))
            return fail(error, "%s: is a file, and this format is a folder; remove it first",
                        output->name);
        chmod(output->staged, older.st_mode & 0777);
    }
    Journal *journal = &output->staging.journal;
    journal->decider = last->destination;
    // An older main file goes first, so that it is never seen with new companions.
    if (!sidecars_remove_stale(journal, destination, output->rules.inputs) ||
        (output->has_companions && !journal_move(journal, NULL, destination)))
        return fail_system(error, output->name);
    return (!output->has_companions || visit_companions(output, move_companion, error)) &&
           ((output == last ? rename(output->staged, destination) == 0
                            : journal_move(journal, output->staged, destination)) ||
            fail_system(error, output->name));
}

static bool shut(const Output *output, int *descriptor, Error *error) {
    int fd = *descriptor;
    *descriptor = -1;
    return fd < 0 || close(fd) == 0 || fail_system(error, output->name);
}

static bool end_bytes(Output *output, Error *error) {
    errno = output->staging.loss;
    if (errno)
        return fail_system(error, output->name);
    bool spooled = output->rules.by_path && (output->stream || output->compresses);
    if (!shut(output, &output->staged_fd, error) || (spooled && !send_spool(output, error)))
        return false;
    if (*output->packed) {
        unlink(output->staged);
        memcpy(output->staged, output->packed, PATH_MAX);
    }
    uint8_t trailer[GZIP_TRAILER_BYTES];
    gzip_trailer(output->sum, trailer);
    return (!output->compresses || put(output, output->fd, -1, trailer, sizeof trailer, error)) &&
           shut(output, &output->fd, error);
}

static bool deliver(Output *output, const Output *last, Error *error) {
    if (!end_bytes(output, error))
        return false;
    if (output->is_virtual)
        return virtual_deliver(output->staging.folder, output->path, &output->rules, error);
    if (output->stream)
        return true;
    staging_hold();
    bool moved = move_into_place(output, last, error);
    staging_release();
    return moved;
}

bool output_commit_all(Output *const *outputs, int count, Error *error) {
    for (int i = count - 1; i >= 0; i--)
        if (!deliver(outputs[i], outputs[0], error))
            return false;
    staging_hold();
    for (int i = 0; i < count; i++)
        journal_settle(&outputs[i]->staging.journal);
    staging_release();
    return true;
}

bool output_commit(Output *output, Error *error) {
    return output_commit_all(&output, 1, error);
}

void output_close(Output *output) {
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->staged_fd >= 0)
        close(output->staged_fd);
    buffer_free(&output->piece.packed);
    staging_close(&output->staging);
    free(output);
}
