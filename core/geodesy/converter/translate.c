#include "core/geodesy/converter/translate.h"

#include "core/geodesy/converter/linear_steps.h"
#include "core/geodesy/makers.h"
#include "core/geodesy/maths.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Route *route;
    Plan *plan;
    // From what the plan gives so far to what PROJ has at this step. Changes of axes and units
    // gather here, where most of them cancel.
    Linear pending;
    bool longitude_in_range;
    bool overflowed;
    unsigned pushed;
} Translation;

// From our latitude and longitude in degrees to PROJ's longitude and latitude in radians.
static Linear geodetic_map(void) {
    return map_then(map_swapping(true), map_scaling(RADIANS_PER_DEGREE, RADIANS_PER_DEGREE, 1));
}

static void append(Translation *translation, Step step) {
    Plan *plan = translation->plan;
    if (plan->step_count < PLAN_MOST_STEPS)
        plan->steps[plan->step_count++] = step;
    else
        translation->overflowed = true;
}

// `takes` and `gives` lead from the step's input and output to PROJ's.
static void emit(Translation *translation, Step step, Linear takes, Linear gives) {
    Linear needed = map_then(translation->pending, map_inverse(takes));
    if (!map_is_identity(needed)) {
        append(translation, (Step){STEP_LINEAR, .linear = needed});
        translation->longitude_in_range = false;
    }
    append(translation, step);
    translation->pending = gives;
}

// `before` and `after` are for the forward direction.
static void emit_directed(Translation *translation, Step step, bool inverse, Linear before,
                          Linear after) {
    emit(translation, step, inverse ? after : before, inverse ? before : after);
    translation->longitude_in_range = inverse;
}

// Our stack is one deep.
static bool translate_stack(Translation *translation, ProjStep *source) {
    bool push = proj_step_is(source, "push") != source->inverse;
    unsigned theirs = proj_step_mask(source);
    unsigned mask = (theirs & 4) | (theirs & 1) << 1 | (theirs & 2) >> 1;
    if ((translation->pushed & mask) != (push ? 0 : mask))
        return false;
    translation->pushed ^= mask;
    emit(translation, (Step){push ? STEP_PUSH : STEP_POP, .mask = mask}, geodetic_map(),
         geodetic_map());
    translation->longitude_in_range &= !(mask & 2);
    return true;
}

// Our local frames take the place of the topocentric steps that the route put there.
static bool translate_local(Translation *translation, const ProjStep *source) {
    const Route *route = translation->route;
    if ((source->inverse ? route->from_kind : route->to_kind) != KIND_LOCAL)
        return false;
    const char *frame = (source->inverse ? route->from : route->to)->name;
    Step step = make_local(frame, &route->ellipsoid, route->origin, source->inverse);
    emit(translation, step, map_identity(), map_identity());
    return true;
}

static bool translate_step(Translation *translation, ProjStep *source) {
    const Route *route = translation->route;
    const char *name = source->name;
    Parameters *parameters = &source->parameters;
    bool inverse = source->inverse;
    Linear map;
    Step step;
    if (map_of_step(source, &map)) {
        translation->pending = map_then(translation->pending, inverse ? map_inverse(map) : map);
    } else if (proj_step_is(source, "push") || proj_step_is(source, "pop")) {
        return translate_stack(translation, source);
    } else if (proj_step_is(source, "topocentric") && translate_local(translation, source)) {
        parameters->count = 0;
    } else if (make_cartesian(name, parameters, inverse, route->epoch, &step)) {
        map = proj_step_is(source, "cart") ? geodetic_map() : map_identity();
        emit_directed(translation, step, inverse, map, map_identity());
    } else if (make_grid_shift(name, parameters, inverse, route->grids, &step)) {
        emit(translation, step, geodetic_map(), geodetic_map());
        translation->longitude_in_range &= proj_step_is(source, "vgridshift");
    } else if (make_projection(name, parameters, inverse, &step)) {
        emit_directed(translation, step, inverse, geodetic_map(), map_after_projection(parameters));
    } else {
        return false;
    }
    return true;
}

static void finish(Translation *translation) {
    const Route *route = translation->route;
    Linear last = map_then(translation->pending, route->exit);
    bool needed = !map_is_identity(last) || translation->plan->step_count == 0;
    if (map_is_identity(last))
        last = map_identity();
    if (route->to_kind == KIND_GEOGRAPHIC) {
        last.turn = 360 / route->to->axes[1].unit;
        last.per_turn = 1 / last.turn;
        needed |= !translation->longitude_in_range;
    }
    if (needed)
        append(translation, (Step){STEP_LINEAR, .linear = last});
}

static bool translate_steps(Translation *translation, ProjString *string, Error *why) {
    for (int i = 0; i < string->count; i++) {
        ProjStep *step = &string->steps[i];
        if (!translate_step(translation, step))
            return fail(why, "no kernel matches its step +proj=%s", step->name);
        const char *left = parameters_left(&step->parameters);
        if (left)
            return fail(why, "the kernel for +proj=%s does not take this +%s", step->name, left);
    }
    finish(translation);
    return !translation->overflowed || fail(why, "it has too many steps");
}

bool translate(const char *text, const Route *route, Plan *plan, Error *why) {
    ProjString *string = proj_string_parse(text);
    if (!string)
        return fail(why, "it is not a short list of steps, each with its own parameters");
    plan->step_count = 0;
    Translation translation = {.route = route, .plan = plan, .pending = route->entry};
    bool done = translate_steps(&translation, string, why);
    free(string);
    return done;
}
