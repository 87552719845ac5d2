// Runs a command over the files of --out-dir, several at once.
#pragma once
#include "cli/common/files.h"

// A file that fails is reported and counted, and does not stop the rest. Returns the worst status.
Status lanes_run(const Command *command, Tally *tally, FileList *files);
