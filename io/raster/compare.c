#include "io/raster/compare.h"

#include "io/raster/grid.h"

#include <cpl_string.h>
#include <math.h>
#include <string.h>

typedef struct {
    GDALRasterBandH band;
    GDALDataType type; // Eight bytes wide.
    double *values;
    uint8_t *valid;
} Row;

static Row row_open(GDALRasterBandH band, GDALDataType stored) {
    size_t width = (size_t)GDALGetRasterBandXSize(band);
    return (Row){band, stored == GDT_Int64 || stored == GDT_UInt64 ? stored : GDT_Float64,
                 CPLCalloc(width, sizeof(double)), CPLCalloc(width, 1)};
}

static bool row_read(Row *row, int y) {
    int width = GDALGetRasterBandXSize(row->band);
    if (GDALRasterIO(row->band, GF_Read, 0, y, width, 1, row->values, width, 1, row->type, 0, 0) ||
        GDALRasterIO(GDALGetMaskBand(row->band), GF_Read, 0, y, width, 1, row->valid, width, 1,
                     GDT_Byte, 0, 0))
        return false;
    for (int x = 0; row->type == GDT_Float64 && x < width; x++)
        row->valid[x] = isnan(row->values[x]) ? 0 : row->valid[x];
    return true;
}

static void row_close(Row *row) {
    CPLFree(row->values);
    CPLFree(row->valid);
}

static bool same_value(const Row *a, const Row *b, int x) {
    return a->type == GDT_Float64 ? a->values[x] == b->values[x]
                                  : ((uint64_t *)a->values)[x] == ((uint64_t *)b->values)[x];
}

// Whether a pixel that GDAL's mask of the copy takes for valid is still marked in another way.
static bool stays_marked(const Row *a, const Row *b, int x, Losses *losses) {
    int flags = GDALGetMaskFlags(a->band);
    if (flags & GMF_ALPHA)
        return losses->lacks_alpha_label = true; // That band is compared like any other.
    // A picture's transparent colour hides a pixel only where all bands have it.
    if (flags == GMF_NODATA && GDALGetMaskFlags(b->band) == (GMF_NODATA | GMF_PER_DATASET) &&
        same_value(a, b, x) && b->values[x] == GDALGetRasterNoDataValue(b->band, NULL))
        return losses->joins_nodata = true;
    losses->lacks_mask = !(flags & GMF_NODATA);
    return false;
}

static const char *row_difference(Row *a, Row *b, int y, bool upside_down, Losses *losses) {
    if (!row_read(a, y) || !row_read(b, upside_down ? GDALGetRasterBandYSize(a->band) - 1 - y : y))
        return "pixels";
    for (int x = 0, width = GDALGetRasterBandXSize(a->band); x < width; x++) {
        if (a->valid[x] ? !b->valid[x] : b->valid[x] && !stays_marked(a, b, x, losses))
            return upside_down ? "south-up rows or nodata" : "nodata or mask";
        if (a->valid[x] && !same_value(a, b, x))
            return upside_down ? "south-up rows or exact values" : "exact values";
    }
    return NULL;
}

// Row by row across the bands, so that an interleaved block is decoded once.
static const char *pixel_difference(Row *rows, int count, bool upside_down, Losses *losses) {
    const char *lost = NULL;
    for (int y = 0; !lost && y < GDALGetRasterBandYSize(rows->band); y++)
        for (int i = 0; !lost && i < count; i++)
            lost = row_difference(&rows[i], &rows[count + i], y, upside_down, losses);
    return lost;
}

// Some formats keep these as Float32.
static bool is_close(double a, double b) {
    return fabs(a - b) <= 1e-7 * fabs(a);
}

static bool is_signed_byte(GDALRasterBandH band) {
    return GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE") != NULL;
}

static const char *band_difference(GDALRasterBandH a, GDALRasterBandH b, bool lossy) {
    if (is_signed_byte(a) != is_signed_byte(b) ||
        (lossy &&
         GDALDataTypeIsConversionLossy(GDALGetRasterDataType(a), GDALGetRasterDataType(b))))
        return "type";
    if (!is_close(GDALGetRasterScale(a, NULL), GDALGetRasterScale(b, NULL)) ||
        !is_close(GDALGetRasterOffset(a, NULL), GDALGetRasterOffset(b, NULL)))
        return "scale and offset";
    bool unmasked = GDALGetMaskFlags(a) != GMF_ALL_VALID && GDALGetMaskFlags(b) == GMF_ALL_VALID;
    return lossy && unmasked ? "nodata or mask" : NULL;
}

static const char *place_difference(GDALDatasetH original, GDALDatasetH copy, bool upside_down) {
    const char *lost = grid_difference(original, copy, upside_down);
    return lost && strcmp(lost, "CRS") == 0 && !GDALGetSpatialRef(copy) ? NULL : lost;
}

// The copy's bands stand for the original's from index `first` on.
static const char *difference(GDALDatasetH original, int first, GDALDatasetH copy, bool lossy,
                              Losses *losses) {
    // A format may store a south-up raster north-up, which only the values can confirm.
    bool upside_down = !lossy && !place_difference(original, copy, true);
    const char *lost = upside_down ? NULL : place_difference(original, copy, false);
    losses->lacks_crs |= GDALGetSpatialRef(original) && !GDALGetSpatialRef(copy);
    if (!lost && GDALGetMetadata(original, "RPC") && !GDALGetMetadata(copy, "RPC"))
        lost = "RPCs";
    int count = GDALGetRasterCount(copy);
    Row *rows = CPLCalloc(2 * (size_t)count, sizeof *rows);
    for (int i = 0; !lost && i < count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(original, first + i + 1);
        rows[i] = row_open(band, GDALGetRasterDataType(band));
        rows[count + i] = row_open(GDALGetRasterBand(copy, i + 1), GDALGetRasterDataType(band));
        lost = band_difference(band, rows[count + i].band, lossy);
        losses->lacks_colours |=
            GDALGetRasterColorTable(band) && !GDALGetRasterColorTable(rows[count + i].band);
    }
    if (!lost && !lossy)
        lost = pixel_difference(rows, count, upside_down, losses);
    for (int i = 0; i < 2 * count; i++)
        row_close(&rows[i]);
    CPLFree(rows);
    return lost;
}

static GDALDatasetH open_copy(const char *name) {
    return name ? GDALOpenEx(name, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL, NULL, NULL) : NULL;
}

// Zarr lists its arrays of coordinates too, and in any order.
static const char *subdataset_name(CSLConstList items, int number) {
    for (CSLConstList item = items; item && *item; item++) {
        const char *name = CPLParseNameValue(*item, NULL);
        if (name && STARTS_WITH(name, "ZARR:") &&
            EQUAL(CPLGetFilename(name), CPLSPrintf("Band%d", number)))
            return name;
    }
    return CSLFetchNameValue(items, CPLSPrintf("SUBDATASET_%d_NAME", number));
}

// netCDF and Zarr make an array of each band.
static const char *subdataset_difference(GDALDatasetH original, GDALDatasetH copy, bool lossy,
                                         Losses *losses) {
    CSLConstList names = GDALGetMetadata(copy, "SUBDATASETS");
    const char *lost = NULL;
    for (int i = 0; !lost && i < GDALGetRasterCount(original); i++) {
        GDALDatasetH part = open_copy(subdataset_name(names, i + 1));
        if (!part)
            return "bands";
        lost =
            GDALGetRasterCount(part) == 1 ? difference(original, i, part, lossy, losses) : "bands";
        GDALClose(part);
    }
    return lost;
}

Losses compare_copy(GDALDatasetH original, const char *path, bool lossy) {
    GDALDatasetH copy = open_copy(path);
    if (!copy)
        return (Losses){.misstated = "pixels"};
    Losses losses = {};
    const char *lost = GDALGetRasterCount(copy) == GDALGetRasterCount(original)
                           ? difference(original, 0, copy, lossy, &losses)
                           : subdataset_difference(original, copy, lossy, &losses);
    GDALClose(copy);
    losses.misstated = lost;
    return losses;
}
