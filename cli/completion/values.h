// What a shell can offer for an option's value.
#pragma once
#include "cli/common/options.h"

typedef struct {
    char words[256]; // Blank-separated.
    bool files, folders;
} Values;

Values values_of(const Option *option);
