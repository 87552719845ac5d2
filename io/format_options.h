// What -f, --co, --oo and --config ask for.
#pragma once

typedef struct {
    const char *format; // Or NULL.
    // KEY=VALUE, each key once, ending in NULL; or NULL.
    char **creation, **open, **config;
} FormatOptions;
