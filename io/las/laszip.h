// LASzip, in terms of raw point records. Its C API takes only the names of whole files.
#pragma once
#include "core/error.h"

#include <stddef.h>
#include <stdint.h>

// Loads the library, or says that `name` needs it and how to get it. Before any call below.
bool laszip_require(const char *name, Error *error);

typedef struct LaszipReader LaszipReader;

// The file's records must be of this format and size.
LaszipReader *laszip_reader_open(const char *path, int format, size_t record_size, Error *error);
bool laszip_reader_read(LaszipReader *reader, uint8_t *records, size_t count, Error *error);
void laszip_reader_close(LaszipReader *reader); // Accepts NULL.

// Writes a LAZ file whose only record is LASzip's own.
bool laszip_write_file(const char *path, int format, size_t record_size, uint32_t chunk_points,
                       const uint8_t *records, size_t count, Error *error);
