#include "io/raster/format.h"

#include "core/log.h"
#include "io/gzip.h"
#include "io/paths.h"
#include "io/raster/compare.h"
#include "io/raster/envi.h"

#include <cpl_string.h>
#include <string.h>

enum { COPY_CACHE_BYTES = 256 << 20 };

GDALDriverH format_geotiff(void) {
    return GDALGetDriverByName("GTiff");
}

static bool is_named(GDALDriverH driver, const char *name) {
    return EQUAL(GDALGetDriverShortName(driver), name);
}

static bool is_listed(const char *words, const char *word) {
    return words && word_is_listed(word, strlen(word), words);
}

static bool writes_pixels(GDALDriverH driver) {
    return driver && !is_listed("VRT MEM", GDALGetDriverShortName(driver)) &&
           GDALGetMetadataItem(driver, GDAL_DCAP_RASTER, NULL) &&
           (GDALGetMetadataItem(driver, GDAL_DCAP_CREATE, NULL) ||
            GDALGetMetadataItem(driver, GDAL_DCAP_CREATECOPY, NULL));
}

static bool writes_extension(GDALDriverH driver, const char *extension) {
    return writes_pixels(driver) && is_listed(gdal_extensions(driver), extension);
}

static GDALDriverH driver_for(const char *extension, const RasterSource *source) {
    if (writes_extension(format_geotiff(), extension))
        return format_geotiff();
    // ENVI has no extension of its own.
    GDALDriverH own = source ? GDALGetDatasetDriver(source->dataset) : NULL;
    if (writes_extension(own, extension) ||
        (own && is_named(own, "ENVI") && EQUAL(extension, CPLGetExtension(source->name))))
        return own;
    for (int i = 0; i < GDALGetDriverCount(); i++)
        if (writes_extension(GDALGetDriver(i), extension))
            return GDALGetDriver(i);
    return NULL;
}

GDALDriverH format_driver(const char *name, const char *wanted, const RasterSource *source,
                          Error *error) {
    char plain[PATH_MAX] = "";
    path_join(plain, name, gzip_stem_length(name), "");
    const char *dot = strrchr(CPLGetFilename(plain), '.');
    GDALDriverH driver = wanted ? GDALGetDriverByName(wanted)
                         : dot  ? driver_for(dot + 1, source)
                                : format_geotiff();
    if (writes_pixels(driver))
        return driver;
    if (wanted)
        error_set(error, STATUS_USAGE,
                  "--format %s: not a driver that writes pixels to a file; gdalinfo --formats "
                  "lists them",
                  wanted);
    else
        error_set(error, STATUS_USAGE,
                  "%s: cannot write pixels to a %s file; try .tif, or name a driver with --format",
                  name, dot);
    return NULL;
}

typedef struct {
    const char *name;
    int most_threads; // Each has an encoder of its own, and some of those are large.
} Codec;

// LERC is not among them: it may be lossy without saying so, and libtiff corrupts its interleaved
// tiles that hold NaN.
static const Codec LOSSLESS_CODECS[] = {{"DEFLATE", 32}, {"LZW", 32}, {"PACKBITS", 32},
                                        {"ZSTD", 10},    {"LZMA", 2}, {"NONE", 1}};

static const Codec *lossless_codec(const char *name) {
    for (size_t i = 0; i < COUNT_OF(LOSSLESS_CODECS); i++)
        if (EQUAL(name, LOSSLESS_CODECS[i].name))
            return &LOSSLESS_CODECS[i];
    return NULL;
}

static int count_keys(CSLConstList options, const char *keys) {
    int count = 0;
    for (; options && *options; options++)
        count += is_listed(keys, CPLSPrintf("%.*s", (int)strcspn(*options, "="), *options));
    return count;
}

bool format_is_tiff(RasterFormat format) {
    return format.driver == format_geotiff() || is_named(format.driver, "COG");
}

// Whether the user's options choose no more than how a TIFF is packed without loss.
static bool only_packs(RasterFormat format) {
    return lossless_codec(CSLFetchNameValueDef(format.options, "COMPRESS", "NONE")) &&
           count_keys(format.options, "COMPRESS PREDICTOR ZLEVEL ZSTD_LEVEL LZMA_PRESET BIGTIFF "
                                      "NUM_THREADS") == CSLCount(format.options);
}

bool format_is_direct(RasterFormat format) {
    return format.driver == format_geotiff() && only_packs(format);
}

// Such a COG has the same tiles as a direct output, so its values need no more reading back.
static bool keeps_values(RasterFormat format, GDALDatasetH original) {
    bool keeps = format_is_tiff(format) && only_packs(format);
    for (int i = 1; keeps && i <= GDALGetRasterCount(original); i++) {
        int flags = GDALGetMaskFlags(GDALGetRasterBand(original, i));
        keeps = flags == GMF_ALL_VALID || flags == GMF_NODATA;
    }
    return keeps;
}

static bool asks_for_loss(RasterFormat format) {
    CSLConstList options = format.options;
    return is_named(format.driver, "JPEG") ||
           is_listed("JPEG WEBP", CSLFetchNameValueDef(options, "COMPRESS", "")) ||
           is_listed("JPEG PNG_JPEG WEBP PNG8", CSLFetchNameValueDef(options, "TILE_FORMAT", "")) ||
           !CSLFetchBoolean(options, "LOSSLESS", TRUE) ||
           !CSLFetchBoolean(options, "REVERSIBLE", TRUE) ||
           count_keys(options, "QUALITY MAX_Z_ERROR NBITS DISCARD_LSB DECIMAL_PRECISION "
                               "SIGNIFICANT_DIGITS DECIMAL_SCALE_FACTOR PRECISION") > 0;
}

static char **tiff_options(RasterFormat format, const RasterSource *source, int threads) {
    CSLConstList structure = GDALGetMetadata(source->dataset, "IMAGE_STRUCTURE");
    const char *chosen = CSLFetchNameValue(format.options, "COMPRESS");
    const char *inherited =
        source->is_geotiff ? CSLFetchNameValueDef(structure, "COMPRESSION", "NONE") : "";
    const Codec *codec = lossless_codec(chosen ? chosen : inherited);
    char **options = CSLSetNameValue(NULL, "BIGTIFF", "IF_SAFER");
    if (format.driver == format_geotiff()) {
        options = CSLSetNameValue(options, "TILED", "YES");
        if (codec && !chosen)
            options =
                CSLSetNameValue(options, "PREDICTOR", CSLFetchNameValue(structure, "PREDICTOR"));
    }
    codec = codec ? codec : &LOSSLESS_CODECS[0];
    options = CSLSetNameValue(options, "COMPRESS", codec->name);
    return CSLAppendPrintf(options, "NUM_THREADS=%d", LESSER(threads, codec->most_threads));
}

// The divisor of `extent` that makes the best side for a GeoPackage's tile, if one will do.
static int even_tile_side(int extent) {
    enum { SMALLEST = 32, USUAL = 256, LARGEST = 4096 };
    for (int side = LESSER(USUAL, extent); side <= LARGEST; side++)
        if (extent % side == 0)
            return side;
    for (int side = USUAL; side >= SMALLEST; side--)
        if (extent % side == 0)
            return side;
    return USUAL;
}

static char **geopackage_options(const RasterSource *source) {
    char **options = CSLTokenizeString("TILE_FORMAT=PNG");
    if (!GDALGetRasterColorTable(source->bands->handle))
        return options;
    // A partial tile is stored as colours, which merges the classes that share one.
    options = CSLAppendPrintf(options, "BLOCKXSIZE=%d", even_tile_side(source->width));
    return CSLAppendPrintf(options, "BLOCKYSIZE=%d", even_tile_side(source->height));
}

char **format_options(RasterFormat format, const RasterSource *source, int threads) {
    char **options = NULL;
    bool lossless = !asks_for_loss(format); // Some drivers can be, but by default are not.
    if (format_is_tiff(format))
        options = tiff_options(format, source, threads);
    else if (lossless && is_named(format.driver, "JP2OpenJPEG"))
        options = CSLTokenizeString("REVERSIBLE=YES QUALITY=100");
    else if (lossless && is_named(format.driver, "WEBP"))
        options = CSLTokenizeString("LOSSLESS=YES");
    else if (lossless && is_named(format.driver, "GPKG") && source->gdal_type == GDT_Byte)
        options = geopackage_options(source);
    options = CSLMerge(options, format.options);
    bool alone = format_is_tiff(format) && gdal_is_shared();
    return alone ? CSLSetNameValue(options, "NUM_THREADS", "1") : options;
}

static bool accept_losses(Losses losses, GDALDriverH driver, const char *name, Error *error) {
    const char *format = GDALGetDriverShortName(driver);
    if (losses.misstated)
        return fail(error, "%s: %s would not keep this raster's %s; %s", name, format,
                    losses.misstated,
                    losses.lacks_mask && !is_named(driver, "XYZ")
                        ? "give --nodata a value that no valid pixel has, or write a plain .tif"
                        : "try a plain .tif");
    if (losses.lacks_crs)
        log_note("%s: %s does not record the CRS; the coordinates are in the input's", name,
                 format);
    if (losses.lacks_colours)
        log_note("%s: %s does not record the colour table", name, format);
    if (losses.lacks_alpha_label)
        log_note("%s: %s keeps alpha as an ordinary band; pixels are invalid where it is 0", name,
                 format);
    if (losses.joins_nodata)
        log_note("%s: %s hides a pixel only where every band is nodata; the values are kept", name,
                 format);
    return true;
}

// For a driver that fails over a colour table even in a lenient copy.
static GDALDatasetH without_colours(GDALDatasetH original) {
    GDALDatasetH view =
        GDALCreateCopy(GDALGetDriverByName("VRT"), "", original, FALSE, NULL, NULL, NULL);
    if (view)
        GDALSetRasterColorTable(GDALGetRasterBand(view, 1), NULL);
    return view;
}

bool format_convert(RasterFormat format, CSLConstList options, const char *interim,
                    const char *path, const char *name, Error *error) {
    // Most formats are written by rows, which needs a row of tiles.
    gdal_allow_cache(GREATER(GDALGetCacheMax64(), COPY_CACHE_BYTES));
    gdal_watch();
    GDALDatasetH original = GDALOpen(interim, GA_ReadOnly);
    if (!original)
        return gdal_ok(false, name, "write", error);
    GDALDatasetH view = is_named(format.driver, "Zarr") ? without_colours(original) : NULL;
    // A strict copy into a created file fails over any label that the format has no place for.
    bool strict = !GDALGetMetadataItem(format.driver, GDAL_DCAP_CREATE, NULL);
    GDALDatasetH copy =
        GDALCreateCopy(format.driver, path, view ? view : original, strict, options, NULL, NULL);
    if (view)
        GDALClose(view);
    if (copy && is_named(format.driver, "ENVI"))
        envi_complete_header(original, copy, name);
    if (copy)
        GDALClose(copy);
    bool written = gdal_ok(copy != NULL, name, "write", error);
    bool skips_values = asks_for_loss(format) || keeps_values(format, original);
    Losses losses = written ? compare_copy(original, path, skips_values) : (Losses){};
    GDALClose(original);
    return written &&
           gdal_ok(GDALDeleteDataset(format_geotiff(), interim) == CE_None, name,
                   "read back what was written", error) &&
           accept_losses(losses, format.driver, name, error);
}
