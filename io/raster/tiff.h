// The numeric fields of a TIFF's first directory, which say where its blocks lie. Only this
// machine's byte order is understood.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TAG_BITS = 258,
    TAG_COMPRESSION = 259,
    TAG_PHOTOMETRIC = 262,
    TAG_FILL_ORDER = 266,
    TAG_STRIP_OFFSETS = 273,
    TAG_SAMPLES = 277,
    TAG_STRIP_ROWS = 278,
    TAG_STRIP_SIZES = 279,
    TAG_PLANAR = 284,
    TAG_TILE_WIDTH = 322,
    TAG_TILE_HEIGHT = 323,
    TAG_TILE_OFFSETS = 324,
    TAG_TILE_SIZES = 325,
} TiffTag;

enum { TIFF_MOST_FIELDS = 64 };

typedef struct {
    uint16_t tag;
    size_t bytes;       // Of a value, or 0 if it is not an unsigned integer.
    uint64_t count, at; // `at` is the values' place in the file.
} TiffField;

typedef struct {
    int file;
    int count;
    TiffField fields[TIFF_MOST_FIELDS];
} TiffDirectory;

// Both fail with errno set, which is 0 if the file ends early.
bool tiff_read_at(int file, uint64_t offset, void *bytes, size_t size);
bool tiff_write_at(int file, uint64_t offset, const void *bytes, size_t size);

bool tiff_read_directory(TiffDirectory *directory, int file);
// A field's first value: `absent` if there is no such field, and 0 if it is unreadable.
uint64_t tiff_value(const TiffDirectory *directory, TiffTag tag, uint64_t absent);
// NULL unless the field has `count` values. Free the result.
uint64_t *tiff_values(const TiffDirectory *directory, TiffTag tag, size_t count);
// Overwrites a field's `count` values with first, first + step, and so on. Fails with errno set.
bool tiff_write_series(const TiffDirectory *directory, TiffTag tag, size_t count, uint64_t first,
                       uint64_t step);
