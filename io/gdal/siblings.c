#include "io/gdal/siblings.h"

#include "io/paths.h"

#include <cpl_conv.h>
#include <cpl_hash_set.h>
#include <cpl_string.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COMMON = 100 };

typedef struct {
    char *path;
    char **names; // Sorted without regard to case, as GDAL matches them.
    size_t count;
    char **common; // Those named after no TIFF, such as a scene's metadata.
    int common_count;
} Folder;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CPLHashSet *folders;

static unsigned long hash_folder(const void *folder) {
    return CPLHashSetHashStr(((const Folder *)folder)->path);
}

static int same_folder(const void *first, const void *second) {
    return strcmp(((const Folder *)first)->path, ((const Folder *)second)->path) == 0;
}

static int by_name(const void *first, const void *second) {
    return strcasecmp(*(char *const *)first, *(char *const *)second);
}

// The length of a TIFF's name up to and with its last dot; 0 for any other name.
static size_t tiff_stem(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && (EQUAL(dot, ".tif") || EQUAL(dot, ".tiff")) ? (size_t)(dot + 1 - name) : 0;
}

// The names that begin with the first `length` characters of `name` run from *first to the result.
static size_t find_run(const Folder *folder, const char *name, size_t length, size_t *first) {
    *first = 0;
    for (size_t end = folder->count; *first < end;) {
        size_t middle = (*first + end) / 2;
        if (strncasecmp(folder->names[middle], name, length) < 0)
            *first = middle + 1;
        else
            end = middle;
    }
    size_t end = *first;
    while (end < folder->count && strncasecmp(folder->names[end], name, length) == 0)
        end++;
    return end;
}

static Folder *list_folder(const char *path) {
    Folder *folder = CPLMalloc(sizeof *folder);
    *folder = (Folder){CPLStrdup(path), .names = VSIReadDir(path)};
    folder->count = (size_t)CSLCount(folder->names);
    if (!folder->names)
        return folder;
    qsort((void *)folder->names, folder->count, sizeof(char *), by_name);
    bool *owned = CPLCalloc(folder->count, sizeof *owned);
    for (size_t i = 0; i < folder->count; i++) {
        size_t stem = tiff_stem(folder->names[i]);
        size_t first = 0;
        size_t end = stem ? find_run(folder, folder->names[i], stem, &first) : 0;
        memset(owned + first, true, end - first);
    }
    for (size_t i = 0; i < folder->count; i++)
        if (!owned[i] && ++folder->common_count <= MOST_COMMON)
            folder->common = CSLAddString(folder->common, folder->names[i]);
    CPLFree(owned);
    return folder;
}

static const Folder *folder_of(const char *path) {
    Folder key = {.path = CPLStrdup(CPLGetDirname(path))};
    pthread_mutex_lock(&lock);
    if (!folders)
        folders = CPLHashSetNew(hash_folder, same_folder, NULL);
    Folder *folder = CPLHashSetLookup(folders, &key);
    if (!folder) {
        folder = list_folder(key.path);
        CPLHashSetInsert(folders, folder);
    }
    pthread_mutex_unlock(&lock);
    CPLFree(key.path);
    return folder;
}

char **siblings_of(const char *path) {
    const char *name = path_base(path);
    size_t stem = tiff_stem(name);
    if (!stem || path_is_virtual(path) || CPLGetConfigOption("GDAL_DISABLE_READDIR_ON_OPEN", NULL))
        return NULL;
    const Folder *folder = folder_of(path);
    size_t first = 0;
    size_t end = find_run(folder, name, stem, &first);
    if (first == end || folder->common_count > MOST_COMMON)
        return NULL;
    char **siblings = CSLDuplicate(folder->common);
    for (size_t i = first; i < end; i++)
        siblings = CSLAddString(siblings, folder->names[i]);
    return siblings;
}
