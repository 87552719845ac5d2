#include "core/geodesy/converter/unavailable.h"

#include "core/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ADVICE_SIZE = 1024 };

// All that it lacks, as in "needs the grid G, which is not installed: fetch it...". The text is
// empty if it lacks none. Returns whether projsync offers them all.
static bool advise(PJ_CONTEXT *proj, const PJ *operation, char advice[ADVICE_SIZE]) {
    bool fetchable = true;
    size_t length = 0;
    *advice = '\0';
    for (int i = 0; i < proj_coordoperation_get_grid_used_count(proj, operation); i++) {
        const char *name = NULL;
        int downloadable = false;
        int available = true;
        proj_coordoperation_get_grid_used(proj, operation, i, &name, NULL, NULL, NULL,
                                          &downloadable, NULL, &available);
        if (available || *name == '@' || strstr(advice, name))
            continue;
        fetchable &= downloadable;
        snprintf(
            advice + length, ADVICE_SIZE - length,
            downloadable
                ? "%sneeds the grid %s, which is not installed: fetch it with `projsync --file %s`"
                : "%sneeds the grid %s, which is not installed and which projsync does not offer: "
                  "put %s in PROJ's data folder",
            length ? "; it also " : "", name, name);
        length = strlen(advice);
    }
    return fetchable;
}

bool unavailable_collect(Unavailable *unavailable, Context *context, const PJ_OBJ_LIST *known,
                         PJ *projector, Error *error) {
    int count = proj_list_get_count(known);
    unavailable->list = calloc(count + 1, sizeof *unavailable->list);
    bool done = unavailable->list;
    for (int i = 0; done && i < count; i++) {
        PJ *operation = proj_list_get(context->proj, known, i);
        char advice[ADVICE_SIZE] = "";
        bool fetchable = operation && advise(context->proj, operation, advice);
        if (*advice) {
            Gridless *added = &unavailable->list[unavailable->count++];
            *added = (Gridless){strdup(proj_get_name(operation)), strdup(advice), fetchable,
                                proj_coordoperation_get_accuracy(context->proj, operation),
                                area_of(context, operation, projector)};
            done = added->name && added->advice;
        }
        proj_destroy(operation);
    }
    return done || fail_memory(error);
}

void unavailable_free(Unavailable *unavailable) {
    for (int i = 0; i < unavailable->count; i++) {
        free(unavailable->list[i].name);
        free(unavailable->list[i].advice);
    }
    free(unavailable->list);
}

void unavailable_note(Unavailable *unavailable, double accuracy, Point point, Box *cell) {
    for (int i = 0; i < unavailable->count && !unavailable->noted; i++) {
        const Gridless *other = &unavailable->list[i];
        if (other->accuracy < 0 || (accuracy >= 0 && other->accuracy >= accuracy))
            continue;
        if (area_holds(&other->area, point)) {
            log_note("a better operation, %s (%g m), %s", other->name, other->accuracy,
                     other->advice);
            unavailable->noted = true;
        } else {
            area_confine(&other->area, point, cell);
        }
    }
}

// A datum may have a grid for each of its regions.
static int merit(const Gridless *operation, const Point *place) {
    return 2 * (place && area_holds(&operation->area, *place)) + operation->fetchable;
}

void unavailable_refusal(const Unavailable *unavailable, const PJ *source, const PJ *target,
                         const Point *place, bool vertical, Error *error) {
    const char *way_out = vertical ? "take the heights as ellipsoidal with --ignore-geoid"
                                   : "accept an unknown datum shift with --allow-ballpark";
    const char *from = crs_name_or(source, "the source CRS");
    const char *to = crs_name_or(target, "the target CRS");
    if (unavailable->count == 0) {
        error_set(error, STATUS_FAILED,
                  "PROJ has only a ballpark operation from %s to %s, which may be far off: %s",
                  from, to, way_out);
        return;
    }
    const Gridless *best = unavailable->list;
    for (int i = 1; i < unavailable->count; i++)
        if (merit(&unavailable->list[i], place) > merit(best, place))
            best = &unavailable->list[i];
    error_set(error, STATUS_FAILED, "%s to %s %s, or %s", from, to, best->advice, way_out);
}
