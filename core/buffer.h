// Memory that is reused from batch to batch. A zeroed Buffer is empty.
#pragma once
#include "core/error.h"

#include <stddef.h>

BEGIN_C

enum { BUFFER_ALIGNMENT = 64 };
enum { BUFFER_PAGED_FROM = 1 << 17 }; // One so large has its pages to itself.

typedef struct {
    void *data;
    size_t capacity;
    void (*unpin)(void *data); // If a device has pinned the data: called before it is freed.
} Buffer;

// Makes room for `size` bytes and keeps the contents. New bytes are zero.
bool buffer_reserve(Buffer *buffer, size_t size, Error *error);
void buffer_free(Buffer *buffer);

END_C
