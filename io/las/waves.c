#include "io/las/waves.h"

#include "core/log.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static uint8_t *direction_in(const LasSink *sink, uint8_t *records, size_t index) {
    return records + index * sink->header.record_size + las_shape(sink->header.format).wave +
           WAVE_DIRECTION;
}

// A direction is a displacement per picosecond. It is followed for a metre, which is long enough
// to swamp rounding and short enough to be straight.
bool waves_turn(const LasSink *sink, const PointBatch *batch, uint8_t *records, Buffer *scratch,
                Error *error) {
    size_t count = batch->count;
    size_t capacity = ROUND_UP(count, BUFFER_ALIGNMENT);
    if (!buffer_reserve(scratch, 7 * capacity * sizeof(double), error))
        return false;
    Points tips = points_within(scratch->data, capacity);
    Points turned = points_within(tips.z + capacity, capacity);
    double *speeds = turned.z + capacity; // Metres per picosecond; 0 leaves a direction as it is.
    Lattice input = {.swapped = sink->request->from->second_is_x};
    for (size_t i = 0; i < count; i++) {
        float stored[3];
        memcpy(stored, direction_in(sink, records, i), sizeof stored);
        Point step = lattice_order(&input, point_of(stored[0], stored[1], stored[2]));
        Point point = points_get(batch->points, i);
        Point units = placement_input_units(sink->request, sink->height_unit, point);
        double speed = fabs(step.x * units.x) + fabs(step.y * units.y) + fabs(step.z * units.z);
        speeds[i] = isnormal(speed) && batch_state(batch, i) == POINT_VALID ? speed : 0;
        if (speeds[i] > 0)
            point = point_of(point.x + step.x / speed, point.y + step.y / speed,
                             point.z + step.z / speed);
        points_set(tips, i, point);
    }
    const PointProbe *probe = &sink->source.probe;
    if (!probe->run(probe->context, batch, tips, turned, count, error))
        return false;
    const Axis *first_axis = &sink->request->to->axes[0];
    for (size_t i = 0; i < count; i++) {
        if (speeds[i] == 0)
            continue;
        Point tip = lattice_order(&sink->lattice, points_get(turned, i));
        Point base = lattice_order(&sink->lattice, points_get(batch->results, i));
        if (isnan(tip.x)) {
            error_set(error, STATUS_FAILED, "its waveform leaves the area that can be converted");
            sink->source.reader->locate(sink->source.file, batch, i, error);
            return false;
        }
        double across = axis_is_angle(first_axis)
                            ? remainder(tip.x - base.x, 360 / first_axis->unit)
                            : tip.x - base.x;
        float stored[3] = {(float)(across * speeds[i]), (float)((tip.y - base.y) * speeds[i]),
                           (float)((tip.z - base.z) * speeds[i])};
        memcpy(direction_in(sink, records, i), stored, sizeof stored);
    }
    return true;
}

static void with_extension(char path[PATH_MAX], const char *of, const char *extension) {
    const char *dot = strrchr(of, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - of) : strlen(of);
    snprintf(path, PATH_MAX, "%.*s%s", (int)stem, of, extension);
}

bool waves_copy_file(const PointRequest *request, const char *staged, Error *error) {
    char original[PATH_MAX];
    char copy[PATH_MAX];
    char staged_copy[PATH_MAX];
    with_extension(original, request->input, ".WDP");
    if (access(original, F_OK) != 0)
        with_extension(original, request->input, ".wdp");
    with_extension(copy, request->output, ".wdp");
    with_extension(staged_copy, staged, ".wdp");
    struct stat output;
    bool is_stream = strcmp(request->output, "-") == 0 ||
                     (stat(request->output, &output) == 0 && !S_ISREG(output.st_mode));
    if (is_stream || access(original, F_OK) != 0) {
        log_note("the input's waveforms are in a separate .wdp file, which %s: copy it beside the "
                 "output, under the same name",
                 is_stream ? "a stream cannot carry" : "is not beside it");
        return true;
    }
    if (output_same_file(original, copy))
        return true;
    Input *input = input_open(original, error);
    Destination file = {};
    if (input && input_as_file(input, error))
        file.output = output_open(staged_copy, &(OutputRules){.by_path = true}, error);
    bool done = file.output && output_write_at(file.output, 0, "", 0, error) &&
                destination_copy(&file, input, 0, input_facts(input)->size, error) &&
                output_commit(file.output, error);
    output_close(file.output);
    input_close(input);
    return done;
}
