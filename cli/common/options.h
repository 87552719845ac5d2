// Option tables: one table feeds parsing, --help and the shells' completions.
#pragma once
#include "core/error.h"

#include <stdio.h>

// A table ends with a zeroed entry.
typedef struct {
    char letter; // Or 0.
    const char *name;
    // How --help shows its value, or NULL for a flag. Of its alternatives, "a|b|C", shells complete
    // those in lower case, FILE, OUT and GRID as files, and DIR as a folder.
    const char *value;
    const char *help;
    // The message of a failure says what was expected; the parser adds the option and the value.
    bool (*apply)(void *settings, const char *value, Error *error);
} Option;

// Defines an `apply` function that cannot fail; `expression` may use `value`.
#define OPTION_SETTER(function, Type, field, expression)                                           \
    static bool function(void *settings, [[maybe_unused]] const char *value, Error *) {            \
        ((Type *)settings)->field = (expression);                                                  \
        return true;                                                                               \
    }

typedef struct {
    const Option *options;
    void *settings;
} OptionGroup;

// Applies the options wherever they stand, and moves the operands to the front of `arguments`.
bool options_parse(const OptionGroup *groups, int group_count, char **arguments, int *operand_count,
                   Error *error);
void options_print(FILE *stream, const Option *options);

// For `apply` functions. `choices` is "a|b|c"; `index` counts from 0.
bool parse_choice(const char *value, const char *choices, int *index, Error *error);
bool parse_integer(const char *value, long least, long most, long *number, Error *error);
