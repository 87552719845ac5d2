#include "core/geodesy/converter/proj_string.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Ends the next word in place, without its quotes. NULL after the last.
static char *next_word(char **rest) {
    char *word = *rest + strspn(*rest, " \t\r\n+");
    if (!*word)
        return NULL;
    char *read = word;
    char *write = word;
    for (bool quoted = false; *read && (quoted || !strchr(" \t\r\n", *read)); read++) {
        if (*read != '"' || (!quoted && (read == word || read[-1] != '=')))
            *write++ = *read;
        else if (quoted && read[1] == '"')
            *write++ = *read++;
        else
            quoted = !quoted;
    }
    *rest = read + (*read != 0);
    *write = 0;
    return word;
}

static bool add_word(ProjStep *step, char *word) {
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : "";
    word[strcspn(word, "=")] = 0;
    if (strcmp(word, "inv") == 0)
        step->inverse = true;
    else if (strcmp(word, "proj") == 0)
        step->name = value;
    else if (strcmp(word, "datum") == 0 && strcmp(value, "WGS84") == 0)
        return parameters_add(&step->parameters, "ellps", value);
    else if (strcmp(word, "no_defs") != 0)
        return parameters_add(&step->parameters, word, value);
    return true;
}

static bool read_steps(ProjString *string) {
    char *rest = string->words;
    char *word = next_word(&rest);
    if (word && strcmp(word, "proj=pipeline") == 0)
        word = next_word(&rest);
    else
        string->count = 1;
    for (; word; word = next_word(&rest)) {
        if (strcmp(word, "step") == 0) {
            if (++string->count > MOST_PROJ_STEPS)
                return false;
        } else if (!string->count || !add_word(&string->steps[string->count - 1], word)) {
            return false;
        }
    }
    for (int i = 0; i < string->count; i++)
        if (!string->steps[i].name)
            return false;
    return true;
}

ProjString *proj_string_parse(const char *text) {
    size_t size = strlen(text) + 1;
    ProjString *string = calloc(1, sizeof *string + size);
    if (!string)
        return NULL;
    memcpy(string->words, text, size);
    if (read_steps(string))
        return string;
    free(string);
    return NULL;
}

bool proj_step_print(const ProjStep *step, char *text, size_t size) {
    size_t length = snprintf(text, size, "+proj=pipeline +step +proj=%s", step->name);
    for (int i = 0; i < step->parameters.count && length < size; i++) {
        const char *value = step->parameters.entries[i].value;
        const char *quote = strchr(value, ' ') ? "\"" : "";
        length += snprintf(text + length, size - length, " +%s%s%s%s%s",
                           step->parameters.entries[i].key, *value ? "=" : "", quote, value, quote);
    }
    return length < size;
}

bool proj_step_is(const ProjStep *step, const char *name) {
    return strcmp(step->name, name) == 0;
}

unsigned proj_step_mask(ProjStep *step) {
    Parameters *parameters = &step->parameters;
    return parameter_flag(parameters, "v_1") + 2U * parameter_flag(parameters, "v_2") +
           4U * parameter_flag(parameters, "v_3");
}
