// Beside an output lies .partial-HASH, which is shared by the runs that write it. In it each has
//   ID       its journal, which it keeps locked for as long as it lives; made first, removed last
//   ID.new   the files that it is building
//   ID.old   the files that those have displaced
#include "io/staging.h"

#include "io/paths.h"
#include "io/stdio_guard.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { MOST_TRIES = 100 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Staging *open_stagings;

static bool with_suffix(char path[PATH_MAX], const char *run, const char *suffix) {
    return path_join(path, run, strlen(run), suffix);
}

// Each user has their own, since they cannot write in each other's.
static bool name_shared_folder(char folder[PATH_MAX], const char *destination) {
    const char *base = path_base(destination);
    char name[32];
    snprintf(name, sizeof name, ".partial-%016" PRIx64,
             crc64_ecma_refl(geteuid(), (const unsigned char *)base, strlen(base)));
    return path_sibling(folder, destination, name);
}

// Anyone could have made it in a folder such as /tmp.
static bool is_foreign(const char *folder) {
    struct stat found;
    return lstat(folder, &found) == 0 && (!S_ISDIR(found.st_mode) || found.st_uid != geteuid());
}

// The new files lose their names first, all at once. Whoever still writes them can then neither
// add one nor commit what remains: our own threads after a signal, or a job on another machine
// whose lock does not show here.
static void discard(const char *run, const Journal *journal) {
    char fresh[PATH_MAX], doomed[PATH_MAX];
    bool gone = with_suffix(fresh, run, ".new") && with_suffix(doomed, run, ".end");
    if (gone && rename(fresh, doomed) != 0)
        path_remove_all(fresh);
    journal_undo(journal);
    for (int i = 0; gone && i < MOST_TRIES && !path_remove_all(doomed); i++)
        continue; // A file was being created just then.
    path_remove_all(journal->older);
    unlink(run);
    close(journal->fd);
}

// Where the file system has no locks, every run counts as alive.
static void discard_if_dead(const char *run) {
    Journal journal = {.fd = open(run, O_RDWR | O_CLOEXEC | O_NOFOLLOW)};
    if (journal.fd < 0)
        return;
    if (flock(journal.fd, LOCK_EX | LOCK_NB) == 0 && with_suffix(journal.older, run, ".old"))
        discard(run, &journal);
    else
        close(journal.fd);
}

void staging_recover(const char *destination) {
    char shared[PATH_MAX], inside[PATH_MAX], run[PATH_MAX];
    DIR *entries = name_shared_folder(shared, destination) ? opendir(shared) : NULL;
    if (!entries)
        return;
    bool is_ours = !is_foreign(shared) && with_suffix(inside, shared, "/");
    for (struct dirent *entry = readdir(entries); entry && is_ours; entry = readdir(entries))
        if (!strchr(entry->d_name, '.') && with_suffix(run, inside, entry->d_name))
            discard_if_dead(run);
    closedir(entries);
    if (is_ours)
        rmdir(shared);
}

static bool make_shared_folder(char shared[PATH_MAX], const char *destination) {
    if (!name_shared_folder(shared, destination))
        return false;
    if (mkdir(shared, 0700) == 0)
        return true;
    return errno == EEXIST &&
           (!is_foreign(shared) ||
            (path_sibling(shared, destination, ".partial-XXXXXX") && mkdtemp(shared)));
}

// Fails with ENOENT where another run has tidied up in between.
static bool start_run(Staging *staging, const char *shared) {
    char run[PATH_MAX];
    Journal *journal = &staging->journal;
    *journal = (Journal){.fd = with_suffix(run, shared, "/XXXXXX") ? mkostemp(run, O_CLOEXEC) : -1};
    if (journal->fd < 0)
        return false;
    flock(journal->fd, LOCK_EX);
    if (access(run, F_OK) == 0 && with_suffix(journal->older, run, ".old") &&
        with_suffix(staging->folder, run, ".new") && mkdir(staging->folder, 0700) == 0)
        return true;
    int cause = errno;
    *staging->folder = 0;
    unlink(run);
    close(journal->fd);
    errno = cause;
    return false;
}

static bool open_folder(Staging *staging, const char *destination) {
    char shared[PATH_MAX];
    for (int i = 0; i < MOST_TRIES && make_shared_folder(shared, destination); i++) {
        if (start_run(staging, shared))
            return true;
        int cause = errno;
        rmdir(shared);
        errno = cause;
        if (cause != ENOENT)
            break;
    }
    return false;
}

static void note_loss(const char *path, int cause) {
    staging_hold();
    for (Staging *staging = open_stagings; staging; staging = staging->next)
        if (strstr(path, path_base(staging->folder))) // The rest may be spelled through links.
            staging->loss = cause;
    staging_release();
}

bool staging_open(Staging *staging, const char *destination) {
    stdio_guard_report_to(note_loss);
    staging_hold();
    bool opened = open_folder(staging, destination);
    if (opened) {
        staging->next = open_stagings;
        open_stagings = staging;
    }
    staging_release();
    return opened;
}

static void remove_run(const Staging *staging) {
    char run[PATH_MAX], shared[PATH_MAX];
    path_join(run, staging->folder, strlen(staging->folder) - strlen(".new"), "");
    discard(run, &staging->journal);
    path_sibling(shared, run, "");
    rmdir(shared);
}

void staging_close(Staging *staging) {
    staging_hold();
    for (Staging **link = &open_stagings; *link; link = &(*link)->next) {
        if (*link == staging) {
            *link = staging->next;
            remove_run(staging);
            break;
        }
    }
    staging_release();
}

void staging_hold(void) {
    pthread_mutex_lock(&lock);
}

void staging_release(void) {
    pthread_mutex_unlock(&lock);
}

void staging_abandon_all(void) {
    staging_hold(); // Never released.
    for (const Staging *staging = open_stagings; staging; staging = staging->next)
        remove_run(staging);
}

const char *spool_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

int spool_nameless_file(void) {
    char path[PATH_MAX];
    staging_hold();
    int fd = with_suffix(path, spool_folder(), "/.spool-XXXXXX") ? mkostemp(path, O_CLOEXEC) : -1;
    if (fd >= 0)
        unlink(path);
    staging_release();
    return fd;
}
