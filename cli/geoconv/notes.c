#include "cli/geoconv/notes.h"

#include "core/log.h"

enum { DEEP_KM = 20 }; // Below every trench and borehole.

void note_at(const Job *job, const PointBatch *batch, size_t index, Error *note) {
    job->source.reader->locate(job->source.file, batch, index, note);
    log_note("%s", note->message);
}

size_t find_deep(const PointRequest *request, const PointBatch *batch) {
    const Axis *height = &request->to->axes[2];
    size_t index = frame_is_geocentric(request->from) && height->is_height ? 0 : batch->count;
    double deep = -1000.0 * DEEP_KM / height->unit;
    while (index < batch->count && !(batch->results.z[index] < deep))
        index++;
    return index;
}

// Any three numbers are valid x,y,z, so the depth is the only sign of the wrong input.
void note_depth(Job *job, const PointBatch *batch, size_t first_deep) {
    if (job->noted_depth || first_deep == batch->count)
        return;
    job->noted_depth = true;
    Error note;
    (void)fail(
        &note,
        "the point is over %d km underground; check that the columns are x,y,z in metres "
        "from the Earth's centre (see --columns), not a map grid or lat,lon,h (see lla2ecef)",
        DEEP_KM);
    note_at(job, batch, first_deep, &note);
}

void note_stray(Job *job, const PointBatch *batch, const ConverterOutcome *outcome) {
    if (job->noted_stray || !outcome->stray)
        return;
    job->noted_stray = true;
    Error note;
    (void)fail(&note,
               "the point lies %s, so its result may be far off: check its digits, the CRSs and "
               "the order of the coordinates",
               outcome->stray);
    note_at(job, batch, outcome->stray_at, &note);
}
