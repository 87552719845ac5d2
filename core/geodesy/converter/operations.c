#include "core/geodesy/converter/operations.h"

#include "core/geodesy/converter/translate.h"
#include "core/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void operations_open(Operations *operations, Context *context, const Route *route) {
    *operations = (Operations){.context = context, .route = route};
    pthread_mutex_init(&operations->lock, NULL);
}

void operations_close(Operations *operations) {
    for (int i = 0; i < operations->count; i++) {
        free(operations->list[i].text);
        free(operations->list[i].name);
        free(operations->list[i].plan);
    }
    free(operations->list);
    unavailable_free(&operations->unavailable);
    proj_list_destroy(operations->candidates);
    proj_destroy(operations->chooser);
    pthread_mutex_destroy(&operations->lock);
}

static char *with_tail(const char *text, const char *tail) {
    static const char PIPELINE[] = "+proj=pipeline";
    if (text && !*tail)
        return strdup(text);
    bool single = text && strncmp(text, PIPELINE, strlen(PIPELINE)) != 0;
    char *joined = NULL;
    int length = asprintf(&joined, "%s%s%s%s", single || !text ? PIPELINE : "",
                          single ? " +step " : "", text ? text : "", tail);
    return length < 0 ? NULL : joined;
}

static bool needs_epoch(const char *text) {
    return (strstr(text, "t_epoch=") || strstr(text, "proj=defmodel")) && !strstr(text, "v_4=");
}

static const char *refusal_of(const Operations *operations, const Operation *operation) {
    if (strstr(operation->name, "ballpark vertical"))
        return operations->no_geoid.message;
    if (operation->needs_epoch && !operations->route->has_epoch)
        return "the operation depends on time: give the epoch of the coordinates with --epoch "
               "YEAR, or in a fourth column named with --columns";
    return NULL;
}

static bool add_operation(Operations *operations, const PJ *source, Error *error) {
    PJ_CONTEXT *proj = operations->context->proj;
    const char *text = source ? proj_as_proj_string(proj, source, PJ_PROJ_5, NULL) : NULL;
    const char *name = source ? proj_get_name(source) : NULL;
    if (source && !text)
        text = "";
    Operation *operation = &operations->list[operations->count++];
    operation->text = with_tail(text, operations->route->tail);
    operation->name = strdup(name ? name : "Conversion between frames");
    bool exact = !source || proj_get_type(source) == PJ_TYPE_CONVERSION;
    operation->accuracy = exact ? 0 : proj_coordoperation_get_accuracy(proj, source);
    if (!operation->text || !operation->name)
        return fail_memory(error);
    operation->needs_epoch = needs_epoch(operation->text);
    operation->refusal = refusal_of(operations, operation);
    return true;
}

static bool any_acceptable(const Operations *operations, Error *error) {
    for (int i = 0; i < operations->count; i++)
        if (!operations->list[i].refusal)
            return true;
    return fail(error, "%s", operations->list[0].refusal);
}

bool operations_use(Operations *operations, const PJ *operation, Error *error) {
    PJ_CONTEXT *proj = operations->context->proj;
    if (operation && !proj_as_proj_string(proj, operation, PJ_PROJ_5, NULL))
        return fail(error, "PROJ cannot run %s: %s", proj_get_name(operation),
                    context_complaint(operations->context));
    operations->list = calloc(1, sizeof *operations->list);
    if (!operations->list)
        return fail_memory(error);
    return add_operation(operations, operation, error) && any_acceptable(operations, error);
}

// As proj_create_crs_to_crs searches.
static PJ_OBJ_LIST *search(PJ_CONTEXT *proj, const PJ *source, const PJ *target, bool ballpark,
                           bool any_grid) {
    PJ_OPERATION_FACTORY_CONTEXT *factory = proj_create_operation_factory_context(proj, NULL);
    if (!factory)
        return NULL;
    PROJ_GRID_AVAILABILITY_USE grids = PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID;
    if (any_grid)
        grids = PROJ_GRID_AVAILABILITY_IGNORED;
    else if (proj_context_is_network_enabled(proj))
        grids = PROJ_GRID_AVAILABILITY_KNOWN_AVAILABLE;
    proj_operation_factory_context_set_grid_availability_use(proj, factory, grids);
    proj_operation_factory_context_set_allow_ballpark_transformations(proj, factory, ballpark);
    proj_operation_factory_context_set_spatial_criterion(
        proj, factory, PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
    PJ_OBJ_LIST *found = proj_create_operations(proj, source, target, factory);
    proj_operation_factory_context_destroy(factory);
    return found;
}

static int count_of(const PJ_OBJ_LIST *list) {
    return list ? proj_list_get_count(list) : 0;
}

static bool is_compound(const PJ *crs) {
    return proj_get_type(crs) == PJ_TYPE_COMPOUND_CRS;
}

static PJ *horizontal_of(PJ_CONTEXT *proj, const PJ *crs) {
    return is_compound(crs) ? proj_crs_get_sub_crs(proj, crs, 0) : proj_clone(proj, crs);
}

static bool only_heights_lack(PJ_CONTEXT *proj, const PJ *source, const PJ *target) {
    if (!is_compound(source) && !is_compound(target))
        return false;
    PJ *from = horizontal_of(proj, source);
    PJ *to = horizontal_of(proj, target);
    PJ_OBJ_LIST *found = search(proj, from, to, false, false);
    bool lack = count_of(found) > 0;
    proj_list_destroy(found);
    proj_destroy(from);
    proj_destroy(to);
    return lack;
}

static bool add_candidates(Operations *operations, PJ *projector, Error *error) {
    int count = count_of(operations->candidates);
    operations->list = calloc(count, sizeof *operations->list);
    bool done = operations->list || fail_memory(error);
    for (int i = 0; done && i < count; i++) {
        PJ *candidate = proj_list_get(operations->context->proj, operations->candidates, i);
        done = candidate ? add_operation(operations, candidate, error) : fail_memory(error);
        if (done)
            operations->list[i].area = area_of(operations->context, candidate, projector);
        proj_destroy(candidate);
    }
    return done && any_acceptable(operations, error);
}

// Without boxes the source is geocentric, and the areas are in longitude and latitude.
static Point among_areas(const Operations *operations, Point point) {
    if (operations->has_boxes)
        return point;
    Point geodetic = to_geodetic(&operations->route->ellipsoid, point);
    return point_of(geodetic.y, geodetic.x, 0);
}

static void refuse(const Operations *operations, const PJ *source, const PJ *target, bool vertical,
                   Error *error) {
    const Route *route = operations->route;
    Point place = among_areas(operations, linear(&route->entry, route->sample));
    unavailable_refusal(&operations->unavailable, source, target, route->has_sample ? &place : NULL,
                        vertical, error);
}

static bool find_available(Operations *operations, const PJ *source, const PJ *target,
                           bool ballpark, PJ *projector, Error *error) {
    PJ_CONTEXT *proj = operations->context->proj;
    if (!operations->candidates)
        operations->candidates = search(proj, source, target, ballpark, false);
    int count = count_of(operations->candidates);
    const char *options[] = {ballpark ? NULL : "ALLOW_BALLPARK=NO", NULL};
    PJ *chosen = NULL;
    if (count == 1)
        chosen = proj_list_get(proj, operations->candidates, 0);
    else if (count > 1)
        chosen = proj_create_crs_to_crs_from_pj(proj, source, target, NULL, options);
    if (!chosen && ballpark)
        return fail(error, "PROJ has no operation from %s to %s",
                    crs_name_or(source, "the source CRS"), crs_name_or(target, "the target CRS"));
    if (!chosen) {
        refuse(operations, source, target, only_heights_lack(proj, source, target), error);
        return false;
    }
    if (proj_get_type(chosen) == PJ_TYPE_UNKNOWN) {
        operations->chooser = chosen;
        return add_candidates(operations, projector, error);
    }
    bool done = operations_use(operations, chosen, error);
    proj_destroy(chosen);
    return done;
}

static bool is_one_without_grids(PJ_CONTEXT *proj, const PJ_OBJ_LIST *list) {
    PJ *only = count_of(list) == 1 ? proj_list_get(proj, list, 0) : NULL;
    bool is = only && proj_coordoperation_get_grid_used_count(proj, only) == 0;
    proj_destroy(only);
    return is;
}

bool operations_find(Operations *operations, const PJ *source, const PJ *target,
                     bool allow_ballpark, Error *error) {
    PJ *projector = NULL;
    if (operations->route->from_kind != KIND_GEOCENTRIC) {
        PJ *horizontal = horizontal_of(operations->context->proj, source);
        projector = area_projector(operations->context, horizontal);
        proj_destroy(horizontal);
    }
    operations->has_boxes = projector;
    PJ_OBJ_LIST *known = search(operations->context->proj, source, target, false, true);
    bool done = !known || unavailable_collect(&operations->unavailable, operations->context, known,
                                              projector, error);
    if (!allow_ballpark && is_one_without_grids(operations->context->proj, known))
        operations->candidates = known; // A second search would find the same.
    else
        proj_list_destroy(known);
    refuse(operations, source, target, true, &operations->no_geoid);
    done = done && find_available(operations, source, target, allow_ballpark, projector, error);
    proj_destroy(projector);
    return done;
}

int operations_pick(Operations *operations, Point point, Box *cell) {
    *cell = operations->chooser && !operations->has_boxes ? BOX_NOWHERE : BOX_EVERYWHERE;
    int index = 0;
    pthread_mutex_lock(&operations->lock);
    if (operations->chooser) {
        index = proj_get_suggested_operation(operations->context->proj, operations->candidates,
                                             PJ_FWD, proj_coord(point.x, point.y, point.z, 0));
        for (int i = 0; i < operations->count; i++)
            area_confine(&operations->list[i].area, point, cell);
    }
    Box in_degrees = BOX_EVERYWHERE;
    unavailable_note(&operations->unavailable, index < 0 ? -1 : operations->list[index].accuracy,
                     among_areas(operations, point), operations->has_boxes ? cell : &in_degrees);
    pthread_mutex_unlock(&operations->lock);
    return index < 0 ? NO_OPERATION : index;
}

const Plan *operations_plan(Operations *operations, int index) {
    Operation *operation = &operations->list[index];
    pthread_mutex_lock(&operations->lock);
    if (!operation->translated) {
        Error why = {.message = "out of memory"};
        operation->translated = true;
        operation->plan = malloc(sizeof *operation->plan);
        if (!operation->plan ||
            !translate(operation->text, operations->route, operation->plan, &why)) {
            log_detail("PROJ itself runs %s: %s", operation->name, why.message);
            free(operation->plan);
            operation->plan = NULL;
        }
    }
    pthread_mutex_unlock(&operations->lock);
    return operation->plan;
}
