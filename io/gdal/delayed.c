#include "io/gdal/delayed.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

// The build lists the functions that our code calls. Each gets a stand-in here that jumps to the
// address which `load` finds, and so needs no prototype.
#include "gdal_functions.h"

#if defined(__x86_64__)
#define JUMP(address) "jmp *" address "(%rip)"
#elif defined(__aarch64__)
#define JUMP(address) "adrp x16, " address "\nldr x16, [x16, :lo12:" address "]\nbr x16"
#else
#error "No jump is written for this processor"
#endif

#define STAND_IN(name)                                                                             \
    __attribute__((used, visibility("hidden"))) void *address_of_##name;                           \
    __asm__(".pushsection .text\n.balign 4\n.globl " #name "\n.hidden " #name "\n" #name           \
            ":\n" JUMP("address_of_" #name) "\n.popsection");
EACH_GDAL_FUNCTION(STAND_IN)

#define ENTRY(name) {#name, &address_of_##name},
static const struct {
    const char *name;
    void **address;
} FUNCTIONS[] = {EACH_GDAL_FUNCTION(ENTRY)};

static char failure[512];

static void load(void) {
    void *library = dlopen(GDAL_SONAME, RTLD_LAZY);
    bool found = library;
    for (size_t i = 0; found && i < COUNT_OF(FUNCTIONS); i++) {
        *FUNCTIONS[i].address = dlsym(library, FUNCTIONS[i].name);
        found = *FUNCTIONS[i].address;
    }
    if (!found)
        snprintf(failure, sizeof failure, "cannot load GDAL: %s", dlerror());
}

bool gdal_load(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return !*failure || fail(error, "%s", failure);
}

bool gdal_require(const FormatOptions *options, Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool started;
    if (!gdal_load(error))
        return false;
    pthread_mutex_lock(&lock);
    if (!started)
        gdal_start(options);
    started = true;
    pthread_mutex_unlock(&lock);
    gdal_watch();
    return true;
}
