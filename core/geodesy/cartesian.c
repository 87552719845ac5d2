// The makers of steps to, from and within Earth-centred coordinates.
#include "core/geodesy/makers.h"

#define RADIANS_PER_SECOND (RADIANS_PER_DEGREE / 3600)

static Point scaled(Point point, double factor) {
    return point_of(point.x * factor, point.y * factor, point.z * factor);
}

static bool is_zero(Point point) {
    return point.x == 0 && point.y == 0 && point.z == 0;
}

static void transpose(Point rows[3]) {
    Point x = rows[0];
    Point y = rows[1];
    Point z = rows[2];
    rows[0] = point_of(x.x, y.x, z.x);
    rows[1] = point_of(x.y, y.y, z.y);
    rows[2] = point_of(x.z, y.z, z.z);
}

// The inverse takes the transpose even of a small-angle matrix, as PROJ does.
static Step affine_step(Affine map, double scale, bool inverse) {
    if (inverse) {
        Point from = map.from;
        map.from = map.to;
        map.to = from;
        transpose(map.rows);
    }
    for (int i = 0; i < 3; i++)
        map.rows[i] = scaled(map.rows[i], inverse ? 1 / scale : scale);
    return (Step){STEP_AFFINE, .affine = map};
}

static Affine to_enu(Point geodetic, Point ecef) {
    SinCos lat = sincos_degrees(geodetic.x);
    SinCos lon = sincos_degrees(geodetic.y);
    return (Affine){.from = ecef,
                    .rows = {{-lon.sin, lon.cos, 0},
                             {-lat.sin * lon.cos, -lat.sin * lon.sin, lat.cos},
                             {lat.cos * lon.cos, lat.cos * lon.sin, lat.sin}}};
}

Step make_local(const char *frame, const Ellipsoid *ellipsoid, Point origin, bool inverse) {
    Affine map = to_enu(origin, to_ecef(ellipsoid, origin));
    if (strcmp(frame, "ned") == 0)
        map = (Affine){map.from, map.to, {map.rows[1], map.rows[0], scaled(map.rows[2], -1)}};
    Step step = affine_step(map, 1, inverse);
    if (strcmp(frame, "aer") == 0)
        step.kind = inverse ? STEP_FROM_AER : STEP_TO_AER;
    return step;
}

static Point read_point(Parameters *parameters, const char *x, const char *y, const char *z,
                        double otherwise) {
    return point_of(parameter_number(parameters, x, otherwise),
                    parameter_number(parameters, y, otherwise),
                    parameter_number(parameters, z, otherwise));
}

static bool make_topocentric(Parameters *parameters, bool inverse, Step *step) {
    Ellipsoid ellipsoid;
    if (!parameters_ellipsoid(parameters, &ellipsoid))
        return false;
    Point ecef = read_point(parameters, "X_0", "Y_0", "Z_0", NAN);
    Point geodetic = to_geodetic(&ellipsoid, ecef);
    if (isnan(ecef.x)) {
        geodetic = read_point(parameters, "lat_0", "lon_0", "h_0", 0);
        ecef = to_ecef(&ellipsoid, geodetic);
    } else if (!(fabs(geodetic.z) <= 1e4)) {
        return false; // PROJ's latitude of such an origin is approximate, which tilts its frame.
    }
    *step = affine_step(to_enu(geodetic, ecef), 1, inverse);
    return !isnan(ecef.x);
}

// Turns the position vector about z, then y, then x.
static void set_exact_rotation(Point radians, Point rows[3]) {
    SinCos x = {sin(radians.x), cos(radians.x)};
    SinCos y = {sin(radians.y), cos(radians.y)};
    SinCos z = {sin(radians.z), cos(radians.z)};
    for (int i = 0; i < 3; i++) {
        Point v = point_of(i == 0, i == 1, i == 2);
        v = point_of(z.cos * v.x - z.sin * v.y, z.sin * v.x + z.cos * v.y, v.z);
        v = point_of(y.cos * v.x + y.sin * v.z, v.y, y.cos * v.z - y.sin * v.x);
        rows[i] = point_of(v.x, x.cos * v.y - x.sin * v.z, x.sin * v.y + x.cos * v.z);
    }
    transpose(rows);
}

static Step fixed_helmert(HelmertTerms terms, Point pivot, bool exact, bool turns_frame,
                          bool inverse) {
    Point r = terms.rotation;
    Affine map = {pivot,
                  point_moved(pivot, terms.shift, 1),
                  {{1, -r.z, r.y}, {r.z, 1, -r.x}, {-r.y, r.x, 1}}};
    if (exact)
        set_exact_rotation(r, map.rows);
    if (turns_frame)
        transpose(map.rows);
    return affine_step(map, 1 + terms.scale, inverse);
}

static HelmertTerms read_terms(Parameters *parameters, const char *const keys[7]) {
    return (HelmertTerms){
        read_point(parameters, keys[0], keys[1], keys[2], 0),
        scaled(read_point(parameters, keys[3], keys[4], keys[5], 0), RADIANS_PER_SECOND),
        1e-6 * parameter_number(parameters, keys[6], 0)};
}

static bool make_helmert(Parameters *parameters, bool has_pivot, bool inverse, double epoch,
                         Step *step) {
    static const char *const TERMS[] = {"x", "y", "z", "rx", "ry", "rz", "s"};
    static const char *const RATES[] = {"dx", "dy", "dz", "drx", "dry", "drz", "ds"};
    Helmert helmert = {.at_reference = read_terms(parameters, TERMS), .inverse = inverse};
    Point pivot = {};
    if (has_pivot) {
        pivot = read_point(parameters, "px", "py", "pz", 0);
    } else {
        helmert.per_year = read_terms(parameters, RATES);
        helmert.reference_epoch = parameter_number(parameters, "t_epoch", 0);
    }
    const HelmertTerms *rates = &helmert.per_year;
    bool exact = parameter_flag(parameters, "exact");
    const char *convention = parameter_text(parameters, "convention");
    bool turns_frame = convention && strcmp(convention, "coordinate_frame") == 0;
    bool turns_vector = convention && strcmp(convention, "position_vector") == 0;
    bool turns = !is_zero(helmert.at_reference.rotation) || !is_zero(rates->rotation);
    if (turns && !turns_frame && !turns_vector)
        return false;
    bool drifts = !is_zero(rates->shift) || !is_zero(rates->rotation) || rates->scale != 0;
    if (!drifts || !isnan(epoch)) {
        HelmertTerms terms = drifts ? helmert_terms_at(&helmert, epoch) : helmert.at_reference;
        *step = fixed_helmert(terms, pivot, exact, turns_frame, inverse);
        return true;
    }
    if (turns_frame) {
        helmert.at_reference.rotation = scaled(helmert.at_reference.rotation, -1);
        helmert.per_year.rotation = scaled(rates->rotation, -1);
    }
    *step = (Step){STEP_HELMERT, .helmert = helmert};
    return !(exact && turns);
}

bool make_cartesian(const char *name, Parameters *parameters, bool inverse, double epoch,
                    Step *step) {
    if (strcmp(name, "cart") == 0) {
        *step = (Step){.kind = inverse ? STEP_TO_GEODETIC : STEP_TO_ECEF};
        return parameters_ellipsoid(parameters, &step->ellipsoid);
    }
    if (strcmp(name, "topocentric") == 0)
        return make_topocentric(parameters, inverse, step);
    bool has_pivot = strcmp(name, "molobadekas") == 0;
    return (has_pivot || strcmp(name, "helmert") == 0) &&
           make_helmert(parameters, has_pivot, inverse, epoch, step);
}
