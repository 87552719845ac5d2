#include "cli/common/options.h"

#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 28, HELP_WIDTH = 80 };

// Whole names only: an abbreviation in a script would break when an option is added.
static bool is_named(const Option *option, const char *word, size_t length) {
    if (word[1] != '-')
        return option->letter == word[1];
    return strlen(option->name) == length - 2 && strncmp(option->name, word + 2, length - 2) == 0;
}

// Applies the option at **cursor, and steps over its value if that is the next word.
static bool apply(const Option *option, void *settings, const char *attached, char ***cursor,
                  Error *error) {
    const char *value = attached;
    if (!option->value && attached)
        return fail_usage(error, "--%s takes no value", option->name);
    if (option->value && !attached) {
        value = (*cursor)[1];
        if (!value)
            return fail_usage(error, "--%s needs a value: %s", option->name, option->value);
        ++*cursor;
    }
    return option->apply(settings, value, error) ||
           fail_usage(error, "--%s %s: %s", option->name, value ? value : "", error->message);
}

static bool parse_option(const OptionGroup *groups, int group_count, char ***cursor, Error *error) {
    const char *word = **cursor;
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    const char *attached = word[length] ? word + length + is_long : NULL;
    for (int i = 0; i < group_count; i++)
        for (const Option *option = groups[i].options; option->name; option++)
            if (is_named(option, word, length))
                return apply(option, groups[i].settings, attached, cursor, error);
    return fail_usage(error, "unknown option %s", word);
}

bool options_parse(const OptionGroup *groups, int group_count, char **arguments, int *operand_count,
                   Error *error) {
    bool options_over = false;
    *operand_count = 0;
    for (char **cursor = arguments; *cursor; cursor++) {
        const char *word = *cursor;
        if (options_over || word[0] != '-' || word[1] == '\0')
            arguments[(*operand_count)++] = *cursor;
        else if (strcmp(word, "--") == 0)
            options_over = true;
        else if (!parse_option(groups, group_count, &cursor, error))
            return false;
    }
    arguments[*operand_count] = NULL;
    return true;
}

static void print_wrapped(FILE *stream, const char *text, int column) {
    if (column > HELP_COLUMN - 2) {
        fputc('\n', stream);
        column = 0;
    }
    while (*text) {
        int length = (int)strlen(text);
        if (length > HELP_WIDTH - HELP_COLUMN) {
            const char *space = memrchr(text, ' ', HELP_WIDTH - HELP_COLUMN + 1);
            length = space ? (int)(space - text) : length;
        }
        fprintf(stream, "%*s%.*s\n", HELP_COLUMN - column, "", length, text);
        text += length + (text[length] == ' ');
        column = 0;
    }
}

void options_print(FILE *stream, const Option *options) {
    for (const Option *option = options; option->name; option++) {
        int column =
            option->letter ? fprintf(stream, "  -%c, ", option->letter) : fprintf(stream, "      ");
        column += fprintf(stream, "--%s", option->name);
        if (option->value)
            column += fprintf(stream, " %s", option->value);
        print_wrapped(stream, option->help, column);
    }
}

bool parse_choice(const char *value, const char *choices, int *index, Error *error) {
    const char *choice = choices;
    for (int i = 0; *choice; i++) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncmp(value, choice, length) == 0) {
            *index = i;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return fail_usage(error, "expected %s", choices);
}

bool parse_integer(const char *value, long least, long most, long *number, Error *error) {
    char *end = NULL;
    *number = strtol(value, &end, 10);
    return (end != value && *end == '\0' && *number >= least && *number <= most) ||
           fail_usage(error, "expected a whole number from %ld to %ld", least, most);
}
