#include "io/text/attributes.h"

#include <stdio.h>

enum { LONGEST_NUMBERED = sizeof "field_2147483647" };

// Unlike `"Big" hill "B"`, whose quotes are its own.
static bool is_quoted(Span field) {
    if (span_size(field) < 2 || *field.start != '"')
        return false;
    const char *at = field.start + 1;
    while (at < field.end - 1 && (at[0] != '"' || at[1] == '"'))
        at += 1 + (at[0] == '"');
    return at == field.end - 1 && *at == '"';
}

// Where the value differs from the field's text, it is built at `room`, and is never the longer.
static AttributeValue value_of(const Source *source, Span field, char *room) {
    size_t size = span_size(field);
    bool quoted = is_quoted(field);
    if (!quoted && !source->ends_lines_in_cr)
        return (AttributeValue){.text = field.start, .length = (uint32_t)size, .missing = !size};
    char *to = room;
    for (const char *at = field.start + quoted; at < field.end - quoted; at++) {
        *to++ = *at;
        at += quoted && at[0] == '"' && at[1] == '"';
    }
    source_swap_line_ends(source, room, (size_t)(to - room));
    return (AttributeValue){.text = room, .length = (uint32_t)(to - room), .missing = !size};
}

static bool is_ascii(Span text) {
    char all = 0;
    for (const char *at = text.start; at < text.end; at++)
        all |= *at;
    return !(all & 0x80);
}

// Comments and coordinates, as in 45°, are not handed on, and so may be in any encoding.
static bool check_row(const Source *source, const Chunk *chunk, size_t place, Recoder *checker,
                      Error *error) {
    Scanner row = chunk_row(chunk, place, source->layout.separator);
    for (int i = 0; !row.row_over; i++) {
        Span field = scanner_next(&row);
        if (!layout_is_attribute(&source->layout, i) ||
            recoder_accepts(checker, field.start, span_size(field)))
            continue;
        (void)fail(error,
                   "\"%.*s\" is not UTF-8; name the file's encoding, as in --encoding CP1252",
                   SHOWN(field));
        return fail_at_line(source->name, chunk_line_at(chunk, place), error);
    }
    return true;
}

static bool check_rows(const Source *source, const Chunk *chunk, const Row *rows, size_t count,
                       Error *error) {
    Span text = chunk_span(chunk);
    if (source->request->encoding || is_ascii(text))
        return true;
    Recoder checker;
    bool ok = recoder_open(&checker, "UTF-16LE", source->input, FROM_UTF8, error);
    if (ok && !recoder_accepts(&checker, text.start, span_size(text)))
        for (size_t i = 0; ok && i < count; i++)
            ok = check_row(source, chunk, rows[i].place, &checker, error);
    recoder_close(&checker);
    return ok;
}

bool attributes_name(Attributes *attributes, const Source *source, const Chunk *chunk,
                     Error *error) {
    const Layout *layout = &source->layout;
    size_t width = (size_t)layout->width;
    Row header = {.place = (uint32_t)layout->header};
    if (!check_rows(source, chunk, &header, layout->has_header, error) ||
        !buffer_reserve(&attributes->list, width * sizeof(Attribute), error) ||
        !buffer_reserve(&attributes->names, layout->body + width * LONGEST_NUMBERED, error))
        return false;
    Attribute *list = attributes->list.data;
    char *name = attributes->names.data;
    Scanner row = chunk_row(chunk, header.place, layout->separator);
    for (int i = 0; i < layout->width; i++) {
        AttributeValue given = {};
        if (layout->has_header && !row.row_over)
            given = value_of(source, scanner_next(&row), name);
        if (!layout_is_attribute(layout, i))
            continue;
        if (given.length > 0)
            memmove(name, given.text, given.length);
        else
            given.length = (uint32_t)snprintf(name, LONGEST_NUMBERED, "field_%d", i + 1);
        list[attributes->count++] = (Attribute){name, ATTRIBUTE_TEXT};
        name += given.length;
        *name++ = '\0';
    }
    return true;
}

void attributes_free(Attributes *attributes) {
    buffer_free(&attributes->list);
    buffer_free(&attributes->names);
}

bool attributes_prepare(const Source *source, Rows *rows, size_t count, Error *error) {
    return check_rows(source, &rows->chunk, rows->rows.data, count, error) &&
           buffer_reserve(&rows->unquoted, rows->chunk.size, error);
}

void attributes_of_row(const Source *source, const Rows *rows, size_t index,
                       AttributeValue *values) {
    const Layout *layout = &source->layout;
    const Chunk *chunk = &rows->chunk;
    Scanner row = chunk_row(chunk, rows_at(rows, index)->place, layout->separator);
    for (int i = 0; i < layout->width; i++) {
        Span field = row.row_over ? (Span){row.limit, row.limit} : scanner_next(&row);
        if (!layout_is_attribute(layout, i))
            continue;
        while (i + 1 == layout->width && !row.row_over) {
            Span surplus = scanner_next(&row);
            field.end = span_size(surplus) > 0 ? surplus.end : field.end;
        }
        char *room = (char *)rows->unquoted.data + (field.start - chunk_span(chunk).start);
        *values++ = value_of(source, field, room);
    }
}
