#include "core/geodesy/converter/context.h"
#include "core/geodesy/converter/crs_parts.h"
#include "io/las/crs.h"

#include <proj_experimental.h>

static uint16_t unit_code(double metres) {
    return same_unit(metres, 1)                ? 9001
           : same_unit(metres, 0.3048)         ? 9002
           : same_unit(metres, US_SURVEY_FOOT) ? 9003
                                               : 0;
}

static void add_key(CrsRecord *record, uint16_t id, int value) {
    record->keys[0] = (GeoKey){1, 1, 0, ++record->keys[0].value};
    record->keys[record->keys[0].value] = (GeoKey){id, 0, 1, (uint16_t)value};
    record->key_count = record->keys[0].value + 1;
}

// Only a 2D CRS with an EPSG code: laspy, for one, reads neither vertical nor user-defined keys.
static bool write_keys(const PJ *crs, const Frame *frame, bool states_unit, CrsRecord *record) {
    int code = crs_epsg_code(crs);
    PJ_TYPE type = proj_get_type(crs);
    bool is_projected = type == PJ_TYPE_PROJECTED_CRS;
    if (!frame->keeps_2d || (!is_projected && type != PJ_TYPE_GEOGRAPHIC_2D_CRS) || code < 1024 ||
        code >= KEY_USER_DEFINED || !unit_code(frame->axes[2].unit))
        return false;
    add_key(record, KEY_MODEL, is_projected ? MODEL_PROJECTED : MODEL_GEOGRAPHIC);
    add_key(record, is_projected ? KEY_PROJECTED : KEY_GEOGRAPHIC, code);
    if (is_projected && unit_code(frame->axes[0].unit))
        add_key(record, KEY_LINEAR_UNIT, unit_code(frame->axes[0].unit));
    if (states_unit)
        add_key(record, KEY_VERTICAL_UNIT, unit_code(frame->axes[2].unit));
    return true;
}

// LAS 1.4 prescribes the first WKT. The second serves for what that cannot express.
static bool write_wkt(PJ_CONTEXT *proj, const PJ *crs, double height_unit, CrsRecord *record,
                      Error *error) {
    PJ *vertical = height_unit > 0 ? proj_create_vertical_crs(proj, "unknown", "unknown",
                                                              unit_name(height_unit), height_unit)
                                   : NULL;
    PJ *compound = vertical ? crs_compound(proj, crs, vertical) : NULL;
    const char *options[] = {"MULTILINE=NO", "OUTPUT_AXIS=YES",
                             "ALLOW_ELLIPSOIDAL_HEIGHT_AS_VERTICAL_CRS=YES", NULL};
    const char *wkt = proj_as_wkt(proj, compound ? compound : crs, PJ_WKT1_GDAL, options);
    if (!wkt)
        wkt = proj_as_wkt(proj, compound ? compound : crs, PJ_WKT2_2019,
                          (const char *[]){"MULTILINE=NO", NULL});
    record->wkt = wkt && strlen(wkt) < UINT16_MAX ? strdup(wkt) : NULL;
    proj_destroy(compound);
    proj_destroy(vertical);
    return record->wkt || fail(error, "the output's CRS cannot be written as WKT");
}

// WKT2 leaves out the codes of a CRS's parts, for which PROJ would then search by name. Takes over
// the CRS, and accepts NULL.
static PJ *with_codes(PJ_CONTEXT *proj, PJ *crs) {
    PJ *registered = crs_epsg_code(crs)
                         ? proj_create_from_database(proj, "EPSG", proj_get_id_code(crs, 0),
                                                     PJ_CATEGORY_CRS, false, NULL)
                         : NULL;
    bool same = registered && proj_is_equivalent_to(crs, registered, PJ_COMP_EQUIVALENT);
    proj_destroy(same ? crs : registered);
    return same ? registered : crs;
}

// Heights from a grid in feet that names no unit for them pass as they are, in whatever unit.
static bool lacks_height_unit(const PointTarget *target, const PointRequest *request) {
    const Frame *from = request->from;
    return from->is_projected && from->keeps_2d && from->axes[0].unit != 1 &&
           request->to->keeps_2d && target->has_third && target->contents.height_unit == 0;
}

bool crs_write(const PointTarget *target, const PointRequest *request, bool allows_keys,
               CrsRecord *record, Error *error) {
    Context context;
    if (!target->crs)
        return true;
    const Frame *frame = request->to;
    bool is_grid_in_feet = frame->is_projected && frame->axes[0].unit != 1;
    bool lacks_unit = lacks_height_unit(target, request);
    if (lacks_unit && !is_grid_in_feet)
        return fail(error,
                    "%s is not in metres and names no unit for heights, which LAS in %s would "
                    "pass off as metres: give --height-unit m, ft or us-ft",
                    request->from->name, frame->name);
    if (!context_open(&context, true, error))
        return false;
    PJ_CONTEXT *proj = context.proj;
    PJ *crs = with_codes(proj, proj_create(proj, target->crs));
    // Readers take heights to be in the unit of the grid, or else in metres.
    bool states_unit = crs && proj_get_type(crs) != PJ_TYPE_COMPOUND_CRS && frame->keeps_2d &&
                       target->has_third && !lacks_unit &&
                       (frame->axes[2].unit != 1 || is_grid_in_feet);
    bool done = (crs || fail(error, "the output's CRS: %s", context_complaint(&context))) &&
                ((allows_keys && write_keys(crs, frame, states_unit, record)) ||
                 write_wkt(proj, crs, states_unit ? frame->axes[2].unit : 0, record, error));
    proj_destroy(crs);
    context_close(&context);
    return done;
}
