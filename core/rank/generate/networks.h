// The kinds of network. Each prints C for core/rank/network/, which says what a device supplies.
#pragma once
#include <stdio.h>

// medians_W: one straight line of code for the medians of a tile with no invalid cell, or of half
// a tile: the includer says FLAT_HEIGHT(window) is 4 or 2.
void print_flat_network(FILE *file, int window);
// ranks_W: nested loops around one network per halving of the tile. It takes a few more operations,
// but has a fraction of the code and of the live values, and finds any rank among valid cells.
void print_staged_network(FILE *file, int window);
// sort_N: sorts N values.
void print_sorting_network(FILE *file, int length);
// NAME_N: merges two sorted halves of N values.
void print_merging_network(FILE *file, const char *name, int length);
