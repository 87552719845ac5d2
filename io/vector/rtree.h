// Fills an empty two-dimensional R*Tree of SQLite's by writing whole nodes, packed along a Hilbert
// curve. Inserting the boxes one by one takes many times longer than writing the features.
#pragma once
#include "io/vector/sql.h"
#include "io/vector/wkb.h"

typedef struct Rtree Rtree;

// Each fails as those of sql.h do.
Rtree *rtree_open(sqlite3 *database, const char *table);
// Fastest with rising ids.
bool rtree_add(Rtree *tree, int64_t id, const Extent *extent);
bool rtree_finish(Rtree *tree);
void rtree_close(Rtree *tree); // Accepts NULL.
