#include "io/gzip.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PER_CALL = 1 << 30 }; // ISA-L counts in 32 bits.

const uint8_t GZIP_HEADER[GZIP_HEADER_BYTES] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3};

struct Inflater {
    const char *name;
    bool in_member;
    struct isal_gzip_header header;
    bool in_header;
    struct inflate_state state;
    uint8_t chunk[INFLATER_CHUNK_BYTES];
};

size_t gzip_stem_length(const char *name) {
    size_t length = strlen(name);
    return length > 3 && strcasecmp(name + length - 3, ".gz") == 0 ? length - 3 : length;
}

bool gzip_starts(const void *bytes, size_t size) {
    return size >= 3 && memcmp(bytes, GZIP_HEADER, 3) == 0;
}

Inflater *inflater_new(const char *name) {
    Inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater) {
        inflater->name = name;
        isal_inflate_init(&inflater->state);
    }
    return inflater;
}

void *inflater_chunk(Inflater *inflater) {
    return inflater->chunk;
}

void inflater_feed(Inflater *inflater, size_t size) {
    inflater->state.next_in = inflater->chunk;
    inflater->state.avail_in = (uint32_t)size;
}

size_t inflater_backlog(const Inflater *inflater) {
    return inflater->state.avail_in;
}

// Tapes and some downloads pad a file with zeros.
static bool begin_member(Inflater *inflater, Error *error) {
    struct inflate_state *state = &inflater->state;
    for (; state->avail_in > 0 && *state->next_in == 0; state->avail_in--)
        state->next_in++;
    if (state->avail_in == 0)
        return true;
    if (*state->next_in != *GZIP_HEADER)
        return fail(error, "%s: other data follows its gzip stream", inflater->name);
    isal_inflate_reset(state);
    memset(&inflater->header, 0, sizeof inflater->header);
    inflater->in_member = inflater->in_header = true;
    return true;
}

// The header is read apart, since isal_inflate forgets one that arrives in parts.
static bool inflate_backlog(Inflater *inflater, Error *error) {
    struct inflate_state *state = &inflater->state;
    int status = ISAL_DECOMP_OK;
    if (inflater->in_header) {
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
        status = isal_read_gzip_header(state, &inflater->header);
        inflater->in_header = status != ISAL_DECOMP_OK;
    }
    if (!inflater->in_header)
        status = isal_inflate(state);
    inflater->in_member = state->block_state != ISAL_BLOCK_FINISH;
    return status >= 0 || fail(error, "%s: its gzip stream is corrupt", inflater->name);
}

bool inflater_drain(Inflater *inflater, void *bytes, size_t most, size_t *count, Error *error) {
    struct inflate_state *state = &inflater->state;
    state->next_out = bytes;
    for (*count = 0; *count < most;) {
        if (!inflater->in_member && !begin_member(inflater, error))
            return false;
        state->avail_out = (uint32_t)LESSER(most - *count, MOST_PER_CALL);
        if (inflater->in_member && !inflate_backlog(inflater, error))
            return false;
        *count = (size_t)(state->next_out - (uint8_t *)bytes);
        if (state->avail_in == 0 && state->avail_out > 0)
            break;
    }
    return true;
}

bool inflater_end(const Inflater *inflater, Error *error) {
    return !inflater->in_member || fail(error, "%s: its gzip stream is cut short", inflater->name);
}

bool gzip_pack(const void *bytes, size_t size, Buffer *packed, size_t *packed_size, Error *error) {
    // The compressor's own memory follows the room for its output.
    size_t room = ROUND_UP(size + size / 8 + 1024, BUFFER_ALIGNMENT);
    if (!buffer_reserve(packed, room + sizeof(struct isal_zstream) + ISAL_DEF_LVL1_DEFAULT, error))
        return false;
    struct isal_zstream *stream = (struct isal_zstream *)((char *)packed->data + room);
    *packed_size = 0;
    for (size_t done = 0; done < size; done += MOST_PER_CALL) {
        isal_deflate_stateless_init(stream);
        stream->level = 1;
        stream->level_buf = (uint8_t *)(stream + 1);
        stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
        stream->flush = FULL_FLUSH; // Ends on a whole byte, and not as the last block.
        stream->next_in = (uint8_t *)bytes + done;
        stream->avail_in = (uint32_t)LESSER(size - done, MOST_PER_CALL);
        stream->next_out = (uint8_t *)packed->data + *packed_size;
        stream->avail_out = (uint32_t)LESSER(room - *packed_size, INT32_MAX);
        if (isal_deflate_stateless(stream) != COMP_OK)
            return fail(error, "cannot compress the output");
        *packed_size = (size_t)(stream->next_out - (uint8_t *)packed->data);
    }
    return true;
}

void gzip_add(GzipSum *sum, const void *bytes, size_t size) {
    sum->crc = crc32_gzip_refl(sum->crc, bytes, size);
    sum->size += (uint32_t)size;
}

void gzip_trailer(GzipSum sum, uint8_t trailer[GZIP_TRAILER_BYTES]) {
    static const uint8_t EMPTY_LAST_BLOCK[] = {3, 0};
    uint32_t words[] = {htole32(sum.crc), htole32(sum.size)};
    memcpy(mempcpy(trailer, EMPTY_LAST_BLOCK, sizeof EMPTY_LAST_BLOCK), words, sizeof words);
}
