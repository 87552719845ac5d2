#include "io/las/las.h"

#include "io/las/reader.h"
#include "io/las/writers.h"
#include "io/points/formats.h"

#include <strings.h>

// A file that is only named so is claimed too, to be told what is wrong with it.
static bool reads(Input *input, const PointRequest *) {
    const InputFacts *facts = input_facts(input);
    const char *dot = strrchr(facts->path, '.');
    bool is_signed = facts->head_size > offsetof(LasHeader, major) &&
                     memcmp(facts->head, "LASF", 4) == 0 &&
                     facts->head[offsetof(LasHeader, major)] == 1;
    return is_signed || (dot && (strcasecmp(dot, ".las") == 0 || strcasecmp(dot, ".laz") == 0));
}

static bool writes(const PointRequest *request) {
    return output_is_named(request, "las laz copc");
}

const PointFormat LAS_FORMAT = {
    .title = "a LAS file",
    .needs_crs = true,
    .reads = reads,
    .writes = writes,
    .reader = &LAS_READER,
    .writer = &LAS_WRITER,
    .rewriter = &LAS_REWRITER,
};
