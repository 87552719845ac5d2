// A network under construction: minima and maxima of inputs, each made only once.
#pragma once
#include <stdio.h>

enum { LONGEST_LIST = 1024, NO_NODE = 0 };

typedef int Node;

// Nodes in rising order of value. Ranks that nobody asked for are NO_NODE.
typedef struct {
    int length;
    Node at[LONGEST_LIST];
} List;

void graph_clear(void);
// The formatted text is the C expression that fetches the input.
Node graph_input(const char *format, ...) __attribute__((format(printf, 1, 2)));
Node graph_min(Node a, Node b);
Node graph_max(Node a, Node b);

// The minima and maxima that `outputs` need.
int graph_cost(const List *outputs);
// The most values that are needed at once, in the order of printing.
int graph_most_live(const List *outputs);
// Prints the statements that compute `outputs` into out[0], out[1], ...
void graph_print(FILE *file, const List *outputs);
