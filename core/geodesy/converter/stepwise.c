#include "core/geodesy/converter/stepwise.h"

#include "core/geodesy/converter/proj_string.h"

#include <math.h>
#include <stdlib.h>

enum { CORRECTIONS = 4 };

struct Stepwise {
    ProjString *string;
    PJ *steps[MOST_PROJ_STEPS]; // NULL for push and pop.
};

static bool uses_stack(const ProjStep *step) {
    return proj_step_is(step, "push") || proj_step_is(step, "pop");
}

Stepwise *stepwise_open(Context *context, const char *text) {
    Stepwise *stepwise = calloc(1, sizeof *stepwise);
    bool made = stepwise && (stepwise->string = proj_string_parse(text));
    for (int i = 0; made && i < stepwise->string->count; i++) {
        const ProjStep *step = &stepwise->string->steps[i];
        char alone[8192];
        made = uses_stack(step) || (proj_step_print(step, alone, sizeof alone) &&
                                    (stepwise->steps[i] = proj_create(context->proj, alone)));
    }
    if (made)
        return stepwise;
    stepwise_close(stepwise);
    return NULL;
}

void stepwise_close(Stepwise *stepwise) {
    if (!stepwise)
        return;
    for (int i = 0; i < MOST_PROJ_STEPS; i++)
        proj_destroy(stepwise->steps[i]);
    free(stepwise->string);
    free(stepwise);
}

// The inverse errs alike at nearby points, so its error at our estimate tells how to move that.
static PJ_COORD exact_inverse(PJ *step, PJ_COORD given) {
    PJ_COORD first = proj_trans(step, PJ_INV, given);
    PJ_COORD estimate = first;
    for (int i = 0; i < CORRECTIONS; i++) {
        PJ_COORD again = proj_trans(step, PJ_INV, proj_trans(step, PJ_FWD, estimate));
        if (!isfinite(again.xyz.x))
            break;
        estimate.xyz.x += remainder(first.xyz.x - again.xyz.x, 2 * M_PI);
        estimate.xyz.y += first.xyz.y - again.xyz.y;
        estimate.xyz.z += first.xyz.z - again.xyz.z;
    }
    return estimate;
}

PJ_COORD stepwise_run(Stepwise *stepwise, PJ_COORD point) {
    PJ_COORD kept = point;
    for (int i = 0; i < stepwise->string->count; i++) {
        ProjStep *step = &stepwise->string->steps[i];
        PJ *alone = stepwise->steps[i];
        if (!alone) {
            bool push = proj_step_is(step, "push") != step->inverse;
            for (int axis = 0; axis < 3; axis++)
                if (proj_step_mask(step) >> axis & 1)
                    (push ? &kept : &point)->v[axis] = (push ? point : kept).v[axis];
        } else if (step->inverse && proj_angular_input(alone, PJ_FWD)) {
            point = exact_inverse(alone, point);
        } else {
            point = proj_trans(alone, step->inverse ? PJ_INV : PJ_FWD, point);
        }
    }
    return point;
}
