#include "io/raster/decoders.h"

#include "core/pipeline.h"

enum { LEAST_PART_PIXELS = 1 << 16 }; // Fewer are not worth a thread.

typedef struct {
    GDALDatasetH *datasets;
    PartReader *read;
    void *task;
    Region rest;
    bool by_columns;
    int64_t step;
} Split;

static ReadResult next_part(void *argument, void *slot, Error *) {
    Split *split = argument;
    Region *rest = &split->rest;
    Region *part = slot;
    int *start = split->by_columns ? &rest->left : &rest->top;
    int *extent = split->by_columns ? &rest->width : &rest->height;
    int taken = (int)LESSER(split->step - *start % split->step, *extent);
    *part = *rest;
    *(split->by_columns ? &part->width : &part->height) = taken;
    *start += taken;
    *extent -= taken;
    return taken ? READ_BATCH : READ_END;
}

static bool read_part(void *argument, void *slot, int worker, Error *error) {
    const Split *split = argument;
    return split->read(split->task, &split->datasets[worker], *(Region *)slot, error);
}

static bool write_nothing(void *, void *, Error *) {
    return true;
}

bool decoders_read(const RasterSource *source, Region region, PartReader *read, void *task,
                   Error *error) {
    bool by_columns = region.width > source->block_width;
    int64_t block = by_columns ? source->block_width : source->block_height;
    int64_t extent = by_columns ? region.width : region.height;
    int64_t least = LEAST_PART_PIXELS / (by_columns ? region.height : region.width) + 1;
    int64_t step = GREATER(extent / source->decoder_count / 2, least);
    Split split = {source->decoders, read, task, region, by_columns, ROUND_UP(step, block)};
    Pipeline pipeline = {.job = &split,
                         .batch_size = sizeof(Region),
                         .read = next_part,
                         .work = read_part,
                         .write = write_nothing};
    StageTimes times = {};
    return pipeline_run(&pipeline, split.step < extent ? source->decoder_count : 1, &times, error);
}
