#include "cli/geoconv/options.h"

#include "core/geodesy/maths.h"
#include "io/text/columns.h"
#include "io/text/names.h"
#include "io/text/number.h"

#include <stdlib.h>

// The local ones are last.
static const char *const FRAMES[] = {"lla", "ecef", "enu", "ned", "aer"};
enum { FIRST_LOCAL = 2, LONGEST_ORIGIN = 255 };

static bool set_precision(void *choices, const char *value, Error *error) {
    long decimals = PRECISION_FULL;
    if (strcmp(value, "full") != 0 && !parse_integer(value, 0, PRECISION_MOST, &decimals, error))
        return fail_usage(error, "%s, or full", error->message);
    ((Choices *)choices)->request.precision = (int)decimals;
    return true;
}

static bool set_ellipsoid(void *settings, const char *value, Error *error) {
    Choices *choices = settings;
    choices->conversion.ellipsoid = &choices->ellipsoid;
    return ellipsoid_parse(value, &choices->ellipsoid, error);
}

static bool set_columns(void *choices, const char *value, Error *error) {
    ((Choices *)choices)->request.columns = value;
    return columns_check_option(value, error);
}

static bool set_height_unit(void *choices, const char *value, Error *error) {
    return unit_parse_height(value, &((Choices *)choices)->request.height_unit, error);
}

// So many finite numbers, with commas between them.
static bool parse_numbers(const char *text, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

static bool set_epoch(void *choices, const char *value, Error *error) {
    double *epoch = &((Choices *)choices)->epoch;
    return (parse_numbers(value, epoch, 1) && is_year(*epoch)) ||
           fail_usage(error, "expected a decimal year, such as 2024.5");
}

static bool set_height(void *choices, const char *value, Error *error) {
    return parse_numbers(value, &((Choices *)choices)->request.height, 1) ||
           fail_usage(error, "expected a number, in the unit of the input's heights");
}

static bool set_scale(void *choices, const char *value, Error *error) {
    double *scale = &((Choices *)choices)->request.scale;
    return (parse_numbers(value, scale, 1) && *scale > 0) ||
           fail_usage(error, "expected a positive number, such as 0.001");
}

static bool set_offset(void *choices, const char *value, Error *error) {
    double numbers[3];
    if (!parse_numbers(value, numbers, 3))
        return fail_usage(error, "expected three numbers, as X,Y,Z");
    ((Choices *)choices)->request.offset = point_of(numbers[0], numbers[1], numbers[2]);
    return true;
}

static bool set_delimiter(void *choices, const char *value, Error *error) {
    char *delimiter = &((Choices *)choices)->request.delimiter;
    if (strcmp(value, "tab") == 0 || strcmp(value, "\\t") == 0)
        value = "\t";
    else if (strcmp(value, "space") == 0)
        value = " ";
    *delimiter = *value;
    return (strlen(value) == 1 && strchr("\t !$&*,/:;=?@\\^_|~", *value)) ||
           fail_usage(error, "expected tab, space, or one character such as , ; or |");
}

static bool set_on_error(void *choices, const char *value, Error *error) {
    int choice = 0;
    bool known = parse_choice(value, "fail|keep|skip", &choice, error);
    ((Choices *)choices)->request.on_error = (OnError)choice;
    return known;
}

OPTION_SETTER(set_append, Choices, request.append, true)
OPTION_SETTER(set_encoding, Choices, request.encoding, value)
OPTION_SETTER(set_layer, Choices, request.layer, value)
OPTION_SETTER(set_from, Choices, conversion.from, value)
OPTION_SETTER(set_to, Choices, conversion.to, value)
OPTION_SETTER(set_pipeline, Choices, conversion.pipeline, value)
OPTION_SETTER(set_inverse, Choices, conversion.inverse, true)
OPTION_SETTER(set_origin, Choices, origin_text, value)
OPTION_SETTER(set_geoid, Choices, conversion.geoid, value)
OPTION_SETTER(set_radians, Choices, conversion.radians, true)
OPTION_SETTER(set_allow_ballpark, Choices, conversion.allow_ballpark, true)
OPTION_SETTER(set_ignore_geoid, Choices, conversion.ignore_geoid, true)

const Option GEOCONV_OPTIONS[] = {
    {0, "from", "CRS",
     "The input's CRS, over what it declares: a code such as EPSG:4326, WKT, or a PROJ string.",
     set_from},
    {0, "to", "CRS|enu|ned|aer", "What transform converts to.", set_to},
    {0, "pipeline", "PROJ_STRING", "The operation itself, as cct takes it, in place of both.",
     set_pipeline},
    {0, "inverse", NULL, "Run the pipeline backwards.", set_inverse},
    {0, "origin", "LAT,LON,H|first",
     "The origin of enu, ned and aer, with H in metres; or the first point.", set_origin},
    {0, "ellipsoid", "NAME|A,RF",
     "Of A and B, with no datum shift: a PROJ name, or semi-major axis and inverse flattening (0: "
     "a sphere). Default: WGS84.",
     set_ellipsoid},
    {0, "geoid", "egm96|egm2008|GRID", "The heights of lla and of the origin are above this geoid.",
     set_geoid},
    {0, "height", "H", "The height of points with none, or a blank one.", set_height},
    {0, "height-unit", "m|ft|us-ft", "The unit of the input's heights.", set_height_unit},
    {0, "epoch", "YEAR", "When the points were measured, for an operation that depends on time.",
     set_epoch},
    {0, "allow-ballpark", NULL,
     "Accept an unknown datum shift, which may be hundreds of metres off.", set_allow_ballpark},
    {0, "ignore-geoid", NULL, "Take heights as ellipsoidal although a CRS has a vertical datum.",
     set_ignore_geoid},
    {0, "columns", "A,B[,C[,T]]",
     "The columns of lat,lon,h, easting,northing,h or the like, then of epochs, by name or by "
     "number from 1. Default: found by "
     "their names, or without a header the first numbers, in the CRS's own order.",
     set_columns},
    {0, "append", NULL, "Keep the input's coordinates, and add the results as last columns.",
     set_append},
    {0, "delimiter", "C",
     "What separates a text table's fields: a character, tab or space. Default: found from its "
     "rows.",
     set_delimiter},
    {0, "encoding", "NAME", "Of a text table, as iconv names it, such as UTF-16 or CP1252.",
     set_encoding},
    {0, "layer", "NAME", "Convert only this layer of a vector file.", set_layer},
    {0, "on-error", "fail|keep|skip",
     "A bad point ends the run (default), stays with empty coordinates, or is dropped.",
     set_on_error},
    {0, "scale", "S",
     "The step of LAS output's coordinates. Default: as fine as the input's, or 1 mm.", set_scale},
    {0, "offset", "X,Y,Z", "The origin of those steps. Default: near the points.", set_offset},
    {0, "radians", NULL, "Angles in and out are radians.", set_radians},
    {'p', "precision", "N|full",
     "N decimals for lengths (default 4), N+5 for degrees, N+7 for radians. full reads back to the "
     "same double.",
     set_precision},
    {0},
};

Choices choices_default(void) {
    return (Choices){.request = {.precision = 4, .height = NAN, .offset = {NAN, NAN, NAN}},
                     .epoch = NAN};
}

void print_conversions(FILE *stream) {
    fputs("transform", stream);
    for (size_t from = 0; from < COUNT_OF(FRAMES); from++)
        for (size_t to = 0; to < COUNT_OF(FRAMES); to++)
            if (from != to)
                fprintf(stream, " %s2%s", FRAMES[from], FRAMES[to]);
}

// Of FRAMES, or -1.
static int frame_named(const char *name, size_t length) {
    for (int i = 0; i < (int)COUNT_OF(FRAMES); i++)
        if (strlen(FRAMES[i]) == length && memcmp(name, FRAMES[i], length) == 0)
            return i;
    return -1;
}

static bool is_local(const char *name) {
    return name && frame_named(name, strlen(name)) >= FIRST_LOCAL;
}

static bool read_pair(Choices *choices, const char *name, Error *error) {
    Conversion *conversion = &choices->conversion;
    const char *two = strchr(name, '2');
    int from = two ? frame_named(name, (size_t)(two - name)) : -1;
    int to = two ? frame_named(two + 1, strlen(two + 1)) : -1;
    if (from < 0 || to < 0 || from == to)
        return fail_usage(
            error, "%s: expected transform, or A2B with two of lla, ecef, enu, ned and aer", name);
    if (conversion->to || conversion->pipeline)
        return fail_usage(error, "%s goes with transform, not with %s",
                          conversion->to ? "--to" : "--pipeline", name);
    if (conversion->from && from >= FIRST_LOCAL)
        return fail_usage(error, "%s has no CRS for --from to give", FRAMES[from]);
    conversion->to = FRAMES[to];
    if (conversion->from)
        return !conversion->ellipsoid ||
               fail_usage(error, "--from has its own ellipsoid; leave out --ellipsoid");
    conversion->from = FRAMES[from];
    snprintf(choices->reverse, sizeof choices->reverse, "use %s2%s", FRAMES[to], FRAMES[from]);
    choices->request.reverse = choices->reverse;
    return true;
}

static bool check_pipeline(const Conversion *conversion, Error *error) {
    const char *other = conversion->from             ? "--from"
                        : conversion->to             ? "--to"
                        : conversion->geoid          ? "--geoid"
                        : conversion->allow_ballpark ? "--allow-ballpark"
                        : conversion->ignore_geoid   ? "--ignore-geoid"
                                                     : NULL;
    return !other || fail_usage(error, "--pipeline is the whole operation; leave out %s", other);
}

static bool read_transform(Choices *choices, Error *error) {
    const Conversion *conversion = &choices->conversion;
    if (conversion->ellipsoid)
        return fail_usage(error,
                          "--ellipsoid goes with A2B commands; a CRS or pipeline has its own");
    if (conversion->pipeline)
        return check_pipeline(conversion, error);
    if (!conversion->to)
        return fail_usage(error, "transform needs --to, or --pipeline");
    choices->request.reverse = "swap --from and --to";
    return true;
}

static bool parse_origin_part(Span text, const char *hemispheres, double limit, double unit,
                              double *value) {
    Number number;
    if (!number_parse(text, &number) || (number.sexagesimal && !*hemispheres) ||
        (number.hemisphere && !strchr(hemispheres, number.hemisphere)))
        return false;
    *value = number.sexagesimal ? number.value : number.value * unit;
    return fabs(*value) <= limit;
}

static bool parse_origin(const char *given, bool radians, Point *origin) {
    char text[LONGEST_ORIGIN + 1 + TEXT_PADDING] = "";
    if (snprintf(text, LONGEST_ORIGIN + 1, "%s\n", given) > LONGEST_ORIGIN)
        return false;
    Scanner row = scanner_at(text, text + strlen(given), ',');
    double angle = radians ? DEGREES_PER_RADIAN : 1;
    return row_field_count(row) == 3 &&
           parse_origin_part(row_content(row, 0), "NS", 90, angle, &origin->x) &&
           parse_origin_part(row_content(row, 1), "EW", 360, angle, &origin->y) &&
           parse_origin_part(row_content(row, 2), "", 1e15, 1, &origin->z);
}

static bool read_origin(Choices *choices, Error *error) {
    const Conversion *conversion = &choices->conversion;
    const char *text = choices->origin_text;
    bool from_local = is_local(conversion->from), to_local = is_local(conversion->to);
    if (!text)
        return from_local == to_local || fail_usage(error, "%s needs --origin LAT,LON,H%s",
                                                    from_local ? conversion->from : conversion->to,
                                                    from_local ? "" : ", or --origin first");
    if (!from_local && !to_local)
        return fail_usage(error, "--origin goes with enu, ned and aer");
    choices->origin_is_first = strcmp(text, "first") == 0;
    if (choices->origin_is_first)
        return !from_local ||
               fail_usage(error, "--origin first: points in %s do not tell where they are",
                          conversion->from);
    return parse_origin(text, conversion->radians, &choices->origin) ||
           fail_usage(error,
                      "--origin %s: expected first, or LAT,LON,H in %s and metres, with the "
                      "latitude first",
                      text, conversion->radians ? "radians" : "degrees");
}

bool choices_complete(Choices *choices, const char *command, Error *error) {
    const Conversion *conversion = &choices->conversion;
    PointRequest *request = &choices->request;
    choices->from_is_given = conversion->from;
    if (!(strcmp(command, "transform") == 0 ? read_transform(choices, error)
                                            : read_pair(choices, command, error)))
        return false;
    if (conversion->inverse && !conversion->pipeline)
        return fail_usage(error, "--inverse goes with --pipeline");
    if (conversion->geoid && conversion->ignore_geoid)
        return fail_usage(error, "give --geoid or --ignore-geoid, not both");
    if (!isnan(choices->epoch) && columns_name_epochs(request->columns))
        return fail_usage(error, "give --epoch or a fourth column in --columns, not both");
    choices->from_is_local = is_local(conversion->from);
    request->epochs_are_years = !conversion->pipeline;
    return read_origin(choices, error);
}
