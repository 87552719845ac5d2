#include "core/geodesy/converter/stated_crs.h"

#include "core/geodesy/converter/crs_parts.h"

#include <proj_experimental.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// Takes over both parts.
static PJ *compound(PJ_CONTEXT *proj, PJ *horizontal, PJ *vertical) {
    PJ *crs = horizontal && vertical ? crs_compound(proj, horizontal, vertical) : NULL;
    proj_destroy(horizontal);
    proj_destroy(vertical);
    return crs;
}

static PJ *geoid_crs(PJ_CONTEXT *proj, const char *geoid) {
    if (strcasecmp(geoid, "egm96") == 0)
        return proj_create(proj, "EPSG:5773");
    if (strcasecmp(geoid, "egm2008") == 0)
        return proj_create(proj, "EPSG:3855");
    return proj_create_vertical_crs(proj, basename(geoid), basename(geoid), "metre", 1);
}

static PJ *frame_crs(PJ_CONTEXT *proj, const Conversion *conversion, Kind kind) {
    bool geocentric = kind == KIND_GEOCENTRIC;
    char text[128];
    if (conversion->ellipsoid)
        snprintf(text, sizeof text, "+proj=%s +a=%.17g +%s=%.17g +type=crs",
                 geocentric ? "geocent" : "longlat", conversion->ellipsoid->a,
                 conversion->ellipsoid->f ? "rf" : "b",
                 conversion->ellipsoid->f ? 1 / conversion->ellipsoid->f
                                          : conversion->ellipsoid->a);
    else
        snprintf(text, sizeof text, "EPSG:%d", geocentric ? 4978 : conversion->geoid ? 4326 : 4979);
    PJ *crs = proj_create(proj, text);
    return geocentric || !conversion->geoid
               ? crs
               : compound(proj, crs, geoid_crs(proj, conversion->geoid));
}

// The input's vertical CRS, in the unit that its heights come out in.
static PJ *kept_vertical(PJ_CONTEXT *proj, const End *from, double unit) {
    PJ *vertical = proj_crs_get_sub_crs(proj, from->crs, 1);
    if (!vertical || unit == from->frame.axes[2].unit)
        return vertical;
    const char *old_name = proj_get_name(vertical);
    const char *old_unit = strstr(old_name, " (");
    char name[256];
    snprintf(name, sizeof name, "%.*s", old_unit ? (int)(old_unit - old_name) : 255, old_name);
    PJ *scaled = proj_crs_alter_cs_linear_unit(proj, vertical, unit_name(unit), unit, NULL, NULL);
    PJ *named = scaled ? proj_alter_name(proj, scaled, name) : NULL;
    proj_destroy(scaled);
    proj_destroy(vertical);
    return crs_as_registered(proj, named);
}

char *stated_crs(const Conversion *conversion, const End *from, const End *to, bool has_heights) {
    Context context; // The converter's own may have no database.
    Error error;
    if (!context_open(&context, true, &error))
        return NULL;
    PJ_CONTEXT *proj = context.proj;
    PJ *crs = to->crs ? proj_clone(proj, to->crs) : frame_crs(proj, conversion, to->kind);
    if (to->is_2d && has_heights && from->has_vertical_datum && !conversion->ignore_geoid)
        crs = compound(proj, crs, kept_vertical(proj, from, to->frame.axes[2].unit));
    const char *const options[] = {"MULTILINE=NO", NULL};
    const char *text = crs ? proj_as_wkt(proj, crs, PJ_WKT2_2019, options) : NULL;
    char *copy = text ? strdup(text) : NULL;
    proj_destroy(crs);
    context_close(&context);
    return copy;
}
