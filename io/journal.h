// Several renames that stand or fall together. Each is written down first and keeps the file that
// it replaces, so that this process, or a later one if this is killed, can take them back.
// Those that return false set errno.
#pragma once
#include <limits.h>

typedef struct {
    int fd;
    char older[PATH_MAX]; // A folder for the replaced files, made on first need.
    // The file whose arrival completes the renames, or NULL. Set it before the first.
    const char *decider;
    int count;
} Journal;

// Without `from`, it only takes away the file at `to`.
bool journal_move(Journal *journal, const char *from, const char *to);
// Lets the renames stand.
void journal_settle(Journal *journal);
// Takes back all that are not settled, unless the decider has arrived. Needs only the first two
// fields.
void journal_undo(const Journal *journal);
