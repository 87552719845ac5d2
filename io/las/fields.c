#include "io/las/fields.h"

#include <stdio.h>
#include <stdlib.h>

#define WHOLE(title, kind, byte) {.name = #title, .type = (kind), .at = (byte)}
#define BITS(title, byte, first, count)                                                            \
    {.name = #title, .type = U8, .at = (byte), .shift = (first), .bits = (count)}

static const Field LEGACY[] = {
    WHOLE(intensity, U16, 12),
    BITS(return_number, 14, 0, 3),
    BITS(number_of_returns, 14, 3, 3),
    BITS(scan_direction_flag, 14, 6, 1),
    BITS(edge_of_flight_line, 14, 7, 1),
    BITS(classification, 15, 0, 5),
    BITS(synthetic, 15, 5, 1),
    BITS(key_point, 15, 6, 1),
    BITS(withheld, 15, 7, 1),
    WHOLE(scan_angle_rank, I8, 16),
    WHOLE(user_data, U8, 17),
    WHOLE(point_source_id, U16, 18),
};

static const Field EXTENDED[] = {
    WHOLE(intensity, U16, 12),
    BITS(return_number, 14, 0, 4),
    BITS(number_of_returns, 14, 4, 4),
    BITS(synthetic, 15, 0, 1),
    BITS(key_point, 15, 1, 1),
    BITS(withheld, 15, 2, 1),
    BITS(overlap, 15, 3, 1),
    BITS(scanner_channel, 15, 4, 2),
    BITS(scan_direction_flag, 15, 6, 1),
    BITS(edge_of_flight_line, 15, 7, 1),
    WHOLE(classification, U8, 16),
    WHOLE(user_data, U8, 17),
    {.name = "scan_angle_degrees", .type = I16, .at = 18, .divisor = 1 / 0.006},
    WHOLE(point_source_id, U16, 20),
};

static const Field TIME[] = {WHOLE(gps_time, F64, 0)};
static const Field COLOUR[] = {WHOLE(red, U16, 0), WHOLE(green, U16, 2), WHOLE(blue, U16, 4)};
static const Field INFRARED[] = {WHOLE(nir, U16, 0)};
static const Field WAVE[] = {
    WHOLE(wavepacket_index, U8, 0),      WHOLE(wavepacket_offset, U64, 1),
    WHOLE(wavepacket_size, U32, 9),      WHOLE(return_point_wave_location, F32, 13),
    WHOLE(x_t, F32, WAVE_DIRECTION),     WHOLE(y_t, F32, WAVE_DIRECTION + 4),
    WHOLE(z_t, F32, WAVE_DIRECTION + 8),
};

static Field *add_group(Field *next, const Field *group, size_t count, int start) {
    for (size_t i = 0; i < count; i++, next++) {
        *next = group[i];
        next->at += start;
    }
    return next;
}

int las_fields_standard(int format, Field fields[MOST_STANDARD_FIELDS]) {
    RecordShape shape = las_shape(format);
    Field *next = las_is_extended(format) ? add_group(fields, EXTENDED, COUNT_OF(EXTENDED), 0)
                                          : add_group(fields, LEGACY, COUNT_OF(LEGACY), 0);
    next = add_group(next, TIME, shape.time ? COUNT_OF(TIME) : 0, shape.time);
    next = add_group(next, COLOUR, shape.colour ? COUNT_OF(COLOUR) : 0, shape.colour);
    next = add_group(next, INFRARED, shape.infrared ? COUNT_OF(INFRARED) : 0, shape.infrared);
    next = add_group(next, WAVE, shape.wave ? COUNT_OF(WAVE) : 0, shape.wave);
    return (int)(next - fields);
}

size_t las_field_size(FieldType type) {
    return type == F32 ? 4 : type == F64 ? 8 : (size_t)1 << ((type - U8) / 2);
}

static bool is_signed(FieldType type) {
    return type < F32 && (type - U8) % 2;
}

static Field extra_field(const ExtraBytes *extra, int element, int elements, size_t at) {
    Field field = {.type = (FieldType)((extra->type - 1) % F64 + 1),
                   .at = (uint16_t)at,
                   .has_nodata = extra->options & EXTRA_HAS_NODATA,
                   .nodata = extra->nodata[element]};
    int length =
        snprintf(field.name, sizeof field.name, "%.32s", *extra->name ? extra->name : "extra");
    if (elements > 1)
        snprintf(field.name + length, 4, "_%c", '1' + element);
    double scale = extra->options & EXTRA_HAS_SCALE ? extra->scale[element] : 1;
    field.offset = extra->options & EXTRA_HAS_OFFSET ? extra->offset[element] : 0;
    // Dividing by 100 gives the decimal that multiplying by 0.01 only comes close to.
    if (scale != 1 || field.offset != 0)
        field.divisor = scale == 0 ? 1 : 1 / scale;
    return field;
}

Field *las_fields_of_file(const LasFile *file, int *count, Error *error) {
    LasContent content;
    bool loaded = las_load(file, USER_SPEC, ID_EXTRA_BYTES, &content, error);
    const ExtraBytes *extras = content.data;
    size_t extra_count = content.size / sizeof *extras;
    Field *fields = loaded ? calloc(MOST_STANDARD_FIELDS + 3 * extra_count, sizeof *fields) : NULL;
    if (loaded && !fields)
        (void)fail_memory(error);
    if (fields)
        *count = las_fields_standard(file->header.format, fields);
    // Tools that drop extra bytes often leave their description, so what is not there is ignored.
    size_t at = las_shape(file->header.format).size;
    for (size_t i = 0; fields && i < extra_count && extras[i].type <= 3 * F64; i++) {
        int elements = DIVIDE_UP(extras[i].type, F64);
        if (elements == 0)
            at += extras[i].options; // So many bytes of no stated type.
        for (int element = 0; element < elements; element++) {
            Field field = extra_field(&extras[i], element, elements, at);
            at += las_field_size(field.type);
            if (at <= file->header.record_size)
                fields[(*count)++] = field;
        }
    }
    free(content.data);
    return fields;
}

// The one scaled standard field, the scan angle, has no more than six digits.
AttributeType las_field_attribute_type(const Field *field) {
    if (field->divisor != 0)
        return field->at < las_shape(0).size ? ATTRIBUTE_SINGLE : ATTRIBUTE_REAL;
    return field->type == F64   ? ATTRIBUTE_REAL
           : field->type == F32 ? ATTRIBUTE_SINGLE
           : field->type == U64 ? ATTRIBUTE_UNSIGNED
                                : ATTRIBUTE_INTEGER;
}

#define LOAD(type, member)                                                                         \
    {                                                                                              \
        type stored;                                                                               \
        memcpy(&stored, bytes, sizeof stored);                                                     \
        value.member = stored;                                                                     \
        break;                                                                                     \
    }

static AttributeValue load(FieldType type, const uint8_t *bytes) {
    AttributeValue value = {};
    switch (type) {
    case U8:
        LOAD(uint8_t, natural)
    case I8:
        value.integer = (*bytes ^ 0x80) - 0x80;
        break;
    case U16:
        LOAD(uint16_t, natural)
    case I16:
        LOAD(int16_t, integer)
    case U32:
        LOAD(uint32_t, natural)
    case I32:
        LOAD(int32_t, integer)
    case F32:
        LOAD(float, real)
    default:
        LOAD(uint64_t, natural)
    }
    return value;
}

AttributeValue las_field_get(const Field *field, const uint8_t *record) {
    AttributeValue value = load(field->type, record + field->at);
    if (field->bits)
        value.natural = value.natural >> field->shift & ((1U << field->bits) - 1);
    if (field->has_nodata) {
        AttributeValue nodata = {.natural = field->nodata};
        value.missing = value.natural == nodata.natural ||
                        (field->type == F32 && (float)value.real == (float)nodata.real);
    }
    if (field->divisor != 0) {
        double stored = field->type >= F32       ? value.real
                        : is_signed(field->type) ? (double)value.integer
                                                 : (double)value.natural;
        value.real = stored / field->divisor + field->offset;
    }
    return value;
}

bool las_field_put(const Field *field, double number, uint8_t *record) {
    uint8_t *bytes = record + field->at;
    if (field->type == F64) {
        memcpy(bytes, &number, sizeof number);
        return true;
    }
    if (field->divisor != 0)
        number = rint((number - field->offset) * field->divisor);
    size_t size = las_field_size(field->type);
    double span = (double)((uint64_t)1 << (field->bits ? field->bits : LESSER(8 * size, 53)));
    double least = is_signed(field->type) ? -span / 2 : 0;
    if (!(number >= least && number < least + span) || number != (double)(int64_t)number)
        return false;
    int64_t whole = (int64_t)number;
    if (field->bits)
        whole = (*bytes & ~(((1 << field->bits) - 1) << field->shift)) | whole << field->shift;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)((uint64_t)whole >> 8 * i);
    return true;
}
