#include "cli/completion/shells.h"
#include "cli/completion/values.h"

static void write_pattern(FILE *stream, const Option *option) {
    if (option->letter)
        fprintf(stream, "-%c|", option->letter);
    fprintf(stream, "--%s", option->name);
}

static void write_values(FILE *stream, const Option *options) {
    fputs("    case $prev in\n", stream);
    for (const Option *option = options; option->name; option++) {
        if (!option->value)
            continue;
        Values values = values_of(option);
        fputs("    ", stream);
        write_pattern(stream, option);
        fputs(") ", stream);
        if (*values.words)
            fprintf(stream, "COMPREPLY=($(compgen -W '%s' -- \"$cur\")); ", values.words);
        if (values.files || values.folders)
            fputs(values.files ? "_filedir; " : "_filedir -d; ", stream);
        fputs("return ;;\n", stream);
    }
    fputs("    esac\n    $split && return\n", stream);
}

static void write_names(FILE *stream, const Option *options) {
    fputs("    if [[ $cur == -* ]]; then\n        COMPREPLY=($(compgen -W '", stream);
    for (const Option *option = options; option->name; option++)
        fprintf(stream, " --%s", option->name);
    fputs("' -- \"$cur\"))\n        return\n    fi\n", stream);
}

// The verb is due if only options and their values come before the cursor.
static void write_verbs(FILE *stream, const Command *command, const Option *options) {
    fputs("    local i\n"
          "    for ((i = 1; i < cword; i++)); do\n"
          "        case ${words[i]} in\n        ",
          stream);
    const char *separator = "";
    for (const Option *option = options; option->name; option++) {
        if (!option->value)
            continue;
        fputs(separator, stream);
        write_pattern(stream, option);
        separator = "|";
    }
    fputs(") ((i++)) ;;\n"
          "        -?*) ;;\n"
          "        *) _filedir; return ;;\n"
          "        esac\n"
          "    done\n"
          "    COMPREPLY=($(compgen -W '",
          stream);
    command->print_verbs(stream);
    fputs("' -- \"$cur\"))\n", stream);
}

void write_bash(FILE *stream, const Command *command, const Option *options) {
    fprintf(stream,
            "_%s() {\n"
            "    local cur prev words cword split\n"
            "    _init_completion -s -n : || return\n",
            command->name);
    write_values(stream, options);
    write_names(stream, options);
    if (command->print_verbs)
        write_verbs(stream, command, options);
    else
        fputs("    _filedir\n", stream);
    fprintf(stream, "}\ncomplete -F _%s %s\n", command->name, command->name);
}
