// The files beside an output that describe what it replaces.
#pragma once
#include "io/journal.h"

// Spares the `inputs`, which end in NULL. Sets errno if it fails.
bool sidecars_remove_stale(Journal *journal, const char *destination, const char *const *inputs);
