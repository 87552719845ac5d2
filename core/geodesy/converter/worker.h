// Converts batches on one thread: each point by its own operation, on a kernel or by PROJ.
#pragma once
#include "core/buffer.h"
#include "core/geodesy/converter/reference.h"

enum { MOST_CELLS = 32 };

// Part of the input's plane in which every point gets the same operation.
typedef struct {
    Box box;
    int operation;
} Cell;

// Zeroed but for `operations` at first.
typedef struct {
    Operations *operations;
    Reference *reference; // Opened when first needed.
    bool proj_computed;

    Cell cells[MOST_CELLS];
    int cell_count, next_cell;
    int only; // The operation of the whole batch, unless it is mixed.
    bool mixed;
    Buffer picks;    // If it is, an int for each point.
    Buffer gathered; // And the points of one operation.
} Worker;

void worker_close(Worker *worker);
bool worker_run(Worker *worker, const ConverterBatch *batch, ConverterOutcome *outcome,
                Error *error);
void worker_explain(Worker *worker, const ConverterBatch *batch, size_t index, Error *error);
