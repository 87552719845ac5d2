// A coordinate as people write it: a decimal number, or an angle such as 45°30'15"N.
#pragma once
#include "core/text/fields.h"

typedef struct {
    double value;
    char mark;          // Its decimal mark, or 0.
    char hemisphere;    // N, S, E, W or 0. The value has its sign already.
    bool sexagesimal;   // It has a degree sign or minutes, so it is in degrees.
    const char *excess; // "minutes" or "seconds", where only their size kept it from being read.
} Number;

// `text` is a field's content. False unless all of it is one number.
bool number_parse(Span text, Number *number);
// Whether the mark might separate thousands, as in 1,234.
bool number_may_be_grouped(Span text);
