// Stands in for cli/common/command.c in a program that the build runs: PROGRAM BASH_FILE ZSH_FILE
#include "cli/completion/shells.h"

#include <stdlib.h>

static size_t count_options(const Option *options) {
    size_t count = 0;
    while (options[count].name)
        count++;
    return count;
}

static bool write_script(const char *path, ScriptWriter *write, const Command *command,
                         const Option *options) {
    FILE *stream = fopen(path, "w");
    if (stream)
        write(stream, command, options);
    bool written = stream && fclose(stream) == 0;
    if (!written)
        perror(path);
    return written;
}

int command_main(const Command *command, char **argv) {
    size_t own = count_options(command->options), all = own + count_options(COMMON_OPTIONS);
    Option *options = calloc(all + 1, sizeof *options);
    for (size_t i = 0; options && i < all; i++)
        options[i] = i < own ? command->options[i] : COMMON_OPTIONS[i - own];
    bool written = options && write_script(argv[1], write_bash, command, options) &&
                   write_script(argv[2], write_zsh, command, options);
    free(options);
    return written ? STATUS_DONE : STATUS_FAILED;
}
