// Many of GDAL's drivers ignore a failed write or close, and libtiff may then search its damaged
// file for ever. They all write through stdio, so these take the places of the C library's own.
#undef _FORTIFY_SOURCE // It defines fread too.
#include "io/stdio_guard.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <unistd.h>

static LossHandler *_Atomic on_loss;
static pthread_once_t found = PTHREAD_ONCE_INIT;
static typeof(&fread) next_fread;
static typeof(&fclose) next_fclose;

static void find_next(void) {
    next_fread = (typeof(&fread))dlsym(RTLD_NEXT, "fread");
    next_fclose = (typeof(&fclose))dlsym(RTLD_NEXT, "fclose");
}

void stdio_guard_report_to(LossHandler *handler) {
    on_loss = handler;
}

// Reading a stream that is only for writing would also set its error flag.
size_t fread(void *restrict data, size_t size, size_t count, FILE *restrict stream) {
    pthread_once(&found, find_next);
    bool is_unfit = __fwritable(stream) && (!__freadable(stream) || ferror(stream));
    return is_unfit ? 0 : next_fread(data, size, count, stream);
}

int fclose(FILE *stream) {
    pthread_once(&found, find_next);
    LossHandler *handler = on_loss;
    if (!handler || !__fwritable(stream) || fileno(stream) < 0)
        return next_fclose(stream);
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fileno(stream));
    bool is_named = readlink(link, path, sizeof path - 1) > 0;
    bool failed_before = ferror(stream);
    int result = next_fclose(stream);
    if (is_named && (failed_before || result != 0))
        handler(path, result != 0 ? errno : EIO);
    return result;
}
