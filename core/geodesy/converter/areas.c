#include "core/geodesy/converter/areas.h"

#include "core/geodesy/maths.h"

#include <proj_experimental.h>

enum { STEPS_PER_SIDE = 20 }; // As PROJ samples an area's outline.

// Of a box's size: room for PROJ to have placed its edge a little differently.
static const double MARGIN = 1e-4;

// A search for ways through other datums would take most of a small job's time.
static PJ *direct_operation(PJ_CONTEXT *proj, const PJ *from, const PJ *to) {
    PJ_OPERATION_FACTORY_CONTEXT *factory = proj_create_operation_factory_context(proj, NULL);
    if (!factory)
        return NULL;
    proj_operation_factory_context_set_allow_use_intermediate_crs(proj, factory,
                                                                  PROJ_INTERMEDIATE_CRS_USE_NEVER);
    proj_operation_factory_context_set_spatial_criterion(
        proj, factory, PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
    PJ_OBJ_LIST *found = proj_create_operations(proj, from, to, factory);
    PJ *first = found && proj_list_get_count(found) > 0 ? proj_list_get(proj, found, 0) : NULL;
    proj_list_destroy(found);
    proj_operation_factory_context_destroy(factory);
    return first;
}

PJ *area_projector(Context *context, const PJ *crs) {
    PJ_CONTEXT *proj = context->proj;
    PJ *geodetic = proj_crs_get_geodetic_crs(proj, crs);
    PJ *datum = geodetic ? proj_crs_get_datum_forced(proj, geodetic) : NULL;
    PJ *axes = proj_create_ellipsoidal_2D_cs(proj, PJ_ELLPS2D_LONGITUDE_LATITUDE, NULL, 0);
    PJ *geographic = datum ? proj_create_geographic_crs_from_datum(proj, "", datum, axes) : NULL;
    PJ *projector = geographic ? direct_operation(proj, geographic, crs) : NULL;
    proj_destroy(geographic);
    proj_destroy(axes);
    proj_destroy(datum);
    proj_destroy(geodetic);
    return projector;
}

static void include(Box *box, PJ *projector, double longitude, double latitude) {
    PJ_XY at = proj_trans(projector, PJ_FWD, proj_coord(longitude, latitude, 0, HUGE_VAL)).xy;
    if (isfinite(at.x) && isfinite(at.y))
        *box = (Box){fmin(box->x_least, at.x), fmin(box->y_least, at.y), fmax(box->x_most, at.x),
                     fmax(box->y_most, at.y)};
}

static Box projected(Box degrees, PJ *projector) {
    if (degrees.x_most - degrees.x_least == 360 && degrees.y_most - degrees.y_least == 180)
        return BOX_EVERYWHERE;
    if (!projector)
        return degrees;
    Box box = BOX_NOWHERE;
    for (int i = 0; i <= STEPS_PER_SIDE; i++) {
        double x = degrees.x_least + i * (degrees.x_most - degrees.x_least) / STEPS_PER_SIDE;
        double y = degrees.y_least + i * (degrees.y_most - degrees.y_least) / STEPS_PER_SIDE;
        include(&box, projector, x, degrees.y_least);
        include(&box, projector, x, degrees.y_most);
        include(&box, projector, degrees.x_least, y);
        include(&box, projector, degrees.x_most, y);
    }
    return box;
}

Area area_of(Context *context, const PJ *operation, PJ *projector) {
    Box box;
    if (!proj_get_area_of_use(context->proj, operation, &box.x_least, &box.y_least, &box.x_most,
                              &box.y_most, NULL) ||
        box.x_least < -180)
        return (Area){1, {BOX_EVERYWHERE}};
    if (box.x_least <= box.x_most)
        return (Area){1, {projected(box, projector)}};
    return (Area){2,
                  {projected((Box){box.x_least, box.y_least, 180, box.y_most}, projector),
                   projected((Box){-180, box.y_least, box.x_most, box.y_most}, projector)}};
}

static double prime_meridian(PJ_CONTEXT *proj, const PJ *crs) {
    PJ *prime = proj_get_prime_meridian(proj, crs);
    double longitude = 0;
    double unit = 0;
    if (prime)
        proj_prime_meridian_get_parameters(proj, prime, &longitude, &unit, NULL);
    proj_destroy(prime);
    return longitude * unit * DEGREES_PER_RADIAN;
}

Box area_surroundings(Context *context, const PJ *crs, double degrees) {
    static const double NEAR_POLE = 89.99; // Many projections have no place for the pole itself.
    Box area;
    if (!proj_get_area_of_use(context->proj, crs, &area.x_least, &area.y_least, &area.x_most,
                              &area.y_most, NULL) ||
        area.x_least < -180)
        return BOX_EVERYWHERE;
    double meridian = prime_meridian(context->proj, crs);
    double east = area.x_most + (area.x_most < area.x_least ? 360 : 0);
    Box wider = {area.x_least - meridian - degrees, fmax(area.y_least - degrees, -NEAR_POLE),
                 east - meridian + degrees, fmin(area.y_most + degrees, NEAR_POLE)};
    bool all_round = wider.x_most - wider.x_least >= 360;
    if (all_round && area.y_least < 0 && area.y_most > 0)
        return BOX_EVERYWHERE;
    if (all_round) {
        wider.x_least = -180;
        wider.x_most = 180;
    }
    PJ *projector = area_projector(context, crs);
    Box box = projector ? projected(wider, projector) : BOX_NOWHERE;
    if (projector) { // The area itself may reach a pole.
        include(&box, projector, wider.x_least, area.y_least);
        include(&box, projector, wider.x_least, area.y_most);
    }
    proj_destroy(projector);
    return box.x_least < box.x_most ? box : BOX_EVERYWHERE;
}

bool area_holds(const Area *area, Point point) {
    for (int i = 0; i < area->count; i++)
        if (box_holds(&area->boxes[i], point.x, point.y))
            return true;
    return false;
}

static void box_confine(Box box, Point point, Box *cell) {
    double margin = MARGIN * fmin(box.x_most - box.x_least, box.y_most - box.y_least);
    if (!isfinite(margin))
        return;
    if (box.x_least - margin > cell->x_most || box.x_most + margin < cell->x_least ||
        box.y_least - margin > cell->y_most || box.y_most + margin < cell->y_least)
        return;
    if (point.x < box.x_least)
        cell->x_most = fmin(cell->x_most, box.x_least - margin);
    else if (point.x > box.x_most)
        cell->x_least = fmax(cell->x_least, box.x_most + margin);
    else if (point.y < box.y_least)
        cell->y_most = fmin(cell->y_most, box.y_least - margin);
    else if (point.y > box.y_most)
        cell->y_least = fmax(cell->y_least, box.y_most + margin);
    else
        *cell = (Box){
            fmax(cell->x_least, box.x_least + margin), fmax(cell->y_least, box.y_least + margin),
            fmin(cell->x_most, box.x_most - margin), fmin(cell->y_most, box.y_most - margin)};
}

void area_confine(const Area *area, Point point, Box *cell) {
    for (int i = 0; i < area->count; i++)
        box_confine(area->boxes[i], point, cell);
}
