#include "io/vector/wkb.h"

#include <ogr_core.h>
#include <string.h>

enum { HEADER_BYTES = 5, COUNT_BYTES = 4, Z_TYPES = 1000, DEEPEST = 32 };

typedef enum { HOLDS_NOTHING, HOLDS_VERTEX, HOLDS_VERTICES, HOLDS_RINGS, HOLDS_MEMBERS } Holding;

typedef struct {
    uint32_t code, shape;
    bool has_z, has_m;
    Holding holding;
    size_t vertex_bytes;
} Header;

static uint32_t count_at(const uint8_t *bytes) {
    uint32_t count;
    memcpy(&count, bytes, sizeof count);
    return count;
}

static double number_at(const uint8_t *vertex, size_t index) {
    double number;
    memcpy(&number, vertex + index * sizeof number, sizeof number);
    return number;
}

static Holding holding_of(uint32_t shape) {
    switch (shape) {
    case wkbPoint:
        return HOLDS_VERTEX;
    case wkbLineString:
    case wkbCircularString:
        return HOLDS_VERTICES;
    case wkbPolygon:
    case wkbTriangle:
        return HOLDS_RINGS;
    default:
        return shape == wkbUnknown || shape > wkbTriangle ? HOLDS_NOTHING : HOLDS_MEMBERS;
    }
}

uint32_t wkb_type(const uint8_t *bytes) {
    return count_at(bytes + 1);
}

static inline Header header_at(const uint8_t *bytes) {
    uint32_t code = wkb_type(bytes);
    uint32_t dimensions = code / Z_TYPES;
    Header header = {code, code % Z_TYPES, dimensions & 1, dimensions & 2, HOLDS_NOTHING, 0};
    if (*bytes == wkbNDR && dimensions < 4)
        header.holding = holding_of(header.shape);
    header.vertex_bytes = (2 + header.has_z + header.has_m) * sizeof(double);
    return header;
}

static bool is_empty_point(const uint8_t *vertex) {
    return isnan(number_at(vertex, 0)) && isnan(number_at(vertex, 1));
}

// This and the next return the end of what they scan, or NULL.
static const uint8_t *scan_vertices(const uint8_t *at, const uint8_t *end, const Header *header,
                                    WkbScan *scan) {
    bool single = header->holding == HOLDS_VERTEX;
    if (end - at < COUNT_BYTES)
        return NULL;
    size_t count = single ? 1 : count_at(at);
    at += single ? 0 : COUNT_BYTES;
    if (count * header->vertex_bytes > (size_t)(end - at))
        return NULL;
    if (single && is_empty_point(at))
        return at + header->vertex_bytes;
    for (size_t i = 0; scan->points.x && i < count; i++) {
        const uint8_t *vertex = at + i * header->vertex_bytes;
        points_set(scan->points, scan->count + i,
                   point_of(number_at(vertex, 0), number_at(vertex, 1),
                            header->has_z ? number_at(vertex, 2) : scan->height));
        if (scan->places) {
            scan->place.measure = header->has_m ? number_at(vertex, 2 + header->has_z) : NAN;
            scan->places[scan->count + i] = scan->place;
        }
    }
    scan->count += count;
    scan->flat_count += header->has_z ? 0 : count;
    scan->has_z |= header->has_z && count > 0;
    scan->has_m |= header->has_m;
    return at + count * header->vertex_bytes;
}

// `within` is the shape of the geometry that holds this one.
static const uint8_t *scan_geometry(const uint8_t *at, const uint8_t *end, uint32_t within,
                                    int depth, WkbScan *scan) {
    if (end - at < HEADER_BYTES + COUNT_BYTES || depth > DEEPEST)
        return NULL;
    Header header = header_at(at);
    at += HEADER_BYTES;
    if (header.holding == HOLDS_NOTHING)
        return NULL;
    scan->has_arcs |= header.shape == wkbCircularString;
    bool is_part = header.holding != HOLDS_MEMBERS || header.shape == wkbCompoundCurve ||
                   header.shape == wkbCurvePolygon;
    if (within == wkbCurvePolygon)
        scan->place.ring++;
    else if (is_part && within != wkbCompoundCurve)
        scan->place = (VertexPlace){.part = scan->place.part + 1};
    if (header.holding == HOLDS_VERTEX || header.holding == HOLDS_VERTICES)
        return scan_vertices(at, end, &header, scan);
    uint32_t count = count_at(at);
    at += COUNT_BYTES;
    for (uint32_t i = 0; at && i < count; i++) {
        scan->place.ring += header.holding == HOLDS_RINGS;
        at = header.holding == HOLDS_RINGS ? scan_vertices(at, end, &header, scan)
                                           : scan_geometry(at, end, header.shape, depth + 1, scan);
    }
    return at;
}

bool wkb_scan(const uint8_t *bytes, size_t size, WkbScan *scan) {
    return scan_geometry(bytes, bytes + size, wkbUnknown, 0, scan) == bytes + size;
}

typedef struct {
    const uint8_t *from;
    uint8_t *to;
} Copy;

static void put(Copy *copy, const void *bytes, size_t size) {
    memcpy(copy->to, bytes, size);
    copy->to += size;
}

static uint32_t copy_count(Copy *copy) {
    uint32_t count = count_at(copy->from);
    copy->from += COUNT_BYTES;
    put(copy, &count, COUNT_BYTES);
    return count;
}

static void copy_vertices(Copy *copy, const Header *header, WkbRewrite *rewrite) {
    bool single = header->holding == HOLDS_VERTEX;
    bool has_z = header->has_z || rewrite->adds_z;
    for (uint32_t left = single ? 1 : copy_count(copy); left > 0; left--) {
        Point point = single && is_empty_point(copy->from)
                          ? point_of(NAN, NAN, NAN)
                          : points_get(rewrite->points, rewrite->next++);
        put(copy, &point, 2 * sizeof(double));
        if (has_z)
            put(copy, &point.z, sizeof(double));
        else
            point.z = NAN;
        copy->from += header->vertex_bytes;
        if (header->has_m)
            put(copy, copy->from - sizeof(double), sizeof(double));
        extent_join(&rewrite->extent, (Extent){point, point});
    }
}

static void copy_geometry(Copy *copy, WkbRewrite *rewrite) {
    Header header = header_at(copy->from);
    uint32_t code = header.code + (rewrite->adds_z && !header.has_z ? Z_TYPES : 0);
    put(copy, copy->from, 1);
    put(copy, &code, sizeof code);
    copy->from += HEADER_BYTES;
    if (header.holding == HOLDS_VERTEX || header.holding == HOLDS_VERTICES) {
        copy_vertices(copy, &header, rewrite);
        return;
    }
    for (uint32_t left = copy_count(copy); left > 0; left--) {
        if (header.holding == HOLDS_RINGS)
            copy_vertices(copy, &header, rewrite);
        else
            copy_geometry(copy, rewrite);
    }
}

size_t wkb_rewrite(const uint8_t *bytes, uint8_t *copy, WkbRewrite *rewrite) {
    Copy cursor = {bytes, copy};
    copy_geometry(&cursor, rewrite);
    return (size_t)(cursor.to - copy);
}

size_t wkb_wrap_single(uint8_t *bytes) {
    Header header = header_at(bytes);
    if (header.holding == HOLDS_MEMBERS)
        return 0;
    uint32_t code_and_count[] = {header.code + (wkbMultiPoint - wkbPoint), 1};
    Copy copy = {.to = bytes - WKB_WRAPPER_BYTES};
    put(&copy, bytes, 1);
    put(&copy, code_and_count, sizeof code_and_count);
    return WKB_WRAPPER_BYTES;
}
