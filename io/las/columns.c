#include "io/las/columns.h"

#include "core/log.h"
#include "core/text/decimal.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_EXTRAS = UINT16_MAX / sizeof(ExtraBytes), LONGEST_NUMBER = 64, EXACT_DIGITS = 15 };

// Whatever their case and separators.
static bool is_named(const char *name, const char *standard) {
    for (;; name++, standard++) {
        name += strspn(name, "_ -");
        standard += strspn(standard, "_");
        if (tolower((unsigned char)*name) != *standard || !*standard)
            return !*name && !*standard;
    }
}

static bool means(const char *name, const char *standard) {
    static const char *const OTHER_NAMES[][2] = {{"scanner_channel", "scan_channel"},
                                                 {"nir", "infrared"},
                                                 {"scan_angle_degrees", "scan_angle_rank"},
                                                 {"scan_angle_degrees", "scan_angle"}};
    for (size_t i = 0; i < COUNT_OF(OTHER_NAMES); i++)
        if (strcmp(standard, OTHER_NAMES[i][0]) == 0 && is_named(name, OTHER_NAMES[i][1]))
            return true;
    return is_named(name, standard);
}

static bool has(const PointContents *contents, const char *standard) {
    for (int i = 0; i < contents->attribute_count; i++)
        if (means(contents->attributes[i].name, standard))
            return true;
    return false;
}

int las_columns_format(const PointContents *contents) {
    bool has_colour = has(contents, "red") || has(contents, "green") || has(contents, "blue");
    if (has(contents, "nir"))
        return 8;
    // laspy and we spell it so only for formats 0 to 5, whose whole degrees 6 cannot hold exactly.
    bool is_legacy = false;
    for (int i = 0; i < contents->attribute_count; i++)
        is_legacy |= strcmp(contents->attributes[i].name, "scan_angle_rank") == 0;
    if (is_legacy && !has(contents, "overlap") && !has(contents, "scanner_channel"))
        return has(contents, "gps_time") + 2 * has_colour;
    return has_colour ? 7 : 6;
}

// A padded copy without blanks around it. False if it is too long for a number.
static bool trim(const AttributeValue *value, char copy[2 * LONGEST_NUMBER], size_t *length) {
    const char *text = value->text;
    *length = value->missing ? 0 : value->length;
    for (; *length && isblank((unsigned char)*text); --*length)
        text++;
    while (*length && isblank((unsigned char)text[*length - 1]))
        --*length;
    if (*length > LONGEST_NUMBER)
        return false;
    if (*length)
        memcpy(copy, text, *length);
    memset(copy + *length, 0, LONGEST_NUMBER);
    return true;
}

// NaN where it is missing or blank. False for other text.
static bool number_of(AttributeType type, char mark, const AttributeValue *value, double *number) {
    *number = NAN;
    if (type != ATTRIBUTE_TEXT) {
        if (!value->missing)
            *number = type == ATTRIBUTE_INTEGER    ? (double)value->integer
                      : type == ATTRIBUTE_UNSIGNED ? (double)value->natural
                                                   : value->real;
        return true;
    }
    char text[2 * LONGEST_NUMBER];
    size_t length = 0;
    Decimal decimal;
    if (!trim(value, text, &length))
        return false;
    if (decimal_scan(text, mark, &decimal) != text + length)
        return length == 0 || strcasecmp(text, "nan") == 0 || strcmp(text, "NA") == 0;
    *number = decimal.value;
    return true;
}

// The number of digits of a text that is a 64-bit integer, or 0.
static size_t whole_of(const AttributeValue *value, int64_t *whole) {
    char text[2 * LONGEST_NUMBER];
    size_t length = 0;
    char *end = NULL;
    if (!trim(value, text, &length))
        return 0;
    errno = 0;
    *whole = strtoll(text, &end, 10);
    return end == text + length && errno == 0 ? length : 0;
}

static FieldType extra_type(AttributeType type, const AttributeValue *first) {
    int64_t whole = 0;
    if (type == ATTRIBUTE_TEXT) // Identifiers and nanoseconds would lose digits in a double.
        return first && whole_of(first, &whole) > EXACT_DIGITS ? I64 : F64;
    return type == ATTRIBUTE_INTEGER    ? I64
           : type == ATTRIBUTE_UNSIGNED ? U64
           : type == ATTRIBUTE_SINGLE   ? F32
                                        : F64;
}

static bool is_taken(const Columns *columns, const Field *standard, int standard_count,
                     const char *name) {
    for (int i = 0; i < standard_count; i++)
        if (means(name, standard[i].name))
            return true;
    for (int i = 0; i < columns->count; i++)
        if (strcasecmp(name, columns->list[i].field.name) == 0)
            return true;
    return is_named(name, "x") || is_named(name, "y") || is_named(name, "z") || !*name;
}

static Field add_extra(Columns *columns, const Field *standard, int standard_count,
                       const char *name, FieldType type) {
    AttributeValue nodata = {.real = NAN};
    if (type == I64 || type == U64)
        nodata.natural = type == I64 ? (uint64_t)INT64_MIN : UINT64_MAX;
    Field field = {.type = type, .at = (uint16_t)columns->record_size, .nodata = nodata.natural};
    int length = (int)strnlen(name, 31);
    while (length > 0 && (name[length] & 0xc0) == 0x80) // Not within a character.
        length--;
    snprintf(field.name, sizeof field.name, "%.*s", length, name);
    for (int copy = 2; is_taken(columns, standard, standard_count, field.name); copy++)
        snprintf(field.name, sizeof field.name, "%.*s_%d", LESSER(length, 27), name, copy);
    if (strcmp(name, field.name) != 0)
        log_note("the attribute %s is written as the extra field %s", name, field.name);
    ExtraBytes *extra = &columns->extras[columns->extra_count++];
    *extra =
        (ExtraBytes){.type = (uint8_t)type, .options = EXTRA_HAS_NODATA, .nodata = {field.nodata}};
    las_set_text(extra->name, sizeof extra->name, field.name);
    columns->record_size += las_field_size(type);
    return field;
}

// The standard field that has this name, is still free and can hold the number; or NULL.
static const Field *standard_place(const Columns *columns, Field *standard, int count,
                                   const char *name, double number) {
    Field *field = standard;
    while (field < standard + count && !means(name, field->name))
        field++;
    for (int i = 0; field < standard + count && i < columns->count; i++)
        if (strcmp(columns->list[i].field.name, field->name) == 0)
            return NULL;
    if (field == standard + count)
        return NULL;
    if (strcmp(name, "scan_angle") == 0) // laspy gives it as it is stored.
        field->divisor = 0;
    uint8_t record[UINT8_MAX] = {};
    return isnan(number) || las_field_put(field, number, record) ? field : NULL;
}

bool las_columns_place(Columns *columns, const PointContents *contents, const AttributeValue *first,
                       Error *error) {
    Field standard[MOST_STANDARD_FIELDS];
    int standard_count = las_fields_standard(columns->format, standard);
    columns->record_size = las_shape(columns->format).size;
    columns->list = calloc(MOST_STANDARD_FIELDS + MOST_EXTRAS, sizeof(Column));
    columns->extras = calloc(MOST_EXTRAS, sizeof(ExtraBytes));
    if (!columns->list || !columns->extras)
        return fail_memory(error);
    char mark = contents->has_decimal_commas ? ',' : '.';
    for (int i = 0; i < contents->attribute_count; i++) {
        const Attribute *attribute = &contents->attributes[i];
        double number = NAN;
        if (first && !number_of(attribute->type, mark, &first[i], &number)) {
            log_note("the attribute %s is left out: LAS holds only numbers", attribute->name);
            continue;
        }
        const Field *field =
            standard_place(columns, standard, standard_count, attribute->name, number);
        if (!field && columns->extra_count == MOST_EXTRAS)
            return fail(error, "LAS holds at most %d attributes besides its standard ones",
                        MOST_EXTRAS);
        Column column = {i, attribute->type,
                         field ? *field
                               : add_extra(columns, standard, standard_count, attribute->name,
                                           extra_type(attribute->type, first ? &first[i] : NULL)),
                         !field, mark};
        columns->list[columns->count++] = column;
    }
    return true;
}

static Storing store_whole(const Column *column, const AttributeValue *value, uint8_t *bytes) {
    AttributeValue whole = *value;
    double number = NAN;
    Storing storing = STORED;
    if (column->type == ATTRIBUTE_TEXT && !whole_of(value, &whole.integer)) {
        whole.missing = true;
        storing = !number_of(column->type, column->mark, value, &number) ? STORED_NOTHING
                  : isnan(number)                                        ? STORED
                                                                         : DOES_NOT_FIT;
    }
    memcpy(bytes, whole.missing ? &column->field.nodata : &whole.natural, sizeof(uint64_t));
    return storing;
}

// Whether the text is a whole number that the double does not hold exactly.
static bool loses_digits(const AttributeValue *value, double number) {
    int64_t whole = 0;
    return fabs(number) >= 0x1p53 && whole_of(value, &whole) &&
           (number >= 0x1p63 || (int64_t)number != whole);
}

Storing las_column_store(const Column *column, const AttributeValue *value, uint8_t *record) {
    const Field *field = &column->field;
    if (field->type == I64 || field->type == U64)
        return store_whole(column, value, record + field->at);
    double number = NAN;
    bool is_number = number_of(column->type, column->mark, value, &number);
    if (column->type == ATTRIBUTE_TEXT && column->is_extra && loses_digits(value, number))
        return LOSES_DIGITS;
    if (field->type == F32)
        memcpy(record + field->at, &(float){(float)number}, sizeof(float));
    else if ((column->is_extra || !isnan(number)) && !las_field_put(field, number, record))
        return DOES_NOT_FIT;
    return is_number ? STORED : STORED_NOTHING;
}
