#include "io/las/laszip.h"

#include "io/las/las.h"
#include "io/las/spec.h"

#include <dlfcn.h>
#include <laszip/laszip_api.h>
#include <pthread.h>
#include <stdlib.h>

#define EACH_FUNCTION(DO)                                                                          \
    DO(get_version)                                                                                \
    DO(create)                                                                                     \
    DO(destroy)                                                                                    \
    DO(get_error)                                                                                  \
    DO(get_header_pointer)                                                                         \
    DO(get_point_pointer)                                                                          \
    DO(request_native_extension)                                                                   \
    DO(set_chunk_size)                                                                             \
    DO(open_reader)                                                                                \
    DO(read_point)                                                                                 \
    DO(close_reader)                                                                               \
    DO(open_writer)                                                                                \
    DO(write_point)                                                                                \
    DO(close_writer)

#define DECLARE(name) typeof(laszip_##name) *(name);
static struct {
    EACH_FUNCTION(DECLARE)
} api;
static bool loaded;
static char version[32] = "cannot be loaded";

// For LeakSanitizer. LASzip 3.4 loses 72 bytes with each reader of formats 6 to 10, and some with
// each header that it rejects.
const char *__lsan_default_suppressions(void) {
    return "leak:LASreadItemCompressed_POINT14\nleak:laszip_read_header\n";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}

static void load(void) {
    void *library = dlopen(LASZIP_SONAME, RTLD_LAZY);
    if (!library)
        return;
    loaded = true;
#define FIND(name) loaded &= (api.name = dlsym(library, "laszip_" #name)) != NULL;
    EACH_FUNCTION(FIND)
    laszip_U8 major = 0;
    laszip_U8 minor = 0;
    laszip_U16 revision = 0;
    laszip_U32 build = 0;
    if (loaded && api.get_version(&major, &minor, &revision, &build) == 0)
        snprintf(version, sizeof version, "%d.%d.%d", major, minor, revision);
}

const char *laszip_version(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return version;
}

bool laszip_require(const char *name, Error *error) {
    laszip_version();
    return loaded ||
           fail(error,
                "%s: LAZ needs LASzip, but " LASZIP_SONAME " cannot be loaded: install it again",
                name);
}

struct LaszipReader {
    laszip_POINTER handle;
    laszip_point_struct *point;
    RecordShape shape;
    bool is_extended;
    size_t record_size;
};
typedef LaszipReader Session;

static bool complain(const Session *session, Error *error) {
    laszip_CHAR *message = NULL;
    api.get_error(session->handle, &message);
    return fail(error, "LASzip: %s", message ? message : "failed");
}

static bool begin(Session *session, int format, size_t record_size, Error *error) {
    *session = (Session){.shape = las_shape(format),
                         .is_extended = las_is_extended(format),
                         .record_size = record_size};
    if (api.create(&session->handle) != 0)
        return fail_memory(error);
    api.get_point_pointer(session->handle, &session->point);
    return true;
}

// LASzip's point starts as a record of format 0 does, and has its own places for the rest.
enum { LEGACY_SIZE = 20, COMMON_SIZE = 14 };

static inline void copy(bool to_record, uint8_t *in_record, void *in_point, size_t size) {
    memcpy(to_record ? in_record : in_point, to_record ? in_point : in_record, size);
}

static inline __attribute__((always_inline)) void
copy_plain_parts(const Session *session, uint8_t *record, bool to_record) {
    laszip_point_struct *point = session->point;
    RecordShape shape = session->shape;
    if (session->is_extended) {
        copy(to_record, record, point, COMMON_SIZE);
        copy(to_record, record + 16, &point->extended_classification, 1);
        copy(to_record, record + 17, &point->user_data, 1);
        copy(to_record, record + 18, &point->extended_scan_angle, 2);
        copy(to_record, record + 20, &point->point_source_ID, 2);
    } else {
        copy(to_record, record, point, LEGACY_SIZE);
    }
    if (shape.time)
        copy(to_record, record + shape.time, &point->gps_time, 8);
    if (shape.colour)
        copy(to_record, record + shape.colour, point->rgb, 6);
    if (shape.infrared)
        copy(to_record, record + shape.infrared, &point->rgb[3], 2);
    if (shape.wave)
        copy(to_record, record + shape.wave, point->wave_packet, WAVE_SIZE);
    if (session->record_size > shape.size)
        copy(to_record, record + shape.size, point->extra_bytes, session->record_size - shape.size);
}

static void to_record(const Session *session, uint8_t *record) {
    const laszip_point_struct *point = session->point;
    copy_plain_parts(session, record, true);
    if (!session->is_extended)
        return;
    record[14] = (uint8_t)(point->extended_return_number | point->extended_number_of_returns << 4);
    record[15] =
        (uint8_t)(point->extended_classification_flags | point->extended_scanner_channel << 4 |
                  point->scan_direction_flag << 6 | point->edge_of_flight_line << 7);
}

static void from_record(const Session *session, const uint8_t *record) {
    laszip_point_struct *point = session->point;
    copy_plain_parts(session, (uint8_t *)record, false);
    if (!session->is_extended)
        return;
    point->extended_point_type = 1;
    point->extended_return_number = record[14] & 15;
    point->extended_number_of_returns = record[14] >> 4;
    point->extended_classification_flags = record[15] & 15;
    point->extended_scanner_channel = record[15] >> 4 & 3;
    point->scan_direction_flag = record[15] >> 6 & 1;
    point->edge_of_flight_line = record[15] >> 7;
    // LASzip insists that the legacy fields agree.
    point->synthetic_flag = record[15] & 1;
    point->keypoint_flag = record[15] >> 1 & 1;
    point->withheld_flag = record[15] >> 2 & 1;
    point->classification = record[16] < 32 ? record[16] : 0;
}

LaszipReader *laszip_reader_open(const char *path, int format, size_t record_size, Error *error) {
    LaszipReader *reader = calloc(1, sizeof *reader);
    laszip_BOOL is_compressed = 0;
    if ((reader || fail_memory(error)) && begin(reader, format, record_size, error) &&
        (api.open_reader(reader->handle, path, &is_compressed) == 0 || complain(reader, error)) &&
        ((size_t)reader->point->num_extra_bytes == record_size - reader->shape.size ||
         fail(error, "its LASzip records disagree")))
        return reader;
    laszip_reader_close(reader);
    return NULL;
}

bool laszip_reader_read(LaszipReader *reader, uint8_t *records, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        if (api.read_point(reader->handle) != 0)
            return complain(reader, error);
        to_record(reader, records + i * reader->record_size);
    }
    return true;
}

void laszip_reader_close(LaszipReader *reader) {
    if (reader && reader->handle) {
        api.close_reader(reader->handle);
        api.destroy(reader->handle);
    }
    free(reader);
}

bool laszip_write_file(const char *path, int format, size_t record_size, uint32_t chunk_points,
                       const uint8_t *records, size_t count, Error *error) {
    Session session;
    if (!begin(&session, format, record_size, error))
        return false;
    laszip_header_struct *header = NULL;
    api.get_header_pointer(session.handle, &header);
    header->version_minor = 4;
    header->offset_to_point_data = header->header_size = sizeof(LasHeader);
    header->point_data_format = (laszip_U8)format;
    header->point_data_record_length = (laszip_U16)record_size;
    header->extended_number_of_point_records = count;
    header->number_of_point_records = session.is_extended ? 0 : (laszip_U32)count;
    bool opened = api.request_native_extension(session.handle, 1) == 0 &&
                  api.set_chunk_size(session.handle, chunk_points) == 0 &&
                  api.open_writer(session.handle, path, 1) == 0;
    bool written = opened;
    for (size_t i = 0; written && i < count; i++) {
        from_record(&session, records + i * record_size);
        written = api.write_point(session.handle) == 0;
    }
    written =
        (opened && api.close_writer(session.handle) == 0 && written) || complain(&session, error);
    api.destroy(session.handle);
    return written;
}
