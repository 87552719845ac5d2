#include "io/las/destination.h"

bool destination_append(Destination *file, const void *bytes, size_t size, Error *error) {
    file->size += size;
    return output_write_at(file->output, file->size - size, bytes, size, error);
}

bool destination_copy(Destination *file, const Input *input, uint64_t start, uint64_t size,
                      Error *error) {
    char piece[1 << 16];
    for (uint64_t done = 0; done < size; done += sizeof piece) {
        size_t count = LESSER(size - done, sizeof piece);
        if (!input_read_at(input, start + done, piece, count, error) ||
            !destination_append(file, piece, count, error))
            return false;
    }
    return true;
}
