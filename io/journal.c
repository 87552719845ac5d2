#include "io/journal.h"

#include "io/paths.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// What a rename keeps and an edit does not. Zero for no file.
typedef struct {
    int64_t inode, size, seconds, nanoseconds;
} Fingerprint;

// The first is of the decider as it was. Each later one is of the file that goes to `path`.
typedef struct {
    Fingerprint file;
    char path[PATH_MAX];
} Record;

static Fingerprint fingerprint(const char *path) {
    struct stat file;
    if (!path || lstat(path, &file) != 0)
        return (Fingerprint){};
    return (Fingerprint){(int64_t)file.st_ino, file.st_size, file.st_mtim.tv_sec,
                         file.st_mtim.tv_nsec};
}

static bool is_taken(const char *path) {
    struct stat file;
    return lstat(path, &file) == 0;
}

static bool is_in_place(const Record *record) {
    Fingerprint found = fingerprint(record->path);
    return memcmp(&found, &record->file, sizeof found) == 0;
}

static bool append(Journal *journal, const char *file, const char *path) {
    Record record = {.file = fingerprint(file)};
    snprintf(record.path, sizeof record.path, "%s", path ? path : "");
    errno = ENOSPC; // What a short write means.
    return pwrite(journal->fd, &record, sizeof record, journal->count++ * (off_t)sizeof record) ==
           sizeof record;
}

static bool read_record(const Journal *journal, int index, Record *record) {
    return pread(journal->fd, record, sizeof *record, index * (off_t)sizeof *record) ==
               sizeof *record &&
           record->path[PATH_MAX - 1] == 0;
}

static bool name_older(const Journal *journal, int index, char path[PATH_MAX]) {
    char number[16];
    snprintf(number, sizeof number, "/%d", index);
    return path_join(path, journal->older, strlen(journal->older), number);
}

static bool set_aside(const Journal *journal, int index, const char *path) {
    struct stat file;
    if (lstat(path, &file) != 0)
        return errno == ENOENT;
    char older[PATH_MAX];
    errno = EISDIR;
    return !S_ISDIR(file.st_mode) && (mkdir(journal->older, 0700) == 0 || errno == EEXIST) &&
           name_older(journal, index, older) && rename(path, older) == 0;
}

bool journal_move(Journal *journal, const char *from, const char *to) {
    return (journal->count > 0 || append(journal, journal->decider, journal->decider)) &&
           append(journal, from, to) && set_aside(journal, journal->count - 1, to) &&
           (!from || rename(from, to) == 0);
}

void journal_settle(Journal *journal) {
    if (journal->count > 0 && ftruncate(journal->fd, 0) == 0)
        journal->count = 0;
}

// What anyone else has put there since is left alone.
void journal_undo(const Journal *journal) {
    Record record;
    if (!read_record(journal, 0, &record) || (is_taken(record.path) && !is_in_place(&record)))
        return;
    for (int i = (int)(lseek(journal->fd, 0, SEEK_END) / (off_t)sizeof record) - 1; i > 0; i--) {
        char older[PATH_MAX];
        if (!read_record(journal, i, &record))
            continue;
        if (is_in_place(&record))
            path_remove_all(record.path);
        if (!is_taken(record.path) && name_older(journal, i, older))
            rename(older, record.path);
    }
}
