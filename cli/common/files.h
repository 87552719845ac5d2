// The files of --out-dir: which inputs are due, and what their outputs are called.
#pragma once
#include "cli/common/command.h"

typedef struct {
    char *names[3]; // The input, its output, and NULL.
    int index;      // Among the operands.
    uint64_t size;  // At least 1.
} FilePair;

typedef struct {
    FilePair *pairs; // Those that are due come first, in the operands' order.
    int count, due;
    int skipped; // Of this part.
} FileList;

// Refuses, whatever the part, two inputs with one output and an output that is an input. Makes the
// folder. Free the list even if this fails.
bool files_list(FileList *list, const Command *command, const Settings *settings, Operands inputs,
                Error *error);
void files_free(FileList *list);
