// Everything that goes to standard error: errors, notes, the progress bar and the summary.
#pragma once
#include "cli/common/settings.h"

#include <stdint.h>

// Also routes core/log.h here.
void console_start(const char *program, const Settings *settings);
void console_error(const char *text);
// On a terminal only. `share` is of the whole job, or negative where its size is unknown.
void console_progress(uint64_t count, const char *unit, double share, double seconds);
// On a terminal, or with -v.
void console_summary(const char *text);
// Takes the progress bar off the screen.
void console_clear(void);
