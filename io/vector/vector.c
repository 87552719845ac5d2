#include "io/vector/vector.h"

#include "io/gdal/delayed.h"
#include "io/vector/drivers.h"
#include "io/vector/sink.h"

static bool reads(Input *input, const PointRequest *request) {
    char *path = source_path(input, request);
    if (path)
        VSIFree(path);
    return path;
}

static bool writes(const PointRequest *request) {
    Error ignored;
    return gdal_require(&request->options, &ignored) && driver_for_output(request);
}

const PointFormat VECTOR_FORMAT = {.title = "a vector file",
                                   .reads = reads,
                                   .writes = writes,
                                   .reader = &VECTOR_READER,
                                   .writer = &VECTOR_WRITER,
                                   .rewriter = &VECTOR_REWRITER};
