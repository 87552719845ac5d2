#include "io/paths.h"

#include "io/gzip.h"

#include "core/portable.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool path_is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_join(char path[PATH_MAX], const char *head, size_t length, const char *tail) {
    if (snprintf(path, PATH_MAX, "%.*s%s", (int)length, head, tail) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

bool path_sibling(char path[PATH_MAX], const char *of, const char *name) {
    return path_join(path, of, (size_t)(path_base(of) - of), name);
}

bool path_resolve(const char *path, char resolved[PATH_MAX]) {
    if (realpath(path, resolved))
        return true;
    char parent[PATH_MAX];
    char folder[PATH_MAX + 1];
    if (errno != ENOENT || !path_sibling(parent, path, ".") || !realpath(parent, folder))
        return false;
    size_t length = strlen(folder);
    folder[length] = '/';
    return path_join(resolved, folder, length + 1, path_base(path));
}

const char *path_after(const char *path, const char *prefix) {
    return strncmp(path, prefix, strlen(prefix)) == 0 ? path + strlen(prefix) : NULL;
}

const char *path_beneath_gzip(const char *path) {
    const char *rest = path_after(path, "/vsigzip/");
    return rest ? rest : path;
}

bool path_is_virtual(const char *path) {
    char top[PATH_MAX];
    path = path_beneath_gzip(path);
    return path_after(path, "/vsi") && path_join(top, path, 1 + strcspn(path + 1, "/"), "") &&
           access(top, F_OK) != 0; // Else it is a local folder, such as /vsidata.
}

static const char *skip_archive_prefixes(const char *name) {
    static const char *const PREFIXES[] = {"/vsizip/", "/vsigzip/", "/vsitar/",
                                           "/vsi7z/",  "/vsirar/",  "{"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (path_after(name, PREFIXES[i]))
            return skip_archive_prefixes(name + strlen(PREFIXES[i]));
    return name;
}

static bool is_file(const char *name, const struct stat *file) {
    struct stat found;
    return (path_is_standard(name) ? fstat(STDIN_FILENO, &found) : stat(name, &found)) == 0 &&
           found.st_dev == file->st_dev && found.st_ino == file->st_ino;
}

// In /vsizip/a/b/c, the archive is one of a, a/b and a/b/c.
static bool lies_in_archive(const char *name, const struct stat *file) {
    const char *path = skip_archive_prefixes(name);
    char archive[PATH_MAX];
    for (size_t end = 1; path != name && path[end - 1]; end++)
        if (strchr("/}", path[end]) && // Also finds the terminator.
            path_join(archive, path, end, "") && is_file(archive, file))
            return true;
    return false;
}

bool paths_lead_to(const char *const *names, const struct stat *file) {
    for (; names && *names; names++)
        if (is_file(*names, file) || lies_in_archive(*names, file))
            return true;
    return false;
}

bool word_is_listed(const char *word, size_t length, const char *list) {
    for (const char *at = list; *at; at += strspn(at, " ")) {
        size_t size = strcspn(at, " ");
        if (size == length && strncasecmp(at, word, length) == 0)
            return true;
        at += size;
    }
    return false;
}

void path_fit_extension(char *name, size_t size, const char *extensions) {
    size_t length = gzip_stem_length(name);
    const char *dot = memrchr(name, '.', length);
    size_t stem = dot ? (size_t)(dot - name) : length;
    if (!dot || !word_is_listed(dot + 1, length - stem - 1, extensions))
        snprintf(name + stem, size - stem, ".%.*s", (int)strcspn(extensions, " "), extensions);
}

bool path_make_folder(const char *path) {
    char above[PATH_MAX];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        if (path_join(above, path, (size_t)(slash - path), ""))
            mkdir(above, 0777);
    struct stat found;
    return mkdir(path, 0777) == 0 ||
           (errno == EEXIST && stat(path, &found) == 0 && S_ISDIR(found.st_mode));
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    remove(path);
    return 0;
}

bool path_remove_all(const char *path) {
    if (remove(path) == 0 || errno == ENOENT)
        return true;
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return access(path, F_OK) != 0;
}
