#include "io/text/source.h"

enum {
    CHUNK_BYTES = 1 << 18,
    GPU_CHUNK_BYTES = 2 << 20,
    LONGEST_ROW = 16 << 20,
    LONGEST_HEAD = 1 << 20
};

static bool fail_long_row(const Source *source, uint64_t line, Error *error) {
    (void)fail(error, "the row is longer than 16 MiB, or has a quote that is never closed");
    return fail_at_line(source->name, line, error);
}

bool text_source_open(Source *source, Input *input, const PointRequest *request, Error *error) {
    *source = (Source){
        .request = request, .name = input_facts(input)->name, .input = input, .rest.first_line = 1};
    return buffer_reserve(&source->rest.text, TEXT_PADDING, error) &&
           (!request->encoding ||
            recoder_open(&source->recoder, request->encoding, input, TO_UTF8, error));
}

void text_source_close(Source *source) {
    recoder_close(&source->recoder);
    buffer_free(&source->rest.text);
}

void source_swap_line_ends(const Source *source, char *text, size_t size) {
    for (size_t i = 0; source->ends_lines_in_cr && i < size; i++)
        if (text[i] == '\r' || text[i] == '\n')
            text[i] ^= '\r' ^ '\n';
}

static void end_text(Chunk *chunk, size_t size) {
    chunk->size = size;
    ((char *)chunk->text.data)[size] = '\n';
}

static bool read_once(Source *source, Chunk *chunk, size_t most, Error *error) {
    char *end = (char *)chunk->text.data + chunk->size;
    size_t count = 0;
    Recoder *recoder = &source->recoder;
    if (!(recoder->is_open
              ? recoder_read(recoder, source->input, end, most + RECODER_LEAST_ROOM, &count, error)
              : input_read(source->input, end, most, &count, error)))
        return recoder->met_invalid &&
               fail_at_line(source->name, chunk_line_at(chunk, chunk->size), error);
    source->at_end = count == 0;
    source_swap_line_ends(source, end, count);
    end_text(chunk, chunk->size + count);
    return true;
}

// Appends about `most` bytes; of a stream, it waits for the first only.
static bool read_more(Source *source, Chunk *chunk, size_t most, Error *error) {
    size_t size = chunk->size + most;
    if (!buffer_reserve(&chunk->text, size + RECODER_LEAST_ROOM + TEXT_PADDING, error))
        return false;
    do {
        if (!read_once(source, chunk, size - chunk->size, error))
            return false;
    } while (chunk->size < size && !source->at_end && !input_facts(source->input)->is_stream);
    return true;
}

static const char *end_of_lines(Span text) {
    const char *feed = memrchr(text.start, '\n', span_size(text));
    return feed ? feed + 1 : text.start;
}

// A line whose last quote follows plain text ends a row, whatever went before: that quote either
// closes a field or is text itself.
static const char *last_sure_row(Span text, char separator) {
    const char *lines_end = end_of_lines(text);
    for (const char *end = lines_end;;) {
        const char *quote = memrchr(text.start, '"', (size_t)(end - text.start));
        if (!quote && end == lines_end)
            return end;
        if (!quote || quote == text.start)
            return text.start;
        if ((unsigned char)quote[-1] > ' ' && quote[-1] != '"' && quote[-1] != separator)
            return next_line(quote, text.end);
        end = end_of_lines((Span){text.start, quote});
    }
}

// Only rows with a quote need to be split to find their end.
static const char *end_of_rows(Span text, char separator) {
    text.start = last_sure_row(text, separator);
    for (;;) {
        const char *quote = memchr(text.start, '"', span_size(text));
        const char *line = end_of_lines((Span){text.start, quote ? quote : text.end});
        if (!quote)
            return line;
        Scanner row = scanner_at(line, text.end, separator);
        if (!line_has_fields(line))
            row.at = next_line(line, text.end);
        else
            scanner_skip_row(&row);
        if (row.at > text.end)
            return line;
        text.start = row.at;
    }
}

static bool is_plain_text(const Source *source, Span text, Error *error) {
    const char *zero = memchr(text.start, '\0', LESSER(span_size(text), 256U));
    if (!zero)
        return true;
    (void)fail(error, "a zero byte shows that this is no text, or is UTF-16 and needs --encoding "
                      "UTF-16");
    return fail_at_line(source->name, 1 + count_lines((Span){text.start, zero}), error);
}

// Excel for Mac ends lines in a bare CR.
static bool settle_line_ends(Source *source, Chunk *head, Error *error) {
    Span text = chunk_span(head);
    const char *feed = next_line(text.start, text.end) - 1;
    const char *first = memchr(text.start, '\r', (size_t)(feed - text.start));
    if (source->ends_lines_in_cr || !first || skip_padding(first, BLANKS) == feed)
        return true;
    if (feed < text.end)
        return fail(error, "%s:1: some lines end in CR and some in LF", source->name);
    source->ends_lines_in_cr = true;
    source_swap_line_ends(source, head->text.data, head->size);
    return true;
}

static LayoutResult try_layout(Source *source, Chunk *chunk, Error *error) {
    Span text = chunk_span(chunk);
    if (!is_plain_text(source, text, error) || !settle_line_ends(source, chunk, error))
        return LAYOUT_REFUSED;
    Span lines = {text.start, source->at_end ? text.end : end_of_lines(text)};
    // A line that has not ended is hidden meanwhile.
    char *end = (char *)chunk->text.data + span_size(lines);
    char hidden = *end;
    *end = '\n';
    Head head = {lines, source->at_end, source->request, source->name};
    LayoutResult result = layout_find(&head, &source->layout, error);
    *end = hidden;
    if (result == LAYOUT_NEEDS_MORE && span_size(lines) > LONGEST_HEAD) {
        (void)fail(error, "%s: found no coordinates in the first MiB", source->name);
        return LAYOUT_REFUSED;
    }
    if (result == LAYOUT_NEEDS_MORE && span_size(text) - span_size(lines) > LONGEST_ROW) {
        fail_long_row(source, 1 + count_lines(lines), error);
        return LAYOUT_REFUSED;
    }
    return result;
}

static bool find_layout(Source *source, Error *error) {
    Chunk *head = &source->rest;
    LayoutResult result = LAYOUT_NEEDS_MORE;
    while (result == LAYOUT_NEEDS_MORE) {
        size_t unended = (size_t)(chunk_span(head).end - end_of_lines(chunk_span(head)));
        size_t most =
            LESSER(GREATER(head->size, 2UL * LAYOUT_MOST_BYTES), LONGEST_ROW + 1 - unended);
        if (!read_more(source, head, most, error))
            return false;
        result = try_layout(source, head, error);
    }
    return result == LAYOUT_FOUND;
}

static bool copy_text(Chunk *chunk, Span text, Error *error) {
    if (!buffer_reserve(&chunk->text, span_size(text) + TEXT_PADDING, error))
        return false;
    memcpy(chunk->text.data, text.start, span_size(text));
    end_text(chunk, span_size(text));
    return true;
}

// Reads until the chunk has a whole row, or the input ends. `whole` gets the size of its rows.
static bool fill(Source *source, Chunk *chunk, size_t *whole, Error *error) {
    const PointRequest *request = source->request;
    size_t wanted = request->batch_bytes ? request->batch_bytes
                    : request->for_gpu   ? GPU_CHUNK_BYTES
                                         : CHUNK_BYTES;
    for (;;) {
        Span text = chunk_span(chunk);
        Span body = {text.start + (chunk->offset == 0 ? source->layout.body : 0), text.end};
        *whole =
            (size_t)((source->at_end ? text.end : end_of_rows(body, source->layout.separator)) -
                     text.start);
        if (*whole > 0 || source->at_end)
            return true;
        if (chunk->size > LONGEST_ROW)
            return fail_long_row(source, chunk->first_line, error);
        size_t most = LESSER(GREATER(wanted, chunk->size), LONGEST_ROW + 1 - chunk->size);
        if (!read_more(source, chunk, most, error))
            return false;
    }
}

ReadResult text_source_read(Source *source, Chunk *chunk, Error *error) {
    Chunk *rest = &source->rest;
    chunk->offset = rest->offset;
    chunk->first_line = rest->first_line;
    size_t whole = 0;
    if ((rest->offset == 0 && !find_layout(source, error)) ||
        !copy_text(chunk, chunk_span(rest), error) || !fill(source, chunk, &whole, error))
        return READ_FAILED;
    Span text = chunk_span(chunk);
    if (!copy_text(rest, (Span){text.start + whole, text.end}, error))
        return READ_FAILED;
    end_text(chunk, whole);
    rest->offset += whole;
    rest->first_line += count_lines(chunk_span(chunk));
    chunk->line_count = rest->first_line - chunk->first_line + 1;
    return whole > 0 ? READ_BATCH : READ_END;
}
