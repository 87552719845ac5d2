#include "io/virtual.h"

#include "io/gdal/library.h"
#include "io/paths.h"

#include <cpl_string.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char ZIP[] = "/vsizip/";

// Held while an archive is listed or replaced: GDAL frees its listing of one that has changed.
static pthread_mutex_t zip_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static bool is_there(const char *path, VSIStatBufL *file) {
    bool is_zipped = path_after(path, ZIP);
    if (is_zipped)
        pthread_mutex_lock(&zip_lock);
    CPLPushErrorHandler(CPLQuietErrorHandler);
    bool there = VSIStatL(path, file) == 0;
    CPLPopErrorHandler();
    if (is_zipped)
        pthread_mutex_unlock(&zip_lock);
    return there;
}

bool virtual_exists(const char *path) {
    VSIStatBufL file;
    return is_there(path, &file) && (file.st_size > 0 || VSI_ISDIR(file.st_mode));
}

// Of /vsizip/A.zip/MEMBER or /vsizip/{A}/MEMBER. Returns the member, or NULL.
static const char *split_zip(const char *path, char archive[PATH_MAX]) {
    const char *start = path + strlen(ZIP);
    bool braced = *start == '{';
    const char *end = braced ? strstr(start, "}/") : strcasestr(start, ".zip/");
    if (!end)
        return NULL;
    end += braced ? 0 : strlen(".zip");
    const char *member = end + braced + 1;
    return *member && path_join(archive, start + braced, (size_t)(end - start - braced), "")
               ? member
               : NULL;
}

static bool may_replace(const char *path, const OutputRules *rules, Error *error) {
    for (const char *const *input = rules->inputs; input && *input; input++)
        if (strcmp(path_beneath_gzip(*input), path) == 0)
            return fail(error, "%s: is also an input; name another output", path);
    return rules->overwrite || !virtual_exists(path) ||
           fail(error, "%s: exists; use --overwrite to replace it", path);
}

// An archive is replaced as a whole, like any other file.
static Output *open_archive(const char *archive, const OutputRules *rules, Error *error) {
    return output_open(archive,
                       &(OutputRules){.overwrite = true, .by_path = true, .inputs = rules->inputs},
                       error);
}

bool virtual_may_write(const char *path, const OutputRules *rules, Error *error) {
    static const char *const UNFIT[] = {"/vsitar/", "/vsi7z/", "/vsirar/", "/vsimem/", "/vsicurl"};
    for (size_t i = 0; i < COUNT_OF(UNFIT); i++)
        if (path_after(path, UNFIT[i]))
            return fail(error, "%s: cannot write to %s; name a file, or one under /vsizip/", path,
                        UNFIT[i]);
    if (!path_after(path, ZIP))
        return may_replace(path, rules, error);
    char archive[PATH_MAX];
    if (!split_zip(path, archive))
        return fail_usage(error, "%s: expected /vsizip/ARCHIVE.zip/FILE", path);
    Output *trial = open_archive(archive, rules, error);
    output_close(trial);
    return trial && may_replace(path, rules, error);
}

static bool copy(const char *from, const char *to, const char *name, Error *error) {
    gdal_watch();
    return gdal_ok(CPLCopyFile(to, from) == 0, name, "write", error);
}

// `names` are within both folders; those that end in a slash are folders themselves.
static bool copy_all(CSLConstList names, const char *from, const char *to, const char *name,
                     Error *error) {
    bool ok = true;
    for (; ok && names && *names; names++) {
        char source[PATH_MAX], target[PATH_MAX];
        ok = !*path_base(*names) || (path_join(source, from, strlen(from), *names) &&
                                             path_join(target, to, strlen(to), *names)
                                         ? copy(source, target, name, error)
                                         : fail(error, "%s: the name is too long", name));
    }
    return ok;
}

// GDAL can add to an archive but not replace in it, so then the other members are packed anew.
static bool carry_over(const char *archive, const char *fresh, const char *member,
                       CSLConstList names, const char *path, Error *error) {
    if (!virtual_exists(archive))
        return true;
    char from[PATH_MAX + 16], to[PATH_MAX + 32];
    snprintf(from, sizeof from, "%s{%s}/", ZIP, archive);
    snprintf(to, sizeof to, "%s{%s}/", ZIP, fresh);
    char **members = VSIReadDirRecursive(from);
    char **kept = NULL;
    size_t folder_length = (size_t)(path_base(member) - member);
    for (char **old = members; old && *old; old++)
        if (strncmp(*old, member, folder_length) != 0 ||
            CSLFindStringCaseSensitive(names, *old + folder_length) < 0)
            kept = CSLAddString(kept, *old);
    bool ok = CSLCount(kept) == CSLCount(members) ? copy(archive, fresh, path, error)
                                                  : copy_all(kept, from, to, path, error);
    CSLDestroy(kept);
    CSLDestroy(members);
    return ok;
}

// Two that replaced an archive at once would each drop the other's member. Other processes are kept
// out by a lock on its folder, where the file system has one. Returns that descriptor, or -1.
static int lock_archive(const char *archive) {
    char folder[PATH_MAX];
    pthread_mutex_lock(&zip_lock);
    int fd = path_sibling(folder, archive, ".") ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0)
        flock(fd, LOCK_EX);
    return fd;
}

static void unlock_archive(int fd) {
    if (fd >= 0)
        close(fd);
    pthread_mutex_unlock(&zip_lock);
}

static bool add_to_zip(CSLConstList names, const char *folder, const char *path,
                       const OutputRules *rules, Error *error) {
    char archive[PATH_MAX], inside[2 * PATH_MAX + 32];
    const char *member = split_zip(path, archive);
    Output *output = member ? open_archive(archive, rules, error) : NULL;
    if (!output)
        return false;
    const char *fresh = output_path(output);
    snprintf(inside, sizeof inside, "%s{%s}/%.*s", ZIP, fresh, (int)(path_base(member) - member),
             member);
    int lock = lock_archive(archive);
    bool ok = carry_over(archive, fresh, member, names, path, error) &&
              copy_all(names, folder, inside, path, error) && output_commit(output, error);
    unlock_archive(lock);
    output_close(output);
    return ok;
}

bool virtual_deliver(const char *folder, const char *path, const OutputRules *rules, Error *error) {
    char from[PATH_MAX], to[PATH_MAX];
    if (!path_join(from, folder, strlen(folder), "/") || !path_sibling(to, path, ""))
        return fail(error, "%s: the name is too long", path);
    char **names = VSIReadDirRecursive(folder);
    int main_index = CSLFindStringCaseSensitive(names, path_base(path));
    if (main_index >= 0)
        names = CSLAddString(CSLRemoveStrings(names, main_index, 1, NULL), path_base(path));
    bool ok = true;
    for (char **name = names; ok && name && *name; name++) {
        char target[PATH_MAX];
        ok = !path_sibling(target, path, *name) || may_replace(target, rules, error);
    }
    ok = ok && (path_after(path, ZIP) ? add_to_zip(names, from, path, rules, error)
                                      : copy_all(names, from, to, path, error));
    CSLDestroy(names);
    return ok;
}
