#include "io/raster/sink.h"

#include "core/log.h"
#include "io/raster/description.h"

#include <cpl_string.h>
#include <errno.h>
#include <string.h>

static bool has_source_bands(const SinkRequest *request) {
    return !request->most_count && !request->merges_bands && request->ranks == 1;
}

static bool is_rgb(const RasterSource *source) {
    static const GDALColorInterp COLOURS[] = {GCI_RedBand, GCI_GreenBand, GCI_BlueBand};
    for (int i = 0; i < 3; i++)
        if (i >= source->band_count ||
            GDALGetRasterColorInterpretation(source->bands[i].handle) != COLOURS[i])
            return false;
    return true;
}

static GDALDataType stored_type(const SinkRequest *request) {
    uint32_t most = request->most_count;
    if (!most)
        return request->source->gdal_type;
    return most <= UINT8_MAX ? GDT_Byte : most <= UINT16_MAX ? GDT_UInt16 : GDT_UInt32;
}

static bool is_plain(const RasterSink *sink) {
    const SinkRequest *request = &sink->request;
    return !request->most_count && request->ranks == 1 && request->marking.masks == MASKS_NONE &&
           (sink->interim || EQUAL(CSLFetchNameValueDef(sink->options, "COMPRESS", ""), "NONE"));
}

static char **creation_options(const RasterSink *sink) {
    const SinkRequest *request = &sink->request;
    const RasterSource *source = request->source;
    char **options = sink->interim ? CSLTokenizeString("TILED=YES BIGTIFF=IF_SAFER")
                                   : CSLDuplicate(sink->options);
    options = CSLAppendPrintf(options, "BLOCKXSIZE=%d", request->layout->tile_width);
    options = CSLAppendPrintf(options, "BLOCKYSIZE=%d", request->layout->tile_height);
    bool interleaved = has_source_bands(request) && request->layout->batch_bands > 1;
    options = CSLSetNameValue(options, "INTERLEAVE", interleaved ? "PIXEL" : "BAND");
    // Left to itself, GDAL takes any four bytes for RGB and alpha.
    bool rgb = has_source_bands(request) && is_rgb(source);
    options = CSLSetNameValue(options, "PHOTOMETRIC", rgb ? "RGB" : "MINISBLACK");
    // Otherwise a tile that compares equal to nodata is filled in at the end, with other bits.
    options = CSLSetNameValue(options, "@WRITE_EMPTY_TILES_SYNCHRONOUSLY", "YES");
    if (is_plain(sink)) {
        options = CSLSetNameValue(options, "SPARSE_OK", "YES");
        options = CSLSetNameValue(options, "ENDIANNESS", "LITTLE");
    }
    if (request->most_count) // The input's predictor may be the one for floats.
        return CSLSetNameValue(options, "PREDICTOR", NULL);
    // Before GDAL 3.7, signed bytes are unsigned ones with a flag.
    if (source->type == PIXEL_I8 && source->gdal_type == GDT_Byte)
        options = CSLSetNameValue(options, "PIXELTYPE", "SIGNEDBYTE");
    return options;
}

static const SourceBand *model_of(const SinkRequest *request, int band) {
    return &request->source->bands[band / request->ranks];
}

static void describe_band(const SinkRequest *request, int index, GDALRasterBandH band) {
    const SourceBand *model = model_of(request, index);
    if (!model->is_alpha)
        description_set_nodata(band, request->marking.nodata);
    description_copy_meaning(model->handle, band);
    if (has_source_bands(request))
        description_copy_identity(request->source, index, band);
    if (request->ranks == 1)
        return;
    const char *name =
        request->merges_bands ? "" : description_band_name(request->source, index / request->ranks);
    GDALSetDescription(
        band, CPLSPrintf("%.200s%srank %d", name, *name ? " " : "", index % request->ranks + 1));
}

static void describe(const SinkRequest *request, GDALDatasetH dataset) {
    if (!request->most_count)
        description_copy_metadata(request->source, dataset, has_source_bands(request));
    description_copy_grid(request->source, request->first_row, dataset);
    for (int i = 0; !request->most_count && i < request->band_count; i++)
        describe_band(request, i, GDALGetRasterBand(dataset, i + 1));
}

// A GeoTIFF can hold only a mask that all bands share; others go into a .msk file.
static void keep_masks_inside(const RasterSink *sink) {
    bool shared = sink->request.marking.masks != MASKS_PER_BAND;
    CPLSetThreadLocalConfigOption("GDAL_TIFF_INTERNAL_MASK", shared ? "YES" : "NO");
}

static void create_masks(const RasterSink *sink) {
    keep_masks_inside(sink);
    for (int i = 0; i < sink->request.band_count; i++)
        if (sink_takes_mask(sink, i))
            GDALCreateMaskBand(GDALGetRasterBand(sink->dataset, i + 1),
                               sink->request.marking.masks == MASKS_SHARED ? GMF_PER_DATASET : 0);
}

bool sink_fail_without_folder(const SinkRequest *request, Error *error) {
    const char *folder = CPLSPrintf("%s/", CPLGetPath(request->path));
    size_t length = strlen(folder);
    for (char *at = strstr(error->message, folder); at; at = strstr(at, folder))
        memmove(at, at + length, strlen(at + length) + 1);
    return false;
}

static bool plain_ok(const RasterSink *sink, bool succeeded, Error *error) {
    return succeeded || fail(error, "%s: cannot write: %s", sink->request.name, strerror(errno));
}

bool sink_create(RasterSink *sink, SinkRequest request, int threads, Error *error) {
    const RasterSource *source = request.source;
    *sink = (RasterSink){.request = request,
                         .options = format_options(request.format, source, threads)};
    GDALDataType type = stored_type(&request);
    size_t tile_pixels = (size_t)request.layout->tile_width * (size_t)request.layout->tile_height;
    if (!buffer_reserve(&sink->tile, tile_pixels * (size_t)GDALGetDataTypeSizeBytes(type), error))
        return false;
    if (!format_is_direct(request.format))
        sink->interim = CPLStrdup(CPLSPrintf("%s.interim.tif", request.path));
    gdal_watch();
    char **options = creation_options(sink);
    const char *path = sink->interim ? sink->interim : request.path;
    sink->dataset = GDALCreate(format_geotiff(), path, request.layout->width,
                               request.layout->height, request.band_count, type, options);
    CSLDestroy(options);
    if (sink->dataset) {
        describe(&request, sink->dataset);
        create_masks(sink);
    }
    bool created = sink->dataset != NULL;
    if (created && is_plain(sink)) {
        GDALClose(sink->dataset);
        sink->dataset = NULL;
    }
    if (!gdal_ok(created, request.name, "write", error))
        return sink_fail_without_folder(&request, error);
    sink->plain = (PlainWriter){.layout = request.layout,
                                .bytes = (size_t)pixel_bytes(source->type),
                                .samples = request.layout->batch_bands,
                                .band_count = request.band_count};
    return sink->dataset || plain_ok(sink, plain_writer_open(&sink->plain, path), error);
}

bool sink_takes_mask(const RasterSink *sink, int band) {
    Masks masks = sink->request.marking.masks;
    return masks == MASKS_PER_BAND || (masks == MASKS_SHARED && band == 0);
}

// Writes the tile that lies at (x, y) within the region's `plane`.
static bool write_tile(RasterSink *sink, GDALRasterBandH band, Region region, int x, int y,
                       const uint8_t *plane, size_t pitch) {
    int width = sink->request.layout->tile_width;
    int height = sink->request.layout->tile_height;
    GDALDataType stored = GDALGetRasterDataType(band);
    GDALDataType given = sink->request.most_count ? GDT_UInt32 : stored;
    int stored_bytes = GDALGetDataTypeSizeBytes(stored);
    int given_bytes = GDALGetDataTypeSizeBytes(given);
    int columns = LESSER(width, region.width - x);
    int rows = LESSER(height, region.height - y);
    uint8_t *tile = sink->tile.data;
    if (columns < width || rows < height)
        memset(tile, 0, sink->tile.capacity);
    for (int row = 0; row < rows; row++)
        GDALCopyWords(plane + ((size_t)(y + row) * pitch + (size_t)x) * (size_t)given_bytes, given,
                      given_bytes, tile + (size_t)(row * width * stored_bytes), stored,
                      stored_bytes, columns);
    return GDALWriteBlock(band, (region.left + x) / width, (region.top + y) / height, tile) ==
           CE_None;
}

// The bands of a tile go together, so that an interleaved one is encoded once.
static bool write_tile_bands(RasterSink *sink, Region region, int first_band, int count,
                             const SinkBand *bands, int x, int y) {
    for (int i = 0; i < count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(sink->dataset, first_band + i + 1);
        if (!write_tile(sink, band, region, x, y, bands[i].pixels, bands[i].pitch))
            return false;
    }
    for (int i = 0; i < count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(sink->dataset, first_band + i + 1);
        if (sink_takes_mask(sink, first_band + i) &&
            !write_tile(sink, GDALGetMaskBand(band), region, x, y, bands[i].mask, bands[i].pitch))
            return false;
    }
    return true;
}

bool sink_prepare(const RasterSink *sink, Region region, const SinkBand *bands, Buffer *tiles,
                  Error *error) {
    return sink->dataset || plain_lay_out(&sink->plain, region, bands, tiles, error);
}

bool sink_write(RasterSink *sink, Region region, int first_band, int count, const SinkBand *bands,
                const Buffer *tiles, Error *error) {
    if (!sink->dataset)
        return plain_ok(sink, plain_write(&sink->plain, region, first_band, tiles), error);
    const Layout *layout = sink->request.layout;
    gdal_watch();
    bool written = true;
    for (int y = 0; written && y < region.height; y += layout->tile_height)
        for (int x = 0; written && x < region.width; x += layout->tile_width)
            written = write_tile_bands(sink, region, first_band, count, bands, x, y);
    return gdal_ok_here(written, sink->request.name, "write", error) ||
           sink_fail_without_folder(&sink->request, error);
}

// A stream carries only the main file. A GeoTIFF's .aux.xml holds no more than labels.
static bool fits_stream(const SinkRequest *request, Error *error) {
    VSIStatBufL main_file;
    if (VSIStatL(request->path, &main_file) == 0 && VSI_ISDIR(main_file.st_mode))
        return fail(error, "standard output cannot carry a format that is a folder; name one");
    char **files = VSIReadDir(CPLGetPath(request->path));
    const char *main_name = CPLGetFilename(request->path);
    bool fits = true;
    for (char **file = files; fits && file && *file; file++) {
        if (**file == '.' || strcmp(*file, main_name) == 0)
            continue;
        if (format_is_tiff(request->format) && EQUAL(CPLGetExtension(*file), "xml"))
            log_note("standard output lacks the labels that a GeoTIFF keeps in a .aux.xml file");
        else
            fits = fail(error, "standard output cannot carry this raster's .%s file; name a file",
                        CPLGetExtension(*file));
    }
    CSLDestroy(files);
    return fits;
}

bool sink_deliver(const SinkRequest *request, CSLConstList options, const char *interim,
                  Error *error) {
    bool done = gdal_ok(true, request->name, "write", error) &&
                (!interim || format_convert(request->format, options, interim, request->path,
                                            request->name, error)) &&
                (strcmp(request->name, "-") != 0 || fits_stream(request, error));
    return done || sink_fail_without_folder(request, error);
}

bool sink_finish(RasterSink *sink, Error *error) {
    if (!plain_ok(sink, plain_writer_close(&sink->plain), error))
        return false;
    gdal_watch();
    if (sink->dataset)
        GDALClose(sink->dataset);
    sink->dataset = NULL;
    keep_masks_inside(sink);
    return sink_deliver(&sink->request, sink->options, sink->interim, error);
}

void sink_close(RasterSink *sink) {
    if (sink->dataset)
        GDALClose(sink->dataset);
    plain_writer_close(&sink->plain);
    CPLFree(sink->interim);
    CSLDestroy(sink->options);
    buffer_free(&sink->tile);
    *sink = (RasterSink){};
}
