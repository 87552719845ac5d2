// A table with the results in its rows, in the encoding that it came in.
#include "io/text/encode.h"
#include "io/text/table.h"

#include <stdlib.h>

typedef struct {
    const Source *source;
    Output *output;
    Recoder recoder; // Open with --encoding.
    bool has_third;
} Rewriter;

static void close_rewriter(void *sink) {
    recoder_close(&((Rewriter *)sink)->recoder);
    free(sink);
}

static void *open_rewriter(const PointSource *source, const PointRequest *request, Output *output,
                           Error *error) {
    Rewriter *rewriter = malloc(sizeof *rewriter);
    if (!rewriter) {
        (void)fail_memory(error);
        return NULL;
    }
    *rewriter = (Rewriter){.source = source->file, .output = output};
    if (!request->encoding || recoder_open(&rewriter->recoder, request->encoding,
                                           rewriter->source->input, FROM_UTF8, error))
        return rewriter;
    close_rewriter(rewriter);
    return NULL;
}

static bool begin_layer(void *sink, const PointTarget *target, Error *) {
    ((Rewriter *)sink)->has_third = target->has_third;
    return true;
}

static bool encode(const void *sink, PointBatch *batch, Error *error) {
    const Rewriter *rewriter = sink;
    Encoded *encoded = batch_own(&batch->writer_own, sizeof *encoded, error);
    if (!encoded)
        return false;
    return rows_encode(rewriter->source, rewriter->has_third, batch, encoded, error) &&
           (rewriter->recoder.is_open || output_prepare(rewriter->output, encoded->text.data,
                                                        encoded->size, &encoded->piece, error));
}

static bool write_batch(void *sink, PointBatch *batch, Error *error) {
    Rewriter *rewriter = sink;
    const Encoded *encoded = batch->writer_own;
    if (rewriter->recoder.is_open)
        return recoder_write(&rewriter->recoder, rewriter->output, encoded->text.data,
                             encoded->size, error);
    return output_write_piece(rewriter->output, &encoded->piece, error);
}

static bool finish(void *sink, Error *error) {
    Rewriter *rewriter = sink;
    return !rewriter->recoder.is_open ||
           recoder_write(&rewriter->recoder, rewriter->output, NULL, 0, error);
}

static void release(PointBatch *batch) {
    Encoded *encoded = batch->writer_own;
    if (!encoded)
        return;
    buffer_free(&encoded->text);
    buffer_free(&encoded->piece.packed);
    free(encoded);
}

const PointWriter TEXT_REWRITER = {
    .open = open_rewriter,
    .begin_layer = begin_layer,
    .encode = encode,
    .write = write_batch,
    .finish = finish,
    .release = release,
    .close = close_rewriter,
};
