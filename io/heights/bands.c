#include "io/heights/bands.h"

#include "core/geodesy/converter/crs_parts.h"
#include "io/gdal/delayed.h"
#include "io/heights/cells.h"
#include "io/raster/description.h"
#include "io/raster/sink.h"
#include "io/text/coordinates.h"

#include <cpl_string.h>
#include <ogr_srs_api.h>
#include <stdlib.h>

// Rows go straight into a plain GeoTIFF. Any other format or layout is copied from that at the end.
typedef struct {
    const HeightGrid *grid;
    const PointRequest *request;
    SinkRequest target; // Its name, path and format.
    char *interim;      // The GeoTIFF's path, unless it is the output.
    GDALDatasetH dataset;
} Bands;

// GeoPackage, PDF and the like hold either, but not three bands of doubles.
static bool holds_points(GDALDriverH driver) {
    const char *name = GDALGetDriverShortName(driver);
    return EQUAL(name, "KMLSUPEROVERLAY") || // Whose extensions are KML's.
           (GDALGetMetadataItem(driver, GDAL_DCAP_VECTOR, NULL) && !EQUAL(name, "netCDF"));
}

bool bands_are_asked(const PointRequest *request) {
    Error refusal;
    if (!gdal_require(&request->options, &refusal))
        return false;
    GDALDriverH driver = format_driver(request->output, request->options.format, NULL, &refusal);
    return driver && !holds_points(driver);
}

static void *open_bands(const PointSource *source, const PointRequest *request, Output *output,
                        Error *error) {
    const HeightGrid *grid = source->file;
    RasterFormat format = {
        format_driver(request->output, request->options.format, &grid->source, error),
        request->options.creation};
    if (!format.driver)
        return NULL;
    Bands *bands = CPLMalloc(sizeof *bands);
    *bands =
        (Bands){.grid = grid,
                .request = request,
                .target = {.name = request->output, .path = output_path(output), .format = format}};
    if (format.driver != format_geotiff() || CSLCount(format.options) > 0)
        bands->interim = CPLStrdup(CPLSPrintf("%s.interim.tif", bands->target.path));
    return bands;
}

static const char *band_unit(const Axis *axis) {
    if (axis_is_angle(axis))
        return axis->unit == 1 ? "degree" : axis->unit > 10 ? "radian" : "grad";
    const char *name = unit_name(axis->unit);
    return EQUAL(name, "unknown") ? CPLSPrintf("%.15g metre", axis->unit) : name;
}

static void set_crs(GDALDatasetH dataset, const char *text) {
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
    CPLPushErrorHandler(CPLQuietErrorHandler); // A local frame is no CRS.
    bool known =
        OSRSetFromUserInput(crs, EQUAL(text, FRAME_LLA.name) ? "EPSG:4326" : text) == OGRERR_NONE;
    CPLPopErrorHandler();
    GDALSetSpatialRef(dataset, known ? crs : NULL);
    OSRRelease(crs);
}

static void describe(const Bands *bands, const PointTarget *target) {
    description_copy_grid(&bands->grid->source, 0, bands->dataset);
    if (bands->request->given_crs)
        set_crs(bands->dataset, bands->request->given_crs);
    if (target->crs)
        GDALSetMetadataItem(bands->dataset, "CRS_OF_VALUES", target->crs, NULL);
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &bands->request->to->axes[i];
        GDALRasterBandH band = GDALGetRasterBand(bands->dataset, i + 1);
        GDALSetDescription(band, axis->name);
        GDALSetRasterUnitType(band, band_unit(axis));
        GDALSetRasterNoDataValue(band, NAN);
    }
}

static bool written(const Bands *bands, bool succeeded, Error *error) {
    return gdal_ok(succeeded, bands->target.name, "write", error) ||
           sink_fail_without_folder(&bands->target, error);
}

static bool begin_layer(void *sink, const PointTarget *target, Error *error) {
    static const char *const OPTIONS[] = {"INTERLEAVE=BAND", "BLOCKYSIZE=1",
                                          "PHOTOMETRIC=MINISBLACK",
                                          "@WRITE_EMPTY_TILES_SYNCHRONOUSLY=YES", NULL};
    Bands *bands = sink;
    const RasterSource *source = &bands->grid->source;
    gdal_watch();
    bands->dataset =
        GDALCreate(format_geotiff(), bands->interim ? bands->interim : bands->target.path,
                   source->width, source->height, 3, GDT_Float64, (char **)OPTIONS);
    if (bands->dataset)
        describe(bands, target);
    return written(bands, bands->dataset != NULL, error);
}

static Points planes_of(const PointBatch *batch) {
    const Cells *own = batch->reader_own;
    return points_within(((Buffer *)batch->writer_own)->data, patch_size(&own->patch));
}

static bool encode(const void *sink, PointBatch *batch, Error *error) {
    const Bands *bands = sink;
    const Cells *own = batch->reader_own;
    size_t size = patch_size(&own->patch);
    Buffer *numbers = batch_own(&batch->writer_own, sizeof *numbers, error);
    if (!numbers || !buffer_reserve(numbers, size * sizeof(Point), error))
        return false;
    Points planes = planes_of(batch);
    for (size_t i = 0; batch->count < size && i < 3 * size; i++)
        planes.x[i] = NAN;
    const uint32_t *cells = own->cells.data;
    for (size_t i = 0; i < batch->count; i++)
        points_set(planes, cells[i], points_get(batch->results, i));
    wrap_azimuths(planes.x, size, bands->request->to, PRECISION_FULL);
    return true;
}

// Whole rows are whole strips, which need not pass through GDAL's cache.
static bool write_plane(GDALRasterBandH band, Region region, double *values) {
    if (region.width < GDALGetRasterBandXSize(band))
        return GDALRasterIO(band, GF_Write, region.left, region.top, region.width, region.height,
                            values, region.width, region.height, GDT_Float64, 0, 0) == CE_None;
    for (int row = 0; row < region.height; row++)
        if (GDALWriteBlock(band, 0, region.top + row, values + (size_t)row * (size_t)region.width))
            return false;
    return true;
}

static bool write_batch(void *sink, PointBatch *batch, Error *error) {
    const Bands *bands = sink;
    const Cells *own = batch->reader_own;
    Points points = planes_of(batch);
    double *planes[] = {points.x, points.y, points.z};
    gdal_watch();
    bool ok = true;
    for (int i = 0; ok && i < 3; i++)
        ok = write_plane(GDALGetRasterBand(bands->dataset, i + 1), own->patch.region, planes[i]);
    return written(bands, ok, error);
}

static bool finish(void *sink, Error *error) {
    Bands *bands = sink;
    gdal_watch();
    GDALClose(bands->dataset);
    bands->dataset = NULL;
    char **options =
        format_options(bands->target.format, &bands->grid->source, bands->request->threads);
    bool done = sink_deliver(&bands->target, options, bands->interim, error);
    CSLDestroy(options);
    if (!done && bands->target.format.driver != format_geotiff() && !strstr(error->message, ".tif"))
        return fail(error,
                    "%s; write a .tif for three Float64 bands, or a .csv, .las or .gpkg for points",
                    error->message);
    return done;
}

static void release(PointBatch *batch) {
    if (batch->writer_own)
        buffer_free(batch->writer_own);
    free(batch->writer_own);
}

static void close_bands(void *sink) {
    Bands *bands = sink;
    if (bands->dataset)
        GDALClose(bands->dataset);
    CPLFree(bands->interim);
    CPLFree(bands);
}

const PointWriter BANDS_WRITER = {.by_path = true,
                                  .states_crs = true,
                                  .open = open_bands,
                                  .begin_layer = begin_layer,
                                  .encode = encode,
                                  .write = write_batch,
                                  .finish = finish,
                                  .release = release,
                                  .close = close_bands};
