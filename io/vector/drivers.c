#include "io/vector/drivers.h"

#include "io/gzip.h"
#include "io/paths.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>

static const struct {
    const char *drivers, *option;
} DEFAULTS[] = {
    {"ESRI Shapefile", "ENCODING=UTF-8"},

    // Its index reorders the features, and is built in memory.
    {"FlatGeobuf", "SPATIAL_INDEX=NO"},
    {"GeoJSON,GeoJSONSeq", "COORDINATE_PRECISION=15"},
    {"GPX", "GPX_USE_EXTENSIONS=YES"},
    {"GeoRSS", "USE_EXTENSIONS=YES"},
    {"SQLite,PGDUMP", "LAUNDER=NO"},
    {"OpenFileGDB", "TARGET_ARCGIS_VERSION=ARCGIS_PRO_3_2_OR_LATER"}, // For 64-bit integers.
};

bool driver_is(GDALDriverH driver, const char *names) {
    char **words = CSLTokenizeString2(names, ",", 0);
    bool listed = driver && CSLFindString(words, GDALGetDriverShortName(driver)) >= 0;
    CSLDestroy(words);
    return listed;
}

bool driver_lists(GDALDriverH driver, const char *item, const char *word) {
    const char *list = GDALGetMetadataItem(driver, item, NULL);
    return list && word_is_listed(word, strlen(word), list);
}

bool driver_has_option(GDALDriverH driver, const char *list, const char *key) {
    const char *xml = GDALGetMetadataItem(driver, list, NULL);
    int length = (int)strcspn(key, "=");
    return xml && (strcasestr(xml, CPLSPrintf("name='%.*s'", length, key)) ||
                   strcasestr(xml, CPLSPrintf("name=\"%.*s\"", length, key)));
}

bool driver_needs_unique_ids(GDALDriverH driver) {
    return driver && (driver_is(driver, "GML") ||
                      driver_has_option(driver, GDAL_DS_LAYER_CREATIONOPTIONLIST, "FID"));
}

// Text is ours to write, and a database server's name is no file's.
static bool writes_files(GDALDriverH driver) {
    return driver && GDALGetMetadataItem(driver, GDAL_DCAP_VECTOR, NULL) &&
           GDALGetMetadataItem(driver, GDAL_DCAP_CREATE, NULL) &&
           GDALGetMetadataItem(driver, GDAL_DMD_EXTENSIONS, NULL) &&
           !driver_is(driver, "CSV,GPSBabel");
}

GDALDriverH driver_for_output(const PointRequest *request) {
    const char *name = request->options.format;
    const char *extension = CPLGetExtension(
        CPLSPrintf("%.*s", (int)gzip_stem_length(request->output), request->output));
    if (!name && EQUAL(extension, "zip") && strcasestr(request->output, ".shp.zip"))
        name = "ESRI Shapefile";
    if (!name && EQUAL(extension, "json"))
        name = "GeoJSON";
    if (name)
        return writes_files(GDALGetDriverByName(name)) ? GDALGetDriverByName(name) : NULL;
    if (!*extension || word_is_listed(extension, strlen(extension), "txt dat xml"))
        return NULL;
    for (int i = 0; i < GDALGetDriverCount(); i++) {
        GDALDriverH driver = GDALGetDriver(i);
        if (driver_lists(driver, GDAL_DMD_EXTENSIONS, extension) && writes_files(driver))
            return driver;
    }
    return NULL;
}

bool driver_takes_layers(GDALDriverH driver, const PointRequest *request) {
    // Without an extension these make a folder, with a file for each layer.
    if (driver_is(driver, "ESRI Shapefile,FlatGeobuf,MapInfo File"))
        return strcmp(request->output, "-") != 0 &&
               (!*CPLGetExtension(request->output) || strcasestr(request->output, ".shp.zip"));
    return driver && (driver_is(driver, "GPX,KML,LIBKML,GML,PGDUMP,DXF") ||
                      GDALGetMetadataItem(driver, GDAL_DCAP_MULTIPLE_VECTOR_LAYERS, NULL));
}

bool driver_knows_options(GDALDriverH driver, const PointRequest *request, Error *error) {
    for (char **option = request->options.creation; option && *option; option++)
        if (!driver_has_option(driver, GDAL_DMD_CREATIONOPTIONLIST, *option) &&
            !driver_has_option(driver, GDAL_DS_LAYER_CREATIONOPTIONLIST, *option))
            return fail_usage(error, "--co %s: no such option; ogrinfo --format '%s' lists them",
                              *option, GDALGetDriverShortName(driver));
    return true;
}

char **driver_options(GDALDriverH driver, const char *list, const PointRequest *request) {
    char **options = NULL;
    for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++)
        if (driver_is(driver, DEFAULTS[i].drivers) &&
            driver_has_option(driver, list, DEFAULTS[i].option))
            options = CSLAddString(options, DEFAULTS[i].option);
    for (char **option = request->options.creation; option && *option; option++) {
        const char *chosen[] = {*option, NULL};
        if (driver_has_option(driver, list, *option))
            options = CSLMerge(options, (char **)chosen);
    }
    return options;
}
