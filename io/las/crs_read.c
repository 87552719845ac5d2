#include "core/geodesy/converter/context.h"
#include "core/geodesy/converter/crs_parts.h"
#include "core/log.h"
#include "io/las/crs.h"
#include "io/las/geo_keys.h"

#include <proj_experimental.h>
#include <stdio.h>
#include <stdlib.h>

// A CRS as one set of records gives it.
typedef struct {
    PJ *horizontal; // It may have three axes.
    PJ *vertical;
    double height_unit;
    const char *wkt; // If that states both just as they are.
} Reading;

static void forget(Reading *reading) {
    proj_destroy(reading->horizontal);
    proj_destroy(reading->vertical);
    *reading = (Reading){};
}

static PJ *from_epsg(PJ_CONTEXT *proj, int code, PJ_CATEGORY category) {
    char text[16];
    snprintf(text, sizeof text, "%d", code);
    return code ? proj_create_from_database(proj, "EPSG", text, category, false, NULL) : NULL;
}

static double unit_of_code(PJ_CONTEXT *proj, int code) {
    char text[16];
    snprintf(text, sizeof text, "%d", code);
    double unit = 0;
    const char *category = "";
    bool found =
        code && proj_uom_get_info_from_database(proj, "EPSG", text, NULL, &unit, &category);
    return found && strcmp(category, "linear") == 0 ? unit : 0;
}

// Replaces the CRS, if that has another unit. Files often pair a metric code with a unit key.
static PJ *in_unit(PJ_CONTEXT *proj, PJ *crs, double unit) {
    if (!crs || unit == 0 || same_unit(crs_axis_unit(proj, crs, 0), unit))
        return crs;
    PJ *altered = proj_crs_alter_cs_linear_unit(proj, crs, unit_name(unit), unit, NULL, NULL);
    proj_destroy(crs);
    return crs_as_registered(proj, altered);
}

// As crs_as_registered, which finds a vertical CRS only by its name.
static PJ *as_registered_vertical(PJ_CONTEXT *proj, PJ *crs) {
    if (!crs || crs_epsg_code(crs))
        return crs;
    char **codes = proj_get_codes_from_database(proj, "EPSG", PJ_TYPE_VERTICAL_CRS, false);
    for (char **code = codes; code && *code && !crs_epsg_code(crs); code++) {
        PJ *other = proj_create_from_database(proj, "EPSG", *code, PJ_CATEGORY_CRS, false, NULL);
        bool is_same =
            other && proj_is_equivalent_to_with_ctx(proj, crs, other, PJ_COMP_EQUIVALENT);
        proj_destroy(is_same ? crs : other);
        crs = is_same ? other : crs;
    }
    proj_string_list_destroy(codes);
    return crs;
}

// The code is a vertical CRS's or, as GeoTIFF 1.0 had it, a datum's.
static PJ *vertical_of_code(PJ_CONTEXT *proj, int code, double unit) {
    if (code == 0 || (code >= 5001 && code <= 5033)) // Those are ellipsoids.
        return NULL;
    PJ *crs = from_epsg(proj, code, PJ_CATEGORY_CRS);
    PJ_TYPE type = crs ? proj_get_type(crs) : PJ_TYPE_UNKNOWN;
    if (type == PJ_TYPE_VERTICAL_CRS)
        return as_registered_vertical(proj, in_unit(proj, crs, unit));
    proj_destroy(crs);
    if (type == PJ_TYPE_GEOGRAPHIC_3D_CRS)
        return NULL;
    char text[16];
    char name[160];
    snprintf(text, sizeof text, "%d", code);
    PJ *datum = from_epsg(proj, code, PJ_CATEGORY_DATUM);
    const char *datum_name = datum ? proj_get_name(datum) : text;
    snprintf(name, sizeof name, "%s height", datum_name);
    unit = unit > 0 ? unit : 1;
    crs = proj_create_vertical_crs_ex(proj, name, datum_name, "EPSG", text, unit_name(unit), unit,
                                      NULL, NULL, NULL, NULL, NULL);
    proj_destroy(datum);
    return as_registered_vertical(proj, crs);
}

// Many files name their vertical datum only in words.
static int code_of_citation(const char *citation) {
    static const struct {
        const char *words;
        int code;
    } KNOWN[] = {{"NAVD", 5703},    {"North American Vertical Datum", 5703},
                 {"NGVD", 7968},    {"EGM96", 5773},
                 {"EGM2008", 3855}, {"CGVD28", 5713},
                 {"CGVD2013", 6647}};
    for (size_t i = 0; i < COUNT_OF(KNOWN) && !strcasestr(citation, "ellips"); i++)
        if (strcasestr(citation, KNOWN[i].words))
            return KNOWN[i].code;
    return 0;
}

static void take_vertical_keys(PJ_CONTEXT *proj, const GeoKeys *keys, Reading *reading) {
    char citation[128];
    geo_keys_text(keys, KEY_VERTICAL_CITATION, citation, sizeof citation);
    int code = geo_keys_code(keys, KEY_VERTICAL);
    code = code ? code : geo_keys_code(keys, KEY_VERTICAL_DATUM);
    if (reading->height_unit == 0)
        reading->height_unit = unit_of_code(proj, geo_keys_code(keys, KEY_VERTICAL_UNIT));
    // Words, or a datum, leave the unit open: it is then the grid's.
    PJ *stated = from_epsg(proj, code, PJ_CATEGORY_CRS);
    double unit = reading->height_unit;
    if (unit == 0 && !(stated && proj_get_type(stated) == PJ_TYPE_VERTICAL_CRS))
        unit = crs_is_projected(proj, reading->horizontal)
                   ? crs_axis_unit(proj, reading->horizontal, 0)
                   : 1;
    proj_destroy(stated);
    reading->vertical = vertical_of_code(proj, code ? code : code_of_citation(citation), unit);
    if (reading->vertical)
        reading->wkt = NULL;
}

// Only where an EPSG code says it all.
static PJ *horizontal_of_codes(PJ_CONTEXT *proj, const GeoKeys *keys) {
    int model = geo_keys_value(keys, KEY_MODEL);
    int projected = geo_keys_code(keys, KEY_PROJECTED);
    bool is_projected =
        model == MODEL_PROJECTED ||
        (model != MODEL_GEOGRAPHIC &&
         (projected || geo_keys_value(keys, KEY_PROJECTION) || geo_keys_value(keys, KEY_METHOD)));
    int geographic = geo_keys_code(keys, KEY_GEOGRAPHIC);
    // Writers that know only one key put any code there.
    bool takes_projected = is_projected || !geographic;
    PJ *crs = from_epsg(proj, takes_projected ? projected : geographic, PJ_CATEGORY_CRS);
    PJ_TYPE type = crs ? proj_get_type(crs) : PJ_TYPE_UNKNOWN;
    if (type == PJ_TYPE_PROJECTED_CRS)
        return in_unit(proj, crs, unit_of_code(proj, geo_keys_code(keys, KEY_LINEAR_UNIT)));
    if (model > MODEL_GEOGRAPHIC && type != PJ_TYPE_GEOCENTRIC_CRS) {
        proj_destroy(crs);
        return NULL;
    }
    return crs;
}

// The text after NAME[" in WKT, or an empty one.
static const char *node_text(const char *wkt, const char *opening) {
    const char *node = strstr(wkt, opening);
    return node ? node + strlen(opening) : "";
}

// Some writers put the vertical CRS inside the horizontal one, where PROJ skips it, and give its
// unit the factor 1 whatever its name.
static void take_nested_vertical(PJ_CONTEXT *proj, const char *wkt, Reading *reading) {
    const char *node =
        *node_text(wkt, "VERTCS[\"") ? node_text(wkt, "VERTCS[\"") : node_text(wkt, "VERT_CS[\"");
    if (!*node)
        return;
    char name[128] = "";
    char unit[64] = "";
    sscanf(node, "%127[^\"]", name);
    sscanf(node_text(node, "UNIT[\""), "%63[^\"]", unit);
    bool is_feet = strcasestr(unit, "foot") || strcasestr(unit, "feet");
    reading->height_unit = is_feet ? (strcasestr(unit, "us") ? US_SURVEY_FOOT : 0.3048)
                           : strncasecmp(unit, "met", 3) == 0 ? 1
                                                              : 0;
    const char *code = node_text(node, "AUTHORITY[\"EPSG\",\"");
    bool is_datums = *code && (code < node_text(node, "UNIT[\"") || !*unit);
    reading->vertical =
        vertical_of_code(proj, is_datums ? (int)strtol(code, NULL, 10) : code_of_citation(name),
                         reading->height_unit);
    reading->wkt = NULL;
}

static bool has_unknown_datum(PJ_CONTEXT *proj, const PJ *vertical) {
    PJ *datum = proj_crs_get_datum(proj, vertical);
    bool unknown = datum && strncasecmp(proj_get_name(datum), "unknown", 7) == 0;
    proj_destroy(datum);
    return unknown;
}

static void take_crs(PJ_CONTEXT *proj, PJ *crs, Reading *reading) {
    if (!crs || proj_get_type(crs) != PJ_TYPE_COMPOUND_CRS) {
        reading->horizontal = crs;
        return;
    }
    reading->horizontal = proj_crs_get_sub_crs(proj, crs, 0);
    PJ *vertical = reading->vertical = proj_crs_get_sub_crs(proj, crs, 1);
    proj_destroy(crs);
    reading->height_unit = crs_axis_unit(proj, vertical, 0);
    if (!has_unknown_datum(proj, vertical))
        return;
    // It is there to state the unit.
    reading->vertical =
        vertical_of_code(proj, code_of_citation(proj_get_name(vertical)), reading->height_unit);
    reading->wkt = NULL;
    proj_destroy(vertical);
}

static bool same_part(PJ_CONTEXT *proj, PJ *(*part)(PJ_CONTEXT *, const PJ *), const PJ *first,
                      const PJ *second) {
    PJ *of_first = part(proj, first);
    PJ *of_second = part(proj, second);
    bool same = of_first && of_second &&
                proj_is_equivalent_to_with_ctx(proj, of_first, of_second, PJ_COMP_EQUIVALENT);
    proj_destroy(of_first);
    proj_destroy(of_second);
    return same;
}

// PROJ compares datums by name, so one that EPSG has since renamed would differ from itself.
// Returns NULL unless the datum's code gives such another name.
static PJ *with_renamed_datum(PJ_CONTEXT *proj, const PJ *crs) {
    PJ_TYPE type = proj_get_type(crs);
    if (type != PJ_TYPE_PROJECTED_CRS && type != PJ_TYPE_GEOGRAPHIC_2D_CRS)
        return NULL;
    PJ *stated = proj_crs_get_datum(proj, crs);
    PJ *datum = stated ? from_epsg(proj, crs_epsg_code(stated), PJ_CATEGORY_DATUM) : NULL;
    PJ *base = proj_crs_get_geodetic_crs(proj, crs);
    PJ *axes = base ? proj_crs_get_coordinate_system(proj, base) : NULL;
    PJ *renamed = NULL;
    if (datum && axes && proj_get_type(datum) == PJ_TYPE_GEODETIC_REFERENCE_FRAME &&
        strcmp(proj_get_name(stated), proj_get_name(datum)) != 0 &&
        same_part(proj, proj_get_ellipsoid, stated, datum) &&
        same_part(proj, proj_get_prime_meridian, stated, datum)) {
        PJ *new_base =
            proj_create_geographic_crs_from_datum(proj, proj_get_name(base), datum, axes);
        renamed = new_base ? proj_crs_alter_geodetic_crs(proj, crs, new_base) : NULL;
        proj_destroy(new_base);
    }
    proj_destroy(axes);
    proj_destroy(base);
    proj_destroy(datum);
    proj_destroy(stated);
    return renamed;
}

static bool read_wkt(PJ_CONTEXT *proj, const char *wkt, Reading *reading) {
    PJ *crs = wkt ? proj_create_from_wkt(proj, wkt, (const char *[]){"STRICT=NO", NULL}, NULL, NULL)
                  : NULL;
    if (!crs || !proj_is_crs(crs) || proj_get_type(crs) == PJ_TYPE_ENGINEERING_CRS) {
        proj_destroy(crs);
        return false;
    }
    bool is_compound = proj_get_type(crs) == PJ_TYPE_COMPOUND_CRS;
    reading->wkt = wkt;
    take_crs(proj, crs, reading);
    if (!is_compound && crs_axis_unit(proj, reading->horizontal, 2) == 0)
        take_nested_vertical(proj, wkt, reading);
    PJ *renamed = reading->horizontal ? with_renamed_datum(proj, reading->horizontal) : NULL;
    if (renamed) {
        proj_destroy(reading->horizontal);
        reading->horizontal = renamed;
        reading->wkt = NULL;
    }
    return reading->horizontal;
}

static char *text_of(PJ_CONTEXT *proj, const Reading *reading) {
    if (reading->wkt)
        return strdup(reading->wkt);
    PJ *compound =
        reading->vertical ? crs_compound(proj, reading->horizontal, reading->vertical) : NULL;
    const char *wkt =
        proj_as_wkt(proj, compound ? compound : reading->horizontal, PJ_WKT2_2019, NULL);
    char *text = NULL;
    if (!compound && crs_epsg_code(reading->horizontal))
        text = asprintf(&text, "EPSG:%d", crs_epsg_code(reading->horizontal)) < 0 ? NULL : text;
    else if (wkt)
        text = strdup(wkt);
    proj_destroy(compound);
    return text;
}

// The header's flag says which form counts. The other stands in where that one falls short.
static void settle(PJ_CONTEXT *proj, const LasFile *file, const PointRequest *request,
                   const GeoKeys *keys, const char *wkt, const char *private_wkt,
                   DeclaredCrs *crs) {
    Reading reading = {};
    bool wkt_rules = file->header.encoding & ENCODING_WKT && read_wkt(proj, wkt, &reading);
    if (!wkt_rules)
        take_crs(proj, horizontal_of_codes(proj, keys), &reading);
    if (!reading.horizontal && !read_wkt(proj, wkt, &reading) &&
        !read_wkt(proj, private_wkt, &reading) && keys->directory.size > sizeof(GeoKey) &&
        !request->given_crs) {
        char *interpreted = geo_keys_interpret(keys, &request->options);
        read_wkt(proj, interpreted, &reading);
        reading.wkt = NULL;
        free(interpreted);
    }
    if (!wkt_rules && !reading.vertical && crs_axis_unit(proj, reading.horizontal, 2) == 0)
        take_vertical_keys(proj, keys, &reading);
    Reading other = {};
    if (!wkt_rules && !reading.wkt && read_wkt(proj, wkt, &other)) {
        int code = crs_epsg_code(reading.horizontal);
        int other_code = crs_epsg_code(other.horizontal);
        if (code && other_code && code != other_code && !request->given_crs)
            log_note("%s: its GeoTIFF keys say EPSG:%d and its WKT says EPSG:%d; its header gives "
                     "the keys precedence, and --from overrides both",
                     file->name, code, other_code);
        if (!reading.vertical) {
            reading.vertical = other.vertical;
            other.vertical = NULL;
            reading.height_unit = other.height_unit > 0 ? other.height_unit : reading.height_unit;
        }
    }
    *crs = (DeclaredCrs){reading.horizontal ? text_of(proj, &reading) : NULL, reading.height_unit};
    forget(&other);
    forget(&reading);
}

bool crs_read(const LasFile *file, const PointRequest *request, DeclaredCrs *crs, Error *error) {
    GeoKeys keys = {};
    LasContent wkt = {};
    LasContent private_wkt = {};
    Context context = {};
    bool done = geo_keys_load(file, &keys, error) &&
                las_load(file, USER_PROJECTION, ID_WKT, &wkt, error) &&
                las_load(file, "liblas", ID_WKT, &private_wkt, error) &&
                context_open(&context, true, error);
    if (done && (keys.directory.size > sizeof(GeoKey) || wkt.size > 3 || private_wkt.size > 3)) {
        settle(context.proj, file, request, &keys, wkt.data, private_wkt.data, crs);
        if (!crs->text && !request->given_crs)
            log_note("%s: its CRS records describe no usable CRS", file->name);
    }
    context_close(&context);
    free(private_wkt.data);
    free(wkt.data);
    geo_keys_free(&keys);
    return done;
}
