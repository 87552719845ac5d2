// Between the encoding that --encoding names and UTF-8, in which all text is worked on.
#pragma once
#include "core/buffer.h"
#include "io/input.h"
#include "io/output.h"

#include <iconv.h>

enum { RECODER_LEAST_ROOM = 16 }; // Enough for any one character.

// One direction, for one file. A zeroed Recoder is closed.
typedef struct {
    const char *name;
    iconv_t descriptor;
    bool is_open;
    bool met_invalid;
    Buffer bytes; // In the named encoding.
    size_t start, end;
} Recoder;

typedef enum { TO_UTF8, FROM_UTF8 } Direction;

// `name` is the encoding of `input`, which is NULL for text that is written anew.
bool recoder_open(Recoder *recoder, const char *name, const Input *input, Direction direction,
                  Error *error);
void recoder_close(Recoder *recoder);

// As input_read, but in whole characters. Fails, with `met_invalid`, once all before a fault is
// read.
bool recoder_read(Recoder *recoder, Input *input, void *text, size_t most, size_t *count,
                  Error *error);
// Takes whole characters; and NULL after the last, since an encoding may have to close its state.
bool recoder_write(Recoder *recoder, Output *output, const char *text, size_t size, Error *error);
// With a recoder from UTF-8 to any encoding of all Unicode.
bool recoder_accepts(Recoder *recoder, const char *text, size_t size);
