#include "core/geodesy/converter/reference.h"

#include "core/geodesy/converter/maps.h"
#include "core/geodesy/converter/stepwise.h"
#include "core/geodesy/maths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each is made when first needed.
typedef struct {
    PJ *whole;
    Stepwise *stepwise;
    bool tried;
} Instance;

struct Reference {
    Operations *operations;
    const Route *route;
    Context context;
    PJ *chooser, *tail;
    int fallback; // The operation that the chooser last turned out to use.
    int rejection;
    Instance instances[];
};

static bool copy_chooser(Reference *reference) {
    Operations *operations = reference->operations;
    pthread_mutex_lock(&operations->lock);
    reference->chooser = proj_clone(reference->context.proj, operations->chooser);
    pthread_mutex_unlock(&operations->lock);
    char tail[sizeof reference->route->tail + 64];
    snprintf(tail, sizeof tail, "+proj=pipeline +step +proj=noop%s", reference->route->tail);
    reference->tail = proj_create(reference->context.proj, tail);
    return reference->chooser && reference->tail;
}

static PJ *whole(Reference *reference, int index) {
    Instance *instance = &reference->instances[index];
    if (!instance->tried)
        instance->whole =
            proj_create(reference->context.proj, reference->operations->list[index].text);
    instance->tried = true;
    return instance->whole;
}

Reference *reference_open(Operations *operations, Error *error) {
    Reference *reference = calloc(1, sizeof *reference + operations->count * sizeof(Instance));
    if (!reference) {
        (void)fail_memory(error);
        return NULL;
    }
    reference->operations = operations;
    reference->route = operations->route;
    if (context_open(&reference->context, operations->route->uses_files, error)) {
        if (operations->chooser ? copy_chooser(reference) : whole(reference, 0) != NULL)
            return reference;
        (void)fail(error, "PROJ cannot run %s: %s", operations->list[0].text,
                   context_complaint(&reference->context));
    }
    reference_close(reference);
    return NULL;
}

void reference_close(Reference *reference) {
    if (!reference)
        return;
    for (int i = 0; i < reference->operations->count; i++) {
        proj_destroy(reference->instances[i].whole);
        stepwise_close(reference->instances[i].stepwise);
    }
    proj_destroy(reference->chooser);
    proj_destroy(reference->tail);
    context_close(&reference->context);
    free(reference);
}

static bool is_frame(const Frame *frame, const Frame *known) {
    return strcmp(frame->name, known->name) == 0;
}

// PROJ has neither ned nor aer. Angles here are in degrees.
Point local_to_enu(const Frame *frame, Point point) {
    if (is_frame(frame, &FRAME_NED))
        return point_of(point.y, point.x, -point.z);
    if (!is_frame(frame, &FRAME_AER))
        return point;
    double azimuth = point.x * RADIANS_PER_DEGREE;
    double elevation = point.y * RADIANS_PER_DEGREE;
    double level = point.z * cos(elevation);
    return point_if(point.z >= 0,
                    point_of(level * sin(azimuth), level * cos(azimuth), point.z * sin(elevation)));
}

static Point local_from_enu(const Frame *frame, Point point) {
    if (!is_frame(frame, &FRAME_AER))
        return local_to_enu(frame, point);
    double level = hypot(point.x, point.y);
    return point_of(fmod(atan2(point.x, point.y) * DEGREES_PER_RADIAN + 360, 360),
                    atan2(point.z, level) * DEGREES_PER_RADIAN, hypot(level, point.z));
}

static PJ_COORD to_proj(Linear map, Kind kind, const Frame *frame, Point point, double epoch) {
    point = linear(&map, point);
    if (kind == KIND_LOCAL)
        point = local_to_enu(frame, point);
    return proj_coord(point.x, point.y, point.z, isnan(epoch) ? HUGE_VAL : epoch);
}

static Point from_proj(Linear map, Kind kind, const Frame *frame, PJ_COORD given) {
    Point point = point_of(given.xyz.x, given.xyz.y, given.xyz.z);
    if (kind == KIND_GEOGRAPHIC) {
        map.turn = 360 / frame->axes[1].unit;
        map.per_turn = 1 / map.turn;
    }
    return linear(&map, kind == KIND_LOCAL ? local_from_enu(frame, point) : point);
}

static PJ_COORD enter(const Route *route, Point input, double epoch) {
    return to_proj(route->entry, route->from_kind, route->from, input, epoch);
}

static Point leave(const Route *route, PJ_COORD result) {
    return from_proj(route->exit, route->to_kind, route->to, result);
}

static PJ_COORD run(Reference *reference, PJ *operation, PJ_DIRECTION direction, PJ_COORD point) {
    if (!operation || !isfinite(point.xyz.x))
        return proj_coord(NAN, NAN, NAN, NAN);
    proj_errno_reset(operation);
    point = proj_trans(operation, direction, point);
    reference->rejection = proj_errno(operation);
    return point;
}

static Point answer_of(Reference *reference, int index, Point input, double epoch) {
    PJ_COORD point = enter(reference->route, input, epoch);
    return leave(reference->route, run(reference, whole(reference, index), PJ_FWD, point));
}

Point reference_answer(Reference *reference, Point input, double epoch) {
    reference->rejection = 0;
    if (!reference->chooser)
        return answer_of(reference, 0, input, epoch);
    PJ_COORD point = enter(reference->route, input, epoch);
    point = run(reference, reference->chooser, PJ_FWD, point);
    return leave(reference->route, run(reference, reference->tail, PJ_FWD, point));
}

static bool is_same(Point a, Point b) {
    return fabs(a.x - b.x) + fabs(a.y - b.y) + fabs(a.z - b.z) <=
           1e-13 * (fabs(a.x) + fabs(a.y) + fabs(a.z));
}

Point reference_convert(Reference *reference, int *index, Point input, double epoch) {
    if (*index != NO_OPERATION) {
        Point result = answer_of(reference, *index, input, epoch);
        if (!isnan(result.x) || !reference->chooser)
            return result;
    }
    Point answer = reference_answer(reference, input, epoch);
    // Asking PROJ which operation that was would copy it, for every point.
    int count = reference->operations->count;
    for (int i = 0; i < count && !isnan(answer.x); i++) {
        int tried = (reference->fallback + i) % count;
        if (is_same(answer_of(reference, tried, input, epoch), answer)) {
            *index = reference->fallback = tried;
            break;
        }
    }
    return answer;
}

Point reference_back(Reference *reference, int index, Point result, double epoch) {
    const Route *route = reference->route;
    PJ_COORD point = to_proj(map_inverse(route->exit), route->to_kind, route->to, result, epoch);
    point = run(reference, whole(reference, index), PJ_INV, point);
    return from_proj(map_inverse(route->entry), route->from_kind, route->from, point);
}

Point reference_refined(Reference *reference, int index, Point input, double epoch) {
    Stepwise **stepwise = &reference->instances[index].stepwise;
    if (!*stepwise)
        *stepwise = stepwise_open(&reference->context, reference->operations->list[index].text);
    if (!*stepwise)
        return point_if(false, input);
    return leave(reference->route, stepwise_run(*stepwise, enter(reference->route, input, epoch)));
}

const char *reference_complaint(const Reference *reference) {
    return proj_context_errno_string(reference->context.proj, reference->rejection);
}
