#include "io/raster/tiff.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

enum { TYPE_SHORT = 3, TYPE_LONG = 4, TYPE_LONG8 = 16, LONGEST_ENTRY = 20 };

bool tiff_read_at(int file, uint64_t offset, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        errno = 0;
        ssize_t count = pread(file, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool tiff_write_at(int file, uint64_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(file, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static uint64_t number_at(const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

// `word` is the size of a count or an offset, and `at` the entry's place in the file.
static TiffField parse_entry(const uint8_t *entry, size_t word, uint64_t at) {
    uint64_t type = number_at(entry + 2, 2);
    TiffField field = {.tag = (uint16_t)number_at(entry, 2),
                       .bytes = type == TYPE_SHORT   ? 2
                                : type == TYPE_LONG  ? 4
                                : type == TYPE_LONG8 ? 8
                                                     : 0,
                       .count = number_at(entry + 4, word)};
    bool in_entry = field.bytes && field.count <= word / field.bytes;
    field.at = in_entry ? at + 4 + word : number_at(entry + 4 + word, word);
    return field;
}

bool tiff_read_directory(TiffDirectory *directory, int file) {
    uint8_t header[16];
    if (!tiff_read_at(file, 0, header, sizeof header))
        return false;
    bool big = memcmp(header, "II+", 4) == 0;
    size_t word = big ? 8 : 4;
    size_t count_bytes = big ? 8 : 2;
    size_t entry_bytes = 4 + 2 * word;
    uint64_t at = number_at(header + word, word);
    uint64_t count = 0;
    uint8_t entries[TIFF_MOST_FIELDS * LONGEST_ENTRY];
    if (!(big || memcmp(header, "II*", 4) == 0) || !tiff_read_at(file, at, &count, count_bytes) ||
        count > TIFF_MOST_FIELDS ||
        !tiff_read_at(file, at + count_bytes, entries, count * entry_bytes))
        return false;
    *directory = (TiffDirectory){.file = file, .count = (int)count};
    for (size_t i = 0; i < count; i++)
        directory->fields[i] =
            parse_entry(entries + i * entry_bytes, word, at + count_bytes + i * entry_bytes);
    return true;
}

static const TiffField *find(const TiffDirectory *directory, TiffTag tag) {
    for (int i = 0; i < directory->count; i++)
        if (directory->fields[i].tag == tag)
            return &directory->fields[i];
    return NULL;
}

uint64_t tiff_value(const TiffDirectory *directory, TiffTag tag, uint64_t absent) {
    const TiffField *field = find(directory, tag);
    uint64_t value = 0;
    if (!field)
        return absent;
    return tiff_read_at(directory->file, field->at, &value, field->bytes) ? value : 0;
}

static const TiffField *find_array(const TiffDirectory *directory, TiffTag tag, size_t count) {
    const TiffField *field = find(directory, tag);
    return field && field->bytes && count && field->count == count ? field : NULL;
}

uint64_t *tiff_values(const TiffDirectory *directory, TiffTag tag, size_t count) {
    const TiffField *field = find_array(directory, tag, count);
    uint64_t *values = field ? calloc(count, sizeof *values) : NULL;
    if (!values || !tiff_read_at(directory->file, field->at, values, count * field->bytes)) {
        free(values);
        return NULL;
    }
    for (size_t i = count; i-- > 0;) // Widened in place, so from the end.
        values[i] = number_at((const uint8_t *)values + i * field->bytes, field->bytes);
    return values;
}

bool tiff_write_series(const TiffDirectory *directory, TiffTag tag, size_t count, uint64_t first,
                       uint64_t step) {
    const TiffField *field = find_array(directory, tag, count);
    errno = EFBIG;
    if (!field || first + (count - 1) * step > UINT64_MAX >> (64 - 8 * field->bytes))
        return false;
    uint8_t *values = calloc(count, field->bytes);
    for (size_t i = 0; values && i < count; i++, first += step)
        memcpy(values + i * field->bytes, &first, field->bytes);
    bool written =
        values && tiff_write_at(directory->file, field->at, values, count * field->bytes);
    free(values);
    return written;
}
