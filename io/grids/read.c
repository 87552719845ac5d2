#include "io/grids/read.h"

#include "io/gdal/delayed.h"

#include <float.h>
#include <gdal_frmts.h>
#include <math.h>
#include <ogr_srs_api.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_VALUES = 1 << 29 }; // EGM2008 at one minute has 233 million.

typedef struct {
    GDALDatasetH dataset;
    int width, height;
} GridFile;

static bool is(const char *text, const char *expected) {
    return text && strcmp(text, expected) == 0;
}

static bool has_format(const GridFile *file, const char *driver) {
    return is(GDALGetDescription(GDALGetDatasetDriver(file->dataset)), driver);
}

static bool is_one_grid(const GridFile *file, bool vertical) {
    char **parts = GDALGetMetadata(file->dataset, "SUBDATASETS"); // Two items for each.
    int bands = GDALGetRasterCount(file->dataset);
    if ((parts && parts[0] && parts[1] && parts[2]) || (vertical ? bands != 1 : bands < 2))
        return false;
    if (has_format(file, "NTv2"))
        return is(GDALGetMetadataItem(file->dataset, "GS_TYPE", NULL), "SECONDS");
    if (has_format(file, "GTX"))
        return true;
    // Where a GeoTIFF does not say AREA_OR_POINT, GDAL and PROJ assume different things.
    OGRSpatialReferenceH crs = GDALGetSpatialRef(file->dataset);
    return crs && OSRIsGeographic(crs) && GDALGetMetadataItem(file->dataset, "AREA_OR_POINT", NULL);
}

static bool read_shape(const GridFile *file, bool vertical, Grid *grid) {
    double to_map[6];
    if (GDALGetGeoTransform(file->dataset, to_map) != CE_None || to_map[2] != 0 || to_map[4] != 0 ||
        !(to_map[1] > 0) || !(to_map[5] < 0))
        return false;
    int per_node = vertical ? 1 : 2;
    if (file->width < 2 || file->height < 2 ||
        (double)file->width * file->height * per_node > MOST_VALUES)
        return false;
    double overlap = file->width * to_map[1] - 360;
    bool wraps = overlap >= -5e-9;
    *grid = (Grid){.columns = file->width + wraps,
                   .rows = file->height,
                   .values_per_node = per_node,
                   .west = to_map[0] + 0.5 * to_map[1],
                   .south = to_map[3] + (file->height - 0.5) * to_map[5],
                   .columns_per_degree = 1 / to_map[1],
                   .rows_per_degree = -1 / to_map[5],
                   .largest_shift = has_format(file, "GTX") ? 1000 : DBL_MAX};
    // PROJ wraps by the number of columns, even if that is more than a turn.
    return !wraps || (vertical && overlap < 1e-11);
}

// What turns a band of offsets into radians north (component 0) or east (1); NaN if unknown.
static double offset_factor(const GridFile *file, GDALRasterBandH band, int component) {
    const double degree = M_PI / 180;
    if (has_format(file, "NTv2"))
        return (component ? -degree : degree) / 3600;
    const char *name = GDALGetDescription(band);
    const char *unit = GDALGetRasterUnitType(band);
    const char *positive = component ? GDALGetMetadataItem(band, "positive_value", NULL) : NULL;
    if (*name && !is(name, component ? "longitude_offset" : "latitude_offset"))
        return NAN;
    double sign = *name && is(positive, "west") ? -1 : 1; // PROJ reads it only in a named band.
    if (!*unit || is(unit, "arc-second"))
        return sign * degree / 3600;
    return is(unit, "degree") ? sign * degree : NAN;
}

// PROJ rounds to single precision after the band's scale and again after the unit, and so must we:
// that moves a point by up to 20 micrometres.
static bool read_band(const GridFile *file, int component, const Grid *grid, float *values) {
    GDALRasterBandH band = GDALGetRasterBand(file->dataset, component + 1);
    bool vertical = grid->values_per_node == 1;
    double factor = vertical ? 1 : offset_factor(file, band, component);
    double scale = GDALGetRasterScale(band, NULL);
    double offset = GDALGetRasterOffset(band, NULL);
    int has_nodata = 0;
    float nodata = (float)GDALGetRasterNoDataValue(band, &has_nodata);
    int block_width = 0;
    int block_height = 0;
    GDALGetBlockSize(band, &block_width, &block_height);
    double *line = malloc((size_t)file->width * sizeof *line);
    bool good = line && !isnan(factor);
    for (int y = 0; good && y < file->height; y++) {
        if (y % block_height == 0) // Else GDAL would keep a second copy of the grid.
            GDALFlushRasterCache(band);
        good = GDALRasterIO(band, GF_Read, 0, y, file->width, 1, line, file->width, 1, GDT_Float64,
                            0, 0) == CE_None;
        size_t first = (size_t)(file->height - 1 - y) * (size_t)grid->columns;
        for (int x = 0; good && x < grid->columns; x++) {
            double stored = line[x < file->width ? x : 0];
            bool absent = has_nodata && (float)stored == nodata;
            values[(first + x) * grid->values_per_node + component] =
                absent ? NAN : (float)((float)(stored * scale + offset) * factor);
            good = vertical || !absent; // PROJ would take it for an offset.
        }
    }
    free(line);
    return good;
}

static bool read_values(const GridFile *file, Grid *grid) {
    float *values = malloc(grid_bytes(grid));
    bool good = values;
    for (int i = 0; good && i < grid->values_per_node; i++)
        good = read_band(file, i, grid, values);
    if (good)
        grid->values = values;
    else
        free(values);
    return good;
}

bool grid_read(const char *path, bool vertical, Grid *grid) {
    static const char *const DRIVERS[] = {"GTX", "NTv2", "GTiff", NULL};
    struct stat status;
    Error error;
    if (stat(path, &status) != 0 || !gdal_load(&error)) // PROJ may name a URL.
        return false;
    GDALRegister_GTX();
    GDALRegister_GTiff();
    GDALRegister_NTv2();
    // PROJ reads no sidecar files, so GDAL is told that there are none.
    const char *const siblings[] = {basename(path), NULL};
    CPLPushErrorHandler(CPLQuietErrorHandler);
    GDALDatasetH dataset = GDALOpenEx(path, GDAL_OF_RASTER, DRIVERS, NULL, siblings);
    bool good = dataset;
    if (dataset) {
        GridFile file = {dataset, GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)};
        good = is_one_grid(&file, vertical) && read_shape(&file, vertical, grid) &&
               read_values(&file, grid);
        GDALClose(dataset);
    }
    CPLPopErrorHandler();
    return good;
}
