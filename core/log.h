// Remarks for the user from any layer and thread. cli/ decides which are shown.
#pragma once

typedef enum {
    LOG_NOTE,   // Something the user should know; hidden by -q.
    LOG_DETAIL, // What was chosen and why; shown by -v.
} LogLevel;

typedef void LogSink(LogLevel level, const char *text);

void log_set_sink(LogSink *sink);
void log_message(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_note(...) log_message(LOG_NOTE, __VA_ARGS__)
#define log_detail(...) log_message(LOG_DETAIL, __VA_ARGS__)
