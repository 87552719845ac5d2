// The hidden folder in which an output is built, and its removal however the run ends.
//
// Its place follows from the output's name, so the next run finds what a killed one left without
// listing anything else. Those that return false set errno.
#pragma once
#include "io/journal.h"

typedef struct Staging {
    char folder[PATH_MAX]; // Empty unless it is open.
    Journal journal;       // For moving its files out.
    _Atomic int loss;      // An errno, once a library has failed to write a file in it.
    struct Staging *next;
} Staging;

// `destination` is an absolute name.
bool staging_open(Staging *staging, const char *destination);
// Undoes the journal and removes the folder. Accepts one that is zero or failed to open.
void staging_close(Staging *staging);
// Does the same for every killed run that had this destination.
void staging_recover(const char *destination);

// While any thread is between these two, staging_abandon_all waits.
void staging_hold(void);
void staging_release(void);
// For a process about to die: closes every staging, and blocks whoever would hold or open one.
void staging_abandon_all(void);

// Where streams are spooled: TMPDIR.
const char *spool_folder(void);
// A descriptor of a new file there that has no name, or -1.
int spool_nameless_file(void);
