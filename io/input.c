#include "io/input.h"

#include "io/gdal/library.h"
#include "io/gzip.h"
#include "io/paths.h"
#include "io/staging.h"

#include <cpl_vsi.h>
#include <cpl_vsi_error.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_MAGIC = 8 };

struct Input {
    InputFacts facts;
    int fd;
    VSILFILE *virtual_file;            // In place of `fd`.
    Inflater *inflater;                // Or NULL.
    uint64_t stored_size, stored_read; // Before inflating. The size is 0 where it is unknown.
    int wake_fd;                       // Of a pipe: becomes readable on an interrupt.
    bool at_end;
    uint64_t handed_out;
    char descriptor_path[32]; // Of the spool, once there is one.
};

static bool fail_reading(const Input *input, int cause, Error *error) {
    return fail(error, "%s: cannot read: %s", input->facts.name, strerror(cause));
}

static bool receive_virtual(Input *input, char *bytes, size_t most, size_t *count, Error *error) {
    gdal_watch();
    *count = input->at_end ? 0 : VSIFReadL(bytes, 1, most, input->virtual_file);
    input->stored_read += *count;
    input->at_end |= *count < most;
    return gdal_ok(true, input->facts.name, "read", error) &&
           (!input->at_end || input->stored_read >= input->stored_size ||
            fail(error, "%s: is cut short", input->facts.name));
}

// What has arrived, up to `most` bytes. Waits for the first byte if asked to.
static bool receive_stored(Input *input, char *bytes, size_t most, bool waits, size_t *count,
                           Error *error) {
    if (input->virtual_file)
        return receive_virtual(input, bytes, most, count, error);
    for (*count = 0; *count < most && !input->at_end;) {
        struct pollfd events[] = {{input->fd, POLLIN, 0}, {input->wake_fd, POLLIN, 0}};
        int ready = input->wake_fd >= 0 ? poll(events, 2, waits && *count == 0 ? -1 : 0) : 1;
        if (ready == 0)
            break;
        if (events[1].revents)
            return fail(error, "%s: interrupted", input->facts.name);
        ssize_t got = ready < 0 ? -1 : read(input->fd, bytes + *count, most - *count);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail_reading(input, errno, error);
        input->at_end = got == 0;
        *count += got > 0 ? (size_t)got : 0;
    }
    input->stored_read += *count;
    return true;
}

// The same, but inflated.
static bool receive(Input *input, char *bytes, size_t most, bool waits, size_t *count,
                    Error *error) {
    Inflater *inflater = input->inflater;
    if (!inflater)
        return receive_stored(input, bytes, most, waits, count, error);
    *count = 0;
    for (size_t fed = 1; fed > 0;) {
        size_t made = 0;
        if (!inflater_drain(inflater, bytes + *count, most - *count, &made, error))
            return false;
        *count += made;
        if (*count == most)
            return true;
        if (!receive_stored(input, inflater_chunk(inflater), INFLATER_CHUNK_BYTES,
                            waits && *count == 0, &fed, error))
            return false;
        inflater_feed(inflater, fed);
    }
    return !input->at_end || inflater_end(inflater, error);
}

static bool fill_head(Input *input, Error *error) {
    InputFacts *facts = &input->facts;
    for (size_t count = 1;
         count > 0 && facts->head_size < LONGEST_MAGIC && !strchr(facts->head, '\n');
         facts->head_size += count)
        if (!receive(input, facts->head + facts->head_size, INPUT_HEAD_BYTES - facts->head_size,
                     true, &count, error))
            return false;
    return true;
}

static bool read_head(Input *input, Error *error) {
    InputFacts *facts = &input->facts;
    input->stored_size = facts->size;
    if (!fill_head(input, error))
        return false;
    if (!gzip_starts(facts->head, facts->head_size))
        return true;
    if (!(input->inflater = inflater_new(facts->name)))
        return fail_memory(error);
    memcpy(inflater_chunk(input->inflater), facts->head, facts->head_size);
    inflater_feed(input->inflater, facts->head_size);
    *facts = (InputFacts){.path = facts->path, .name = facts->name, .is_stream = true};
    return fill_head(input, error);
}

static bool open_virtual(Input *input, const char *path, Error *error) {
    InputFacts *facts = &input->facts;
    VSIStatBufL file;
    gdal_watch();
    bool found = VSIStatL(path, &file) == 0;
    facts->is_folder = found && VSI_ISDIR(file.st_mode);
    if (!facts->is_folder)
        input->virtual_file = VSIFOpenExL(path, "rb", TRUE);
    if (!input->virtual_file) {
        facts->unreadable = facts->is_folder ? EISDIR : ENOENT;
        // Such as missing credentials.
        return facts->is_folder || !*VSIGetLastErrorMsg() ||
               fail(error, "%s: cannot read: %s", facts->name, VSIGetLastErrorMsg());
    }
    facts->size = found ? (uint64_t)file.st_size : 0;
    facts->is_stream = !found;
    return read_head(input, error);
}

static bool open_bytes(Input *input, bool standard, Error *error) {
    InputFacts *facts = &input->facts;
    const char *path = path_beneath_gzip(facts->path);
    if (path_is_virtual(path))
        return open_virtual(input, path, error);
    input->fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (input->fd < 0 || fstat(input->fd, &file) != 0 || S_ISDIR(file.st_mode)) {
        facts->unreadable = input->fd < 0 ? errno : EISDIR;
        facts->is_folder = facts->unreadable == EISDIR;
        return true;
    }
    // Standard input may be a file that an earlier command has partly read.
    facts->is_stream = !S_ISREG(file.st_mode) || lseek(input->fd, 0, SEEK_CUR) != 0;
    facts->size = facts->is_stream ? 0 : (uint64_t)file.st_size;
    if (facts->is_stream && (input->wake_fd = eventfd(0, EFD_CLOEXEC)) < 0)
        return fail_reading(input, errno, error);
    return read_head(input, error);
}

Input *input_open(const char *path, Error *error) {
    Input *input = malloc(sizeof *input);
    if (!input) {
        (void)fail_memory(error);
        return NULL;
    }
    bool standard = path_is_standard(path_beneath_gzip(path));
    *input = (Input){
        {.path = path, .name = standard ? "standard input" : path}, .fd = -1, .wake_fd = -1};
    if (open_bytes(input, standard, error))
        return input;
    input_close(input);
    return NULL;
}

const InputFacts *input_facts(const Input *input) {
    return &input->facts;
}

void input_close(Input *input) {
    if (!input)
        return;
    if (input->fd >= 0)
        close(input->fd);
    if (input->wake_fd >= 0)
        close(input->wake_fd);
    if (input->virtual_file)
        VSIFCloseL(input->virtual_file);
    free(input->inflater);
    free(input);
}

bool input_read(Input *input, void *bytes, size_t most, size_t *count, Error *error) {
    const InputFacts *facts = &input->facts;
    if (facts->unreadable)
        return fail_reading(input, facts->unreadable, error);
    size_t held = 0;
    if (input->handed_out < facts->head_size) {
        held = LESSER(facts->head_size - input->handed_out, most);
        memcpy(bytes, facts->head + input->handed_out, held);
    }
    bool done = receive(input, (char *)bytes + held, most - held, held == 0, count, error);
    *count += held;
    input->handed_out += *count;
    return done;
}

bool input_fill(Input *input, void *bytes, size_t size, size_t *count, Error *error) {
    *count = 0;
    for (size_t got = 1; got > 0 && *count < size; *count += got)
        if (!input_read(input, (char *)bytes + *count, size - *count, &got, error))
            return false;
    return true;
}

double input_share_read(const Input *input) {
    uint64_t size = input->stored_size;
    uint64_t done = input->inflater ? input->stored_read - inflater_backlog(input->inflater)
                                    : input->handed_out;
    return size ? (double)LESSER(done, size) / (double)size : 0;
}

void input_interrupt(Input *input) {
    if (input->wake_fd >= 0)
        eventfd_write(input->wake_fd, 1);
}

static bool fail_spooling(Error *error) {
    return fail(error, "%s: cannot write: %s", spool_folder(), strerror(errno));
}

static bool copy_to(Input *input, int spool, Error *error) {
    char chunk[1 << 16];
    for (size_t size = 1; size > 0;) {
        if (!input_read(input, chunk, sizeof chunk, &size, error))
            return false;
        errno = ENOSPC; // What a short write means.
        if (write(spool, chunk, size) != (ssize_t)size)
            return fail_spooling(error);
    }
    return input->handed_out > 0 || fail(error, "%s: is empty", input->facts.name);
}

// Into a nameless file, which nothing can leave behind.
static bool spool(Input *input, Error *error) {
    int copy = spool_nameless_file();
    if (copy < 0)
        return fail_spooling(error);
    if (!input->facts.is_stream) {
        input->handed_out = 0;
        input->stored_read = input->facts.head_size;
        VSIFSeekL(input->virtual_file, input->stored_read, SEEK_SET);
        input->at_end = false;
    }
    uint64_t start = input->handed_out;
    bool copied = copy_to(input, copy, error);
    if (input->fd >= 0)
        close(input->fd);
    input->fd = copy;
    input->facts.size = input->handed_out - start;
    return copied;
}

const char *input_as_file(Input *input, Error *error) {
    const InputFacts *facts = &input->facts;
    bool spools = facts->is_stream || input->virtual_file;
    if (!spools && facts->name == facts->path)
        return path_beneath_gzip(facts->path);
    if (spools && !*input->descriptor_path && !spool(input, error))
        return NULL;
    snprintf(input->descriptor_path, sizeof input->descriptor_path, "/dev/fd/%d", input->fd);
    return input->descriptor_path;
}

bool input_read_at(const Input *input, uint64_t offset, void *bytes, size_t size, Error *error) {
    if (input->facts.unreadable)
        return fail_reading(input, input->facts.unreadable, error);
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(input->fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return fail(error, "%s: is cut short", input->facts.name);
        if (got < 0 && errno != EINTR)
            return fail_reading(input, errno, error);
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}
