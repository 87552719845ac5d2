#include "io/vector/attributes.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>

static const Attribute PLACES[] = {
    {"feature", ATTRIBUTE_INTEGER}, {"part", ATTRIBUTE_INTEGER}, {"ring", ATTRIBUTE_INTEGER}};

static AttributeType type_of(OGRFieldDefnH field) {
    OGRFieldType type = OGR_Fld_GetType(field);
    if (type == OFTReal)
        return OGR_Fld_GetSubType(field) == OFSTFloat32 ? ATTRIBUTE_SINGLE : ATTRIBUTE_REAL;
    return type == OFTInteger || type == OFTInteger64 ? ATTRIBUTE_INTEGER : ATTRIBUTE_TEXT;
}

static int count_places(const SourceLayer *layer) {
    OGRwkbGeometryType shape = OGR_GT_Flatten(OGR_L_GetGeomType(layer->handle));
    if (layer->geometry_count > 1)
        return 3;
    if (shape == wkbPoint || (shape == wkbUnknown && !layer->has_shapes))
        return 0;
    bool has_no_rings = shape == wkbMultiPoint || OGR_GT_IsCurve(shape) ||
                        OGR_GT_IsSubClassOf(shape, wkbMultiCurve);
    return has_no_rings ? 2 : 3;
}

void attributes_describe(SourceLayer *layer) {
    int fields = OGR_FD_GetFieldCount(layer->definition);
    layer->attributes = CPLCalloc((size_t)fields + COUNT_OF(PLACES) + 1, sizeof(Attribute));
    int count = layer->place_count = count_places(layer);
    memcpy(layer->attributes, PLACES, (size_t)count * sizeof *PLACES);
    if (layer->has_m)
        layer->attributes[count++] = (Attribute){"m", ATTRIBUTE_REAL};
    for (int i = 0; i < fields; i++) {
        OGRFieldDefnH field = OGR_FD_GetFieldDefn(layer->definition, i);
        if (i != layer->height_field)
            layer->attributes[count++] = (Attribute){OGR_Fld_GetNameRef(field), type_of(field)};
    }
    layer->attribute_count = count;
}

const char *field_as_text(OGRFeatureH feature, int field) {
    OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, field));
    if (type == OFTReal)
        return CPLSPrintf("%.17g", OGR_F_GetFieldAsDouble(feature, field));
    const char *text = OGR_F_GetFieldAsString(feature, field);
    if (type != OFTDate && type != OFTDateTime)
        return text;
    static thread_local char date[48];
    CPLStrlcpy(date, text, sizeof date - 3);
    char *end = date;
    for (; *end; end++)
        *end = *end == '/' ? '-' : *end == ' ' ? 'T' : *end;
    // GDAL writes a zone as +HH or +HHMM.
    char *time = strchr(date, 'T');
    char *zone = time ? strpbrk(time, "+-") : NULL;
    if (zone && strcmp(zone, "+00") == 0)
        memcpy(zone, "Z", 2);
    else if (zone)
        CPLStrlcpy(zone + 3, CPLSPrintf(":%s", zone + 3 < end ? zone + 3 : "00"), 4);
    return date;
}

static int count_fields(const SourceLayer *layer) {
    return layer->attribute_count - layer->place_count - layer->has_m;
}

// Text is left as its offset in `text`, which may yet move.
static bool decode_value(SourceBatch *own, OGRFeatureH feature, int field, AttributeType type,
                         AttributeValue *value, size_t *text_size, Error *error) {
    *value = (AttributeValue){.missing = !OGR_F_IsFieldSetAndNotNull(feature, field)};
    if (value->missing)
        return true;
    if (type == ATTRIBUTE_INTEGER) {
        value->integer = OGR_F_GetFieldAsInteger64(feature, field);
    } else if (type != ATTRIBUTE_TEXT) {
        value->real = OGR_F_GetFieldAsDouble(feature, field);
    } else {
        const char *text = field_as_text(feature, field);
        value->natural = *text_size;
        value->length = (uint32_t)strlen(text);
        *text_size += value->length;
        if (!buffer_reserve(&own->text, *text_size + 1, error))
            return false;
        memcpy((char *)own->text.data + value->natural, text, value->length);
    }
    return true;
}

bool attributes_decode(const SourceLayer *layer, SourceBatch *own, Error *error) {
    const SourceFeature *features = own->features.data;
    int count = count_fields(layer);
    const Attribute *fields = layer->attributes + layer->attribute_count - count;
    if (!buffer_reserve(&own->owners, features[own->count].first * sizeof(uint32_t), error) ||
        !buffer_reserve(&own->values, (own->count * count + 1) * sizeof(AttributeValue), error) ||
        !buffer_reserve(&own->text, 1, error))
        return false;
    AttributeValue *value = own->values.data;
    size_t text_size = 0;
    for (size_t i = 0; i < own->count; i++) {
        for (size_t point = features[i].first; point < features[i + 1].first; point++)
            ((uint32_t *)own->owners.data)[point] = (uint32_t)i;
        for (int j = 0; j < count; j++) {
            int field = j + (layer->height_field >= 0 && j >= layer->height_field);
            if (!decode_value(own, features[i].feature, field, fields[j].type, value++, &text_size,
                              error))
                return false;
        }
    }
    value = own->values.data;
    for (size_t i = 0; i < own->count; i++)
        for (int j = 0; j < count; j++, value++)
            if (fields[j].type == ATTRIBUTE_TEXT)
                value->text = (const char *)own->text.data + value->natural;
    return true;
}

void attributes_of_point(const void *file, const PointBatch *batch, size_t index,
                         AttributeValue *values) {
    const SourceLayer *layer = &((const VectorSource *)file)->layer;
    const SourceBatch *own = batch->reader_own;
    size_t owner = ((const uint32_t *)own->owners.data)[index];
    VertexPlace place = ((const VertexPlace *)own->places.data)[index];
    AttributeValue places[] = {{.integer = ((const SourceFeature *)own->features.data)[owner].id},
                               {.integer = place.part, .missing = place.part == 0},
                               {.integer = place.ring, .missing = place.ring == 0}};
    memcpy(values, places, (size_t)layer->place_count * sizeof *values);
    values += layer->place_count;
    if (layer->has_m)
        *values++ = (AttributeValue){.real = place.measure, .missing = isnan(place.measure)};
    size_t count = (size_t)count_fields(layer);
    memcpy(values, (const AttributeValue *)own->values.data + owner * count,
           count * sizeof *values);
}
