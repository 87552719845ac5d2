#include "io/gdal/library.h"

#include "core/log.h"
#include "io/paths.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 1024 };

// The first failure is kept, since it is the cause of those that follow.
static thread_local bool watching;
static thread_local char own_failure[MESSAGE_BYTES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Guards the two below.
static char pool_failure[MESSAGE_BYTES];                 // From GDAL's own threads.
static char last_warning[MESSAGE_BYTES];

static _Atomic bool shared;

// Some drivers end their messages with a line break.
static int trimmed_length(const char *text) {
    size_t length = strlen(text);
    while (length > 0 && strchr(" \n", text[length - 1]))
        length--;
    return (int)length;
}

static void CPL_STDCALL receive(CPLErr level, CPLErrorNum, const char *text) {
    pthread_mutex_lock(&lock);
    char *failure = watching ? own_failure : pool_failure;
    if (level >= CE_Failure) {
        if (!*failure)
            snprintf(failure, MESSAGE_BYTES, "%.*s", trimmed_length(text), text);
    } else if (level != CE_Warning) {
        log_detail("%s", text);
    } else if (strncmp(text, last_warning, MESSAGE_BYTES - 1) != 0) {
        snprintf(last_warning, MESSAGE_BYTES, "%s", text);
        log_note("%s", text);
    }
    pthread_mutex_unlock(&lock);
}

void gdal_start(const FormatOptions *options) {
    CPLSetErrorHandler(receive);
    // Otherwise the missing part of a truncated JPEG is read as grey.
    CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE");
    // An output is discarded after any failure, so it needs no safety of its own.
    CPLSetConfigOption("OGR_SQLITE_SYNCHRONOUS", "OFF");
    for (char **pair = options->config; pair && *pair; pair++) {
        char *key = NULL;
        const char *value = CPLParseNameValue(*pair, &key);
        CPLSetConfigOption(key, value);
        CPLFree(key);
    }
    gdal_watch();
    GDALAllRegister();
}

const char *gdal_version(void) {
    return GDALVersionInfo("RELEASE_NAME");
}

// Older versions of GDAL list none for Zarr.
const char *gdal_extensions(GDALDriverH driver) {
    return EQUAL(GDALGetDriverShortName(driver), "Zarr")
               ? "zarr"
               : GDALGetMetadataItem(driver, GDAL_DMD_EXTENSIONS, NULL);
}

bool gdal_fit_extension(const char *format, char *name, size_t size, Error *error) {
    GDALDriverH driver = GDALGetDriverByName(format);
    if (!driver)
        return fail_usage(error, "-f %s: GDAL has no such format", format);
    const char *extensions = gdal_extensions(driver);
    // COG lists none before GDAL 3.8, and ENVI an empty one.
    path_fit_extension(name, size,
                       !extensions   ? "tif tiff"
                       : *extensions ? extensions
                                     : "dat img bil bsq bip");
    return true;
}

void gdal_begin_run(bool shares) {
    shared = shares;
    pthread_mutex_lock(&lock);
    *pool_failure = 0; // From a run that had already failed.
    pthread_mutex_unlock(&lock);
}

bool gdal_is_shared(void) {
    return shared;
}

void gdal_allow_cache(int64_t bytes) {
    static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
    static int64_t most;
    pthread_mutex_lock(&cache_lock);
    if (bytes > most) {
        most = bytes;
        GDALSetCacheMax64(most);
    }
    pthread_mutex_unlock(&cache_lock);
}

void gdal_watch(void) {
    watching = true;
    *own_failure = 0;
    if (shared) // For what GDAL opens by itself, such as the parts of a VRT.
        CPLSetThreadLocalConfigOption("GDAL_NUM_THREADS", "1");
}

bool gdal_ok_here(bool succeeded, const char *name, const char *action, Error *error) {
    bool ok = succeeded && !*own_failure;
    if (!ok)
        error_set(error, STATUS_FAILED, "%s: cannot %s%s%s", name, action, *own_failure ? ": " : "",
                  own_failure);
    *own_failure = 0;
    return ok;
}

bool gdal_ok(bool succeeded, const char *name, const char *action, Error *error) {
    pthread_mutex_lock(&lock);
    if (!*own_failure)
        memcpy(own_failure, pool_failure, MESSAGE_BYTES);
    *pool_failure = 0;
    pthread_mutex_unlock(&lock);
    return gdal_ok_here(succeeded, name, action, error);
}

bool gdal_opened(GDALDatasetH dataset, const char *name, Error *error) {
    if (gdal_ok(dataset != NULL, name, "open", error))
        return true;
    if (dataset || access(name, R_OK) != 0)
        return false;
    const char *extension = CPLGetExtension(name);
    if (EQUAL(extension, "zip"))
        return fail(error, "%s For a raster inside it, name /vsizip/%s/FILE", error->message, name);
    if (EQUAL(extension, "tar") || EQUAL(extension, "tgz") || strstr(name, ".tar.gz"))
        return fail(error, "%s For a raster inside it, name /vsitar/%s/FILE", error->message, name);
    if (EQUAL(extension, "gz"))
        return fail(error, "%s For the raster inside it, name /vsigzip/%s", error->message, name);
    return false;
}
