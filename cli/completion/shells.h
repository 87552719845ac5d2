// Each shell's completion script for a command.
#pragma once
#include "cli/common/command.h"

// `options` holds the command's own and the common ones.
typedef void ScriptWriter(FILE *stream, const Command *command, const Option *options);
ScriptWriter write_bash, write_zsh;
