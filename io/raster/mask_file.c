#include "io/raster/mask_file.h"

#include "io/raster/band.h"
#include "io/raster/grid.h"

#include <cpl_string.h>
#include <limits.h>
#include <math.h>

enum { CHUNK_PIXELS = 1 << 20 };

// `span` is the mask's whole side, over which the rounding of its pixel size adds up.
static bool fit_axis(double origin, double step, int span, int extent, int *offset, int *whole) {
    if (!(fabs(origin - round(origin)) < GRID_TOLERANCE && round(origin) <= 0 && round(step) >= 1 &&
          fabs(step - round(step)) * span < GRID_TOLERANCE &&
          round(origin) + round(step) * span >= extent && round(step) * span < INT_MAX))
        return false;
    *offset = -(int)round(origin);
    *whole = (int)round(step);
    return true;
}

static bool fit(MaskFile *mask, GDALDatasetH input) {
    int width = GDALGetRasterXSize(input);
    int height = GDALGetRasterYSize(input);
    int columns = GDALGetRasterXSize(mask->dataset);
    int rows = GDALGetRasterYSize(mask->dataset);
    // From the mask's pixels to the input's. Without georeferencing, they have the same extent.
    double map[6] = {0, (double)width / columns, 0, 0, 0, (double)height / rows};
    grid_map(mask->dataset, input, map);
    return fabs(map[2]) * rows + fabs(map[4]) * columns < GRID_TOLERANCE &&
           fit_axis(map[0], map[1], columns, width, &mask->left, &mask->step_x) &&
           fit_axis(map[3], map[5], rows, height, &mask->top, &mask->step_y);
}

static bool holds_values(const MaskFile *mask, Error *error) {
    PixelType type = PIXEL_U8;
    if (GDALGetRasterCount(mask->dataset) == 0)
        return true;
    GDALRasterBandH band = GDALGetRasterBand(mask->dataset, 1);
    for (int i = 0; i < mask->invalid.count && band_pixel_type(band, &type); i++) {
        DeclaredNodata parsed;
        if (!nodata_parse(CPLSPrintf("%.20g", mask->invalid.values[i]), type, &parsed))
            return fail(error, "%s: is %s, which cannot hold %.15g of --mask-values", mask->name,
                        GDALGetDataTypeName(GDALGetRasterDataType(band)), mask->invalid.values[i]);
    }
    return true;
}

bool mask_file_open(MaskFile *mask, GDALDatasetH input, Error *error) {
    gdal_watch();
    mask->dataset =
        GDALOpenEx(mask->name, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL, NULL, NULL);
    if (!gdal_opened(mask->dataset, mask->name, error) || !holds_values(mask, error))
        return false;
    int bands = GDALGetRasterCount(mask->dataset);
    if (bands != 1 && bands != GDALGetRasterCount(input))
        return fail(error, "%s: has %d bands; a mask has one, or as many as its input", mask->name,
                    bands);
    OGRSpatialReferenceH own = GDALGetSpatialRef(mask->dataset);
    if (own && GDALGetSpatialRef(input) && !crs_same(own, GDALGetSpatialRef(input)))
        return fail(error, "%s: is in another CRS than %s", mask->name, GDALGetDescription(input));
    return fit(mask, input) ||
           fail(error,
                "%s: must cover %s, on the same grid or a coarser one that is aligned with it; "
                "resample it with gdalwarp",
                mask->name, GDALGetDescription(input));
}

static bool is_ruled_out(const MaskFile *mask, double value, bool narrow) {
    bool found = value == 0 || isnan(value);
    for (int i = 0; i < mask->invalid.count; i++)
        found |= value == (narrow ? (float)mask->invalid.values[i] : mask->invalid.values[i]);
    return found;
}

// `cells` is in the mask's own pixels.
static bool read_cells(const MaskFile *mask, GDALRasterBandH band, Region cells, uint8_t *kept) {
    size_t count = (size_t)cells.width * (size_t)cells.height;
    double *values = VSI_MALLOC2_VERBOSE(count, sizeof *values);
    bool ok = values &&
              !GDALRasterIO(band, GF_Read, cells.left, cells.top, cells.width, cells.height, values,
                            cells.width, cells.height, GDT_Float64, 0, 0) &&
              !GDALRasterIO(GDALGetMaskBand(band), GF_Read, cells.left, cells.top, cells.width,
                            cells.height, kept, cells.width, cells.height, GDT_Byte, 0, 0);
    bool narrow = GDALGetRasterDataType(band) == GDT_Float32; // Its 0.1 is not a double's.
    for (size_t i = 0; ok && i < count; i++)
        kept[i] = kept[i] && !is_ruled_out(mask, values[i], narrow) ? 255 : 0;
    VSIFree(values);
    return ok;
}

static void apply_row(const uint8_t *kept, int phase, int step, uint8_t *valid, int width) {
    for (int x = 0; x < width; x++) {
        valid[x] &= *kept;
        if (++phase == step) {
            phase = 0;
            kept++;
        }
    }
}

static bool apply_part(const MaskFile *mask, GDALRasterBandH band, Region region, uint8_t *valid,
                       size_t pitch) {
    int left = region.left + mask->left;
    int top = region.top + mask->top;
    Region cells = {.left = left / mask->step_x, .top = top / mask->step_y};
    cells.width = (left + region.width - 1) / mask->step_x + 1 - cells.left;
    cells.height = (top + region.height - 1) / mask->step_y + 1 - cells.top;
    uint8_t *kept = VSI_MALLOC2_VERBOSE((size_t)cells.width, (size_t)cells.height);
    bool ok = kept && read_cells(mask, band, cells, kept);
    for (int y = 0; ok && y < region.height; y++)
        apply_row(kept + (size_t)((top + y) / mask->step_y - cells.top) * (size_t)cells.width,
                  left % mask->step_x, mask->step_x, valid + (size_t)y * pitch, region.width);
    VSIFree(kept);
    return ok;
}

bool mask_file_apply(const MaskFile *mask, int band_number, Region region, uint8_t *valid,
                     size_t pitch, Error *error) {
    GDALRasterBandH band =
        GDALGetRasterBand(mask->dataset, GDALGetRasterCount(mask->dataset) > 1 ? band_number : 1);
    // Whole strips, or else columns of whole tiles, so that a small cache decodes each once.
    int block_width = 0;
    int block_height = 0;
    GDALGetBlockSize(band, &block_width, &block_height);
    int rows = LESSER(region.height, GREATER(block_height, CHUNK_PIXELS / region.width));
    int columns = GREATER(block_width, CHUNK_PIXELS / rows / block_width * block_width);
    gdal_watch();
    bool ok = true;
    for (int y = 0; ok && y < region.height; y += rows)
        for (int x = 0; ok && x < region.width; x += columns)
            ok = apply_part(mask, band,
                            (Region){region.left + x, region.top + y,
                                     LESSER(columns, region.width - x),
                                     LESSER(rows, region.height - y)},
                            valid + (size_t)y * pitch + x, pitch);
    return gdal_ok(ok, mask->name, "read", error);
}

void mask_file_close(MaskFile *mask) {
    if (mask->dataset)
        GDALClose(mask->dataset);
    mask->dataset = NULL;
}
