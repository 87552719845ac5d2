// A failure travels up as a message and an exit status; only cli/ prints it.
#pragma once
#include "core/portable.h"

BEGIN_C

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_WRONG_RESULT = 3,
    STATUS_SKIPPED,     // The output exists, and --skip-existing leaves it so.
    STATUS_PIPE_CLOSED, // Ends the program quietly, as SIGPIPE would.
} Status;

typedef struct {
    Status status;
    char message[4096];
} Error;

// The arguments may include error->message, to add context to it.
void error_set(Error *error, Status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Each sets the error and is false: `return fail(error, "...")`.
#define fail_as(error, status, ...) (error_set(error, status, __VA_ARGS__), false)
#define fail(error, ...) fail_as(error, STATUS_FAILED, __VA_ARGS__)
#define fail_usage(error, ...) fail_as(error, STATUS_USAGE, __VA_ARGS__)
#define fail_memory(error) fail(error, "out of memory")

END_C
