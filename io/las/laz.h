// What reading and writing LAZ share. Each chunk passes through LASzip as a small file of its own,
// held in memory, so that any thread can take any chunk.
#pragma once
#include "io/las/chunk_table.h"
#include "io/las/spec.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

enum { LAZ_POINTWISE = 1, LAZ_CHUNKED, LAZ_LAYERED, LAZ_MOST_ITEMS = 5 };
#define LAZ_VARIABLE_CHUNKS UINT32_MAX

// The content of LASzip's record.
typedef struct __attribute__((packed)) {
    uint16_t compressor, coder;
    uint8_t version[4];
    uint32_t options, chunk_points;
    int64_t special_count, special_start;
    uint16_t item_count;
    struct __attribute__((packed)) {
        uint16_t type, size, version;
    } items[LAZ_MOST_ITEMS];
} LazParameters;

static inline size_t laz_parameters_size(const LazParameters *parameters) {
    return offsetof(LazParameters, items) + parameters->item_count * sizeof parameters->items[0];
}

typedef struct {
    int fd; // To be closed.
    char path[32];
} MemoryFile;

static inline bool memory_file_open(MemoryFile *file, Error *error) {
    file->fd = memfd_create("laz", MFD_CLOEXEC);
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
    return file->fd >= 0 || fail(error, "cannot make a file in memory: %s", strerror(errno));
}
