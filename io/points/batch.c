#include "io/points/batch.h"

#include <stdlib.h>
#include <string.h>

bool batch_reserve(PointBatch *batch, size_t capacity, Error *error) {
    if (!batch_is_all_valid(batch))
        memset(batch->states.data, POINT_VALID, batch->capacity);
    batch->count = batch->empty_count = batch->bad_count = 0;
    capacity = ROUND_UP(capacity + 1, BUFFER_ALIGNMENT / sizeof(double));
    if (!buffer_reserve(&batch->numbers, 7 * capacity * sizeof(double), error) ||
        !buffer_reserve(&batch->states, capacity, error))
        return false;
    batch->capacity = capacity;
    batch->points = points_within(batch->numbers.data, capacity);
    batch->results = points_within(batch->points.z + capacity, capacity);
    batch->epochs = batch->results.z + capacity;
    return true;
}

void batch_free(PointBatch *batch) {
    buffer_free(&batch->numbers);
    buffer_free(&batch->states);
}

void *batch_own(void **own, size_t size, Error *error) {
    if (!*own && !(*own = calloc(1, size)))
        (void)fail_memory(error);
    return *own;
}

static void mark(PointBatch *batch, size_t index, PointState state) {
    ((uint8_t *)batch->states.data)[index] = (uint8_t)state;
    points_set(batch->points, index, point_of(NAN, NAN, NAN));
    points_set(batch->results, index, point_of(NAN, NAN, NAN));
}

void batch_mark_empty(PointBatch *batch, size_t index) {
    mark(batch, index, POINT_EMPTY);
    batch->empty_count++;
}

bool batch_mark_bad(PointBatch *batch, size_t index, const PointRequest *request,
                    const Error *error) {
    if (request->on_error == ON_ERROR_FAIL)
        return false;
    mark(batch, index, POINT_BAD);
    if (batch->bad_count++ == 0 || index < batch->first_bad) {
        batch->first_bad = index;
        if (error != &batch->cause)
            batch->cause = *error;
    }
    return true;
}
