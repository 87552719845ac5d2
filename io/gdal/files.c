#include "io/gdal/files.h"

#include <cpl_hash_set.h>
#include <cpl_string.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST_VRT = 32 }; // As in GDAL.

bool is_named_vrt(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".vrt") == 0;
}

static void add_files(CPLHashSet *names, GDALDatasetH dataset, int depth);

static void add_vrt(CPLHashSet *names, const char *path, int depth) {
    static const char *const VRT[] = {"VRT", "OGR_VRT", NULL};
    GDALDatasetH vrt = is_named_vrt(path) ? GDALOpenEx(path, 0, VRT, NULL, NULL) : NULL;
    if (vrt) {
        add_files(names, vrt, depth);
        GDALClose(vrt);
    }
}

static void add_files(CPLHashSet *names, GDALDatasetH dataset, int depth) {
    char **files = GDALGetFileList(dataset);
    for (char **file = files; file && *file; file++)
        if (CPLHashSetInsert(names, CPLStrdup(*file)) && file != files && depth < DEEPEST_VRT)
            add_vrt(names, *file, depth + 1);
    CSLDestroy(files);
}

static int append_name(void *name, void *argument) {
    char ***end = argument;
    *(*end)++ = CPLStrdup(name);
    return TRUE;
}

static CPLHashSet *new_set(void) {
    return CPLHashSetNew(CPLHashSetHashStr, CPLHashSetEqualStr, VSIFree);
}

// Frees the set.
static char **as_list(CPLHashSet *names) {
    char **list = CPLCalloc((size_t)CPLHashSetSize(names) + 1, sizeof *list);
    char **end = list;
    CPLHashSetForeach(names, append_name, &end);
    CPLHashSetDestroy(names);
    return list;
}

char **files_of(GDALDatasetH dataset) {
    CPLHashSet *names = new_set();
    add_files(names, dataset, 0);
    return as_list(names);
}

char **files_behind_vrts(char *const *names) {
    CPLHashSet *found = new_set();
    for (; *names; names++)
        add_vrt(found, *names, 0);
    return as_list(found);
}
