// Merging and sorting networks that compute only the ranks asked for.
#pragma once
#include "core/rank/generate/graph.h"

// Ranks `first` to `last` of both lists together; the range may reach past either end. It reads
// only a's ranks from first - b->length to last, and b's likewise.
List merge(const List *a, const List *b, int first, int last);
List merge_whole(const List *a, const List *b);
// The same for several lists.
List merge_many(const List *lists, int count, int first, int last);
List sort(const Node *nodes, int count);
