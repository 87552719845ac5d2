#include "io/raster/plain_write.h"

#include "io/raster/samples.h"
#include "io/raster/tiff.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { PAGE = 4096 };
static_assert((int)LAYOUT_MOST_BATCH_BANDS <= MOST_SAMPLES, "a batch's bands are interleaved");

static size_t tile_bytes(const PlainWriter *writer) {
    return (size_t)writer->layout->tile_width * (size_t)writer->layout->tile_height *
           (size_t)writer->samples * writer->bytes;
}

// How many tiles cover so many columns, or rows.
static size_t across(const PlainWriter *writer, int columns) {
    return ((size_t)columns + (size_t)writer->layout->tile_width - 1) /
           (size_t)writer->layout->tile_width;
}

static size_t down(const PlainWriter *writer, int rows) {
    return ((size_t)rows + (size_t)writer->layout->tile_height - 1) /
           (size_t)writer->layout->tile_height;
}

// The index of the tile with a band's pixel at the start of row `top`.
static size_t first_tile(const PlainWriter *writer, int band, int top) {
    const Layout *layout = writer->layout;
    return ((size_t)(band / writer->samples) * down(writer, layout->height) + down(writer, top)) *
           across(writer, layout->width);
}

bool plain_writer_open(PlainWriter *writer, const char *path) {
    writer->file = open(path, O_RDWR | O_CLOEXEC);
    writer->is_open = writer->file >= 0;
    off_t end = writer->is_open ? lseek(writer->file, 0, SEEK_END) : -1;
    TiffDirectory tiff;
    if (end < 0)
        return false;
    if (!tiff_read_directory(&tiff, writer->file)) {
        errno = errno ? errno : EIO;
        return false;
    }
    size_t size = tile_bytes(writer);
    size_t count = first_tile(writer, writer->band_count, 0);
    writer->start = ROUND_UP((uint64_t)end, size % PAGE ? sizeof(uint64_t) : PAGE);
    // Writes into reserved blocks take a third less time on ext4. Where this fails, they say why.
    (void)fallocate(writer->file, 0, (off_t)writer->start, (off_t)(count * size));
    return tiff_write_series(&tiff, TAG_TILE_OFFSETS, count, writer->start, size) &&
           tiff_write_series(&tiff, TAG_TILE_SIZES, count, size, 0);
}

bool plain_lay_out(const PlainWriter *writer, Region region, const SinkBand *bands, Buffer *tiles,
                   Error *error) {
    size_t size = tile_bytes(writer);
    if (!buffer_reserve(tiles, across(writer, region.width) * down(writer, region.height) * size,
                        error))
        return false;
    size_t width = (size_t)writer->layout->tile_width;
    size_t height = (size_t)writer->layout->tile_height;
    size_t samples = (size_t)writer->samples;
    size_t bytes = writer->bytes;
    SamplesJoin *join = ISA_PICK(samples_join);
    uint8_t *tile = tiles->data;
    for (size_t top = 0; top < (size_t)region.height; top += height)
        for (size_t left = 0; left < (size_t)region.width; left += width, tile += size) {
            size_t columns = LESSER(width, (size_t)region.width - left);
            size_t rows = LESSER(height, (size_t)region.height - top);
            if (columns < width || rows < height)
                memset(tile, 0, size);
            for (size_t y = 0; y < rows; y++) {
                const uint8_t *from[MOST_SAMPLES];
                for (size_t i = 0; i < samples; i++)
                    from[i] = (const uint8_t *)bands[i].pixels +
                              ((top + y) * bands[i].pitch + left) * bytes;
                join((SampleRow){bytes, samples, columns}, from,
                     tile + y * width * samples * bytes);
            }
        }
    return true;
}

bool plain_write(const PlainWriter *writer, Region region, int first_band, const Buffer *tiles) {
    size_t size = tile_bytes(writer);
    size_t row_bytes = across(writer, region.width) * size;
    size_t first = first_tile(writer, first_band, region.top) + across(writer, region.left);
    for (size_t row = 0; row < down(writer, region.height); row++) {
        size_t tile = first + row * across(writer, writer->layout->width);
        if (!tiff_write_at(writer->file, writer->start + tile * size,
                           (const uint8_t *)tiles->data + row * row_bytes, row_bytes))
            return false;
    }
    return true;
}

bool plain_writer_close(PlainWriter *writer) {
    bool closed = !writer->is_open || close(writer->file) == 0;
    writer->is_open = false;
    return closed;
}
