// The fields of a point record other than its coordinates, standard or extra, as attributes.
#pragma once
#include "io/las/file.h"
#include "io/points/format.h"

// Numbered as the extra bytes record does.
typedef enum { U8 = 1, I8, U16, I16, U32, I32, U64, I64, F32, F64 } FieldType;

typedef struct {
    char name[40];
    FieldType type;
    uint16_t at;
    uint8_t shift, bits;    // Of one that shares its byte; else 0.
    double divisor, offset; // The value is the stored one / divisor + offset, unless divisor is 0.
    bool has_nodata;
    uint64_t nodata; // Widened to 64 bits within its kind: unsigned, signed or real.
} Field;

enum { MOST_STANDARD_FIELDS = 32 };

// Returns how many.
int las_fields_standard(int format, Field fields[MOST_STANDARD_FIELDS]);
// The standard fields and then the extra ones, to be freed; or NULL.
Field *las_fields_of_file(const LasFile *file, int *count, Error *error);

size_t las_field_size(FieldType type);
AttributeType las_field_attribute_type(const Field *field);
AttributeValue las_field_get(const Field *field, const uint8_t *record);
// Into an integer or F64 field. False, with nothing stored, if it cannot hold the number.
bool las_field_put(const Field *field, double number, uint8_t *record);
