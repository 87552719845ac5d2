// Cuts a file or pipe into chunks of whole rows, without waiting for more than has arrived.
#pragma once
#include "io/text/encoding.h"
#include "io/text/layout.h"

typedef struct {
    Buffer text; // Ended and padded as a Scanner needs.
    size_t size;
    uint64_t offset; // In the input.
    uint64_t first_line;
    size_t line_count; // Counting one after the last line feed.
} Chunk;

typedef struct {
    const PointRequest *request;
    const char *name; // For messages.
    Input *input;
    Recoder recoder;   // Open with --encoding.
    double share_read; // Of the input, up to the last batch.
    bool at_end;
    bool ends_lines_in_cr; // Chunks then have CR and LF swapped.
    Layout layout;         // Valid from the first chunk on.
    Chunk rest;            // Read, but not yet handed out.
    // Comments that look like rows, in what has been written.
    uint64_t commented_count, first_commented_line;
} Source;

// Close the source even if this fails.
bool text_source_open(Source *source, Input *input, const PointRequest *request, Error *error);
ReadResult text_source_read(Source *source, Chunk *chunk, Error *error);
// Turns the input's line ends into a chunk's, or back.
void source_swap_line_ends(const Source *source, char *text, size_t size);
void text_source_close(Source *source);

static inline Span chunk_span(const Chunk *chunk) {
    return (Span){chunk->text.data, (const char *)chunk->text.data + chunk->size};
}

// A place is an offset in the chunk.
static inline Scanner chunk_row(const Chunk *chunk, size_t place, char separator) {
    Span text = chunk_span(chunk);
    return scanner_at(text.start + place, text.end, separator);
}

static inline uint64_t chunk_line_at(const Chunk *chunk, size_t place) {
    const char *text = chunk->text.data;
    return chunk->first_line + count_lines((Span){text, text + place});
}
