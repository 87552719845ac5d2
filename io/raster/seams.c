#include "io/raster/seams.h"

#include "io/raster/grid.h"

#include <cpl_conv.h>
#include <cpl_hash_set.h>
#include <math.h>
#include <ogr_srs_api.h>

static const double FURTHEST = 1e12;

struct Footprint {
    Footprint *older;
    const char *name;
    CPLRectObj bounds; // In its own pixels from the CRS's origin.
    double pixel_area;
    unsigned long crs;
};

static bool measure(const RasterSource *source, Footprint *footprint) {
    double grid[6];
    double inverse[6];
    if (GDALGetGeoTransform(source->dataset, grid) != CE_None ||
        !GDALInvGeoTransform(grid, inverse))
        return false;
    OGRSpatialReferenceH crs = GDALGetSpatialRef(source->dataset);
    *footprint = (Footprint){
        .name = source->name,
        .bounds = {-inverse[0], -inverse[3], source->width - inverse[0],
                   source->height - inverse[3]},
        .pixel_area = grid[1] * grid[5] - grid[2] * grid[4],
        .crs = crs ? CPLHashSetHashStr(OSRGetName(crs)) : 0,
    };
    return hypot(inverse[0], inverse[3]) < FURTHEST;
}

static bool share_grid(const Footprint *a, const Footprint *b) {
    return a->crs == b->crs && fabs(a->pixel_area / b->pixel_area - 1) < 1e-6 &&
           fabs(remainder(a->bounds.minx - b->bounds.minx, 1)) < GRID_TOLERANCE &&
           fabs(remainder(a->bounds.miny - b->bounds.miny, 1)) < GRID_TOLERANCE;
}

// How much of the shorter of two spans they share.
static double shared(double a_from, double a_to, double b_from, double b_to) {
    return round(fmin(a_to, b_to) - fmax(a_from, b_from)) / fmin(a_to - a_from, b_to - b_from);
}

// Rasters that mostly cover each other are scenes of one place. Only the first of those is kept,
// so that a long series takes linear time.
static const char *add(Seams *seams, Footprint footprint) {
    CPLRectObj a = footprint.bounds;
    CPLRectObj near = {a.minx - 0.5, a.miny - 0.5, a.maxx + 0.5, a.maxy + 0.5};
    int count = 0;
    void **others = CPLQuadTreeSearch(seams->index, &near, &count);
    const char *adjoining = NULL;
    bool is_new = true;
    for (int i = 0; i < count; i++) {
        const Footprint *other = others[i];
        CPLRectObj b = other->bounds;
        double across = shared(a.minx, a.maxx, b.minx, b.maxx);
        double down = shared(a.miny, a.maxy, b.miny, b.maxy);
        if (fmin(across, down) > 0.5)
            is_new = false;
        else if (fmax(across, down) > 0.5 && share_grid(&footprint, other))
            adjoining = other->name;
    }
    CPLFree((void *)others);
    if (is_new) {
        footprint.older = seams->newest;
        seams->newest = CPLMalloc(sizeof footprint);
        *seams->newest = footprint;
        CPLQuadTreeInsertWithBounds(seams->index, seams->newest, &a);
    }
    return adjoining;
}

const char *seams_add(Seams *seams, const RasterSource *source) {
    Footprint footprint;
    if (!measure(source, &footprint))
        return NULL;
    pthread_mutex_lock(&seams->lock);
    if (!seams->index)
        seams->index =
            CPLQuadTreeCreate(&(CPLRectObj){-FURTHEST, -FURTHEST, FURTHEST, FURTHEST}, NULL);
    const char *adjoining = seams->found ? NULL : add(seams, footprint);
    seams->found |= adjoining != NULL;
    pthread_mutex_unlock(&seams->lock);
    return adjoining;
}

void seams_free(Seams *seams) {
    if (seams->index)
        CPLQuadTreeDestroy(seams->index);
    while (seams->newest) {
        Footprint *older = seams->newest->older;
        CPLFree(seams->newest);
        seams->newest = older;
    }
}
