#include "io/sidecars.h"

#include "core/portable.h"
#include "io/paths.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

// Whether a file other than the output has its stem, and so may be the owner of STEM.prj.
static bool stem_is_shared(const char *destination, size_t stem_length) {
    static const char *const OWN[] = {".prj", ".lax", ".hdr"};
    char folder[PATH_MAX];
    DIR *entries = path_sibling(folder, destination, ".") ? opendir(folder) : NULL;
    if (!entries)
        return true;
    const char *name = path_base(destination);
    size_t stem = stem_length - (size_t)(name - destination);
    bool shared = false;
    for (struct dirent *entry = readdir(entries); entry && !shared; entry = readdir(entries)) {
        const char *other = entry->d_name;
        shared = strncmp(other, name, stem) == 0 && other[stem] == '.' &&
                 strncmp(other, name, strlen(name)) != 0;
        for (size_t i = 0; shared && i < COUNT_OF(OWN); i++)
            shared = strcmp(other + stem, OWN[i]) != 0;
    }
    closedir(entries);
    return shared;
}

typedef struct {
    Journal *journal;
    const char *destination;
    const char *const *inputs;
} Removal;

static bool remove_sidecar(Removal removal, size_t stem_length, const char *suffix,
                           bool may_be_shared) {
    char path[PATH_MAX];
    struct stat file;
    bool is_stale = path_join(path, removal.destination, stem_length, suffix) &&
                    strcmp(path, removal.destination) != 0 && stat(path, &file) == 0 &&
                    !S_ISDIR(file.st_mode) && !paths_lead_to(removal.inputs, &file) &&
                    !(may_be_shared && stem_is_shared(removal.destination, stem_length));
    return !is_stale || journal_move(removal.journal, NULL, path);
}

bool sidecars_remove_stale(Journal *journal, const char *destination, const char *const *inputs) {
    static const char *const APPENDED[] = {".ovr", ".msk", ".msk.ovr", ".aux.xml",
                                           "-wal", "-shm", "-journal"};
    Removal removal = {journal, destination, inputs};
    for (size_t i = 0; i < COUNT_OF(APPENDED); i++)
        if (!remove_sidecar(removal, strlen(destination), APPENDED[i], false))
            return false;
    const char *dot = strrchr(path_base(destination), '.');
    if (!dot || access(destination, F_OK) != 0)
        return true;
    size_t stem_length = (size_t)(dot - destination);
    // Indexes and descriptions of a vector file, whose stem its other files share.
    static const char *const OWNED[][2] = {{".shp", ".qix"}, {".shp", ".sbn"}, {".shp", ".sbx"},
                                           {".shp", ".qpj"}, {".shp", ".cpg"}, {".gml", ".gfs"}};
    for (size_t i = 0; i < COUNT_OF(OWNED); i++)
        if (strcmp(dot, OWNED[i][0]) == 0 &&
            !remove_sidecar(removal, stem_length, OWNED[i][1], false))
            return false;
    return remove_sidecar(removal, stem_length, ".prj", true) &&
           remove_sidecar(removal, stem_length, ".lax", true);
}
