// Gives the attributes of another kind of file their places in a point record.
#pragma once
#include "io/las/fields.h"

typedef struct {
    int attribute;
    AttributeType type;
    Field field;
    bool is_extra;
    char mark; // The decimal mark that its texts may have besides the point.
} Column;

typedef struct {
    int format;
    size_t record_size;
    Column *list; // To be freed, as are the extras.
    int count;
    ExtraBytes *extras;
    int extra_count;
} Columns;

// The point format that the attributes' names call for.
int las_columns_format(const PointContents *contents);
// The first point's values, or NULL, show which texts are numbers. `columns` has its format set.
bool las_columns_place(Columns *columns, const PointContents *contents, const AttributeValue *first,
                       Error *error);

typedef enum { STORED, STORED_NOTHING, DOES_NOT_FIT, LOSES_DIGITS } Storing;
// STORED_NOTHING is for a text that is not a number.
Storing las_column_store(const Column *column, const AttributeValue *value, uint8_t *record);
