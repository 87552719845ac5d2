#include "core/geodesy/converter/legs.h"

#include "core/geodesy/converter/maps.h"
#include "core/geodesy/maths.h"

#include <proj_experimental.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
    const Conversion *conversion;
    const End *from, *to;
    Context *context;
    Route *route;
    char geoid[4200]; // As the parameters of a step from heights above it to ellipsoidal ones.
} Layout;

__attribute__((format(printf, 2, 3))) static void add_step(Route *route, const char *format, ...) {
    size_t length = strlen(route->tail);
    length += snprintf(route->tail + length, sizeof route->tail - length, " +step ");
    va_list arguments;
    va_start(arguments, format);
    if (length < sizeof route->tail)
        vsnprintf(route->tail + length, sizeof route->tail - length, format, arguments);
    va_end(arguments);
}

static void add_cart(Route *route, const char *direction) {
    add_step(route, "%s+proj=cart +a=%.17g +f=%.17g", direction, route->ellipsoid.a,
             route->ellipsoid.f);
}

static void add_topocentric(Route *route, const char *direction) {
    add_step(route, "%s+proj=topocentric +a=%.17g +f=%.17g +lat_0=%.17g +lon_0=%.17g +h_0=%.17g",
             direction, route->ellipsoid.a, route->ellipsoid.f, route->origin.x, route->origin.y,
             route->origin.z);
}

bool geoid_is_at_input(const End *from, const End *to) {
    bool has_heights = from->kind == KIND_GEOGRAPHIC || from->kind == KIND_PROJECTED;
    return has_heights && to->kind != KIND_GEOGRAPHIC;
}

// Geodetic points are in PROJ's order and radians.
static void add_frame_steps(const Layout *layout, Kind from) {
    Route *route = layout->route;
    Kind to = layout->to->kind;
    if (from == KIND_LOCAL)
        add_topocentric(route, "+inv ");
    if (*layout->geoid && geoid_is_at_input(layout->from, layout->to))
        add_step(route, "%s", layout->geoid);
    if ((from == KIND_GEOGRAPHIC) != (to == KIND_GEOGRAPHIC))
        add_cart(route, to == KIND_GEOGRAPHIC ? "+inv " : "");
    if (*layout->geoid && to == KIND_GEOGRAPHIC)
        add_step(route, "+inv %s", layout->geoid);
    if (to == KIND_LOCAL)
        add_topocentric(route, "");
    if (!*route->tail)
        add_step(route, "+proj=noop");
}

// Also takes the origin's height from the geoid to the ellipsoid.
static bool find_geoid(Layout *layout, Error *error) {
    const char *grid = layout->conversion->geoid;
    const char *directory = "";
    if (strcasecmp(grid, "egm96") == 0)
        grid = "us_nga_egm96_15.tif";
    else if (strcasecmp(grid, "egm2008") == 0)
        grid = "us_nga_egm08_25.tif";
    else if (*grid != '/' && access(grid, F_OK) == 0)
        directory = "./";
    // These would make it a list of grids, or an optional one.
    if (strpbrk(grid, "\",") || (*grid == '@' && !*directory) || strlen(grid) > 4096)
        return fail_usage(error, "--geoid: PROJ cannot take %.200s as the name of one grid", grid);
    const char *quote = strpbrk(grid, " \t") ? "\"" : "";
    snprintf(layout->geoid, sizeof layout->geoid, "+proj=vgridshift +grids=%s%s%s%s +multiplier=1",
             quote, directory, grid, quote);
    PJ *shift = proj_create(layout->context->proj, layout->geoid);
    if (!shift && (*directory || strchr(grid, '/')))
        return fail(error, "--geoid: cannot read %s as a geoid grid", grid);
    if (!shift)
        return fail(error,
                    "--geoid: the grid %s is not installed: fetch it with `projsync --file %s`",
                    grid, grid);
    Point *origin = &layout->route->origin;
    if (layout->from->kind == KIND_LOCAL || layout->to->kind == KIND_LOCAL) {
        PJ_COORD at = proj_coord(proj_torad(origin->y), proj_torad(origin->x), origin->z, HUGE_VAL);
        origin->z = proj_trans(shift, PJ_FWD, at).xyz.z;
    }
    proj_destroy(shift);
    return isfinite(origin->z) || fail(error, "the origin lies outside the grid %s", grid);
}

// From one of the five frames to what the tail takes.
static Linear frame_map(const End *end) {
    const Axis *axes = end->frame.axes;
    Linear to_degrees = map_scaling(axes[0].unit, axes[1].unit, 1);
    if (end->kind != KIND_GEOGRAPHIC)
        return to_degrees;
    Linear to_radians = map_scaling(RADIANS_PER_DEGREE, RADIANS_PER_DEGREE, 1);
    return map_then(map_then(to_degrees, to_radians), map_swapping(true));
}

// Latitude, longitude and height on the CRS's own datum, whose prime meridian is given in degrees.
static PJ *own_geographic(PJ_CONTEXT *proj, const PJ *crs, double *meridian) {
    PJ *geodetic = proj_crs_get_geodetic_crs(proj, crs);
    PJ *datum = proj_crs_get_datum_forced(proj, geodetic);
    PJ *prime = proj_get_prime_meridian(proj, geodetic);
    PJ *axes =
        proj_create_ellipsoidal_3D_cs(proj, PJ_ELLPS3D_LATITUDE_LONGITUDE_HEIGHT, NULL, 0, NULL, 0);
    double unit = 0;
    proj_prime_meridian_get_parameters(proj, prime, meridian, &unit, NULL);
    *meridian *= unit * DEGREES_PER_RADIAN;
    PJ *geographic =
        proj_create_geographic_crs_from_datum(proj, proj_get_name(geodetic), datum, axes);
    proj_destroy(axes);
    proj_destroy(prime);
    proj_destroy(datum);
    proj_destroy(geodetic);
    return geographic;
}

// Where the operation hands over to the frames. That is geographic if the source is, as PROJ picks
// no operation point by point for a geocentric CRS.
static PJ *hub(const Layout *layout) {
    PJ_CONTEXT *proj = layout->context->proj;
    if (layout->from->kind == KIND_GEOCENTRIC) {
        add_frame_steps(layout, KIND_GEOCENTRIC);
        return layout->conversion->ellipsoid ? proj_clone(proj, layout->from->crs)
                                             : proj_create(proj, "EPSG:4978");
    }
    double meridian = 0;
    PJ *crs = layout->conversion->ellipsoid
                  ? own_geographic(proj, layout->from->horizontal, &meridian)
                  : proj_create(proj, "EPSG:4979");
    add_step(layout->route, "+proj=axisswap +order=2,1");
    add_step(layout->route, "+proj=unitconvert +xy_in=deg +xy_out=rad");
    if (meridian != 0)
        add_step(layout->route, "+inv +proj=longlat +ellps=WGS84 +pm=%.17g", meridian);
    add_frame_steps(layout, KIND_GEOGRAPHIC);
    return crs;
}

static double upward_unit(const End *end) {
    return end->frame.axes[2].unit * (end->is_depth ? -1 : 1);
}

// A vertical CRS that is left out leaves heights in metres, and ellipsoidal, to PROJ.
static bool lay_out_crs(const Layout *layout, Leg *leg, Error *error) {
    const Conversion *conversion = layout->conversion;
    const End *from = layout->from;
    const End *to = layout->to;
    PJ_CONTEXT *proj = layout->context->proj;
    Route *route = layout->route;
    bool source_vertical = from->has_vertical_datum && !conversion->ignore_geoid && !to->is_2d &&
                           !(conversion->geoid && geoid_is_at_input(from, to));
    bool target_vertical = to->has_vertical_datum && !conversion->ignore_geoid;
    if (from->has_vertical_datum && !source_vertical)
        route->entry.z.z *= upward_unit(from);
    if ((to->has_vertical_datum && !target_vertical) || to->is_2d)
        route->exit.z.z /= upward_unit(to);

    if (source_vertical)
        leg->source = proj_clone(proj, from->crs);
    else if (target_vertical && from->kind != KIND_GEOCENTRIC) // Else PROJ would skip the geoid.
        leg->source = proj_crs_promote_to_3D(proj, NULL, from->horizontal);
    else
        leg->source = proj_clone(proj, from->horizontal);
    leg->target =
        to->crs ? proj_clone(proj, target_vertical ? to->crs : to->horizontal) : hub(layout);
    return (leg->source && leg->target) ||
           fail(error, "PROJ cannot relate %s to %s: %s", from->frame.name, to->frame.name,
                context_complaint(layout->context));
}

bool lay_out(const Conversion *conversion, const Circumstances *circumstances, const End *from,
             const End *to, Context *context, Route *route, Leg *leg, Error *error) {
    Layout layout = {conversion, from, to, context, route, ""};
    route->origin = circumstances->has_origin ? circumstances->origin : point_of(0, 0, 0);
    bool only_local = from->kind == KIND_LOCAL && to->kind == KIND_LOCAL;
    if (only_local) // Any origin would do, and at the centre nothing is lost to rounding.
        route->origin = point_of(0, 0, -route->ellipsoid.a);
    else if (conversion->geoid && !find_geoid(&layout, error))
        return false;

    route->entry = from->crs || conversion->pipeline ? end_map(from) : frame_map(from);
    route->exit = map_inverse(to->crs || conversion->pipeline ? end_map(to) : frame_map(to));
    if (circumstances->height_unit > 0 && from->frame.axes[2].is_height)
        route->entry.z.z = circumstances->height_unit / from->frame.axes[2].unit;
    if (from->crs)
        return lay_out_crs(&layout, leg, error);
    if (!conversion->pipeline)
        add_frame_steps(&layout, from->kind);
    return true;
}
