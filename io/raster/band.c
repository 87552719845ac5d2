#include "io/raster/band.h"

#include <cpl_string.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_HALF = 65504 };

static bool is_half(GDALDataType type) {
    return GDALDataTypeIsFloating(type) && GDALGetDataTypeSizeBytes(type) == 2;
}

GDALDataType band_data_type(GDALRasterBandH band) {
    GDALDataType stored = GDALGetRasterDataType(band);
    return is_half(stored) ? GDT_Float32 : stored;
}

// By its properties, since the names of the types depend on GDAL's version.
bool band_pixel_type(GDALRasterBandH band, PixelType *type) {
    GDALDataType stored = band_data_type(band);
    bool is_float = GDALDataTypeIsFloating(stored);
    bool is_signed = !is_float && GDALDataTypeIsSigned(stored);
#if GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 7, 0)
    const char *flag = GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
    is_signed |= stored == GDT_Byte && flag && EQUAL(flag, "SIGNEDBYTE");
#endif
    for (*type = PIXEL_U8; *type <= PIXEL_F64; (*type)++)
        if (pixel_bytes(*type) == GDALGetDataTypeSizeBytes(stored) &&
            pixel_is_float(*type) == is_float && pixel_is_signed_integer(*type) == is_signed)
            return !GDALDataTypeIsComplex(stored);
    return false;
}

static Nodata real_nodata(double value, PixelType type) {
    Nodata nodata = {.present = !isnan(value)};
    if (type == PIXEL_F64) {
        memcpy(&nodata.bits, &value, sizeof value);
        return nodata;
    }
    float narrow = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &narrow, sizeof bits);
    return (Nodata){nodata.present && isfinite(narrow) == isfinite(value), bits};
}

// As in GDAL's mask, a value out of range matches nothing and a fraction is cut off.
static Nodata integer_nodata(double value, PixelType type) {
    int64_t span = (int64_t)1 << LESSER(8 * pixel_bytes(type), 32); // Wider ones have no double.
    int64_t least = pixel_is_signed_integer(type) ? -span / 2 : 0;
    // Before GDAL 3.7, the nodata of a signed byte may be given as the unsigned one.
    bool unsigned_too = type == PIXEL_I8 && GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 7, 0);
    int64_t most = unsigned_too ? UINT8_MAX : least + span - 1;
    if (!(value >= (double)least && value <= (double)most))
        return (Nodata){};
    return (Nodata){true, (PixelBits)((int64_t)value & (span - 1))};
}

static DeclaredNodata declare(double value, PixelType type) {
    Nodata nodata = pixel_is_float(type) ? real_nodata(value, type) : integer_nodata(value, type);
    return (DeclaredNodata){true, value, nodata.present ? nodata : (Nodata){}};
}

// A Float16 holds -9999 as -10000.
static double as_stored(GDALRasterBandH band, double value) {
    GDALDataType stored = GDALGetRasterDataType(band);
    if (is_half(stored) && fabs(value) <= LARGEST_HALF) {
        uint16_t half = 0;
        GDALCopyWords64(&value, GDT_Float64, 0, &half, stored, 0, 1);
        GDALCopyWords64(&half, stored, 0, &value, GDT_Float64, 0, 1);
    }
    return value;
}

DeclaredNodata band_nodata(GDALRasterBandH band, PixelType type) {
    int present = 0;
    DeclaredNodata nodata = {.present = true, .matches.present = true};
    if (type == PIXEL_I64)
        nodata.matches.bits = (PixelBits)GDALGetRasterNoDataValueAsInt64(band, &present);
    else if (type == PIXEL_U64)
        nodata.matches.bits = GDALGetRasterNoDataValueAsUInt64(band, &present);
    else
        nodata = declare(as_stored(band, GDALGetRasterNoDataValue(band, &present)), type);
    return present ? nodata : (DeclaredNodata){};
}

bool nodata_parse(const char *text, PixelType type, DeclaredNodata *nodata) {
    *nodata = (DeclaredNodata){};
    if (EQUAL(text, "none"))
        return true;
    char *end = NULL;
    if (type == PIXEL_I64 || type == PIXEL_U64) {
        errno = 0;
        PixelBits bits =
            type == PIXEL_I64 ? (PixelBits)strtoll(text, &end, 10) : strtoull(text, &end, 10);
        *nodata = (DeclaredNodata){.present = true, .matches = {true, bits}};
        return end != text && !*end && !errno && (type == PIXEL_I64 || !strchr(text, '-'));
    }
    double value = strtod(text, &end);
    *nodata = declare(value, type);
    return end != text && !*end &&
           (pixel_is_float(type) ? nodata->matches.present || isnan(value)
                                 : nodata->matches.present && value == trunc(value));
}

bool band_is_alpha(GDALRasterBandH band) {
    return GDALGetBandNumber(band) > 1 && GDALGetRasterColorInterpretation(band) == GCI_AlphaBand;
}

bool band_same_scaling(const SourceBand *a, const SourceBand *b) {
    return GDALGetRasterScale(a->handle, NULL) == GDALGetRasterScale(b->handle, NULL) &&
           GDALGetRasterOffset(a->handle, NULL) == GDALGetRasterOffset(b->handle, NULL);
}

bool band_has_classes(GDALRasterBandH band) {
    GDALRasterAttributeTableH table = GDALGetDefaultRAT(band);
    return GDALGetRasterColorTable(band) || CSLCount(GDALGetRasterCategoryNames(band)) > 0 ||
           (table && GDALRATGetRowCount(table) > 0 && GDALRATGetTableType(table) == GRTT_THEMATIC);
}
