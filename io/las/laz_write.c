#include "io/las/laz_write.h"

#include "core/pipeline.h"
#include "io/las/laszip.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { CHUNK_POINTS = 50000, MOST_CHUNK_BYTES = 16 << 20 };

typedef struct {
    Buffer records, packed;
    size_t count, packed_size;
} Parcel;

struct LazSink {
    Destination *file;
    int format, threads;
    size_t record_size, chunk_points;
    uint64_t start;
    Buffer chunks;
    size_t chunk_count;
    Parcel filling;

    // A second pipeline takes the full parcels. It starts with the first, if there are threads.
    pthread_t thread;
    bool is_running;
    pthread_mutex_t lock; // Guards all below.
    pthread_cond_t changed;
    Parcel offered; // If its count is not 0.
    bool is_over, failed;
    Error error;
};

static bool read_memory(const MemoryFile *memory, uint64_t start, void *bytes, size_t size,
                        Error *error) {
    return pread(memory->fd, bytes, size, (off_t)start) == (ssize_t)size || fail_memory(error);
}

// Has LASzip write a file of the parcel, and takes its chunk; and its parameters unless NULL.
static bool compress(const LazSink *sink, Parcel *parcel, LazParameters *parameters, Error *error) {
    MemoryFile memory;
    if (!memory_file_open(&memory, error))
        return false;
    LasHeader header;
    uint64_t end = 0;
    bool done = laszip_write_file(memory.path, sink->format, sink->record_size,
                                  (uint32_t)sink->chunk_points, parcel->records.data, parcel->count,
                                  error) &&
                read_memory(&memory, 0, &header, sizeof header, error) &&
                read_memory(&memory, header.points_start, &end, sizeof end, error);
    if (done && parameters) {
        size_t start = sizeof header + sizeof(VlrHeader);
        done = read_memory(&memory, start, parameters,
                           LESSER(header.points_start - start, sizeof *parameters), error);
    } else if (done) {
        uint64_t start = header.points_start + sizeof end;
        parcel->packed_size = end - start;
        done = (end > start || fail_memory(error)) &&
               buffer_reserve(&parcel->packed, parcel->packed_size, error) &&
               read_memory(&memory, start, parcel->packed.data, parcel->packed_size, error);
    }
    close(memory.fd);
    return done || fail(error, "%s: cannot compress: %s", sink->file->name, error->message);
}

static void swap_records(Parcel *full, Parcel *empty) {
    Buffer spare = empty->records;
    empty->records = full->records;
    empty->count = full->count;
    full->records = spare;
    full->count = 0;
}

static ReadResult take_parcel(void *job, void *parcel, Error *) {
    LazSink *sink = job;
    pthread_mutex_lock(&sink->lock);
    while (!sink->offered.count && !sink->is_over)
        pthread_cond_wait(&sink->changed, &sink->lock);
    swap_records(&sink->offered, parcel);
    pthread_cond_broadcast(&sink->changed);
    pthread_mutex_unlock(&sink->lock);
    return ((Parcel *)parcel)->count ? READ_BATCH : READ_END;
}

static bool pack_parcel(void *job, void *parcel, int, Error *error) {
    return compress(job, parcel, NULL, error);
}

static bool write_parcel(void *job, void *batch, Error *error) {
    LazSink *sink = job;
    const Parcel *parcel = batch;
    if (!buffer_reserve(&sink->chunks, (sink->chunk_count + 1) * sizeof(Chunk), error))
        return false;
    ((Chunk *)sink->chunks.data)[sink->chunk_count++].bytes = (uint32_t)parcel->packed_size;
    return destination_append(sink->file, parcel->packed.data, parcel->packed_size, error);
}

static void release_parcel(void *batch) {
    Parcel *parcel = batch;
    buffer_free(&parcel->records);
    buffer_free(&parcel->packed);
}

static void end_offers(void *job) {
    LazSink *sink = job;
    pthread_mutex_lock(&sink->lock);
    sink->is_over = true;
    pthread_cond_broadcast(&sink->changed);
    pthread_mutex_unlock(&sink->lock);
}

static void *run_compressors(void *job) {
    LazSink *sink = job;
    Pipeline pipeline = {job,          sizeof(Parcel), take_parcel, pack_parcel,
                         write_parcel, release_parcel, end_offers};
    StageTimes times = {};
    sink->failed = !pipeline_run(&pipeline, sink->threads, &times, &sink->error);
    end_offers(sink);
    return NULL;
}

static bool stop_compressors(LazSink *sink, Error *error) {
    if (sink->is_running) {
        end_offers(sink);
        pthread_join(sink->thread, NULL);
        sink->is_running = false;
    }
    if (sink->failed && error)
        *error = sink->error;
    return !sink->failed;
}

static bool send_parcel(LazSink *sink, Error *error) {
    if (!sink->is_running && sink->threads > 1)
        sink->is_running = pthread_create(&sink->thread, NULL, run_compressors, sink) == 0;
    if (!sink->is_running) {
        bool done = compress(sink, &sink->filling, NULL, error) &&
                    write_parcel(sink, &sink->filling, error);
        sink->filling.count = 0;
        return done;
    }
    pthread_mutex_lock(&sink->lock);
    while (sink->offered.count && !sink->is_over)
        pthread_cond_wait(&sink->changed, &sink->lock);
    bool is_over = sink->is_over;
    if (!is_over)
        swap_records(&sink->filling, &sink->offered);
    pthread_cond_broadcast(&sink->changed);
    pthread_mutex_unlock(&sink->lock);
    return !is_over || stop_compressors(sink, error);
}

LazSink *laz_sink_open(Destination *file, int format, size_t record_size, int threads,
                       LazParameters *parameters, Error *error) {
    LazSink *sink = malloc(sizeof *sink);
    if (!sink) {
        (void)fail_memory(error);
        return NULL;
    }
    *sink = (LazSink){.file = file,
                      .format = format,
                      .threads = threads,
                      .record_size = record_size,
                      .chunk_points = LESSER(CHUNK_POINTS, MOST_CHUNK_BYTES / record_size),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .changed = PTHREAD_COND_INITIALIZER};
    if (compress(sink, &sink->filling, parameters, error))
        return sink;
    laz_sink_close(sink);
    return NULL;
}

bool laz_sink_begin(LazSink *sink, Error *error) {
    sink->start = sink->file->size;
    return destination_append(sink->file, &sink->start, sizeof sink->start, error);
}

bool laz_sink_write(LazSink *sink, const uint8_t *records, size_t count, Error *error) {
    Parcel *parcel = &sink->filling;
    size_t size = sink->record_size;
    while (count > 0) {
        size_t taken = LESSER(count, sink->chunk_points - parcel->count);
        if (!buffer_reserve(&parcel->records, (parcel->count + taken) * size, error))
            return false;
        memcpy((uint8_t *)parcel->records.data + parcel->count * size, records, taken * size);
        parcel->count += taken;
        records += taken * size;
        count -= taken;
        if (parcel->count == sink->chunk_points && !send_parcel(sink, error))
            return false;
    }
    return true;
}

bool laz_sink_finish(LazSink *sink, Error *error) {
    Buffer *table = &sink->filling.packed;
    if ((sink->filling.count && !send_parcel(sink, error)) || !stop_compressors(sink, error) ||
        !buffer_reserve(table, chunk_table_room(sink->chunk_count), error))
        return false;
    uint64_t start = sink->file->size;
    ChunkTableHeader head = {.count = (uint32_t)sink->chunk_count};
    size_t size = chunk_table_encode(sink->chunks.data, sink->chunk_count, table->data);
    return output_write_at(sink->file->output, sink->start, &start, sizeof start, error) &&
           destination_append(sink->file, &head, sizeof head, error) &&
           destination_append(sink->file, table->data, size, error);
}

void laz_sink_close(LazSink *sink) {
    if (!sink)
        return;
    stop_compressors(sink, NULL);
    release_parcel(&sink->filling);
    release_parcel(&sink->offered);
    buffer_free(&sink->chunks);
    free(sink);
}
