#include "core/log.h"

#include <stdarg.h>
#include <stdio.h>

static LogSink *current_sink;

void log_set_sink(LogSink *sink) {
    current_sink = sink;
}

void log_message(LogLevel level, const char *format, ...) {
    if (!current_sink)
        return;
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    current_sink(level, text);
}
