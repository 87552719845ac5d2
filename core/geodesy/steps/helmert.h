// A Helmert transformation whose parameters change with time, at each point's own epoch (EPSG
// methods 1053 and 1056). The rotations are small. As in PROJ, the inverse takes the transpose.
#pragma once
#include "core/geodesy/point.h"

typedef struct {
    Point shift;    // In metres.
    Point rotation; // Of the position vector, in radians.
    double scale;   // Its difference from 1.
} HelmertTerms;

typedef struct {
    HelmertTerms at_reference, per_year;
    double reference_epoch;
    bool inverse;
} Helmert;

PORTABLE Point point_moved(Point point, Point rate, double time) {
    return point_of(fma(rate.x, time, point.x), fma(rate.y, time, point.y),
                    fma(rate.z, time, point.z));
}

PORTABLE HelmertTerms helmert_terms_at(const Helmert *helmert, double epoch) {
    // PROJ takes an infinite epoch for none.
    double years = epoch == INFINITY ? 0 : epoch - helmert->reference_epoch;
    HelmertTerms terms = {
        point_moved(helmert->at_reference.shift, helmert->per_year.shift, years),
        point_moved(helmert->at_reference.rotation, helmert->per_year.rotation, years),
        fma(helmert->per_year.scale, years, helmert->at_reference.scale)};
    return terms;
}

PORTABLE Point cross_product(Point a, Point b) {
    return point_of(fma(a.y, b.z, -a.z * b.y), fma(a.z, b.x, -a.x * b.z),
                    fma(a.x, b.y, -a.y * b.x));
}

PORTABLE Point helmert_forward(const Helmert *helmert, Point point, double epoch) {
    HelmertTerms terms = helmert_terms_at(helmert, epoch);
    point = point_moved(point, cross_product(terms.rotation, point), 1);
    return point_if_finite(point_moved(point_moved(point, point, terms.scale), terms.shift, 1));
}

PORTABLE Point helmert_inverse(const Helmert *helmert, Point point, double epoch) {
    HelmertTerms terms = helmert_terms_at(helmert, epoch);
    point = point_moved(point, terms.shift, -1);
    point = point_moved(point, point, -terms.scale / (1 + terms.scale));
    return point_if_finite(point_moved(point, cross_product(terms.rotation, point), -1));
}

PORTABLE Point helmert_at(const Helmert *helmert, Point point, double epoch) {
    return helmert->inverse ? helmert_inverse(helmert, point, epoch)
                            : helmert_forward(helmert, point, epoch);
}
