#include "cli/completion/shells.h"
#include "cli/completion/values.h"

#include <string.h>

// For a field of an _arguments specification, within single quotes.
static void write_escaped(FILE *stream, const char *text) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", stream);
        else if (strchr("[]:\\", *text))
            fputc('\\', stream);
        fputc(*text, stream);
    }
}

static void write_action(FILE *stream, Values values) {
    const char *paths = values.files ? "_files" : values.folders ? "_files -/" : NULL;
    if (*values.words && paths)
        fprintf(stream, "{compadd %s; %s}", values.words, paths);
    else if (*values.words)
        fprintf(stream, "(%s)", values.words);
    else
        fputs(paths ? paths : " ", stream);
}

// Any option may be repeated.
static void write_option(FILE *stream, const Option *option) {
    fputs("    '*'", stream);
    if (option->letter)
        fprintf(stream, "{-%c%s,", option->letter, option->value ? "+" : "");
    fprintf(stream, "--%s%s%s'[", option->name, option->value ? "=" : "",
            option->letter ? "}" : "");
    write_escaped(stream, option->help);
    fputc(']', stream);
    if (option->value) {
        fputc(':', stream);
        write_escaped(stream, option->value);
        fputc(':', stream);
        write_action(stream, values_of(option));
    }
    fputs("' \\\n", stream);
}

void write_zsh(FILE *stream, const Command *command, const Option *options) {
    fprintf(stream, "#compdef %s\n_arguments -S \\\n", command->name);
    for (const Option *option = options; option->name; option++)
        write_option(stream, option);
    if (command->print_verbs) {
        fputs("    '1:command:(", stream);
        command->print_verbs(stream);
        fputs(")' \\\n", stream);
    }
    fputs("    '*:file:_files'\n", stream);
}
