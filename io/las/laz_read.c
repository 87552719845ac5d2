#include "io/las/laz_read.h"

#include "core/log.h"
#include "io/las/laszip.h"
#include "io/las/laz.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

// A file with a larger chunk is read in order, so that memory stays bounded.
enum { MOST_CHUNK_POINTS = 500000, MOST_CHUNK_BYTES = 32 << 20, MOST_CHUNKS = 1 << 24 };

struct LazSource {
    const LasFile *file;
    LazParameters parameters;
    int layer_count;
    Chunk *chunks;
    size_t chunk_count, next;
    uint64_t next_start;
    LaszipReader *whole; // Where it is read in order.
};

// Whether the items are those of the point format. Also counts their layers.
static bool has_right_items(LazSource *source) {
    const LasHeader *header = &source->file->header;
    RecordShape shape = las_shape(header->format);
    bool extended = las_is_extended(header->format);
    int extra = header->record_size - shape.size;
    const struct {
        bool is_present;
        int type, size, layers;
    } items[] = {{true, extended ? 10 : 6, extended ? 30 : 20, 9},
                 {!extended && shape.time, 7, 8, 0},
                 {shape.colour && !shape.infrared, extended ? 11 : 8, 6, 1},
                 {shape.infrared, 12, 8, 2},
                 {shape.wave, extended ? 13 : 9, WAVE_SIZE, 1},
                 {extra > 0, extended ? 14 : 0, extra, extra}};
    const LazParameters *parameters = &source->parameters;
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        if (!items[i].is_present)
            continue;
        if (parameters->items[count].type != items[i].type ||
            parameters->items[count].size != items[i].size || !parameters->items[count].version)
            return false;
        source->layer_count += items[i].layers;
        count++;
    }
    return count == parameters->item_count && extended == (parameters->compressor == LAZ_LAYERED);
}

static bool read_parameters(LazSource *source, Error *error) {
    const LasFile *file = source->file;
    const LasRecord *record = las_find(file, USER_LASZIP, ID_LASZIP);
    LazParameters *parameters = &source->parameters;
    if (!record)
        return fail(error, "%s: is marked as compressed, but has no LASzip record", file->name);
    if (!input_read_at(file->input, record->content, parameters,
                       LESSER(record->size, sizeof *parameters), error))
        return false;
    return (parameters->compressor >= LAZ_POINTWISE && parameters->compressor <= LAZ_LAYERED &&
            (parameters->chunk_points || parameters->compressor == LAZ_POINTWISE) &&
            has_right_items(source)) ||
           fail(error, "%s: its LASzip record does not fit point format %d", file->name,
                file->header.format);
}

static bool fail_table(const LazSource *source, Error *error) {
    return fail(error,
                "%s: is cut short or damaged: its table of chunks does not fit its %" PRIu64
                " points",
                source->file->name, source->file->header.count);
}

// Gives each chunk its points. Some writers add an empty one.
static bool count_points(LazSource *source, uint64_t bytes) {
    const LasHeader *header = &source->file->header;
    uint32_t fixed = source->parameters.chunk_points;
    uint64_t points = header->count;
    for (size_t i = 0; i < source->chunk_count; i++) {
        Chunk *chunk = &source->chunks[i];
        if (fixed != LAZ_VARIABLE_CHUNKS)
            chunk->points = (uint32_t)LESSER(fixed, points);
        // Even noise does not double in size.
        uint64_t most = (2 * (uint64_t)chunk->points + 8) * header->record_size;
        if (chunk->points > points || chunk->bytes > LESSER(bytes, most) ||
            (chunk->points && chunk->bytes < header->record_size + 4U))
            return false;
        points -= chunk->points;
        bytes -= chunk->bytes;
    }
    return points == 0;
}

// Leaves no chunks where the writer never wrote the table.
static bool read_table(LazSource *source, Error *error) {
    const LasFile *file = source->file;
    uint64_t first = source->next_start = file->header.points_start + sizeof(uint64_t);
    uint64_t start = 0;
    if (first > file->points_limit)
        return file->header.count == 0 || fail_table(source, error);
    if (!input_read_at(file->input, file->header.points_start, &start, sizeof start, error) ||
        (start == UINT64_MAX && // A writer that could not seek put it last.
         !input_read_at(file->input, file->size - sizeof start, &start, sizeof start, error)))
        return false;
    bool varies = source->parameters.chunk_points == LAZ_VARIABLE_CHUNKS;
    if (start == file->header.points_start && !varies && file->header.count)
        return true;
    ChunkTableHeader head;
    if (start < first || start > file->size - sizeof head)
        return (file->header.count == 0 && first == file->points_limit) ||
               fail_table(source, error);
    if (!input_read_at(file->input, start, &head, sizeof head, error))
        return false;
    if (head.version != 0 || head.count > LESSER((start - first) / 4 + 1, MOST_CHUNKS))
        return fail_table(source, error);
    size_t size = LESSER(chunk_table_room(head.count), file->size - start - sizeof head);
    uint8_t *bytes = malloc(size + 1);
    source->chunks = calloc(head.count + 1, sizeof(Chunk));
    source->chunk_count = head.count;
    bool done = ((bytes && source->chunks) || fail_memory(error)) &&
                input_read_at(file->input, start + sizeof head, bytes, size, error) &&
                ((chunk_table_decode(bytes, size, varies, source->chunks, head.count) &&
                  count_points(source, start - first)) ||
                 fail_table(source, error));
    free(bytes);
    return done;
}

static bool chunks_are_small(const LazSource *source) {
    size_t most = LESSER(MOST_CHUNK_POINTS, MOST_CHUNK_BYTES / source->file->header.record_size);
    for (size_t i = 0; i < source->chunk_count; i++)
        if (source->chunks[i].points > most)
            return false;
    return source->chunks;
}

static bool open_whole(LazSource *source, Error *error) {
    const LasFile *file = source->file;
    log_detail("%s: has no table of small chunks, so one thread decompresses it", file->name);
    source->whole =
        laszip_reader_open(file->path, file->header.format, file->header.record_size, error);
    return source->whole || fail(error, "%s: is damaged: %s", file->name, error->message);
}

LazSource *laz_source_open(const LasFile *file, Error *error) {
    LazSource *source = calloc(1, sizeof *source);
    if (!source) {
        (void)fail_memory(error);
        return NULL;
    }
    source->file = file;
    if (laszip_require(file->name, error) && read_parameters(source, error) &&
        (source->parameters.compressor == LAZ_POINTWISE || read_table(source, error)) &&
        (file->header.count == 0 || chunks_are_small(source) || open_whole(source, error)))
        return source;
    laz_source_close(source);
    return NULL;
}

void laz_source_close(LazSource *source) {
    if (!source)
        return;
    laszip_reader_close(source->whole);
    free(source->chunks);
    free(source);
}

bool laz_source_has_chunks(const LazSource *source) {
    return !source->whole;
}

Extent laz_next_chunk(LazSource *source) {
    Extent extent = {};
    while (extent.count == 0) {
        Chunk chunk = source->chunks[source->next++];
        extent = (Extent){source->next_start, chunk.bytes, chunk.points};
        source->next_start += chunk.bytes;
    }
    return extent;
}

static bool fail_chunk(const LazSource *source, Extent chunk, Error *error) {
    return fail(error,
                "%s: is damaged: the chunk at byte %" PRIu64
                " does not decompress to its %zu points",
                source->file->name, chunk.start, chunk.count);
}

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// LASzip trusts the sizes of layers, and reads out of bounds if a code starts with all ones.
static bool is_sound(const LazSource *source, Extent chunk, const uint8_t *bytes) {
    uint64_t at = source->file->header.record_size; // The first point is raw.
    if (source->parameters.compressor != LAZ_LAYERED)
        return word_at(bytes + at) != UINT32_MAX;
    const uint8_t *sizes = bytes + at + 4;
    at += 4 + 4 * (uint64_t)source->layer_count;
    if (at > chunk.size || word_at(sizes - 4) != chunk.count)
        return false;
    for (int i = 0; i < source->layer_count; i++) {
        uint32_t size = word_at(sizes + 4 * i);
        if (size > chunk.size - at || (size >= 4 && word_at(bytes + at) == UINT32_MAX))
            return false;
        at += size;
    }
    return at == chunk.size;
}

// Writes a file of this chunk and a second of one blank point. LASzip reads that point only if
// the first chunk ended exactly where it should, which is all that shows damage within it.
static bool wrap_chunk(const LazSource *source, Extent chunk, uint8_t *bytes, size_t blank_size,
                       int fd, Error *error) {
    LazParameters parameters = source->parameters;
    parameters.chunk_points = (uint32_t)chunk.count;
    VlrHeader vlr = las_vlr(USER_LASZIP, ID_LASZIP, laz_parameters_size(&parameters), "");
    LasHeader header = {.signature = {'L', 'A', 'S', 'F'},
                        .major = 1,
                        .minor = 4,
                        .size = sizeof header,
                        .points_start = (uint32_t)(sizeof header + sizeof vlr + vlr.size),
                        .vlr_count = 1,
                        .format = source->file->header.format | LAS_COMPRESSED,
                        .record_size = source->file->header.record_size,
                        .count = chunk.count + 1};
    uint64_t table_start = header.points_start + sizeof table_start + chunk.size + blank_size;
    Chunk chunks[] = {{.bytes = (uint32_t)chunk.size}, {.bytes = (uint32_t)blank_size}};
    ChunkTableHeader head = {.count = COUNT_OF(chunks)};
    uint8_t table[64];
    struct iovec parts[] = {{&header, sizeof header},
                            {&vlr, sizeof vlr},
                            {&parameters, vlr.size},
                            {&table_start, sizeof table_start},
                            {bytes, chunk.size + blank_size},
                            {&head, sizeof head},
                            {table, chunk_table_encode(chunks, head.count, table)}};
    ssize_t size = (ssize_t)(table_start + sizeof head + parts[COUNT_OF(parts) - 1].iov_len);
    return writev(fd, parts, COUNT_OF(parts)) == size || fail_memory(error);
}

static bool decompress(const LazSource *source, Extent chunk, const char *path, uint8_t *records,
                       uint8_t *blank, Error *error) {
    const LasHeader *header = &source->file->header;
    LaszipReader *reader = laszip_reader_open(path, header->format, header->record_size, error);
    if (!reader)
        return fail(error, "%s: %s", source->file->name, error->message);
    bool done = laszip_reader_read(reader, records, chunk.count, error) &&
                (source->parameters.compressor == LAZ_LAYERED ||
                 laszip_reader_read(reader, blank, 1, error));
    laszip_reader_close(reader);
    return done || fail_chunk(source, chunk, error);
}

bool laz_read_chunk(const LazSource *source, Extent chunk, Buffer *scratch, uint8_t *records,
                    Error *error) {
    size_t blank_size = source->file->header.record_size + 4;
    if (!buffer_reserve(scratch, chunk.size + blank_size, error) ||
        !input_read_at(source->file->input, chunk.start, scratch->data, chunk.size, error))
        return false;
    uint8_t *blank = memset((uint8_t *)scratch->data + chunk.size, 0, blank_size);
    if (!is_sound(source, chunk, scratch->data))
        return fail_chunk(source, chunk, error);
    MemoryFile memory;
    if (!memory_file_open(&memory, error))
        return false;
    bool done = wrap_chunk(source, chunk, scratch->data, blank_size, memory.fd, error) &&
                decompress(source, chunk, memory.path, records, blank, error);
    close(memory.fd);
    return done;
}

bool laz_read_next(LazSource *source, uint8_t *records, size_t count, Error *error) {
    return laszip_reader_read(source->whole, records, count, error) ||
           fail(error, "%s: is cut short or damaged: %s", source->file->name, error->message);
}
