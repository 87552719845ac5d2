// File names. Those that return false set errno.
#pragma once
#include <limits.h>
#include <stddef.h>
#include <sys/stat.h>

bool path_is_standard(const char *path);
const char *path_base(const char *path);
// The first `length` bytes of `head`, then `tail`.
bool path_join(char path[PATH_MAX], const char *head, size_t length, const char *tail);
bool path_sibling(char path[PATH_MAX], const char *of, const char *name);
// Gives a file name the first of these blank-separated extensions, unless it has one of them.
void path_fit_extension(char *name, size_t size, const char *extensions);
// With any that are missing above it.
bool path_make_folder(const char *path);
// A file, or a folder with all that it holds. True if nothing has the name any more.
bool path_remove_all(const char *path);
// The absolute name of a file that need not exist. Links are followed, so that they survive.
bool path_resolve(const char *path, char resolved[PATH_MAX]);
// Whether one of the names, which end in NULL, is this file or lies inside it as an archive.
bool paths_lead_to(const char *const *names, const struct stat *file);

// Whether the word is in a blank-separated list, in whatever case.
bool word_is_listed(const char *word, size_t length, const char *list);

// The rest of the path, or NULL if it has no such prefix.
const char *path_after(const char *path, const char *prefix);
// We do the work of /vsigzip/ ourselves, so this is the path without it.
const char *path_beneath_gzip(const char *path);
// Whether its bytes come through one of GDAL's /vsi file systems, which must then be loaded.
bool path_is_virtual(const char *path);
