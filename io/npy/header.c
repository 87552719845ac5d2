#include "io/npy/header.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = sizeof NPY_MAGIC - 1, LONGEST_HEADER = 65535, SHOWN_BYTES = 60 };

static const uint64_t MOST_ROWS = INT64_MAX / 32; // So that no offset overflows.

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t\r\n");
}

// The header is a Python dictionary. Returns where the key's value starts, or "".
static const char *value_of(const char *text, const char *key) {
    for (const char *at = strstr(text, key); at; at = strstr(at + 1, key)) {
        const char *end = at + strlen(key);
        if (at > text && (*end == '\'' || *end == '"') && at[-1] == *end &&
            *skip_blanks(end + 1) == ':')
            return skip_blanks(skip_blanks(end + 1) + 1);
    }
    return "";
}

static bool parse_type(const char *text, NpyHeader *header, Error *error) {
    char order = 0, width = 0, quote = 0;
    if (sscanf(text, "%*1['\"]%cf%c%c", &order, &width, &quote) == 3 && quote == *text &&
        strchr("<>", order) && strchr("48", width)) {
        header->big_endian = order == '>';
        header->number_bytes = (size_t)(width - '0');
        return true;
    }
    if (*text == '[')
        return fail(error, "holds records; save their three coordinates as an N x 3 array, as "
                           "numpy.column_stack makes");
    return fail(error, "holds %.*s, not float32 or float64; save it with .astype(float)",
                (int)LESSER(strcspn(text, ",}\n"), SHOWN_BYTES), text);
}

static bool parse_shape(const char *text, NpyHeader *header, Error *error) {
    uint64_t sizes[3] = {};
    int count = 0;
    const char *at = skip_blanks(text + 1);
    while (count < 3 && isdigit((unsigned char)*at)) {
        char *end = NULL;
        sizes[count++] = strtoull(at, &end, 10);
        at = skip_blanks(end + (*end == 'L')); // As Python 2 wrote them.
        if (*at != ',')
            break;
        at = skip_blanks(at + 1);
    }
    header->rows = sizes[0];
    if (count == 2 && sizes[1] == 3 && *at == ')')
        return sizes[0] <= MOST_ROWS ||
               fail(error, "its header counts more rows than a file holds");
    return fail(error, "has the shape %.*s), not N x 3%s",
                (int)LESSER(strcspn(text, ")\n"), SHOWN_BYTES), text,
                count == 2 && sizes[0] == 3   ? "; save its transpose"
                : count == 2 && sizes[1] == 2 ? "; add a column of heights"
                                              : "; save one point in each row");
}

static bool parse(const char *text, NpyHeader *header, Error *error) {
    const char *type = value_of(text, "descr");
    const char *order = value_of(text, "fortran_order");
    const char *shape = value_of(text, "shape");
    header->by_column = strncmp(order, "True", 4) == 0;
    if (!*type || *shape != '(' || !(header->by_column || strncmp(order, "False", 5) == 0))
        return fail(error, "its .npy header is damaged");
    return parse_type(type, header, error) && parse_shape(shape, header, error);
}

static bool take(Input *input, void *bytes, size_t size, NpyHeader *header, Error *error) {
    size_t count = 0;
    header->data_offset += size;
    return input_fill(input, bytes, size, &count, error) &&
           (count == size ||
            fail(error, "%s: is cut short within its .npy header", input_facts(input)->name));
}

bool npy_header_read(Input *input, NpyHeader *header, Error *error) {
    const char *name = input_facts(input)->name;
    *header = (NpyHeader){};
    uint8_t start[MAGIC_BYTES + 2];
    if (!take(input, start, sizeof start, header, error))
        return false;
    if (memcmp(start, NPY_MAGIC, MAGIC_BYTES) != 0)
        return fail(error, "%s: does not start as a .npy file does; numpy.save writes one", name);
    int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return fail(error, "%s: is of .npy version %d; 1 to 3 can be read", name, version);
    uint32_t length = 0;
    if (!take(input, &length, version == 1 ? 2 : 4, header, error))
        return false;
    if (length > LONGEST_HEADER)
        return fail(error, "%s: its .npy header is too long for an N x 3 array", name);
    char text[LONGEST_HEADER + 1];
    text[length] = '\0';
    return take(input, text, length, header, error) &&
           (parse(text, header, error) || fail(error, "%s: %s", name, error->message));
}

void npy_header_print(uint64_t rows, char text[NPY_WRITTEN_HEADER_BYTES]) {
    const char lead[] = {1, 0, NPY_WRITTEN_HEADER_BYTES - MAGIC_BYTES - 4, 0}; // Version, length.
    char *at = mempcpy(mempcpy(text, NPY_MAGIC, MAGIC_BYTES), lead, sizeof lead);
    char *last = text + NPY_WRITTEN_HEADER_BYTES - 1;
    at += snprintf(at, (size_t)(last - at),
                   "{'descr': '<f8', 'fortran_order': False, 'shape': (%" PRIu64 ", 3), }", rows);
    memset(at, ' ', (size_t)(last - at));
    *last = '\n';
}
