#include "core/geodesy/converter/worker.h"

#include "core/geodesy/converter/verify.h"
#include "core/random.h"

void worker_close(Worker *worker) {
    reference_close(worker->reference);
    buffer_free(&worker->picks);
    buffer_free(&worker->gathered);
}

static bool open_reference(Worker *worker, Error *error) {
    if (!worker->reference)
        worker->reference = reference_open(worker->operations, error);
    return worker->reference;
}

// In the frame's own units, and allowing for a right angle that was rounded up in them.
static Point limits_of(const Frame *frame) {
    double limits[3];
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &frame->axes[i];
        limits[i] = axis->unit == 1 ? axis->limit : axis->limit / axis->unit * (1 + DBL_EPSILON);
    }
    return point_of(limits[0], limits[1], limits[2]);
}

static bool is_within(Point limits, Point point) {
    return (fabs(point.x) <= limits.x) & (fabs(point.y) <= limits.y) & (fabs(point.z) <= limits.z);
}

static double epoch_of(const Worker *worker, const ConverterBatch *batch, size_t index) {
    return batch->epochs ? batch->epochs[index] : worker->operations->route->epoch;
}

static int pick(Worker *worker, Point point) {
    for (int i = 0; i < worker->cell_count; i++)
        if (box_holds(&worker->cells[i].box, point.x, point.y))
            return worker->cells[i].operation;
    Cell cell;
    cell.operation = operations_pick(worker->operations, point, &cell.box);
    if (box_holds(&cell.box, point.x, point.y)) {
        worker->cells[worker->next_cell++] = cell;
        worker->cell_count = GREATER(worker->cell_count, worker->next_cell);
        worker->next_cell %= MOST_CELLS;
    }
    return cell.operation;
}

// Whether the batch's extent lies in one known cell.
static bool fits_one_cell(Worker *worker, const ConverterBatch *batch) {
    Box extent = BOX_NOWHERE;
    for (size_t i = 0; i < batch->count; i++) {
        double x = batch->input.x[i];
        double y = batch->input.y[i];
        extent = (Box){LESSER(x, extent.x_least), LESSER(y, extent.y_least),
                       GREATER(x, extent.x_most), GREATER(y, extent.y_most)};
    }
    const Linear *entry = &worker->operations->route->entry;
    Point least = linear(entry, point_of(extent.x_least, extent.y_least, 0));
    Point most = linear(entry, point_of(extent.x_most, extent.y_most, 0));
    for (int i = 0; i < worker->cell_count; i++) {
        const Cell *cell = &worker->cells[i];
        worker->only = cell->operation;
        if (box_holds(&cell->box, least.x, least.y) && box_holds(&cell->box, most.x, most.y))
            return true;
    }
    return false;
}

static bool pick_operations(Worker *worker, const ConverterBatch *batch, Error *error) {
    const Operations *operations = worker->operations;
    const Route *route = operations->route;
    worker->mixed = false;
    worker->only = 0;
    if (!operations->chooser && !operations->unavailable.count)
        return true;
    if (!operations->has_boxes)
        worker->cell_count = worker->next_cell = 0; // Each batch is then looked at for notes.
    Point limits = limits_of(route->from);
    if (is_within(limits, points_get(batch->input, 0)))
        (void)pick(worker, linear(&route->entry, points_get(batch->input, 0)));
    if (fits_one_cell(worker, batch))
        return true;

    if (!buffer_reserve(&worker->picks, batch->count * sizeof(int), error))
        return false;
    int *picks = worker->picks.data;
    for (size_t i = 0; i < batch->count; i++) {
        Point point = points_get(batch->input, i);
        picks[i] =
            is_within(limits, point) ? pick(worker, linear(&route->entry, point)) : NO_OPERATION;
        worker->mixed |= picks[i] != picks[0];
    }
    worker->only = picks[0];
    return true;
}

static int picked(const Worker *worker, size_t index) {
    return worker->mixed ? ((const int *)worker->picks.data)[index] : worker->only;
}

static bool use(Worker *worker, int index, Error *error) {
    if (index == NO_OPERATION)
        return true;
    Operation *operation = &worker->operations->list[index];
    if (!operation->used)
        operation->used = true;
    return !operation->refusal || fail(error, "%s", operation->refusal);
}

// Leaves NaN where there is no plan.
static bool run_operation(Worker *worker, const ConverterBatch *batch, int index, GeodesyTask *task,
                          Error *error) {
    const Plan *plan = index == NO_OPERATION ? NULL : operations_plan(worker->operations, index);
    if (!plan) {
        for (size_t i = 0; i < task->count; i++)
            task->results.x[i] = NAN;
        return true;
    }
    task->plan = *plan;
    if (!batch->run_plan(batch->device, task, error))
        return false;
    for (size_t i = 0; i < task->count; i++)
        if (!isnan(task->results.x[i]))
            return use(worker, index, error);
    return true;
}

static bool run_share(Worker *worker, const ConverterBatch *batch, int index, Error *error) {
    const int *picks = worker->picks.data;
    double *numbers = worker->gathered.data;
    double *epochs = numbers + 3 * batch->count;
    Points points = points_within(numbers, batch->count);
    // Apart from the input, which the CPU needs whole if a GPU fails halfway.
    Points results = points_within(epochs + batch->count, batch->count);
    GeodesyTask task = {
        .input = points, .results = results, .epochs = batch->epochs ? epochs : NULL};
    for (size_t i = 0; i < batch->count; i++) {
        if (picks[i] != index)
            continue;
        epochs[task.count] = epoch_of(worker, batch, i);
        points_set(points, task.count++, points_get(batch->input, i));
    }
    if (task.count == 0)
        return true;
    if (!run_operation(worker, batch, index, &task, error))
        return false;
    for (size_t i = 0, taken = 0; i < batch->count; i++)
        if (picks[i] == index)
            points_set(batch->results, i, points_get(results, taken++));
    return true;
}

static bool run_kernels(Worker *worker, const ConverterBatch *batch, Error *error) {
    if (!worker->mixed) {
        GeodesyTask task = {.input = batch->input,
                            .results = batch->results,
                            .count = batch->count,
                            .epochs = batch->epochs};
        return run_operation(worker, batch, worker->only, &task, error);
    }
    bool done = buffer_reserve(&worker->gathered, 7 * batch->count * sizeof(double), error);
    for (int index = NO_OPERATION; done && index < worker->operations->count; index++)
        done = run_share(worker, batch, index, error);
    return done;
}

static bool all_converted(Point limits, const ConverterBatch *batch) {
    size_t converted = 0;
    for (size_t i = 0; i < batch->count; i++)
        converted += is_within(limits, points_get(batch->input, i)) & !isnan(batch->results.x[i]);
    return converted == batch->count;
}

// PROJ has the last word on every point that no kernel converted.
static bool run_proj(Worker *worker, const ConverterBatch *batch, ConverterOutcome *outcome,
                     Error *error) {
    Point limits = limits_of(worker->operations->route->from);
    if (all_converted(limits, batch))
        return true;
    for (size_t i = 0; i < batch->count; i++) {
        Point input = points_get(batch->input, i);
        bool valid = is_within(limits, input);
        if (valid && !isnan(batch->results.x[i]))
            continue;
        if (valid && !open_reference(worker, error))
            return false;
        int index = picked(worker, i);
        double epoch = epoch_of(worker, batch, i);
        valid &= !batch->epochs || isfinite(epoch);
        Point result = valid ? reference_convert(worker->reference, &index, input, epoch)
                             : point_if(false, input);
        points_set(batch->results, i, result);
        if (isnan(result.x) && outcome->rejected++ == 0)
            outcome->at = i;
        if (!isnan(result.x) && !use(worker, index, error))
            return false;
        worker->proj_computed |= !isnan(result.x);
    }
    return true;
}

static bool check(Worker *worker, const ConverterBatch *batch, ConverterOutcome *outcome,
                  Error *error) {
    size_t stride = batch->check_stride;
    uint64_t seed = batch->check_seed;
    for (size_t first = 0; stride && first < batch->count; first += stride) {
        size_t i = first + random_next(&seed) % LESSER(stride, batch->count - first);
        Point result = points_get(batch->results, i);
        if (isnan(result.x))
            continue; // PROJ's verdict already.
        double distance = 0;
        if (!open_reference(worker, error))
            return false;
        if (!verify(worker->reference, worker->operations, picked(worker, i),
                    points_get(batch->input, i), epoch_of(worker, batch, i), result, &distance,
                    error)) {
            outcome->at = i;
            return false;
        }
        outcome->checked += !isnan(distance);
        outcome->max_error = fmax(outcome->max_error, distance);
    }
    return true;
}

static const char *how_stray(const Worker *worker, const ConverterBatch *batch, size_t i) {
    const Route *route = worker->operations->route;
    if (!box_holds(&route->from_reach, batch->input.x[i], batch->input.y[i]))
        return "far outside the area of use of the source CRS";
    if (!box_holds(&route->to_reach, batch->results.x[i], batch->results.y[i]))
        return "far outside the area of use of the target CRS";
    // PROJ gives such a point its first operation that needs no grid, wherever that is meant for.
    if (picked(worker, i) == NO_OPERATION && worker->operations->has_boxes)
        return "outside the area of every operation between these CRSs";
    return NULL;
}

static void find_stray(const Worker *worker, const ConverterBatch *batch,
                       ConverterOutcome *outcome) {
    enum { UNCHECKED_STRIDE = 256 };
    size_t stride = batch->check_stride ? batch->check_stride : UNCHECKED_STRIDE;
    if (worker->mixed) // Each point has been looked at anyway.
        stride = 1;
    for (size_t i = 0; i < batch->count && !outcome->stray; i += stride) {
        outcome->stray = isnan(batch->results.x[i]) ? NULL : how_stray(worker, batch, i);
        outcome->stray_at = i;
    }
}

bool worker_run(Worker *worker, const ConverterBatch *batch, ConverterOutcome *outcome,
                Error *error) {
    *outcome = (ConverterOutcome){};
    if (batch->count == 0)
        return true;
    if (!pick_operations(worker, batch, error) || !run_kernels(worker, batch, error) ||
        !run_proj(worker, batch, outcome, error))
        return false;
    find_stray(worker, batch, outcome);
    return check(worker, batch, outcome, error);
}

static bool explain_limits(const Frame *frame, Point input, Error *error) {
    Point limits = limits_of(frame);
    double values[] = {input.x, input.y, input.z};
    double most[] = {limits.x, limits.y, limits.z};
    for (int i = 0; i < 3; i++) {
        const char *title = frame->axes[i].title;
        if (!isfinite(values[i]))
            return fail(error, "the %s is not a finite number", title);
        if (fabs(values[i]) > most[i])
            return fail(error, "the %s %.15g is beyond %.9g", title, values[i], most[i]);
    }
    return true;
}

void worker_explain(Worker *worker, const ConverterBatch *batch, size_t index, Error *error) {
    const Route *route = worker->operations->route;
    Point input = points_get(batch->input, index);
    double epoch = epoch_of(worker, batch, index);
    if (!explain_limits(route->from, input, error) || !open_reference(worker, error))
        return;
    if (batch->epochs && !isfinite(epoch)) {
        (void)fail(error, "the epoch is not a finite number");
    } else if (route->from_kind == KIND_LOCAL && isnan(local_to_enu(route->from, input).x)) {
        (void)fail(error, "the range %.15g is negative", input.z);
    } else {
        (void)reference_answer(worker->reference, input, epoch);
        const char *cause = reference_complaint(worker->reference);
        (void)fail(error, "PROJ cannot convert %.15g %.15g: %s", input.x, input.y,
                   cause ? cause : "the result is not finite");
    }
}
