#include "io/heights/heights.h"

#include "io/gdal/delayed.h"
#include "io/heights/bands.h"
#include "io/heights/cells.h"
#include "io/paths.h"
#include "io/text/names.h"

#include <cpl_string.h>
#include <errno.h>
#include <ogr_srs_api.h>

static bool place(HeightGrid *grid, Error *error) {
    const RasterSource *source = &grid->source;
    if (GDALGetGeoTransform(source->dataset, grid->transform) == CE_None)
        return true;
    bool warps = GDALGetGCPCount(source->dataset) > 0 || GDALGetMetadata(source->dataset, "RPC") ||
                 GDALGetMetadata(source->dataset, "GEOLOCATION");
    return fail(error, "%s: has no geotransform to place its cells; %s", source->name,
                warps ? "put it on a map grid with gdalwarp"
                      : "give it one with gdal_translate -a_ullr");
}

static bool open_source(HeightGrid *grid, Input *input, Error *error) {
    static const int FIRST_BAND = 1;
    const InputFacts *facts = input_facts(input);
    // An SRTM tile is placed by its name, so GDAL must see that.
    bool spools =
        (facts->is_stream || path_is_standard(facts->path)) && !strcasestr(facts->path, ".hgt.gz");
    SourceRequest request = {.name = spools ? input_as_file(input, error) : facts->path,
                             .shown_name = facts->name,
                             .threads = grid->request->threads,
                             .open_options = grid->request->options.open,
                             .bands = &FIRST_BAND,
                             .band_count = 1};
    // Otherwise most GeoTIFFs hide their vertical datum.
    if (!CPLGetConfigOption("GTIFF_REPORT_COMPD_CS", NULL))
        CPLSetThreadLocalConfigOption("GTIFF_REPORT_COMPD_CS", "YES");
    if (!request.name)
        return false;
    if (source_open(&grid->source, request, error))
        return true;
    if (grid->source.dataset)
        return false;
    bool unknown = strstr(error->message, "not recognized as");
    if (facts->unreadable && (unknown || !(facts->is_folder || strchr(facts->path, ':'))))
        return fail(error, "%s: cannot read: %s", facts->name, strerror(facts->unreadable));
    if (!unknown || strstr(error->message, "inside it"))
        return false;
    return fail(error, "%s: is not text, LAS, .npy or a format that GDAL reads", facts->name);
}

static void close_grid(void *file) {
    HeightGrid *grid = file;
    source_close(&grid->source);
    patch_free(&grid->panel);
    CPLFree(grid->crs);
    CPLFree(grid);
}

static void *open_grid(Input *input, const PointRequest *request, Error *error) {
    if (!gdal_require(&request->options, error))
        return NULL;
    HeightGrid *grid = CPLMalloc(sizeof *grid);
    *grid = (HeightGrid){.request = request};
    if (!open_source(grid, input, error) || !place(grid, error)) {
        close_grid(grid);
        return NULL;
    }
    grid->scale = GDALGetRasterScale(grid->source.bands->handle, NULL);
    grid->offset = GDALGetRasterOffset(grid->source.bands->handle, NULL);
    cells_plan(grid);
    return grid;
}

static const char *const *files(const void *file) {
    return (const char *const *)((const HeightGrid *)file)->source.files;
}

static bool open_layer(void *file, int, PointLayer *layer, Error *error) {
    static const char *const WKT2[] = {"FORMAT=WKT2_2019", NULL};
    HeightGrid *grid = file;
    OGRSpatialReferenceH crs = GDALGetSpatialRef(grid->source.dataset);
    if (!crs)
        return true;
    gdal_watch();
    bool exported = OSRExportToWktEx(crs, &grid->crs, WKT2) == OGRERR_NONE;
    layer->crs = grid->crs;
    layer->epoch = OSRGetCoordinateEpoch(crs);
    return gdal_ok(exported, grid->source.name, "read its CRS", error);
}

static bool find_height_unit(HeightGrid *grid, Error *error) {
    const PointRequest *request = grid->request;
    const char *text = GDALGetRasterUnitType(grid->source.bands->handle);
    grid->height_unit = request->height_unit;
    if (grid->height_unit != 0 || !*text || EQUAL(text, "unknown") || EQUAL(text, "unspecified"))
        return true;
    const char *label = CPLSPrintf("h %.200s", text);
    ColumnName name = column_name_read((Span){label, label + strlen(label)}, &FRAME_LLA);
    if (name.axis != 2 || name.unit == 0 || name.unit_is_angle)
        return fail(error,
                    "%s: band 1 is in \"%s\", which is no known length; if it holds heights, give "
                    "--height-unit",
                    grid->source.name, text);
    OGRSpatialReferenceH crs = GDALGetSpatialRef(grid->source.dataset);
    bool vertical = crs && OSRIsVertical(crs);
    double expected =
        vertical ? OSRGetTargetLinearUnits(crs, "VERT_CS", NULL) : request->from->axes[0].unit;
    grid->height_unit = column_name_unit(&name, expected);
    return !vertical || grid->height_unit == expected ||
           fail(error, "%s: band 1 is in %s, but its CRS has heights in %s; give --height-unit",
                grid->source.name, unit_title(name.unit, false), unit_title(expected, false));
}

static ReadResult read_batch(void *file, PointBatch *batch, Error *error) {
    HeightGrid *grid = file;
    bool first = grid->panel.region.width == 0;
    return first && !find_height_unit(grid, error) ? READ_FAILED : cells_read(grid, batch, error);
}

static PointContents contents(const void *file) {
    const HeightGrid *grid = file;
    return (PointContents){.has_heights = true, .height_unit = grid->height_unit};
}

static void locate(const void *file, const PointBatch *batch, size_t index, Error *error) {
    const HeightGrid *grid = file;
    const Cells *own = batch->reader_own;
    Region region = own->patch.region;
    int cell = (int)((const uint32_t *)own->cells.data)[index];
    error_set(error, error->status, "%s: row %d, column %d: %s", grid->source.name,
              region.top + cell / region.width, region.left + cell % region.width, error->message);
}

// Whatever no other kind reads.
static bool reads(Input *, const PointRequest *) {
    return true;
}

static const PointReader READER = {.open = open_grid,
                                   .files = files,
                                   .open_layer = open_layer,
                                   .read = read_batch,
                                   .contents = contents,
                                   .decode = cells_decode,
                                   .locate = locate,
                                   .release = cells_release,
                                   .close = close_grid};

const PointFormat RASTER_FORMAT = {.title = "a raster",
                                   .needs_crs = true,
                                   .reads = reads,
                                   .writes = bands_are_asked,
                                   .reader = &READER,
                                   .rewriter = &BANDS_WRITER};
