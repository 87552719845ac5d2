// The constants of each projection, from its PROJ parameters. Whatever PROJ would refuse, and
// whatever is too nearly degenerate to compute exactly, is left to PROJ.
#include "core/geodesy/makers.h"

#include <proj.h>

// What all projections are given.
typedef struct {
    Parameters *parameters;
    Ellipsoid ellipsoid;
    Placement placement; // For a map in semi-major axes, without the scale factor.
    double origin_latitude, scale_factor;
    double prime_meridian;
    bool inverse;
} Definition;

static long double radians(double degrees) {
    return degrees * (M_PIl / 180);
}

// Enlarges the map, and puts its point (0, origin_y) at the false origin.
static Placement placed(const Definition *definition, long double factor, long double origin_y) {
    Placement placement = definition->placement;
    long double scale = placement.scale * factor;
    placement.scale = (double)scale;
    placement.inverse_scale = (double)(1 / scale);
    placement.northing = (double)(placement.northing - scale * origin_y);
    return placement;
}

// Karney (2011), equations 35 and 36: row j holds the factors of n^1..n^6 in that of sin 2(j+1)w.
static const double KRUEGER[2][SERIES_TERMS][SERIES_TERMS] = {
    {{1. / 2, -2. / 3, 5. / 16, 41. / 180, -127. / 288, 7891. / 37800},
     {0, 13. / 48, -3. / 5, 557. / 1440, 281. / 630, -1983433. / 1935360},
     {0, 0, 61. / 240, -103. / 140, 15061. / 26880, 167603. / 181440},
     {0, 0, 0, 49561. / 161280, -179. / 168, 6601661. / 7257600},
     {0, 0, 0, 0, 34729. / 80640, -3418889. / 1995840},
     {0, 0, 0, 0, 0, 212378941. / 319334400}},
    {{-1. / 2, 2. / 3, -37. / 96, 1. / 360, 81. / 512, -96199. / 604800},
     {0, -1. / 48, -1. / 15, 437. / 1440, -46. / 105, 1118711. / 3870720},
     {0, 0, -17. / 480, 37. / 840, 209. / 4480, -5569. / 90720},
     {0, 0, 0, -4397. / 161280, 11. / 504, 830251. / 7257600},
     {0, 0, 0, 0, -4583. / 161280, 108847. / 3991680},
     {0, 0, 0, 0, 0, -20648693. / 638668800}}};

// sin (j+1)x / sin x in powers of cos x: Chebyshev's polynomials of the second kind.
static const double SINE_MULTIPLES[SERIES_TERMS][SERIES_TERMS] = {
    {1}, {0, 2}, {-1, 0, 4}, {0, -4, 0, 8}, {1, 0, -12, 0, 16}, {0, 6, 0, -32, 0, 32}};

static Series krueger_series(double n, bool inverse) {
    Series series = {};
    for (int j = SERIES_TERMS - 1; j >= 0; j--) {
        double amplitude = 0;
        for (int power = SERIES_TERMS - 1; power >= 0; power--)
            amplitude = (amplitude + KRUEGER[inverse][j][power]) * n;
        for (int i = 0; i <= j; i++)
            series.terms[i] += amplitude * SINE_MULTIPLES[j][i];
    }
    return series;
}

static bool make_transverse_mercator(Definition *definition, Step *step) {
    const Ellipsoid *ellipsoid = &definition->ellipsoid;
    double n = ellipsoid->f / (2 - ellipsoid->f);
    long double n2 = n * n;
    long double radius = (1 + n2 * (1.0L / 4 + n2 * (1.0L / 64 + n2 / 256))) / (1.0L + n);
    long double origin =
        atanl(sinhl(exact_isometric(ellipsoid, radians(definition->origin_latitude))));
    Series forward = krueger_series(n, false);
    origin += sinl(2 * origin) * series_at(&forward, (double)cosl(2 * origin));
    // PROJ's limits: 150 degrees; on a sphere, 1e-10 short of the singular points, or overflow.
    double sphere_widest = definition->inverse ? log(DBL_MAX) : atanh(1 - 1e-10);
    step->transverse_mercator = (TransverseMercator){
        placed(definition, definition->scale_factor * radius, origin), conformal_of(ellipsoid),
        krueger_series(n, definition->inverse), n > 0 ? 2.623395162778 : sphere_widest};
    return true;
}

static void fix_origin(Definition *definition, double meridian, double easting, double northing) {
    Placement *placement = &definition->placement;
    placement->central_meridian = meridian + definition->prime_meridian;
    placement->easting = copysign(easting, placement->scale);
    placement->northing = copysign(northing, placement->scale);
}

static bool make_utm(Definition *definition, Step *step) {
    double zone = parameter_number(definition->parameters, "zone", 0);
    if (zone < 1 || zone > 60 || zone != floor(zone) || definition->ellipsoid.f == 0)
        return false;
    fix_origin(definition, 6 * zone - 183, 5e5,
               parameter_flag(definition->parameters, "south") ? 1e7 : 0);
    definition->origin_latitude = 0;
    definition->scale_factor = 0.9996;
    return make_transverse_mercator(definition, step);
}

static bool make_mercator(Definition *definition, Step *step) {
    const Ellipsoid *ellipsoid = &definition->ellipsoid;
    double true_scale = parameter_number(definition->parameters, "lat_ts", NAN);
    long double factor = isnan(true_scale) ? definition->scale_factor
                                           : exact_parallel_radius(ellipsoid, radians(true_scale));
    step->mercator = (Mercator){placed(definition, factor, 0), conformal_of(ellipsoid)};
    return !(fabs(true_scale) > 89);
}

static bool make_web_mercator(Definition *definition, Step *step) {
    Ellipsoid sphere = ellipsoid_of(definition->ellipsoid.a, 0);
    step->mercator = (Mercator){placed(definition, 1, 0), conformal_of(&sphere)};
    return true;
}

// The radii of the unit and of the origin's parallel are signed like the constant.
static Cone cone_of(const Definition *definition, long double constant, long double unit,
                    long double origin_radius) {
    return (Cone){placed(definition, unit, -origin_radius), (double)constant,
                  (double)(1 / constant)};
}

// Standard parallels that nearly coincide, or a cone that is nearly a cylinder, lose digits.
static bool is_sound_cone(double first, double second, long double constant) {
    return fabs(first) <= 90 && fabs(second) <= 90 &&
           (first == second || fabs(first - second) >= 0.01) && fabsl(constant) >= 0.01;
}

static bool make_lambert_conic(Definition *definition, Step *step) {
    const Ellipsoid *ellipsoid = &definition->ellipsoid;
    double first = parameter_number(definition->parameters, "lat_1", 0);
    double second = parameter_number(definition->parameters, "lat_2", NAN);
    double origin = parameter_number(definition->parameters, "lat_0", isnan(second) ? first : 0);
    second = isnan(second) ? first : second;
    long double radius = exact_parallel_radius(ellipsoid, radians(first));
    long double isometric = exact_isometric(ellipsoid, radians(first));
    long double constant = first == second
                               ? sinl(radians(first))
                               : logl(radius / exact_parallel_radius(ellipsoid, radians(second))) /
                                     (exact_isometric(ellipsoid, radians(second)) - isometric);
    long double unit = definition->scale_factor * radius * expl(constant * isometric) / constant;
    bool origin_at_pole = 90 - fabs(origin) < 1e-10 * DEGREES_PER_RADIAN;
    long double origin_radius =
        origin_at_pole ? 0 : expl(-constant * exact_isometric(ellipsoid, radians(origin)));
    step->conformal_cone = (ConformalCone){cone_of(definition, constant, unit, origin_radius),
                                           conformal_of(ellipsoid)};
    return is_sound_cone(first, second, constant) && fmax(fabs(first), fabs(second)) < 89.9999;
}

static bool make_albers(Definition *definition, Step *step) {
    const Ellipsoid *ellipsoid = &definition->ellipsoid;
    double first = parameter_number(definition->parameters, "lat_1", 0);
    double second = parameter_number(definition->parameters, "lat_2", 0);
    long double radius2 = powl(exact_parallel_radius(ellipsoid, radians(first)), 2);
    long double area = exact_zone_area(ellipsoid, radians(first));
    long double constant =
        first == second ? sinl(radians(first))
                        : (radius2 - powl(exact_parallel_radius(ellipsoid, radians(second)), 2)) /
                              (exact_zone_area(ellipsoid, radians(second)) - area);
    long double equator = radius2 + constant * area;
    long double hemisphere = exact_zone_area(ellipsoid, M_PI_2l);
    long double shrink = constant * hemisphere / equator;
    long double origin_area = exact_zone_area(ellipsoid, radians(definition->origin_latitude));
    long double origin_radius = sqrtl(1 - shrink * origin_area / hemisphere);
    step->albers = (Albers){cone_of(definition, constant, sqrtl(equator) / constant, origin_radius),
                            authalic_of(ellipsoid), (double)shrink, (double)(1 / shrink),
                            ellipsoid->f > 0 ? (double)(1 + 1e-7 / hemisphere) : INFINITY};
    return is_sound_cone(first, second, constant) && fmax(fabs(first), fabs(second)) < 89;
}

static bool make_lambert_azimuthal(Definition *definition, Step *step) {
    const Ellipsoid *ellipsoid = &definition->ellipsoid;
    double origin = definition->origin_latitude;
    bool polar = fabs(origin) == 90;
    Authalic authalic = authalic_of(ellipsoid);
    Slope centre = authalic_slope(&authalic, origin);
    long double radius = sqrtl(exact_zone_area(ellipsoid, M_PI_2l) / 2);
    long double stretch =
        polar ? 1 : exact_parallel_radius(ellipsoid, radians(origin)) / (radius * centre.run);
    step->lambert_azimuthal = (LambertAzimuthal){placed(definition, radius, 0),
                                                 authalic,
                                                 {polar ? origin / 90 : centre.rise, centre.run},
                                                 (double)stretch,
                                                 (double)(1 / stretch),
                                                 polar ? 1e-20 : 2e-10};
    return polar || fabs(origin) < 89;
}

static bool make_polar(Definition *definition, double true_scale, Step *step) {
    const Ellipsoid *ellipsoid = &definition->ellipsoid;
    long double e = sqrtl(ellipsoid->e2);
    long double unit = true_scale == 90 ? 2 * definition->scale_factor /
                                              sqrtl(powl(1 + e, 1 + e) * powl(1 - e, 1 - e))
                                        : exact_parallel_radius(ellipsoid, radians(true_scale)) *
                                              expl(exact_isometric(ellipsoid, radians(true_scale)));
    double sign = definition->origin_latitude / 90;
    // On a sphere PROJ stops 1e-8 radians short of the opposite pole.
    step->polar_stereographic = (PolarStereographic){
        cone_of(definition, sign, sign * unit, 0), conformal_of(ellipsoid), e > 0 ? DBL_MAX : 2e8};
    return fabs(sign) == 1 && (true_scale == 90 || true_scale < 89.9);
}

static bool make_polar_stereographic(Definition *definition, Step *step) {
    return make_polar(definition, fabs(parameter_number(definition->parameters, "lat_ts", 90)),
                      step);
}

static bool make_ups(Definition *definition, Step *step) {
    fix_origin(definition, 0, 2e6, 2e6);
    definition->origin_latitude = parameter_flag(definition->parameters, "south") ? -90 : 90;
    definition->scale_factor = 0.994;
    return definition->ellipsoid.f > 0 && make_polar(definition, 90, step);
}

static bool make_gauss_sphere(Definition *definition, Step *step) {
    const Ellipsoid *ellipsoid = &definition->ellipsoid;
    long double e2 = ellipsoid->e2;
    long double origin = radians(definition->origin_latitude);
    long double stretch = sqrtl(1 + e2 * powl(cosl(origin), 4) / (1 - e2));
    long double sine = sinl(origin) / stretch;
    long double radius = sqrtl(1 - e2) / (1 - e2 * powl(sinl(origin), 2));
    step->gauss_sphere =
        (GaussSphere){placed(definition, definition->scale_factor * radius, 0),
                      conformal_of(ellipsoid),
                      (double)stretch,
                      (double)(1 / stretch),
                      (double)(atanhl(sine) - stretch * exact_isometric(ellipsoid, origin)),
                      {(double)sine, (double)sqrtl(1 - sine * sine)}};
    return fabs(definition->origin_latitude) < 89;
}

static const struct {
    const char *name;
    bool (*make)(Definition *definition, Step *step);
    StepKind forward, inverse;
} PROJECTIONS[] = {
    {"tmerc", make_transverse_mercator, STEP_TO_TRANSVERSE_MERCATOR, STEP_FROM_TRANSVERSE_MERCATOR},
    {"utm", make_utm, STEP_TO_TRANSVERSE_MERCATOR, STEP_FROM_TRANSVERSE_MERCATOR},
    {"merc", make_mercator, STEP_TO_MERCATOR, STEP_FROM_MERCATOR},
    {"webmerc", make_web_mercator, STEP_TO_MERCATOR, STEP_FROM_MERCATOR},
    {"lcc", make_lambert_conic, STEP_TO_LAMBERT_CONIC, STEP_FROM_LAMBERT_CONIC},
    {"aea", make_albers, STEP_TO_ALBERS, STEP_FROM_ALBERS},
    {"laea", make_lambert_azimuthal, STEP_TO_LAMBERT_AZIMUTHAL, STEP_FROM_LAMBERT_AZIMUTHAL},
    {"stere", make_polar_stereographic, STEP_TO_POLAR_STEREOGRAPHIC, STEP_FROM_POLAR_STEREOGRAPHIC},
    {"ups", make_ups, STEP_TO_POLAR_STEREOGRAPHIC, STEP_FROM_POLAR_STEREOGRAPHIC},
    {"sterea", make_gauss_sphere, STEP_TO_OBLIQUE_STEREOGRAPHIC, STEP_FROM_OBLIQUE_STEREOGRAPHIC},
    {"somerc", make_gauss_sphere, STEP_TO_SWISS_MERCATOR, STEP_FROM_SWISS_MERCATOR},
};

// In degrees from Greenwich; NaN for an unknown name.
static double prime_meridian(Parameters *parameters) {
    double degrees = parameter_number(parameters, "pm", NAN);
    const char *name = parameter_text(parameters, "pm");
    for (const PJ_PRIME_MERIDIANS *known = proj_list_prime_meridians(); name && known->id; known++)
        if (strcmp(name, known->id) == 0)
            return proj_todeg(proj_dmstor(known->defn, NULL));
    return name ? degrees : 0;
}

static bool read_definition(Parameters *parameters, Definition *definition) {
    if (!parameters_ellipsoid(parameters, &definition->ellipsoid))
        return false;
    // Southern Africa's grids count westward and southward.
    const char *axes = parameter_text(parameters, "axis");
    double sign = !axes || strcmp(axes, "enu") == 0 ? 1 : strcmp(axes, "wsu") == 0 ? -1 : 0;
    definition->prime_meridian = prime_meridian(parameters);
    definition->origin_latitude = parameter_number(parameters, "lat_0", 0);
    definition->scale_factor =
        parameter_number(parameters, "k_0", parameter_number(parameters, "k", 1));
    definition->placement = (Placement){
        .central_meridian = parameter_number(parameters, "lon_0", 0) + definition->prime_meridian,
        .scale = sign * definition->ellipsoid.a,
        .easting = sign * parameter_number(parameters, "x_0", 0),
        .northing = sign * parameter_number(parameters, "y_0", 0)};
    return sign != 0 && definition->ellipsoid.f <= SERIES_MOST_FLATTENING &&
           fabs(definition->placement.central_meridian) <= 720 &&
           fabs(definition->origin_latitude) <= 90 && definition->scale_factor > 0;
}

bool make_projection(const char *name, Parameters *parameters, bool inverse, Step *step) {
    for (size_t i = 0; i < COUNT_OF(PROJECTIONS); i++) {
        if (strcmp(name, PROJECTIONS[i].name) == 0) {
            Definition definition = {.parameters = parameters, .inverse = inverse};
            *step = (Step){.kind = inverse ? PROJECTIONS[i].inverse : PROJECTIONS[i].forward};
            return read_definition(parameters, &definition) &&
                   PROJECTIONS[i].make(&definition, step);
        }
    }
    return false;
}
