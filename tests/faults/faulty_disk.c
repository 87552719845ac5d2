// Preloaded into a command, it makes one call of a kind go wrong, whichever library makes it. It
// tells of each call of that kind on standard error.
//
// FAULT_ON=write|close|name  The kind: writing a file, closing a written one, or changing a folder.
// FAULT_AT=N                 Which of them, from 1.
// FAULT=full                 The disk takes nothing more.
// FAULT=once                 Only this call fails. A file that fails to close loses its last bytes.
// FAULT=NUMBER               The process gets this signal just before.
// FAULT_NO_LOCKS=1           Locks do not exclude, as between the nodes of some clusters.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((typeof(&(name)))dlsym(RTLD_NEXT, #name))

static bool is_set(const char *variable, const char *value) {
    const char *found = getenv(variable);
    return found && strcmp(found, value) == 0;
}

static long number_in(const char *variable) {
    const char *found = getenv(variable);
    return found ? strtol(found, NULL, 10) : 0;
}

// Whether this call is to fail.
static bool strikes(const char *kind) {
    static atomic_long calls;
    if (!is_set("FAULT_ON", kind))
        return false;
    static const char LINE[] = "faulty disk: a call\n";
    syscall(SYS_write, STDERR_FILENO, LINE, sizeof LINE - 1);
    if (++calls != number_in("FAULT_AT"))
        return false;
    if (!number_in("FAULT"))
        return true;
    kill(getpid(), (int)number_in("FAULT"));
    usleep(1000);
    return false;
}

static bool is_written(int fd) {
    struct stat file;
    return fd >= 0 && fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
           (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

// The kernel makes the failures, so that they also reach what stdio has buffered.
static void allow_writes(bool allowed) {
    int cause = errno;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){allowed ? RLIM_INFINITY : 0, RLIM_INFINITY});
    errno = cause;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRITING(type, name, parameters, arguments, fd)                                             \
    type name parameters {                                                                         \
        bool struck = is_written(fd) && strikes("write");                                          \
        if (struck)                                                                                \
            allow_writes(false);                                                                   \
        type result = REAL(name) arguments;                                                        \
        if (struck)                                                                                \
            allow_writes(is_set("FAULT", "once"));                                                 \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
WRITING(ssize_t, write, (int fd, const void *data, size_t size), (fd, data, size), fd)
WRITING(ssize_t, pwrite, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at),
        fd)
WRITING(ssize_t, pwrite64, (int fd, const void *data, size_t size, off64_t at),
        (fd, data, size, at), fd)
WRITING(size_t, fwrite, (const void *data, size_t size, size_t count, FILE *file),
        (data, size, count, file), fileno(file))
WRITING(int, fseeko64, (FILE * file, off64_t at, int from), (file, at, from), fileno(file))
WRITING(int, fflush, (FILE * file), (file), file ? fileno(file) : -1)

// As on a network file system that could not store what it had accepted.
static bool loses_end(int fd, FILE *stream) {
    struct stat file;
    if (!is_written(fd) || !strikes("close"))
        return false;
    if (stream)
        REAL(fflush)(stream);
    return fstat(fd, &file) == 0 && ftruncate(fd, file.st_size - (file.st_size + 9) / 10) == 0;
}

static int failure(void) {
    errno = EIO;
    return -1;
}

int close(int fd) {
    bool lost = loses_end(fd, NULL);
    int result = REAL(close)(fd);
    return lost ? failure() : result;
}

int fclose(FILE *file) {
    bool lost = loses_end(fileno(file), file);
    int result = REAL(fclose)(file);
    return lost ? failure() : result;
}

int rename(const char *from, const char *to) {
    return strikes("name") ? failure() : REAL(rename)(from, to);
}

int mkdir(const char *path, mode_t mode) {
    return strikes("name") ? failure() : REAL(mkdir)(path, mode);
}

int flock(int fd, int operation) {
    return getenv("FAULT_NO_LOCKS") ? 0 : REAL(flock)(fd, operation);
}
