#include "core/geodesy/converter/crs_parts.h"

#include <math.h>
#include <string.h>

#include <proj_experimental.h>
#include <stdio.h>
#include <stdlib.h>

bool same_unit(double first, double second) {
    return fabs(first - second) <= 1e-9 * first;
}

const char *unit_name(double metres) {
    return same_unit(metres, 1)                ? "metre"
           : same_unit(metres, 0.3048)         ? "foot"
           : same_unit(metres, US_SURVEY_FOOT) ? "US survey foot"
                                               : "unknown";
}

// A copy, without the shift to WGS 84 that may be bound to it; or NULL.
static PJ *unbound(PJ_CONTEXT *proj, const PJ *crs) {
    if (!crs)
        return NULL;
    return proj_get_type(crs) == PJ_TYPE_BOUND_CRS ? proj_get_source_crs(proj, crs)
                                                   : proj_clone(proj, crs);
}

double crs_axis_unit(PJ_CONTEXT *proj, const PJ *crs, int axis) {
    PJ *plain = unbound(proj, crs);
    PJ *system = plain ? proj_crs_get_coordinate_system(proj, plain) : NULL;
    double unit = 0;
    if (system && axis < proj_cs_get_axis_count(proj, system))
        proj_cs_get_axis_info(proj, system, axis, NULL, NULL, NULL, &unit, NULL, NULL, NULL);
    proj_destroy(system);
    proj_destroy(plain);
    return unit;
}

bool crs_is_projected(PJ_CONTEXT *proj, const PJ *crs) {
    PJ *plain = unbound(proj, crs);
    bool is_projected = plain && proj_get_type(plain) == PJ_TYPE_PROJECTED_CRS;
    proj_destroy(plain);
    return is_projected;
}

int crs_epsg_code(const PJ *crs) {
    const char *authority = crs ? proj_get_id_auth_name(crs, 0) : NULL;
    return authority && strcmp(authority, "EPSG") == 0
               ? (int)strtol(proj_get_id_code(crs, 0), NULL, 10)
               : 0;
}

PJ *crs_as_registered(PJ_CONTEXT *proj, PJ *crs) {
    int *confidences = NULL;
    PJ_OBJ_LIST *matches = crs ? proj_identify(proj, crs, "EPSG", NULL, &confidences) : NULL;
    enum { EQUIVALENT = 70 };
    if (matches && proj_list_get_count(matches) > 0 && confidences[0] >= EQUIVALENT) {
        proj_destroy(crs);
        crs = proj_list_get(proj, matches, 0);
    }
    proj_int_list_destroy(confidences);
    proj_list_destroy(matches);
    return crs;
}

PJ *crs_compound(PJ_CONTEXT *proj, const PJ *horizontal, const PJ *vertical) {
    char name[512];
    snprintf(name, sizeof name, "%s + %s", proj_get_name(horizontal), proj_get_name(vertical));
    return proj_create_compound_crs(proj, name, (PJ *)horizontal, (PJ *)vertical);
}
