#include "io/text/encoding.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

enum { BLOCK_BYTES = 1 << 18 };

// iconv would drop the byte-order mark, and write back in this machine's order.
static const char *with_byte_order(const char *name, const char *head) {
    if (strcasecmp(name, "UTF-16") == 0 || strcasecmp(name, "UTF16") == 0)
        return memcmp(head, "\xFE\xFF", 2) == 0 ? "UTF-16BE" : "UTF-16LE";
    if (strcasecmp(name, "UTF-32") == 0 || strcasecmp(name, "UTF32") == 0)
        return memcmp(head, "\0\0\xFE\xFF", 4) == 0 ? "UTF-32BE" : "UTF-32LE";
    return name;
}

bool recoder_open(Recoder *recoder, const char *name, const Input *input, Direction direction,
                  Error *error) {
    const char *exact = input ? with_byte_order(name, input_facts(input)->head) : name;
    *recoder = (Recoder){.name = name,
                         .descriptor = direction == TO_UTF8 ? iconv_open("UTF-8", exact)
                                                            : iconv_open(exact, "UTF-8")};
    recoder->is_open = (intptr_t)recoder->descriptor != -1;
    return recoder->is_open ||
           fail_usage(error, "--encoding %s: no such encoding; iconv -l lists them", name);
}

void recoder_close(Recoder *recoder) {
    if (recoder->is_open)
        iconv_close(recoder->descriptor);
    buffer_free(&recoder->bytes);
}

// After what is left of a character that the last read cut.
static bool read_block(Recoder *recoder, Input *input, size_t *count, Error *error) {
    size_t left = recoder->end - recoder->start;
    char *bytes = recoder->bytes.data;
    memmove(bytes, bytes + recoder->start, left);
    if (!input_read(input, bytes + left, BLOCK_BYTES - left, count, error))
        return false;
    recoder->start = 0;
    recoder->end = left + *count;
    return true;
}

bool recoder_read(Recoder *recoder, Input *input, void *text, size_t most, size_t *count,
                  Error *error) {
    if (!buffer_reserve(&recoder->bytes, BLOCK_BYTES, error))
        return false;
    char *to = text;
    for (size_t arrived = 1; to == text && arrived > 0;) {
        char *from = (char *)recoder->bytes.data + recoder->start;
        size_t left = recoder->end - recoder->start;
        bool invalid =
            iconv(recoder->descriptor, &from, &left, &to, &most) == (size_t)-1 && errno == EILSEQ;
        recoder->start = recoder->end - left;
        if (to != text)
            break;
        if (!invalid && !read_block(recoder, input, &arrived, error))
            return false;
        recoder->met_invalid = invalid || (arrived == 0 && left > 0);
        if (recoder->met_invalid)
            return fail(error, "the text is not %s, as --encoding says", recoder->name);
        if (arrived == 0) // A letter may have been held back for an accent.
            iconv(recoder->descriptor, NULL, NULL, &to, &most);
    }
    *count = (size_t)(to - (char *)text);
    return true;
}

bool recoder_write(Recoder *recoder, Output *output, const char *text, size_t size, Error *error) {
    if (!buffer_reserve(&recoder->bytes, BLOCK_BYTES, error))
        return false;
    do {
        char *to = recoder->bytes.data;
        size_t room = BLOCK_BYTES;
        if (iconv(recoder->descriptor, (char **)&text, &size, &to, &room) == (size_t)-1 &&
            errno != E2BIG)
            return fail(error, "the text cannot be written in %s", recoder->name);
        if (!output_write(output, recoder->bytes.data, BLOCK_BYTES - room, error))
            return false;
    } while (size > 0);
    return true;
}

bool recoder_accepts(Recoder *recoder, const char *text, size_t size) {
    while (size > 0) {
        char scratch[4096];
        char *to = scratch;
        size_t room = sizeof scratch;
        if (iconv(recoder->descriptor, (char **)&text, &size, &to, &room) == (size_t)-1 &&
            errno != E2BIG)
            return false;
    }
    return true;
}
