#include "cli/completion/values.h"

#include <string.h>

Values values_of(const Option *option) {
    Values values = {};
    char text[sizeof values.words];
    snprintf(text, sizeof text, "%s", option->value);
    char *end = values.words;
    char *rest = text;
    for (char *word; (word = strsep(&rest, "|"));) {
        word[strcspn(word, "[")] = '\0'; // An optional suffix.
        values.files |= !strcmp(word, "FILE") || !strcmp(word, "OUT") || !strcmp(word, "GRID");
        values.folders |= !strcmp(word, "DIR");
        if (!word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-")])
            end = stpcpy(stpcpy(end, end == values.words ? "" : " "), word);
    }
    return values;
}
