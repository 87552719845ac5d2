// Notices every file that any library closes after failing to write all of it.
#pragma once

// `cause` is an errno.
typedef void LossHandler(const char *path, int cause);
void stdio_guard_report_to(LossHandler *handler);
