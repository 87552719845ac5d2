// Takes the place of laszip.c in a build without the library.
#include "io/las/las.h"
#include "io/las/laszip.h"

const char *laszip_version(void) {
    return "not built in";
}

bool laszip_require(const char *name, Error *error) {
    return fail(error,
                "%s: LAZ needs LASzip, which this build lacks: install liblaszip-dev, or "
                "conda-forge's laszip (scripts/run does so where micromamba is present), and "
                "build again",
                name);
}

LaszipReader *laszip_reader_open(const char *path, int, size_t, Error *error) {
    laszip_require(path, error);
    return NULL;
}

bool laszip_reader_read(LaszipReader *, uint8_t *, size_t, Error *error) {
    return laszip_require("the input", error);
}

void laszip_reader_close(LaszipReader *) {}

bool laszip_write_file(const char *path, int, size_t, uint32_t, const uint8_t *, size_t,
                       Error *error) {
    return laszip_require(path, error);
}
