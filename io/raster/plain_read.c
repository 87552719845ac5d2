#include "io/raster/plain_read.h"

#include "io/raster/samples.h"
#include "io/raster/tiff.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LAST_PLAIN_PHOTOMETRIC = 3, // Grey, RGB or a palette. GDAL converts the others.
    CALL_BYTES = 4096,          // Reading so many more costs about as much as another call.
    SCRATCH_BYTES = 256 << 10,
    ADVICE_BYTES = 128 << 10, // Linux may ignore the rest of a longer range.
};

struct PlainReader {
    int file;
    size_t block_width, block_height; // The file's: GDAL may present a long strip as several.
    size_t across, down;              // Blocks.
    size_t samples;                   // Bands that are interleaved in a block.
    uint64_t *offsets;
};

static bool find_blocks(PlainReader *reader, const RasterSource *source, uint64_t file_size) {
    TiffDirectory tiff;
    size_t bytes = (size_t)pixel_bytes(source->type);
    size_t bands = (size_t)GDALGetRasterCount(source->dataset);
    size_t height = (size_t)source->height;
    if (!tiff_read_directory(&tiff, reader->file) || tiff_value(&tiff, TAG_COMPRESSION, 1) != 1 ||
        tiff_value(&tiff, TAG_BITS, 1) != 8 * bytes || tiff_value(&tiff, TAG_FILL_ORDER, 1) != 1 ||
        tiff_value(&tiff, TAG_SAMPLES, 1) != bands ||
        tiff_value(&tiff, TAG_PHOTOMETRIC, 1) > LAST_PLAIN_PHOTOMETRIC)
        return false;
    bool tiled = tiff_value(&tiff, TAG_TILE_WIDTH, 0) != 0;
    size_t strip_rows = tiff_value(&tiff, TAG_STRIP_ROWS, height);
    reader->block_width = tiff_value(&tiff, TAG_TILE_WIDTH, (size_t)source->width);
    reader->block_height = tiff_value(&tiff, TAG_TILE_HEIGHT, LESSER(strip_rows, height));
    reader->samples = tiff_value(&tiff, TAG_PLANAR, 1) == 1 ? bands : 1;
    if (!reader->block_width || !reader->block_height || reader->samples > MOST_SAMPLES)
        return false;
    reader->across = ((size_t)source->width - 1) / reader->block_width + 1;
    reader->down = (height - 1) / reader->block_height + 1;
    size_t count = reader->across * reader->down * (bands / reader->samples);
    size_t row_bytes = reader->block_width * reader->samples * bytes;
    reader->offsets = tiff_values(&tiff, tiled ? TAG_TILE_OFFSETS : TAG_STRIP_OFFSETS, count);
    uint64_t *sizes = tiff_values(&tiff, tiled ? TAG_TILE_SIZES : TAG_STRIP_SIZES, count);
    bool whole = reader->offsets && sizes;
    for (size_t i = 0; whole && i < count; i++) {
        size_t top = i / reader->across % reader->down * reader->block_height;
        uint64_t offset = reader->offsets[i];
        whole = offset > 0 && offset < file_size && sizes[i] <= file_size - offset &&
                sizes[i] / row_bytes >= LESSER(reader->block_height, height - top);
    }
    free(sizes);
    return whole;
}

PlainReader *plain_reader_open(const RasterSource *source) {
    // An open option may select an overview.
    if (!source->is_geotiff || source->masks != MASKS_NONE || source->alpha >= 0 ||
        source->request.open_options)
        return NULL;
    PlainReader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->file = open(source->path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (reader->file >= 0 && fstat(reader->file, &file) == 0 &&
        find_blocks(reader, source, (uint64_t)file.st_size))
        return reader;
    plain_reader_close(reader);
    return NULL;
}

// A band's rectangle within one block.
typedef struct {
    uint64_t offset; // Of its first sample.
    size_t columns, rows;
    uint8_t *target;
    size_t target_row_bytes;
} Part;

static bool read_part(const PlainReader *reader, size_t bytes, Part part, uint8_t *scratch) {
    size_t row_bytes = reader->block_width * reader->samples * bytes;
    size_t span = ((part.columns - 1) * reader->samples + 1) * bytes;
    size_t step = row_bytes - span > CALL_BYTES ? 1 : GREATER(SCRATCH_BYTES / row_bytes, 1);
    SamplesTake *take = ISA_PICK(samples_take);
    SampleRow row = {bytes, reader->samples, part.columns};
    bool in_place = step == 1 && reader->samples == 1;
    for (size_t top = 0; top < part.rows; top += step) {
        size_t rows = LESSER(step, part.rows - top);
        uint8_t *target = part.target + top * part.target_row_bytes;
        if (!tiff_read_at(reader->file, part.offset + top * row_bytes, in_place ? target : scratch,
                          (rows - 1) * row_bytes + span))
            return false;
        for (size_t y = 0; !in_place && y < rows; y++)
            take(row, scratch + y * row_bytes, target + y * part.target_row_bytes);
    }
    return true;
}

bool plain_read(const RasterSource *source, int band, Region region, void *pixels, size_t pitch,
                Buffer *scratch, Error *error) {
    const PlainReader *reader = source->plain;
    size_t bytes = (size_t)pixel_bytes(source->type);
    size_t width = (size_t)region.width;
    size_t height = (size_t)region.height;
    size_t stored = (size_t)source->bands[band].number - 1;
    if (!buffer_reserve(scratch, GREATER((size_t)SCRATCH_BYTES, width * reader->samples * bytes),
                        error))
        return false;
    Part part = {.target_row_bytes = pitch * bytes};
    for (size_t y = 0; y < height; y += part.rows) {
        size_t top = (size_t)region.top + y;
        size_t row = top % reader->block_height;
        size_t block_row = stored / reader->samples * reader->down + top / reader->block_height;
        part.rows = LESSER(reader->block_height - row, height - y);
        for (size_t x = 0; x < width; x += part.columns) {
            size_t left = (size_t)region.left + x;
            size_t column = left % reader->block_width;
            size_t sample =
                (row * reader->block_width + column) * reader->samples + stored % reader->samples;
            part.columns = LESSER(reader->block_width - column, width - x);
            part.offset = reader->offsets[block_row * reader->across + left / reader->block_width] +
                          sample * bytes;
            part.target = (uint8_t *)pixels + (y * pitch + x) * bytes;
            if (!read_part(reader, bytes, part, scratch->data))
                return fail(error, "%s: cannot read: %s", source->name,
                            errno ? strerror(errno) : "the file has become shorter");
        }
    }
    return true;
}

static void advise(const PlainReader *reader, uint64_t begin, uint64_t end) {
    for (; begin < end; begin += ADVICE_BYTES)
        posix_fadvise(reader->file, (off_t)begin, (off_t)LESSER(end - begin, ADVICE_BYTES),
                      POSIX_FADV_WILLNEED);
}

// Batches take a little of each strip, in which the system sees no order of its own accord.
void plain_read_ahead(const RasterSource *source, int band, Region region) {
    const PlainReader *reader = source->plain;
    if (reader->across > 1 || region.width >= source->width)
        return;
    size_t row_bytes = reader->block_width * reader->samples * (size_t)pixel_bytes(source->type);
    const uint64_t *strips =
        reader->offsets + (size_t)(source->bands[band].number - 1) / reader->samples * reader->down;
    int64_t rows = region.height;
    int64_t top = region.top + rows + rows * region.left / source->width;
    int64_t bottom = region.top + rows + rows * (region.left + region.width) / source->width;
    uint64_t begin = 0;
    uint64_t end = 0;
    for (size_t y = (size_t)top; y < (size_t)LESSER(bottom, source->height); y++) {
        uint64_t row = strips[y / reader->block_height] + y % reader->block_height * row_bytes;
        if (row != end) {
            advise(reader, begin, end);
            begin = row;
        }
        end = row + row_bytes;
    }
    advise(reader, begin, end);
}

void plain_reader_close(PlainReader *reader) {
    if (!reader)
        return;
    if (reader->file >= 0)
        close(reader->file);
    free(reader->offsets);
    free(reader);
}
