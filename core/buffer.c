#include "core/buffer.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096 };

bool buffer_reserve(Buffer *buffer, size_t size, Error *error) {
    if (size <= buffer->capacity)
        return true;
    // Growing by half keeps repeated small increases linear.
    size_t capacity = GREATER(size, buffer->capacity + buffer->capacity / 2);
    size_t alignment = capacity >= BUFFER_PAGED_FROM ? PAGE : BUFFER_ALIGNMENT;
    capacity = ROUND_UP(capacity, alignment);
    char *data = aligned_alloc(alignment, capacity);
    if (!data)
        return fail_memory(error);
    if (buffer->data)
        memcpy(data, buffer->data, buffer->capacity);
    memset(data + buffer->capacity, 0, capacity - buffer->capacity);
    buffer_free(buffer);
    *buffer = (Buffer){.data = data, .capacity = capacity};
    return true;
}

void buffer_free(Buffer *buffer) {
    if (buffer->unpin)
        buffer->unpin(buffer->data);
    free(buffer->data);
    *buffer = (Buffer){};
}
