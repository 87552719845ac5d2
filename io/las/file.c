#include "io/las/file.h"

#include "core/log.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_LOADED = 1 << 20 };

static bool is_usable(double scale, double offset) {
    return isnormal(scale) && isfinite(fabs(scale) * 0x1p31 + fabs(offset));
}

static bool settle_count(LasFile *file, Error *error) {
    LasHeader *header = &file->header;
    if (header->count && header->legacy_count && header->legacy_count != (uint32_t)header->count)
        return fail(error, "%s: its header counts both %" PRIu32 " and %" PRIu64 " points",
                    file->name, header->legacy_count, header->count);
    if (!header->count)
        header->count = header->legacy_count;
    return true;
}

static bool read_header(LasFile *file, Error *error) {
    LasHeader *header = &file->header;
    if (!input_read_at(file->input, 0, header, LESSER(file->size, sizeof *header), error))
        return false;
    if (memcmp(header->signature, "LASF", 4) != 0)
        return fail(error, "%s: is not a LAS file: it does not start with LASF", file->name);
    size_t size = las_header_size(header->minor);
    if (file->size < GREATER(size, header->size))
        return fail(error, "%s: is cut short within its header", file->name);
    if (header->major != 1 || header->minor > 4)
        return fail(error, "%s: is LAS %d.%d; only 1.0 to 1.4 are read", file->name, header->major,
                    header->minor);
    // Some writers of 1.3 keep the shorter header of 1.2.
    if (header->minor == 3 && header->size < size)
        size = las_header_size(2);
    memset((char *)header + size, 0, sizeof *header - size);
    if (header->minor < 2)
        header->encoding = 0;
    if (header->size < size || header->points_start < header->size)
        return fail(error, "%s: its header's size (%d bytes) is impossible", file->name,
                    header->size);
    if (header->points_start > file->size)
        return fail(error, "%s: is cut short before its points", file->name);
    file->is_compressed = header->format >> 6;
    header->format &= 0x3f;
    if (header->format > LAS_LAST_FORMAT)
        return fail(error, "%s: has point format %d; only 0 to 10 are read", file->name,
                    header->format);
    if (header->record_size < las_shape(header->format).size)
        return fail(error, "%s: its records of %d bytes are too short for point format %d",
                    file->name, header->record_size, header->format);
    if (!is_usable(header->scale.x, header->offset.x) ||
        !is_usable(header->scale.y, header->offset.y) ||
        !is_usable(header->scale.z, header->offset.z))
        return fail(error,
                    "%s: its header has a scale of zero, or a scale or offset that is not "
                    "a finite number",
                    file->name);
    return settle_count(file, error);
}

// Lists the record at `*at`, which must end by `limit`, and moves past it.
static bool list_record(LasFile *file, bool is_extended, uint64_t *at, uint64_t limit,
                        Error *error) {
    union {
        VlrHeader plain;
        EvlrHeader extended;
    } head = {};
    size_t head_size = is_extended ? sizeof head.extended : sizeof head.plain;
    bool fits = *at <= limit && head_size <= limit - *at;
    if (fits && !input_read_at(file->input, *at, &head, head_size, error))
        return false;
    LasRecord record = {.start = *at,
                        .content = *at + head_size,
                        .size = is_extended ? head.extended.size : head.plain.size,
                        .id = head.plain.id,
                        .is_extended = is_extended};
    if (!fits || record.size > limit - record.content)
        return fail(error, "%s: %s: the record at byte %" PRIu64 " runs %s", file->name,
                    is_extended ? "is cut short or damaged" : "is damaged", *at,
                    is_extended ? "past its end" : "into the points");
    memcpy(record.user, head.plain.user, sizeof head.plain.user);
    if (!buffer_reserve(&file->records, (file->record_count + 1) * sizeof record, error))
        return false;
    ((LasRecord *)file->records.data)[file->record_count++] = record;
    *at = record.content + record.size;
    return true;
}

static bool list_extended(LasFile *file, uint64_t at, uint32_t count, Error *error) {
    if (at < file->header.points_start)
        return fail(error, "%s: is damaged: its extended records start before its points",
                    file->name);
    file->points_limit = LESSER(file->points_limit, at);
    for (uint32_t i = 0; i < count; i++)
        if (!list_record(file, true, &at, file->size, error))
            return false;
    return true;
}

static bool list_records(LasFile *file, Error *error) {
    LasHeader *header = &file->header;
    file->vlrs_end = header->size;
    for (uint32_t i = 0; i < header->vlr_count; i++)
        if (!list_record(file, false, &file->vlrs_end, header->points_start, error))
            return false;
    file->points_limit = file->size;
    if (header->evlr_count && !list_extended(file, header->evlrs_start, header->evlr_count, error))
        return false;
    for (size_t i = header->vlr_count; i < file->record_count; i++)
        if (las_record_at(file, i)->start == header->waves_start)
            return true;
    // LAS 1.3 has no count of extended records: its only one holds the waveforms.
    bool may_be_stale = !(header->encoding & ENCODING_WAVES_INSIDE) &&
                        (header->encoding & ENCODING_WAVES_OUTSIDE ||
                         !las_shape(header->format).wave || header->waves_start >= file->size);
    if (may_be_stale)
        header->waves_start = 0;
    return !header->waves_start || list_extended(file, header->waves_start, 1, error);
}

static bool check_room(const LasFile *file, Error *error) {
    const LasHeader *header = &file->header;
    uint64_t bytes = file->points_limit - header->points_start;
    uint64_t room = bytes / header->record_size;
    if (room < header->count)
        return fail(error,
                    "%s: is cut short: its header counts %" PRIu64
                    " points, but it has room for %" PRIu64,
                    file->name, header->count, room);
    if (room == header->count)
        return true;
    if (header->count == 0 || bytes % header->record_size == 0)
        return fail(error,
                    "%s: its header counts %" PRIu64 " points, but it holds %" PRIu64
                    "; repair the header first, as lasinfo -repair does",
                    file->name, header->count, room);
    log_note("%s: %" PRIu64 " bytes after the last point belong to no record, and are left out",
             file->name, bytes - header->count * header->record_size);
    return true;
}

bool las_file_open(LasFile *file, Input *input, Error *error) {
    file->input = input;
    file->path = input_as_file(input, error);
    file->name = input_facts(input)->name;
    file->size = input_facts(input)->size;
    return file->path && read_header(file, error) && list_records(file, error) &&
           (file->is_compressed || check_room(file, error));
}

void las_file_close(LasFile *file) {
    buffer_free(&file->records);
}

const LasRecord *las_find(const LasFile *file, const char *user, int id) {
    for (size_t i = file->record_count; i-- > 0;) {
        const LasRecord *record = las_record_at(file, i);
        if (record->id == id && strcmp(record->user, user) == 0)
            return record;
    }
    return NULL;
}

bool las_load(const LasFile *file, const char *user, int id, LasContent *content, Error *error) {
    const LasRecord *record = las_find(file, user, id);
    *content = (LasContent){};
    if (!record)
        return true;
    if (record->size > LARGEST_LOADED)
        return fail(error, "%s: its record %s %d is over 1 MiB", file->name, user, id);
    *content = (LasContent){calloc(1, record->size + 1), record->size};
    if (!content->data)
        return fail_memory(error);
    return input_read_at(file->input, record->content, content->data, content->size, error);
}
