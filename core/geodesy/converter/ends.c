#include "core/geodesy/converter/ends.h"

#include "core/geodesy/converter/linear_steps.h"
#include "core/geodesy/maths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const Frame *frame;
    Kind kind;
} FRAMES[] = {{&FRAME_LLA, KIND_GEOGRAPHIC},
              {&FRAME_ECEF, KIND_GEOCENTRIC},
              {&FRAME_ENU, KIND_LOCAL},
              {&FRAME_NED, KIND_LOCAL},
              {&FRAME_AER, KIND_LOCAL}};

static int find_frame(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FRAMES); i++)
        if (strcmp(name, FRAMES[i].frame->name) == 0)
            return (int)i;
    return -1;
}

bool end_is_frame(const char *name) {
    return find_frame(name) >= 0;
}

static void use_radians(Frame *frame) {
    for (int i = 0; i < 3; i++)
        if (axis_is_angle(&frame->axes[i]))
            frame->axes[i].unit = DEGREES_PER_RADIAN;
}

typedef struct {
    const char *name, *abbreviation, *direction;
    double unit; // In metres or radians.
} CrsAxis;

typedef struct {
    PJ_TYPE type;
    bool angular;
    int count;
    bool northing_first;
    bool northing_is_x;
    bool runs_west, runs_south;
    double unit, height_unit; // In metres or degrees.
    bool is_depth;
} CrsAxes;

static bool runs_north_south(const CrsAxis *axis) {
    return strcmp(axis->direction, "north") == 0 || strcmp(axis->direction, "south") == 0;
}

// Around a pole both axes run north, or south, and only their names tell them apart.
static bool northing_first(const CrsAxis axes[2]) {
    if (runs_north_south(&axes[0]) != runs_north_south(&axes[1]))
        return runs_north_south(&axes[0]);
    return strncasecmp(axes[0].name, "northing", 8) == 0;
}

// The database's degree is rounded.
static double in_degrees(double radians) {
    double degrees = radians * DEGREES_PER_RADIAN;
    return fabs(degrees - 1) < 1e-12 ? 1 : degrees;
}

static CrsAxes read_axes(PJ_CONTEXT *context, const PJ *crs) {
    PJ *unbound =
        proj_get_type(crs) == PJ_TYPE_BOUND_CRS ? proj_get_source_crs(context, crs) : NULL;
    PJ *system = proj_crs_get_coordinate_system(context, unbound ? unbound : crs);
    CrsAxes found = {.type = proj_get_type(unbound ? unbound : crs), .height_unit = 1};
    found.count = system ? LESSER(proj_cs_get_axis_count(context, system), 3) : 0;
    CrsAxis axes[3];
    for (int i = 0; i < found.count; i++)
        proj_cs_get_axis_info(context, system, i, &axes[i].name, &axes[i].abbreviation,
                              &axes[i].direction, &axes[i].unit, NULL, NULL, NULL);
    if (found.count >= 2) {
        found.angular = proj_cs_get_type(context, system) != PJ_CS_TYPE_CARTESIAN;
        found.northing_first = northing_first(axes);
        found.northing_is_x = strcasecmp(axes[!found.northing_first].abbreviation, "X") == 0;
        bool polar = runs_north_south(&axes[0]) == runs_north_south(&axes[1]);
        found.runs_west = strcmp(axes[found.northing_first].direction, "west") == 0;
        found.runs_south = !polar && strcmp(axes[!found.northing_first].direction, "south") == 0;
        found.unit = found.angular ? in_degrees(axes[0].unit) : axes[0].unit;
    }
    if (found.count == 1 || found.count == 3) {
        found.height_unit = axes[found.count - 1].unit;
        found.is_depth = strcmp(axes[found.count - 1].direction, "down") == 0;
    }
    proj_destroy(system);
    proj_destroy(unbound);
    return found;
}

static void rename_axis(Axis *axis, const char *name, const char *aliases) {
    axis->name = axis->title = name;
    axis->aliases = aliases;
}

void end_use_depths(End *end) {
    end->is_depth = true;
    rename_axis(&end->frame.axes[2], "depth", "depth z");
}

static void describe(End *end, CrsAxes axes) {
    Frame *frame = &end->frame;
    if (axes.type == PJ_TYPE_GEOCENTRIC_CRS) {
        end->kind = KIND_GEOCENTRIC;
        *frame = FRAME_ECEF;
    } else if (axes.angular) {
        end->kind = KIND_GEOGRAPHIC;
        *frame = FRAME_LLA;
        frame->swapped = !axes.northing_first;
    } else {
        end->kind = KIND_PROJECTED;
        *frame = FRAME_PROJECTED;
        frame->swapped = axes.northing_first;
        frame->northing_is_x = axes.northing_is_x;
        // GDAL, and so every GIS file, turns only a northing and an easting around.
        frame->second_is_x = axes.northing_first && (axes.runs_west || axes.runs_south);
        if (axes.runs_west)
            rename_axis(&frame->axes[0], "westing", "westing west x");
        if (axes.runs_south)
            rename_axis(&frame->axes[1], "southing", "southing south y");
    }
    frame->axes[0].unit = frame->axes[1].unit = axes.unit;
    frame->axes[2].unit = axes.height_unit;
    frame->keeps_2d = end->is_2d = axes.count == 2 && !end->has_vertical_datum;
    if (axes.is_depth)
        end_use_depths(end);
    end->proj_angle = axes.unit;
}

// Like cs2cs, takes a PROJ string for a CRS although it does not say so.
static PJ *create_crs(PJ_CONTEXT *context, const char *name) {
    PJ *crs = proj_create(context, name);
    char *marked = NULL;
    if (!proj_is_crs(crs) && (strstr(name, "proj=") || strstr(name, "init=")) &&
        asprintf(&marked, "%s +type=crs", name) >= 0) {
        proj_destroy(crs);
        proj_context_use_proj4_init_rules(context, true);
        crs = proj_create(context, marked);
        free(marked);
    }
    return crs;
}

static bool open_crs(End *end, const char *name, Context *context, Error *error) {
    PJ_CONTEXT *proj = context->proj;
    // PROJ would look for the digits in the names of its objects.
    if (*name && !name[strspn(name, "0123456789+")])
        return fail_usage(error, "the CRS %.20s lacks its authority: write EPSG:%.20s", name, name);
    end->crs = create_crs(proj, name);
    if (!end->crs)
        return fail_usage(error, "PROJ does not accept the CRS %.200s: %s", name,
                          context_complaint(context));
    end->has_vertical_datum = proj_get_type(end->crs) == PJ_TYPE_COMPOUND_CRS;
    end->horizontal = end->has_vertical_datum ? proj_crs_get_sub_crs(proj, end->crs, 0)
                                              : proj_clone(proj, end->crs);
    CrsAxes axes = read_axes(proj, end->horizontal);
    if (axes.count < 2 || axes.type == PJ_TYPE_ENGINEERING_CRS)
        return fail_usage(error, "%.200s is not a geographic, projected or geocentric CRS",
                          strchr(name, '[') ? proj_get_name(end->crs) : name);
    if (end->has_vertical_datum) {
        PJ *vertical = proj_crs_get_sub_crs(proj, end->crs, 1);
        CrsAxes height = read_axes(proj, vertical);
        axes.height_unit = height.height_unit;
        axes.is_depth = height.is_depth;
        proj_destroy(vertical);
    }
    describe(end, axes);
    end->frame.name = crs_name_or(end->crs, "the CRS");
    return true;
}

bool end_open(End *end, const char *name, bool radians, Context *context, Error *error) {
    int index = find_frame(name);
    if (index >= 0)
        *end = (End){.frame = *FRAMES[index].frame, .kind = FRAMES[index].kind};
    else if (!open_crs(end, name, context, error))
        return false;
    if (radians)
        use_radians(&end->frame);
    return true;
}

void end_close(End *end) {
    proj_destroy(end->crs);
    proj_destroy(end->horizontal);
}

Linear end_map(const End *end) {
    double scale = end->kind == KIND_GEOGRAPHIC ? end->frame.axes[0].unit / end->proj_angle : 1;
    return map_then(map_scaling(scale, scale, 1), map_swapping(end->frame.swapped));
}

// The step nearest to one side that does more than change axes and units, or NULL; and whether
// those on the way there exchange x and y.
static const ProjStep *outermost_step(ProjString *string, PJ_DIRECTION side, bool *swaps) {
    for (int i = 0; string && i < string->count; i++) {
        ProjStep *step = &string->steps[side == PJ_FWD ? i : string->count - 1 - i];
        Linear map;
        if (map_of_step(step, &map) && !proj_step_is(step, "longlat"))
            *swaps ^= map.x.y != 0;
        else if (!proj_step_is(step, "push") && !proj_step_is(step, "pop"))
            return step;
    }
    return NULL;
}

static bool is_cartesian(const ProjStep *step, PJ_DIRECTION side) {
    if (proj_step_is(step, "cart"))
        return step->inverse == (side == PJ_FWD);
    return proj_step_is(step, "helmert") || proj_step_is(step, "molobadekas") ||
           proj_step_is(step, "topocentric") || proj_step_is(step, "deformation");
}

void end_of_pipeline(End *end, PJ *operation, const char *text, PJ_DIRECTION side, bool radians) {
    ProjString *string = proj_string_parse(text);
    bool latitude_first = false;
    const ProjStep *step = outermost_step(string, side, &latitude_first);
    bool in_radians = proj_angular_input(operation, side);
    *end = (End){.frame = FRAME_ECEF, .kind = KIND_UNKNOWN};
    if (in_radians || (step && proj_degree_input(operation, side))) {
        *end = (End){.frame = FRAME_LLA, .kind = KIND_GEOGRAPHIC};
        end->frame.swapped = !latitude_first;
        end->proj_angle = in_radians ? DEGREES_PER_RADIAN : 1;
    } else if (!step || !is_cartesian(step, side)) {
        end->frame.axes[2].is_height = true;
        for (int i = 0; i < 3; i++)
            end->frame.axes[i].aliases = FRAME_PROJECTED.axes[i].aliases;
    }
    end->frame.name = "pipeline";
    end->is_2d = end->frame.axes[2].is_height && !strstr(text, "vgridshift") &&
                 (!strstr(text, "proj=cart") || strstr(text, "v_3"));
    end->frame.keeps_2d = end->is_2d;
    if (radians)
        use_radians(&end->frame);
    free(string);
}
