// An open raster, and what a filter must know of it.
#pragma once
#include "io/input.h"
#include "io/raster/band.h"
#include "io/raster/mask_file.h"

// Masks that say something which nodata and alpha do not.
typedef enum { MASKS_NONE, MASKS_SHARED, MASKS_PER_BAND } Masks;

typedef struct PlainReader PlainReader;

// How to read an input. What it points to must outlive the source.
typedef struct {
    const char *name;       // "-" is standard input.
    const char *shown_name; // For messages, or NULL for `name`.
    int threads;
    bool is_only_input; // So it may be opened once for each thread.
    bool is_among_many; // So its folder is listed once for all.
    CSLConstList open_options;
    const char *nodata; // As for nodata_parse, or NULL for the file's own.
    const int *bands;   // Numbers from 1.
    int band_count;     // Or 0 for all.
    bool without_alpha; // An alpha band only masks the others.
    const char *mask;   // Or NULL.
    MaskValues mask_values;
} SourceRequest;

typedef struct {
    SourceRequest request;
    const char *name; // For messages.
    const char *path; // As GDAL opens it.
    Input *stream;    // Where it is one, and so spooled; else NULL.
    GDALDatasetH dataset;
    PlainReader *plain;     // Or NULL.
    GDALDatasetH *decoders; // Or NULL; see decoders.h.
    int decoder_count;
    char **files;    // All that it is read from, ending in NULL.
    char **disputed; // Names of its labels that another input of the stack does not share.
    int width, height;
    PixelType type;
    GDALDataType gdal_type;
    int band_count;
    SourceBand *bands;
    int alpha; // The index of the last alpha band, or -1.

    Masks masks;        // What the next three come to.
    bool has_own_masks; // GDAL's.
    int unused_alpha;   // The number of an alpha band that is not among `bands`, or 0.
    MaskFile mask_file;

    int block_width, block_height;
    bool is_geotiff;
    bool parts_take_threads; // A VRT, whose files GDAL may decode on its threads.
    bool pixel_interleaved;  // Decoding one band decodes them all.
    double pixel_degrees;    // Of longitude, along a row; or 0.
} RasterSource;

// How many may be open at once.
int sources_affordable(void);
bool source_is_stream(const char *name);
// Refuses what has no order or no pixels. The source must be closed even after a failure; if it
// then has a width, its dataset and bands are there too.
bool source_open(RasterSource *source, SourceRequest request, Error *error);
// Closes its files, which are needed again for reading and for the bands' handles.
void source_suspend(RasterSource *source);
bool source_resume(RasterSource *source, Error *error);
void source_close(RasterSource *source);

// Pitches and strides are in pixels. Bands count from 0.
bool source_read(const RasterSource *source, int first_band, int band_count, Region region,
                 void *pixels, size_t pitch, size_t band_stride, Error *error);
// 0 where the band's pixel is masked.
bool source_read_mask(const RasterSource *source, int band, Region region, uint8_t *mask,
                      size_t pitch, Error *error);
