// Windows that are not rectangles. Their cells are allocated; free them with window_free.
#pragma once
#include "core/error.h"
#include "core/rank/filter.h"

bool window_side_is_valid(long side);
// Keeps the cells of a square window that lie within its inscribed circle.
bool window_make_round(Window *window, Error *error);
// From a text file with a row of 0 and 1 on each line.
bool window_read(Window *window, const char *path, Error *error);
void window_free(Window *window);
