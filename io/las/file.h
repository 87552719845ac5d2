// The header and the records of a LAS file, checked against each other and against its size.
#pragma once
#include "core/buffer.h"
#include "io/input.h"
#include "io/las/spec.h"

// A VLR or an EVLR, which stays in the file.
typedef struct {
    uint64_t start, content, size; // Of its header; of its content; and of that.
    char user[17];
    uint16_t id;
    bool is_extended;
} LasRecord;

typedef struct {
    Input *input;
    const char *name, *path; // For messages; for a library.
    uint64_t size;
    // Zero beyond its version. The count is always set, and the format has no compression bits.
    LasHeader header;
    bool is_compressed;
    uint64_t vlrs_end;
    uint64_t points_limit; // Where whatever follows the points starts.
    Buffer records;
    size_t record_count;
} LasFile;

// `file` comes zeroed, and is to be closed even on failure.
bool las_file_open(LasFile *file, Input *input, Error *error);
void las_file_close(LasFile *file);

static inline const LasRecord *las_record_at(const LasFile *file, size_t index) {
    return (const LasRecord *)file->records.data + index;
}

// The last such record, since a later one supersedes; or NULL.
const LasRecord *las_find(const LasFile *file, const char *user, int id);

// A record's content, with a zero after it. It is to be freed.
typedef struct {
    void *data;
    size_t size;
} LasContent;
// Leaves it empty where there is no such record.
bool las_load(const LasFile *file, const char *user, int id, LasContent *content, Error *error);
