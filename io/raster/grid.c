#include "io/raster/grid.h"

#include <cpl_string.h>
#include <math.h>
#include <ogr_srs_api.h>
#include <string.h>

bool crs_same(OGRSpatialReferenceH first, OGRSpatialReferenceH second) {
    static const char *const OPTIONS[] = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", NULL};
    if (!first || !second)
        return first == second;
    if (OSRIsSameEx(first, second, OPTIONS))
        return true;
    // Many formats keep the definition, but not its names or the order of its axes.
    char *texts[2] = {NULL, NULL};
    CPLPushErrorHandler(CPLQuietErrorHandler);
    bool same = OSRExportToProj4(first, &texts[0]) == OGRERR_NONE &&
                OSRExportToProj4(second, &texts[1]) == OGRERR_NONE && *texts[0] &&
                strcmp(texts[0], texts[1]) == 0;
    CPLPopErrorHandler();
    CPLFree(texts[0]);
    CPLFree(texts[1]);
    return same;
}

bool grid_map(GDALDatasetH from, GDALDatasetH to, double map[6]) {
    double own[6];
    double grid[6];
    double inverse[6];
    if (GDALGetGeoTransform(from, own) != CE_None || GDALGetGeoTransform(to, grid) != CE_None ||
        !GDALInvGeoTransform(grid, inverse))
        return false;
    GDALComposeGeoTransforms(own, inverse, map);
    return true;
}

static bool same_corners(GDALDatasetH model, GDALDatasetH other, bool upside_down) {
    double grid[6];
    double other_grid[6];
    double inverse[6];
    if (GDALGetGeoTransform(model, grid) != CE_None || !GDALInvGeoTransform(grid, inverse))
        return !upside_down;
    GDALGetGeoTransform(other, other_grid);
    double height = GDALGetRasterYSize(model);
    for (int corner = 0; corner < 4; corner++) {
        double column = corner & 1 ? GDALGetRasterXSize(model) : 0;
        double row = corner & 2 ? height : 0;
        double x = 0;
        double y = 0;
        GDALApplyGeoTransform(other_grid, column, upside_down ? height - row : row, &x, &y);
        GDALApplyGeoTransform(inverse, x, y, &x, &y);
        if (!(hypot(x - column, y - row) < GRID_TOLERANCE))
            return false;
    }
    return true;
}

static bool same_control_points(GDALDatasetH model, GDALDatasetH other) {
    int count = GDALGetGCPCount(model);
    if (count == 0)
        return true;
    if (GDALGetGCPCount(other) != count ||
        !crs_same(GDALGetGCPSpatialRef(model), GDALGetGCPSpatialRef(other)))
        return false;
    const GDAL_GCP *a = GDALGetGCPs(model);
    const GDAL_GCP *b = GDALGetGCPs(other);
    for (int i = 0; i < count; i++, a++, b++)
        if (hypot(a->dfGCPPixel - b->dfGCPPixel, a->dfGCPLine - b->dfGCPLine) > GRID_TOLERANCE ||
            hypot(a->dfGCPX - b->dfGCPX, a->dfGCPY - b->dfGCPY) >
                1e-9 * hypot(a->dfGCPX, a->dfGCPY))
            return false;
    return true;
}

const char *grid_difference(GDALDatasetH model, GDALDatasetH other, bool upside_down) {
    if (GDALGetRasterXSize(model) != GDALGetRasterXSize(other) ||
        GDALGetRasterYSize(model) != GDALGetRasterYSize(other))
        return "size";
    if (!same_corners(model, other, upside_down))
        return "geotransform (origin, pixel size, rotation or row order)";
    if (!same_control_points(model, other))
        return "GCPs";
    OGRSpatialReferenceH crs = GDALGetSpatialRef(model);
    return crs && !crs_same(crs, GDALGetSpatialRef(other)) ? "CRS" : NULL;
}
