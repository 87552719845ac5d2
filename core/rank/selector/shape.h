// A window as sliding kernels need it: how to test a cell, and which cells change at each step.
#pragma once
#include "core/rank/filter.h"

BEGIN_C

typedef enum {
    SHAPE_RECTANGLE,
    SHAPE_DISC,  // Exactly the cells within radius_squared of the centre.
    SHAPE_TABLE, // Only Window.cells can tell.
} ShapeKind;

typedef struct {
    ShapeKind kind;
    uint32_t radius_squared;
} Shape;

Shape window_shape(const Window *window);

typedef enum { STEP_DOWN, STEP_RIGHT } Step;

// An unbroken run of cells along a step: the one that the step drops and the one that it adds, as
// offsets from the window's top left cell before the step.
typedef struct {
    uint32_t leaving, entering;
} Edge;

// Returns how many edges the window has, and lists them for rows of `pitch` cells unless `edges` is
// NULL.
int window_edges(const Window *window, Step step, int pitch, Edge *edges);

END_C
