#include "io/las/sink.h"

#include "core/log.h"
#include "io/las/laszip.h"
#include "io/points/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

static bool is_named_copc(const PointRequest *request) {
    const char *tail = strcasestr(request->output, ".copc.laz");
    return output_is_named(request, "copc") ||
           (!request->options.format && tail && !tail[strlen(".copc.laz")]);
}

bool las_sink_open(LasSink *sink, const PointSource *source, const PointRequest *request,
                   Output *output, Error *error) {
    const char *name = output_name(output);
    *sink = (LasSink){.request = request,
                      .source = *source,
                      .file = {output, name, 0},
                      .compresses = output_is_named(request, "laz"),
                      .tally.box = EMPTY_BOX};
    if (is_named_copc(request))
        return fail_usage(
            error, "%s: COPC is read but not written: name a plain .laz, or give -f LAZ", name);
    if (request->on_error == ON_ERROR_KEEP)
        return fail_usage(error,
                          "LAS cannot hold a point without coordinates: use --on-error skip");
    if (request->options.creation && *request->options.creation)
        return fail_usage(error, "LAS takes no --co; --scale and --offset set its lattice");
    return !sink->compresses || laszip_require(name, error);
}

bool las_sink_take_target(LasSink *sink, const PointTarget *target, Error *error) {
    LasHeader *header = &sink->header;
    bool allows_keys = !las_is_extended(header->format) && header->minor < 4;
    if (!crs_write(target, sink->request, allows_keys, &sink->crs, error))
        return false;
    sink->height_unit = target->contents.height_unit;
    header->encoding &= ~ENCODING_WKT;
    if (sink->crs.wkt || las_is_extended(header->format)) {
        header->encoding |= ENCODING_WKT;
        header->minor = 4;
    }
    if (target->epoch > 0)
        log_note("%s: LAS has no place for the coordinates' epoch, %g", sink->file.name,
                 target->epoch);
    return true;
}

bool las_sink_begin(LasSink *sink, const Foresight *foresight, Error *error) {
    LasHeader *header = &sink->header;
    sink->has_begun = true;
    sink->lattice = placement_choose(sink->request, foresight);
    log_detail("LAS scale %g,%g,%g and offset %.15g,%.15g,%.15g", sink->lattice.scale.x,
               sink->lattice.scale.y, sink->lattice.scale.z, sink->lattice.offset.x,
               sink->lattice.offset.y, sink->lattice.offset.z);
    header->minor = GREATER(header->minor, las_shape(header->format).first_minor);
    header->size = las_header_size(header->minor);
    header->vlr_count = header->evlr_count = 0;
    header->waves_start = header->evlrs_start = 0;
    return destination_append(&sink->file, header, header->size, error);
}

bool las_sink_add_vlr(LasSink *sink, VlrHeader vlr, const void *content, Error *error) {
    vlr.reserved = sink->header.minor == 0 ? 0xaabb : 0;
    sink->header.vlr_count++;
    return destination_append(&sink->file, &vlr, sizeof vlr, error) &&
           destination_append(&sink->file, content, vlr.size, error);
}

bool las_sink_add_own_vlrs(LasSink *sink, Error *error) {
    const CrsRecord *crs = &sink->crs;
    if (crs->wkt &&
        !las_sink_add_vlr(sink, las_vlr(USER_PROJECTION, ID_WKT, strlen(crs->wkt) + 1, "OGC WKT"),
                          crs->wkt, error))
        return false;
    if (crs->key_count &&
        !las_sink_add_vlr(
            sink,
            las_vlr(USER_PROJECTION, ID_GEO_KEYS, crs->key_count * sizeof(GeoKey), "GeoTIFF keys"),
            crs->keys, error))
        return false;
    if (!sink->compresses)
        return true;
    LazParameters parameters = {};
    sink->laz = laz_sink_open(&sink->file, sink->header.format, sink->header.record_size,
                              sink->request->threads, &parameters, error);
    return sink->laz &&
           las_sink_add_vlr(
               sink, las_vlr(USER_LASZIP, ID_LASZIP, laz_parameters_size(&parameters), "LASzip"),
               &parameters, error);
}

bool las_sink_begin_points(LasSink *sink, Error *error) {
    if (sink->file.size > UINT32_MAX)
        return fail(error, "%s: its records before the points would exceed 4 GiB", sink->file.name);
    sink->header.points_start = (uint32_t)sink->file.size;
    return !sink->laz || laz_sink_begin(sink->laz, error);
}

void las_sink_encode(const LasSink *sink, const PointBatch *batch, uint8_t *records, Tally *tally) {
    // Copies, since the compiler must assume that a store to a record changes anything else.
    const Lattice lattice = sink->lattice;
    const Points results = batch->results;
    const size_t size = sink->header.record_size;
    const size_t count = batch->count;
    const bool is_all_valid = batch_is_all_valid(batch);
    const int return_mask = las_is_extended(sink->header.format) ? 15 : 7;
    Box box = EMPTY_BOX;
    *tally = (Tally){};
    uint8_t *record = records;
    for (size_t i = 0; i < count; i++) {
        if (!is_all_valid) {
            if (batch_state(batch, i) != POINT_VALID)
                continue;
            memmove(record, records + i * size, size);
        }
        Point result = points_get(results, i);
        lattice_encode(&lattice, result, record);
        box = box_join(box, (Box){result, result});
        tally->by_return[record[LAS_RETURN_BYTE] & return_mask]++;
        record += size;
    }
    tally->box = (Box){lattice_order(&lattice, box.least), lattice_order(&lattice, box.most)};
    tally->count = (size_t)(record - records) / size;
}

// Once a point does not fit, the rest are only measured, so that the advice holds for them all.
bool las_sink_write(LasSink *sink, const PointBatch *batch, const uint8_t *records,
                    const Tally *tally, Error *error) {
    sink->empty_count += batch->empty_count;
    if (tally->count == 0)
        return true;
    sink->tally.box = box_join(sink->tally.box, tally->box);
    sink->tally.count += tally->count;
    for (int i = 0; i <= LAS_RETURNS; i++)
        sink->tally.by_return[i] += tally->by_return[i];
    if (!placement_holds(&sink->lattice, sink->tally.box))
        return true;
    return sink->laz ? laz_sink_write(sink->laz, records, tally->count, error)
                     : destination_append(&sink->file, records,
                                          tally->count * sink->header.record_size, error);
}

bool las_sink_end_points(LasSink *sink, Error *error) {
    if (!placement_holds(&sink->lattice, sink->tally.box)) {
        placement_advise(sink->request, &sink->lattice, sink->tally.box, error);
        return fail(error, "%s: %s", sink->file.name, error->message);
    }
    return !sink->laz || laz_sink_finish(sink->laz, error);
}

static Point on_lattice(const LasSink *sink, Point point) {
    return sink->tally.count
               ? lattice_coordinates(&sink->lattice, lattice_steps(&sink->lattice, point))
               : point_of(0, 0, 0);
}

bool las_sink_finish(LasSink *sink, Error *error) {
    LasHeader header = sink->header;
    const Tally *tally = &sink->tally;
    memcpy(header.signature, "LASF", sizeof header.signature);
    header.major = 1;
    las_set_text(header.software, sizeof header.software, "geoconv");
    header.scale = sink->lattice.scale;
    header.offset = sink->lattice.offset;
    Point least = on_lattice(sink, tally->box.least);
    Point most = on_lattice(sink, tally->box.most);
    header.min_x = least.x, header.min_y = least.y, header.min_z = least.z;
    header.max_x = most.x, header.max_y = most.y, header.max_z = most.z;
    bool has_legacy_counts = !las_is_extended(header.format) && tally->count <= UINT32_MAX;
    header.count = tally->count;
    header.legacy_count = has_legacy_counts ? (uint32_t)tally->count : 0;
    for (int i = 0; i < LAS_RETURNS; i++)
        header.by_return[i] = tally->by_return[i + 1];
    for (int i = 0; i < LAS_LEGACY_RETURNS; i++)
        header.legacy_by_return[i] = has_legacy_counts ? (uint32_t)header.by_return[i] : 0;
    header.format |= sink->laz ? LAS_COMPRESSED : 0;
    if (sink->empty_count)
        log_note("%s: left out %" PRIu64 " without coordinates, which LAS cannot hold",
                 sink->file.name, sink->empty_count);
    return output_write_at(sink->file.output, 0, &header, las_header_size(header.minor), error);
}

void las_sink_close(LasSink *sink) {
    laz_sink_close(sink->laz);
    free(sink->crs.wkt);
}
