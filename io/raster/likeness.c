#include "io/raster/likeness.h"

static const char *type_name(const RasterSource *source) {
    return source->type == PIXEL_I8 ? "Int8" : GDALGetDataTypeName(source->gdal_type);
}

bool source_is_like(const RasterSource *first, const RasterSource *other, Error *error) {
    if (first->type != other->type)
        return fail(error,
                    "%s and %s differ in type, %s and %s; convert one with gdal_translate -ot",
                    first->name, other->name, type_name(first), type_name(other));
    if (first->band_count != other->band_count || first->alpha != other->alpha)
        return fail(error, "%s and %s differ in their bands; choose some with -b", first->name,
                    other->name);
    for (int i = 0; i < first->band_count; i++)
        if (!band_same_scaling(&first->bands[i], &other->bands[i]))
            return fail(error,
                        "%s and %s differ in scale or offset; apply those with gdal_translate "
                        "-unscale -ot Float32",
                        first->name, other->name);
    return true;
}
