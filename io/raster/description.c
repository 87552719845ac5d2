#include "io/raster/description.h"

#include "core/log.h"
#include "io/raster/envi.h"

#include <cpl_string.h>
#include <string.h>

// These are about how the input is stored.
static bool is_storage_domain(const char *domain) {
    static const char *const DOMAINS[] = {
        "IMAGE_STRUCTURE", "SUBDATASETS", "DERIVED_SUBDATASETS", "xml:VRT", "vrt_sources",
        "LocationInfo",    NULL};
    return CSLFindString((CSLConstList)DOMAINS, domain) >= 0;
}

static bool is_statistic(const char *item) {
    return STARTS_WITH_CI(item, "STATISTICS_") || STARTS_WITH(item, "TIFFTAG_MINSAMPLEVALUE=") ||
           STARTS_WITH(item, "TIFFTAG_MAXSAMPLEVALUE=") || STARTS_WITH(item, "actual_range=");
}

enum { WHOLE_RASTER = -1 };                  // In place of a band's index.
static const char BAND_NAME[] = "band name"; // In place of a domain.

static GDALMajorObjectH owner(const RasterSource *source, int band) {
    return band == WHOLE_RASTER ? source->dataset : source->bands[band].handle;
}

static char **copied_domains(GDALMajorObjectH from) {
    char **copied = CSLAddString(NULL, ""); // Not every driver lists it.
    char **domains = GDALGetMetadataDomainList(from);
    for (char **domain = domains; domain && *domain; domain++)
        if (**domain && !is_storage_domain(*domain))
            copied = CSLAddString(copied, *domain);
    CSLDestroy(domains);
    return copied;
}

// The items that lay out a netCDF file's dimensions stand or fall together.
static const char *label_name(int band, const char *domain, const char *item) {
    if (STARTS_WITH(item, "NETCDF_DIM_"))
        return "NETCDF_DIM";
    return CPLSPrintf("%d/%.200s/%.*s", band, domain, (int)LESSER(strcspn(item, "="), 200), item);
}

static bool is_disputed(const RasterSource *source, int band, const char *domain,
                        const char *item) {
    return CSLFindStringCaseSensitive(source->disputed, label_name(band, domain, item)) >= 0;
}

static void dispute(RasterSource *source, int band, const char *domain, const char *item) {
    if (!is_disputed(source, band, domain, item))
        source->disputed = CSLAddString(source->disputed, label_name(band, domain, item));
}

static void dispute_domain(RasterSource *first, const RasterSource *other, int band,
                           const char *domain) {
    if (EQUAL(domain, "RPC") || EQUAL(domain, "GEOLOCATION")) // They place the common grid.
        return;
    CSLConstList theirs = GDALGetMetadata(owner(other, band), domain);
    for (CSLConstList item = GDALGetMetadata(owner(first, band), domain); item && *item; item++)
        if (CSLFindStringCaseSensitive(theirs, *item) < 0)
            dispute(first, band, domain, *item);
}

void description_dispute(RasterSource *first, const RasterSource *other) {
    for (int band = WHOLE_RASTER; band < first->band_count; band++) {
        char **domains = copied_domains(owner(first, band));
        for (char **domain = domains; *domain; domain++)
            dispute_domain(first, other, band, *domain);
        CSLDestroy(domains);
        if (strcmp(GDALGetDescription(owner(first, band)),
                   GDALGetDescription(owner(other, band))) != 0)
            dispute(first, band, BAND_NAME, "");
    }
}

const char *description_band_name(const RasterSource *source, int band) {
    return is_disputed(source, band, BAND_NAME, "") ? "" : GDALGetDescription(owner(source, band));
}

static void copy_domain(const RasterSource *source, int band, GDALMajorObjectH to,
                        const char *domain) {
    char **kept = NULL;
    for (CSLConstList item = GDALGetMetadata(owner(source, band), domain); item && *item; item++)
        if (!is_statistic(*item) && !is_disputed(source, band, domain, *item))
            kept = CSLAddString(kept, *item);
    if (kept)
        GDALSetMetadata(to, kept, domain);
    CSLDestroy(kept);
}

static void copy_metadata(const RasterSource *source, int band, GDALMajorObjectH to) {
    char **domains = copied_domains(owner(source, band));
    for (char **domain = domains; *domain; domain++)
        copy_domain(source, band, to, *domain);
    CSLDestroy(domains);
}

void description_copy_metadata(const RasterSource *source, GDALDatasetH target, bool has_bands) {
    copy_metadata(source, WHOLE_RASTER, target);
    envi_select_fields(source, target, has_bands);
    if (has_bands && !source->request.band_count)
        return;
    // These have an entry for each of the input's bands.
    char **kept = NULL;
    for (CSLConstList item = GDALGetMetadata(target, NULL); item && *item; item++)
        if (!STARTS_WITH(*item, "NETCDF_DIM_") && !STARTS_WITH(*item, "NODATA_VALUES=") &&
            !STARTS_WITH(*item, "Band_"))
            kept = CSLAddString(kept, *item);
    GDALSetMetadata(target, kept, NULL);
    CSLDestroy(kept);
}

static void move_row(GDALDatasetH dataset, const char *domain, const char *key, int first_row) {
    const char *row = GDALGetMetadataItem(dataset, key, domain);
    if (row && first_row)
        GDALSetMetadataItem(dataset, key, CPLSPrintf("%.17g", CPLAtof(row) - first_row), domain);
}

static void copy_control_points(GDALDatasetH from, int first_row, GDALDatasetH to) {
    int count = GDALGetGCPCount(from);
    GDAL_GCP *points = GDALDuplicateGCPs(count, GDALGetGCPs(from));
    for (int i = 0; i < count; i++)
        points[i].dfGCPLine -= first_row;
    GDALSetGCPs2(to, count, points, GDALGetGCPSpatialRef(from));
    GDALDeinitGCPs(count, points);
    CPLFree(points);
}

void description_copy_grid(const RasterSource *source, int first_row, GDALDatasetH to) {
    GDALDatasetH from = source->dataset;
    copy_domain(source, WHOLE_RASTER, to, "RPC");
    move_row(to, "RPC", "LINE_OFF", first_row);
    move_row(to, "GEOLOCATION", "LINE_OFFSET", first_row);
    double grid[6];
    bool has_grid = GDALGetGeoTransform(from, grid) == CE_None;
    int points = GDALGetGCPCount(from);
    if (points > 0 && !has_grid) {
        copy_control_points(from, first_row, to);
        return;
    }
    if (points > 0)
        log_note("%s: has both a geotransform and GCPs; the output keeps the geotransform",
                 source->name);
    if (has_grid && first_row) {
        grid[0] += first_row * grid[2];
        grid[3] += first_row * grid[5];
    }
    if (has_grid)
        GDALSetGeoTransform(to, grid);
    if (GDALGetSpatialRef(from))
        GDALSetSpatialRef(to, GDALGetSpatialRef(from));
}

void description_set_nodata(GDALRasterBandH band, DeclaredNodata nodata) {
    if (!nodata.present)
        return;
    if (GDALGetRasterDataType(band) == GDT_Int64)
        GDALSetRasterNoDataValueAsInt64(band, (int64_t)nodata.matches.bits);
    else if (GDALGetRasterDataType(band) == GDT_UInt64)
        GDALSetRasterNoDataValueAsUInt64(band, nodata.matches.bits);
    else
        GDALSetRasterNoDataValue(band, nodata.value);
}

static void copy_column(GDALRasterAttributeTableH from, int column, GDALRasterAttributeTableH to) {
    GDALRATFieldType type = GDALRATGetTypeOfCol(from, column);
    int added = GDALRATGetColumnCount(to);
    GDALRATCreateColumn(to, GDALRATGetNameOfCol(from, column), type,
                        GDALRATGetUsageOfCol(from, column));
    for (int row = 0; row < GDALRATGetRowCount(from); row++)
        if (type == GFT_Real)
            GDALRATSetValueAsDouble(to, row, added, GDALRATGetValueAsDouble(from, row, column));
        else
            GDALRATSetValueAsString(to, row, added, GDALRATGetValueAsString(from, row, column));
}

// A column that counts pixels is a histogram of the input.
static void copy_attributes(GDALRasterAttributeTableH from, GDALRasterBandH band) {
    GDALRasterAttributeTableH to = GDALCreateRasterAttributeTable();
    GDALRATSetTableType(to, GDALRATGetTableType(from));
    double first = 0;
    double step = 0;
    if (GDALRATGetLinearBinning(from, &first, &step))
        GDALRATSetLinearBinning(to, first, step);
    for (int column = 0; column < GDALRATGetColumnCount(from); column++)
        if (GDALRATGetUsageOfCol(from, column) != GFU_PixelCount)
            copy_column(from, column, to);
    if (GDALRATGetRowCount(to) > 0)
        GDALSetDefaultRAT(band, to);
    GDALDestroyRasterAttributeTable(to);
}

static void copy_colours(GDALColorTableH colours, GDALRasterBandH to) {
    GDALDataType type = GDALGetRasterDataType(to);
    if (GDALGetRasterCount(GDALGetBandDataset(to)) <= 2 && GDALGetBandNumber(to) == 1 &&
        (type == GDT_Byte || type == GDT_UInt16))
        GDALSetRasterColorTable(to, colours);
    else
        log_note("the colour table is left out: a GeoTIFF holds one only for a single band of Byte "
                 "or UInt16");
}

void description_copy_meaning(GDALRasterBandH from, GDALRasterBandH to) {
    if (GDALGetRasterScale(from, NULL) != 1 || GDALGetRasterOffset(from, NULL) != 0) {
        GDALSetRasterScale(to, GDALGetRasterScale(from, NULL));
        GDALSetRasterOffset(to, GDALGetRasterOffset(from, NULL));
    }
    if (*GDALGetRasterUnitType(from))
        GDALSetRasterUnitType(to, GDALGetRasterUnitType(from));
    if (GDALGetRasterColorTable(from))
        copy_colours(GDALGetRasterColorTable(from), to);
    if (GDALGetRasterCategoryNames(from))
        GDALSetRasterCategoryNames(to, GDALGetRasterCategoryNames(from));
    if (GDALGetDefaultRAT(from))
        copy_attributes(GDALGetDefaultRAT(from), to);
}

void description_copy_identity(const RasterSource *source, int band, GDALRasterBandH to) {
    copy_metadata(source, band, to);
    if (*description_band_name(source, band))
        GDALSetDescription(to, description_band_name(source, band));
    GDALColorInterp colour = GDALGetRasterColorInterpretation(source->bands[band].handle);
    if (colour != GCI_Undefined && colour != GCI_PaletteIndex &&
        colour != GDALGetRasterColorInterpretation(to))
        GDALSetRasterColorInterpretation(to, colour);
}
