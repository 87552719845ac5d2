// The vertices of a geometry in little-endian ISO well-known binary, of whatever type.
#pragma once
#include "core/geodesy/point.h"

#include <stdint.h>

// Where a vertex lies in its feature, counting from 1. Only polygons have rings.
typedef struct {
    uint32_t part, ring;
    double measure; // Or NaN.
} VertexPlace;

// Zero at first; wkb_scan adds to it.
typedef struct {
    Points points;       // Optional: filled from index `count`, in the file's own order.
    VertexPlace *places; // Optional, with `points`.
    double height;       // Of vertices with none.
    size_t count, flat_count;
    bool has_z, has_m, has_arcs;
    VertexPlace place;
} WkbScan;

typedef struct {
    Point least, most;
} Extent;

#define EXTENT_EMPTY ((Extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void extent_join(Extent *extent, Extent other) {
    extent->least =
        point_of(LESSER(other.least.x, extent->least.x), LESSER(other.least.y, extent->least.y),
                 LESSER(other.least.z, extent->least.z));
    extent->most =
        point_of(GREATER(other.most.x, extent->most.x), GREATER(other.most.y, extent->most.y),
                 GREATER(other.most.z, extent->most.z));
}

// As ISO numbers it: 1000 more with heights, and 2000 with measures.
uint32_t wkb_type(const uint8_t *bytes);
// False if the bytes are anything but one such geometry.
bool wkb_scan(const uint8_t *bytes, size_t size, WkbScan *scan);

typedef struct {
    Points points;
    size_t next; // The index of the next vertex.
    bool adds_z;
    Extent extent; // Grows; in z, only by vertices that are written with one.
} WkbRewrite;

// Copies a scanned geometry with new vertices, to at most twice its size. Returns the copy's size.
size_t wkb_rewrite(const uint8_t *bytes, uint8_t *copy, WkbRewrite *rewrite);

enum { WKB_WRAPPER_BYTES = 9 };
// Makes a single line or polygon a multiple one, by writing before it. Returns how many bytes.
size_t wkb_wrap_single(uint8_t *bytes);
