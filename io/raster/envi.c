#include "io/raster/envi.h"

#include <cpl_string.h>
#include <string.h>

static const char HEADER[] = "ENVI";

// GDAL's driver writes these from the raster itself.
static const char *const DERIVED[] = {"description",
                                      "samples",
                                      "lines",
                                      "bands",
                                      "header_offset",
                                      "file_type",
                                      "file_compression",
                                      "data_type",
                                      "interleave",
                                      "byte_order",
                                      "major_frame_offsets",
                                      "map_info",
                                      "projection_info",
                                      "coordinate_system_string",
                                      "geo_points",
                                      "rpc_info",
                                      "band_names",
                                      "default_bands",
                                      "classes",
                                      "class_names",
                                      "class_lookup",
                                      "data_ignore_value",
                                      NULL};

static const char *const PER_BAND[] = {"wavelength",
                                       "fwhm",
                                       "bbl",
                                       "data_gain_values",
                                       "data_offset_values",
                                       "data_reflectance_gain_values",
                                       "data_reflectance_offset_values",
                                       "solar_irradiance",
                                       NULL};

// The entries of a {list} for the chosen bands, or NULL if it has not one for every band.
static char *chosen_entries(const RasterSource *source, const char *list) {
    char **entries = CSLTokenizeString2(list, "{}, ", 0);
    char *text = NULL;
    if (CSLCount(entries) == GDALGetRasterCount(source->dataset)) {
        size_t size = sizeof "{}";
        for (int i = 0; i < source->band_count; i++)
            size += strlen(entries[source->bands[i].number - 1]) + 1;
        char *end = text = CPLMalloc(size);
        for (int i = 0; i < source->band_count; i++)
            end = stpcpy(stpcpy(end, i ? "," : "{"), entries[source->bands[i].number - 1]);
        stpcpy(end, "}");
    }
    CSLDestroy(entries);
    return text;
}

void envi_select_fields(const RasterSource *source, GDALDatasetH target, bool has_bands) {
    char **fields = CSLDuplicate(GDALGetMetadata(target, HEADER));
    if (!fields)
        return;
    for (const char *const *key = DERIVED; *key; key++)
        fields = CSLSetNameValue(fields, *key, NULL);
    for (const char *const *key = PER_BAND; *key; key++) {
        const char *list = CSLFetchNameValue(fields, *key);
        char *chosen = list && has_bands ? chosen_entries(source, list) : NULL;
        fields = CSLSetNameValue(fields, *key, chosen);
        CPLFree(chosen);
    }
    GDALSetMetadata(target, fields, HEADER);
    CSLDestroy(fields);
}

void envi_complete_header(GDALDatasetH original, GDALDatasetH copy, const char *name) {
    GDALSetMetadata(copy, GDALGetMetadata(original, HEADER), HEADER);
    // Otherwise the header names the folder in which the file was put together.
    GDALSetDescription(copy, CPLGetFilename(name));
}
