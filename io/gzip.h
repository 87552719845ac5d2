// gzip streams, through ISA-L.
#pragma once
#include "core/buffer.h"

#include <stdint.h>

// The length of a name without its final .gz, if it has one.
size_t gzip_stem_length(const char *name);
bool gzip_starts(const void *bytes, size_t size);

typedef struct Inflater Inflater;

enum { INFLATER_CHUNK_BYTES = 1 << 17 };

// `name` is for messages. Release it with free.
Inflater *inflater_new(const char *name);
// Where the next compressed bytes go, once inflater_drain has stopped short of `most`.
void *inflater_chunk(Inflater *inflater);
void inflater_feed(Inflater *inflater, size_t size);
// Inflates what was fed, through any number of members.
bool inflater_drain(Inflater *inflater, void *bytes, size_t most, size_t *count, Error *error);
// At the end of the compressed bytes: fails if that is within a member.
bool inflater_end(const Inflater *inflater, Error *error);
// Bytes that were fed and are not yet inflated.
size_t inflater_backlog(const Inflater *inflater);

// A stream is written as one member: the header, pieces packed apart on any thread, the trailer.
enum { GZIP_HEADER_BYTES = 10, GZIP_TRAILER_BYTES = 10 };
extern const uint8_t GZIP_HEADER[GZIP_HEADER_BYTES];

typedef struct {
    uint32_t crc, size;
} GzipSum;

bool gzip_pack(const void *bytes, size_t size, Buffer *packed, size_t *packed_size, Error *error);
// Takes the plain bytes of each piece, in order.
void gzip_add(GzipSum *sum, const void *bytes, size_t size);
void gzip_trailer(GzipSum sum, uint8_t trailer[GZIP_TRAILER_BYTES]);
