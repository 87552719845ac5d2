#include "io/raster/source.h"

#include "io/gdal/files.h"
#include "io/gdal/siblings.h"
#include "io/raster/decoders.h"
#include "io/raster/plain_read.h"

#include <cpl_string.h>
#include <math.h>
#include <ogr_srs_api.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

// GDAL's pool also encodes, and the allocator keeps what each of its threads has used.
enum { MOST_DECODERS = 10 };

static bool structure_is(GDALMajorObjectH object, const char *key, const char *value) {
    const char *found = GDALGetMetadataItem(object, key, "IMAGE_STRUCTURE");
    return found && EQUAL(found, value);
}

static bool is_geotiff(GDALDatasetH dataset) {
    return EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), "GTiff");
}

static Masks masks_of(GDALRasterBandH band) {
    int flags = GDALGetMaskFlags(band);
    if (flags == GMF_NODATA || flags & (GMF_ALL_VALID | GMF_ALPHA))
        return MASKS_NONE;
    return flags & GMF_PER_DATASET ? MASKS_SHARED : MASKS_PER_BAND;
}

// An alpha band is read in the type of the others.
static bool inspect_band(RasterSource *source, int index, Error *error) {
    SourceBand *band = &source->bands[index];
    band->is_alpha = index > 0 && band_is_alpha(band->handle);
    if (band->is_alpha) {
        source->alpha = index;
        return true;
    }
    GDALDataType stored = band_data_type(band->handle);
    PixelType type = PIXEL_U8;
    if (!band_pixel_type(band->handle, &type))
        return fail(error, "%s: band %d is %s, %s", source->name, band->number,
                    GDALGetDataTypeName(stored),
                    GDALDataTypeIsComplex(stored)
                        ? "and complex values have no order; take their amplitude instead"
                        : "which is not supported; convert it with gdal_translate -ot Float32");
    if (index > 0 && type != source->type)
        return fail(error, "%s: bands %d and %d differ in type; take each type apart with -b",
                    source->name, source->bands[0].number, band->number);
    source->type = type;
    source->gdal_type = stored;
    Masks masks = masks_of(band->handle);
    source->masks = index == 0 || masks == source->masks ? masks : MASKS_PER_BAND;
    band->nodata = band_nodata(band->handle, type);
    const char *text = source->request.nodata;
    return !text || nodata_parse(text, type, &band->nodata) ||
           fail(error, "%s: is %s, which cannot hold the nodata value %s", source->name,
                GDALGetDataTypeName(stored), text);
}

static bool choose_bands(RasterSource *source, Error *error) {
    const SourceRequest *request = &source->request;
    int available = GDALGetRasterCount(source->dataset);
    int wanted = request->band_count ? request->band_count : available;
    source->bands = calloc((size_t)wanted, sizeof *source->bands);
    if (!source->bands)
        return fail_memory(error);
    for (int number = 1; number <= available; number++)
        if (band_is_alpha(GDALGetRasterBand(source->dataset, number)))
            source->unused_alpha = number;
    for (int i = 0; i < wanted; i++) {
        int number = request->band_count ? request->bands[i] : i + 1;
        if (number > available)
            return fail(error, "%s: has no band %d, only %d", source->name, number, available);
        GDALRasterBandH handle = GDALGetRasterBand(source->dataset, number);
        if (request->without_alpha && i > 0 && band_is_alpha(handle))
            continue;
        source->bands[source->band_count] = (SourceBand){.number = number, .handle = handle};
        if (!inspect_band(source, source->band_count++, error))
            return false;
    }
    if (source->alpha >= 0)
        source->unused_alpha = 0;
    return true;
}

static bool add_masks(RasterSource *source, Error *error) {
    MaskFile *file = &source->mask_file;
    source->has_own_masks = source->masks != MASKS_NONE;
    if (source->unused_alpha || file->name)
        source->masks = GREATER(source->masks, MASKS_SHARED);
    if (!file->name)
        return true;
    if (!mask_file_open(file, source->dataset, error))
        return false;
    if (GDALGetRasterCount(file->dataset) > 1)
        source->masks = MASKS_PER_BAND;
    char **files = files_of(file->dataset);
    source->files = CSLInsertStrings(source->files, -1, files);
    CSLDestroy(files);
    return true;
}

// The unit of x in degrees of longitude, or 0 where x is something else.
static double degrees_per_unit(GDALDatasetH dataset) {
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
    if (crs)
        return OSRIsGeographic(crs) ? OSRGetAngularUnits(crs, NULL) * 180 / M_PI : 0;
    for (CSLConstList item = GDALGetMetadata(dataset, NULL); item && *item; item++)
        if (strstr(*item, "#units=degrees_east"))
            return 1;
    return 0;
}

static double pixel_degrees(GDALDatasetH dataset) {
    double grid[6];
    if (GDALGetGeoTransform(dataset, grid) != CE_None || grid[2] != 0 || grid[4] != 0)
        return 0;
    return fabs(grid[1]) * degrees_per_unit(dataset);
}

static bool refuse_empty(const RasterSource *source, Error *error) {
    CSLConstList items = GDALGetMetadata(source->dataset, "SUBDATASETS");
    if (!items)
        return fail(error, "%s: has no raster bands", source->name);
    error_set(error, STATUS_FAILED, "%s: holds subdatasets; name one as the input:", source->name);
    for (int i = 1;; i++) {
        const char *name = CSLFetchNameValue(items, CPLSPrintf("SUBDATASET_%d_NAME", i));
        if (!name)
            return false;
        error_set(error, STATUS_FAILED, "%s\n  %s", error->message, name);
    }
}

static bool inspect(RasterSource *source, Error *error) {
    GDALDatasetH dataset = source->dataset;
    if (GDALGetRasterCount(dataset) == 0)
        return refuse_empty(source, error);
    if (!choose_bands(source, error))
        return false;
    source->width = GDALGetRasterXSize(dataset);
    source->height = GDALGetRasterYSize(dataset);
    GDALGetBlockSize(source->bands[0].handle, &source->block_width, &source->block_height);
    source->is_geotiff = is_geotiff(dataset);
    source->pixel_interleaved = structure_is(dataset, "INTERLEAVE", "PIXEL");
    source->pixel_degrees = pixel_degrees(dataset);
    source->files = CSLAddString(files_of(dataset), source->request.name);
    if (!add_masks(source, error))
        return false;
    source->plain = plain_reader_open(source);
    return true;
}

static GDALDatasetH open_dataset(const RasterSource *source) {
    const SourceRequest *request = &source->request;
    // The @ spares drivers that lack the option a warning.
    char **options = CSLDuplicate(request->open_options);
    if (gdal_is_shared())
        options = CSLSetNameValue(options, "NUM_THREADS", NULL);
    if (!CSLFetchNameValue(options, "NUM_THREADS"))
        options =
            CSLAppendPrintf(options, "@NUM_THREADS=%d", LESSER(request->threads, MOST_DECODERS));
    char **siblings = request->is_among_many ? siblings_of(source->path) : NULL;
    GDALDatasetH dataset = GDALOpenEx(source->path, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL,
                                      (const char *const *)options, (const char *const *)siblings);
    CSLDestroy(siblings);
    CSLDestroy(options);
    return dataset;
}

static bool is_compressed(GDALDatasetH dataset) {
    return GDALGetMetadataItem(dataset, "COMPRESSION", "IMAGE_STRUCTURE") != NULL;
}

// GDAL 3.6's threads fail on separate bands, and read the unwritten blocks of a 64-bit integer band
// as 0, not as nodata. Without compression they have nothing to decode.
static bool reads_better_alone(GDALDatasetH dataset) {
    if (!is_geotiff(dataset) || GDALGetRasterCount(dataset) == 0)
        return false;
    GDALDataType type = GDALGetRasterDataType(GDALGetRasterBand(dataset, 1));
    bool separate = GDALGetRasterCount(dataset) > 1 && structure_is(dataset, "INTERLEAVE", "BAND");
    return !is_compressed(dataset) || type == GDT_Int64 || type == GDT_UInt64 ||
           (separate && GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 8, 0));
}

static bool add_decoders(RasterSource *source, int threads, Error *error) {
    if (!source->request.is_only_input || source->request.threads == threads ||
        !is_compressed(source->dataset) || source->pixel_interleaved)
        return true;
    source->decoders = calloc(MOST_DECODERS, sizeof *source->decoders);
    source->decoder_count = source->decoders ? LESSER(threads, MOST_DECODERS) : 0;
    return source->decoders || fail_memory(error);
}

// A VRT opens its parts itself, so only a setting can give them threads.
static bool parts_take_threads(const RasterSource *source) {
    if (!source->request.is_only_input || source->request.threads == 1 ||
        !EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(source->dataset)), "VRT"))
        return false;
    static const char *const GEOTIFF[] = {"GTiff", NULL};
    bool take = source->type != PIXEL_I64 && source->type != PIXEL_U64;
    CPLPushErrorHandler(CPLQuietErrorHandler); // Reading reports a bad part.
    for (char **file = source->files; take && *file; file++) {
        take = !STARTS_WITH(*file, "/vsi"); // Another look would be slow.
        GDALDatasetH part = take ? GDALOpenEx(*file, GDAL_OF_RASTER, GEOTIFF, NULL, NULL) : NULL;
        if (part) {
            take = !reads_better_alone(part);
            GDALClose(part);
        }
    }
    CPLPopErrorHandler();
    return take;
}

int sources_affordable(void) {
    enum { SPARE = 32, PER_SOURCE = 4, MOST = 256 }; // Each may have sidecars and a mask.
    struct rlimit limit = {};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (int)LESSER((limit.rlim_cur - LESSER(limit.rlim_cur, SPARE)) / PER_SOURCE, MOST);
}

bool source_is_stream(const char *name) {
    struct stat file;
    return strcmp(name, "-") == 0 || (stat(name, &file) == 0 && S_ISFIFO(file.st_mode));
}

// Most raster formats must seek.
static bool spool_if_stream(RasterSource *source, Error *error) {
    source->path = source->request.name;
    if (!source_is_stream(source->path))
        return true;
    source->stream = input_open(source->path, error);
    source->path = source->stream ? input_as_file(source->stream, error) : NULL;
    return source->path;
}

bool source_open(RasterSource *source, SourceRequest request, Error *error) {
    const char *name = strcmp(request.name, "-") == 0 ? "standard input" : request.name;
    name = request.shown_name ? request.shown_name : name;
    request.threads = gdal_is_shared() ? 1 : request.threads;
    *source = (RasterSource){.request = request,
                             .name = name,
                             .alpha = -1,
                             .mask_file = {.name = request.mask, .invalid = request.mask_values}};
    if (!spool_if_stream(source, error))
        return false;
    gdal_watch();
    source->dataset = open_dataset(source);
    if (source->dataset && request.threads > 1 && reads_better_alone(source->dataset)) {
        GDALClose(source->dataset);
        source->request.threads = 1;
        source->dataset = open_dataset(source);
    }
    if (!gdal_opened(source->dataset, name, error) || !inspect(source, error))
        return false;
    source->parts_take_threads = parts_take_threads(source);
    return gdal_ok(true, name, "read", error) && add_decoders(source, request.threads, error);
}

void source_suspend(RasterSource *source) {
    if (source->dataset)
        GDALClose(source->dataset);
    source->dataset = NULL;
    plain_reader_close(source->plain);
    source->plain = NULL;
    mask_file_close(&source->mask_file);
}

bool source_resume(RasterSource *source, Error *error) {
    gdal_watch();
    source->dataset = open_dataset(source);
    for (int i = 0; source->dataset && i < source->band_count; i++)
        source->bands[i].handle = GDALGetRasterBand(source->dataset, source->bands[i].number);
    return gdal_ok(source->dataset != NULL, source->name, "open", error) &&
           (!source->mask_file.name || mask_file_open(&source->mask_file, source->dataset, error));
}

void source_close(RasterSource *source) {
    source_suspend(source);
    for (int i = 0; i < source->decoder_count; i++)
        if (source->decoders[i])
            GDALClose(source->decoders[i]);
    free(source->decoders);
    input_close(source->stream);
    CSLDestroy(source->files);
    CSLDestroy(source->disputed);
    free(source->bands);
    *source = (RasterSource){};
}

typedef struct {
    const RasterSource *source;
    int band_count;
    int *numbers;
    Region region;
    char *pixels;
    size_t pitch, band_stride;
} Reading;

static bool read_part(void *argument, GDALDatasetH *dataset, Region part, Error *error) {
    const Reading *reading = argument;
    const RasterSource *source = reading->source;
    GSpacing bytes = pixel_bytes(source->type);
    GSpacing pitch = (GSpacing)reading->pitch;
    GSpacing at = (part.top - reading->region.top) * pitch + part.left - reading->region.left;
    gdal_watch();
    if (!*dataset)
        *dataset = open_dataset(source);
    bool read = *dataset && !GDALDatasetRasterIOEx(
                                *dataset, GF_Read, part.left, part.top, part.width, part.height,
                                reading->pixels + at * bytes, part.width, part.height,
                                source->gdal_type, reading->band_count, reading->numbers, bytes,
                                bytes * pitch, bytes * (GSpacing)reading->band_stride, NULL);
    return gdal_ok(read, source->name, "read", error);
}

bool source_read(const RasterSource *source, int first_band, int band_count, Region region,
                 void *pixels, size_t pitch, size_t band_stride, Error *error) {
    int *numbers = malloc((size_t)band_count * sizeof *numbers);
    if (!numbers)
        return fail_memory(error);
    for (int i = 0; i < band_count; i++)
        numbers[i] = source->bands[first_band + i].number;
    Reading reading = {source, band_count, numbers, region, pixels, pitch, band_stride};
    GDALDatasetH dataset = source->dataset;
    bool lends = source->parts_take_threads && !CPLGetConfigOption("GDAL_NUM_THREADS", NULL);
    if (lends)
        CPLSetThreadLocalConfigOption(
            "GDAL_NUM_THREADS", CPLSPrintf("%d", LESSER(source->request.threads, MOST_DECODERS)));
    bool read = source->decoders ? decoders_read(source, region, read_part, &reading, error)
                                 : read_part(&reading, &dataset, region, error);
    if (lends)
        CPLSetThreadLocalConfigOption("GDAL_NUM_THREADS", NULL);
    free(numbers);
    return read;
}

// As Float32, since a byte would round a faint alpha to 0.
static bool apply_unused_alpha(const RasterSource *source, Region region, uint8_t *mask,
                               size_t pitch) {
    size_t width = (size_t)region.width;
    float *alpha = VSI_MALLOC3_VERBOSE(width, (size_t)region.height, sizeof *alpha);
    bool ok = alpha && !GDALRasterIO(GDALGetRasterBand(source->dataset, source->unused_alpha),
                                     GF_Read, region.left, region.top, region.width, region.height,
                                     alpha, region.width, region.height, GDT_Float32, 0, 0);
    for (size_t y = 0; ok && y < (size_t)region.height; y++)
        for (size_t x = 0; x < width; x++)
            mask[y * pitch + x] &= fabsf(alpha[y * width + x]) > 0 ? 255 : 0;
    VSIFree(alpha);
    return ok;
}

bool source_read_mask(const RasterSource *source, int band, Region region, uint8_t *mask,
                      size_t pitch, Error *error) {
    gdal_watch();
    for (int y = 0; !source->has_own_masks && y < region.height; y++)
        memset(mask + (size_t)y * pitch, 255, (size_t)region.width);
    bool ok = !source->has_own_masks ||
              !GDALRasterIOEx(GDALGetMaskBand(source->bands[band].handle), GF_Read, region.left,
                              region.top, region.width, region.height, mask, region.width,
                              region.height, GDT_Byte, 1, (GSpacing)pitch, NULL);
    ok = ok && (!source->unused_alpha || apply_unused_alpha(source, region, mask, pitch));
    return gdal_ok(ok, source->name, "read the mask", error) &&
           (!source->mask_file.name ||
            mask_file_apply(&source->mask_file, source->bands[band].number, region, mask, pitch,
                            error));
}
