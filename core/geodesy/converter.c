#include "core/geodesy/converter.h"

#include "core/geodesy/converter/legs.h"
#include "core/geodesy/converter/stated_crs.h"
#include "core/geodesy/converter/worker.h"
#include "core/log.h"
#include "core/text_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Converter {
    Conversion conversion;
    Context context;
    End from, to;
    PJ *pipeline;
    Route route;
    Operations operations;
    const char *remark;
    bool is_fresh;    // Not yet prepared, nor has that been tried.
    bool is_prepared; // For these circumstances.
    Circumstances circumstances;
    char *output_crs[2]; // Without heights, and with.
    char *texts, *names; // For the summary.
    int worker_count;
    Worker workers[];
};

static bool open_pipeline(Converter *converter, Error *error) {
    const Conversion *conversion = &converter->conversion;
    PJ_CONTEXT *proj = converter->context.proj;
    PJ *given = converter->pipeline = proj_create(proj, conversion->pipeline);
    if (!given)
        return fail_usage(error, "PROJ does not accept the pipeline: %s",
                          context_complaint(&converter->context));
    if (proj_is_crs(given))
        return fail_usage(error, "the pipeline is a CRS, not an operation: use --from and --to");
    if (conversion->inverse) {
        if (!proj_pj_info(given).has_inverse)
            return fail_usage(error, "the pipeline has no inverse");
        converter->pipeline = proj_coordoperation_create_inverse(proj, given);
        proj_destroy(given);
    }
    PJ *pipeline = converter->pipeline;
    const char *text = pipeline ? proj_as_proj_string(proj, pipeline, PJ_PROJ_5, NULL) : NULL;
    if (!text)
        return fail_usage(error, "PROJ cannot run the pipeline: %s",
                          context_complaint(&converter->context));
    end_of_pipeline(&converter->from, pipeline, text, PJ_FWD, conversion->radians);
    end_of_pipeline(&converter->to, pipeline, text, PJ_INV, conversion->radians);
    return true;
}

// Before a CRS, lla and ecef stand for those of WGS 84.
static const char *source_name(const Conversion *conversion) {
    if (end_is_frame(conversion->to))
        return conversion->from;
    if (strcmp(conversion->from, FRAME_LLA.name) == 0)
        return "EPSG:4979";
    return strcmp(conversion->from, FRAME_ECEF.name) == 0 ? "EPSG:4978" : conversion->from;
}

static bool open_ends(Converter *converter, Error *error) {
    const Conversion *conversion = &converter->conversion;
    End *from = &converter->from;
    End *to = &converter->to;
    if (!end_open(from, source_name(conversion),
                  conversion->radians && !conversion->from_is_declared, &converter->context,
                  error) ||
        !end_open(to, conversion->to, conversion->radians, &converter->context, error))
        return false;
    if (to->crs && !from->crs)
        return fail_usage(error, "%s converts only to lla, ecef, enu, ned and aer",
                          from->frame.name);
    from->frame.above_sea =
        from->has_vertical_datum || (conversion->geoid && geoid_is_at_input(from, to));
    if (to->is_2d && from->has_vertical_datum && from->is_depth) // They stay in their datum.
        end_use_depths(to);
    return true;
}

static Box reach_of(const End *end, Context *context) {
    enum { FAR_DEGREES = 10 };
    if (end->kind != KIND_PROJECTED)
        return BOX_EVERYWHERE;
    Box box = area_surroundings(context, end->horizontal, FAR_DEGREES);
    return end->frame.swapped ? (Box){box.y_least, box.x_least, box.y_most, box.x_most} : box;
}

static bool resolve(Converter *converter, Error *error) {
    const Conversion *conversion = &converter->conversion;
    bool to_frame = !conversion->pipeline && end_is_frame(conversion->to);
    if (!to_frame && conversion->geoid && !conversion->pipeline)
        return fail_usage(error, "--geoid applies only to lla, ecef, enu, ned and aer; give a CRS "
                                 "its vertical datum, as in EPSG:4326+5773 for EGM96");
    if (!to_frame && (conversion->geoid || conversion->ellipsoid))
        return fail_usage(error, "%s applies only to lla, ecef, enu, ned and aer",
                          conversion->geoid ? "--geoid" : "--ellipsoid");
    Route *route = &converter->route;
    route->uses_files = !to_frame || !end_is_frame(conversion->from) || conversion->geoid;
    if (!context_open(&converter->context, route->uses_files, error) ||
        !(conversion->pipeline ? open_pipeline : open_ends)(converter, error))
        return false;
    route->from = &converter->from.frame;
    route->to = &converter->to.frame;
    route->from_kind = converter->from.kind;
    route->to_kind = converter->to.kind;
    route->from_reach = reach_of(&converter->from, &converter->context);
    route->to_reach = reach_of(&converter->to, &converter->context);
    route->ellipsoid = conversion->ellipsoid ? *conversion->ellipsoid : ellipsoid_wgs84();
    route->grids = conversion->grids;
    return true;
}

// From a converter that has only its conversion and its number of workers.
static bool start(Converter *converter, Error *error) {
    operations_open(&converter->operations, &converter->context, &converter->route);
    for (int i = 0; i < converter->worker_count; i++)
        converter->workers[i] = (Worker){.operations = &converter->operations};
    converter->is_fresh = true;
    return resolve(converter, error);
}

// Back to that.
static void stop(Converter *converter) {
    for (int i = 0; i < converter->worker_count; i++)
        worker_close(&converter->workers[i]);
    operations_close(&converter->operations);
    proj_destroy(converter->pipeline);
    end_close(&converter->from);
    end_close(&converter->to);
    context_close(&converter->context);
    free(converter->texts);
    free(converter->names);
    free(converter->output_crs[0]);
    free(converter->output_crs[1]);
    *converter = (Converter){converter->conversion, .worker_count = converter->worker_count};
}

Converter *converter_open(const Conversion *conversion, int threads, Error *error) {
    size_t size = sizeof(Converter) + threads * sizeof(Worker);
    Converter *converter = calloc(1, size + (conversion->from ? strlen(conversion->from) + 1 : 0));
    if (!converter) {
        (void)fail_memory(error);
        return NULL;
    }
    converter->conversion = *conversion;
    if (conversion->from)
        converter->conversion.from =
            memcpy((char *)converter + size, conversion->from, strlen(conversion->from));
    converter->worker_count = threads;
    if (start(converter, error))
        return converter;
    converter_close(converter);
    return NULL;
}

void converter_close(Converter *converter) {
    if (converter)
        stop(converter);
    free(converter);
}

bool converter_is_from(const Converter *converter, const Conversion *conversion) {
    const Conversion *own = &converter->conversion;
    return converter->route.to && own->from_is_declared == conversion->from_is_declared &&
           (own->pipeline || strcmp(own->from, conversion->from) == 0);
}

const Frame *converter_from(const Converter *converter) {
    return &converter->from.frame;
}

const Frame *converter_to(const Converter *converter) {
    return &converter->to.frame;
}

static bool needs_origin(const Converter *converter) {
    return (converter->from.kind == KIND_LOCAL) != (converter->to.kind == KIND_LOCAL);
}

bool converter_needs_heights(const Converter *converter) {
    return !converter->to.is_2d || !converter->from.frame.axes[2].is_height;
}

bool converter_needs_epochs(const Converter *converter) {
    Error refusal; // Left for converter_prepare to give.
    Circumstances timed = {.has_epochs = true, .has_origin = true};
    Converter *probe = converter_open(&converter->conversion, 1, &refusal);
    bool needs = probe && converter_prepare(probe, &timed, &refusal);
    for (int i = 0; needs && i < probe->operations.count; i++)
        needs = probe->operations.list[i].needs_epoch;
    converter_close(probe);
    return needs;
}

Converter *converter_open_locator(const Converter *converter, const Circumstances *circumstances,
                                  Error *error) {
    if (converter->from.kind == KIND_LOCAL) {
        (void)fail_usage(error, "points in %s do not say where they are: give --origin LAT,LON,H",
                         converter->from.frame.name);
        return NULL;
    }
    Conversion to_lla = converter->conversion;
    to_lla.to = FRAME_LLA.name;
    if (to_lla.geoid && geoid_is_at_input(&converter->from, &converter->to)) {
        to_lla.geoid = NULL;
        to_lla.ignore_geoid = true;
    }
    Converter *locator = converter_open(&to_lla, converter->worker_count, error);
    if (!locator || !converter_prepare(locator, circumstances, error)) {
        converter_close(locator);
        return NULL;
    }
    locator->operations.unavailable.noted = true;
    return locator;
}

static bool accept_circumstances(const Converter *converter, const Circumstances *circumstances,
                                 Error *error) {
    const End *from = &converter->from;
    if (needs_origin(converter) && !circumstances->has_origin)
        return fail_usage(error, "%s needs --origin LAT,LON,H",
                          (from->kind == KIND_LOCAL ? from : &converter->to)->frame.name);
    bool unit_in_doubt = from->kind == KIND_PROJECTED && from->is_2d &&
                         from->frame.axes[0].unit != 1 && circumstances->height_unit == 0;
    if (unit_in_doubt && circumstances->has_heights && converter_needs_heights(converter))
        return fail(error,
                    "%s is not in metres and names no unit for heights: give --height-unit m, ft "
                    "or us-ft",
                    from->frame.name);
    const Frame *to = &converter->to.frame;
    if (unit_in_doubt && circumstances->has_heights && (!to->is_projected || to->axes[0].unit == 1))
        log_note("%s is not in metres and names no unit for heights, which pass unchanged; "
                 "--height-unit turns them into metres",
                 from->frame.name);
    return true;
}

// A 2D CRS names no unit for heights. They are metres, but feet stay feet in a grid in feet.
static void choose_height_unit(Converter *converter, const Circumstances *circumstances) {
    End *to = &converter->to;
    double given = circumstances->height_unit > 0 ? circumstances->height_unit
                                                  : converter->from.frame.axes[2].unit;
    double of_grid = to->frame.axes[0].unit;
    bool alike = given != 1 && fabs(given / of_grid - 1) < 1e-4; // As all the feet are.
    if (to->is_2d && to->kind == KIND_PROJECTED && alike)
        to->frame.axes[2].unit = of_grid;
}

static const char *remark_on_heights(const Converter *converter, bool above_sea) {
    const Conversion *conversion = &converter->conversion;
    const End *from = &converter->from;
    if (!from->crs || (conversion->geoid && geoid_is_at_input(from, &converter->to)))
        return NULL;
    if ((from->is_2d && !above_sea) || (from->has_vertical_datum && conversion->ignore_geoid))
        return "heights taken as ellipsoidal";
    return (from->has_vertical_datum || above_sea) && converter->to.is_2d
               ? "heights left in their vertical datum"
               : NULL;
}

// The sample does not count: it only words a refusal.
static bool are_alike(const Circumstances *a, const Circumstances *b) {
    return a->has_heights == b->has_heights && a->heights_above_sea == b->heights_above_sea &&
           a->has_epochs == b->has_epochs && a->height_unit == b->height_unit &&
           (a->epoch == b->epoch || (isnan(a->epoch) && isnan(b->epoch))) &&
           a->has_origin == b->has_origin && a->origin.x == b->origin.x &&
           a->origin.y == b->origin.y && a->origin.z == b->origin.z;
}

bool converter_prepare(Converter *converter, const Circumstances *circumstances, Error *error) {
    if (converter->is_prepared && are_alike(&converter->circumstances, circumstances))
        return true;
    if (!converter->is_fresh) {
        stop(converter);
        if (!start(converter, error))
            return false;
    }
    converter->is_fresh = false;
    converter->circumstances = *circumstances;
    const Conversion *conversion = &converter->conversion;
    Route *route = &converter->route;
    route->epoch = circumstances->has_epochs ? NAN : circumstances->epoch;
    route->has_sample = circumstances->has_sample;
    route->sample = circumstances->sample;
    route->has_epoch = circumstances->has_epochs || !isnan(circumstances->epoch);
    converter->remark = circumstances->has_heights
                            ? remark_on_heights(converter, circumstances->heights_above_sea)
                            : NULL;
    choose_height_unit(converter, circumstances);
    Leg leg = {};
    bool done = accept_circumstances(converter, circumstances, error) &&
                lay_out(conversion, circumstances, &converter->from, &converter->to,
                        &converter->context, route, &leg, error) &&
                (leg.source ? operations_find(&converter->operations, leg.source, leg.target,
                                              conversion->allow_ballpark, error)
                            : operations_use(&converter->operations, converter->pipeline, error));
    proj_destroy(leg.source);
    proj_destroy(leg.target);
    return converter->is_prepared = done;
}

bool converter_output_crs(Converter *converter, bool has_heights, const char **crs, Error *error) {
    *crs = NULL;
    if (converter->conversion.pipeline || converter->to.kind == KIND_LOCAL)
        return true;
    char **known = &converter->output_crs[has_heights];
    if (!*known)
        *known = stated_crs(&converter->conversion, &converter->from, &converter->to, has_heights);
    *crs = *known;
    return *crs || fail(error, "PROJ cannot describe the output's CRS; is its proj.db installed?");
}

bool converter_run(Converter *converter, int worker, const ConverterBatch *batch,
                   ConverterOutcome *outcome, Error *error) {
    return worker_run(&converter->workers[worker], batch, outcome, error);
}

void converter_explain(Converter *converter, int worker, const ConverterBatch *batch, size_t index,
                       Error *error) {
    worker_explain(&converter->workers[worker], batch, index, error);
}

ConverterSummary converter_summary(Converter *converter) {
    ConverterSummary summary = {.engine = "kernel", .remark = converter->remark};
    free(converter->texts);
    free(converter->names);
    converter->texts = converter->names = NULL;
    const Operations *operations = &converter->operations;
    for (int i = 0; i < operations->count; i++) {
        const Operation *operation = &operations->list[i];
        if (!operation->used && operations->count > 1)
            continue;
        text_list_add(&converter->texts, operation->text);
        text_list_add(&converter->names, operation->name);
        if (operation->accuracy < 0 || operation->accuracy > summary.accuracy)
            summary.accuracy = operation->accuracy < 0 ? NAN : operation->accuracy;
    }
    for (int i = 0; i < converter->worker_count; i++)
        if (converter->workers[i].proj_computed)
            summary.engine = "proj";
    summary.operation = converter->texts ? converter->texts : "";
    summary.name = converter->names ? converter->names : "";
    return summary;
}
