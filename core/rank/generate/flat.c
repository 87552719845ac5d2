// Neighbouring windows share most of their cells (Sugy 2025). So: sort the cells that all windows
// of a tile hold, halve the tile, merge in what each half now has in common, keep only the ranks
// that can still be the median, and repeat down to single pixels.
#include "core/portable.h"
#include "core/rank/generate/merge.h"
#include "core/rank/generate/networks.h"
#include "core/rank/network/shapes.h"

#include <limits.h>

enum { X, Y, LARGEST_SIDE = 32 };

// Along one axis: some of the tile's pixels, or some cells.
typedef struct {
    int start, length;
} Span;

typedef struct {
    int window;
    int height;             // Of the whole network's pixels, which are TILE_SIDE wide.
    int sides[2];           // Of the pixels that share a first sort.
    unsigned axis_order;    // Bit d is the axis halved at depth d, while there is a choice.
    unsigned breadth_first; // Bit d: at depth d, merge for both halves before going on with either.
    int core_axis;          // The first sort is of lines along this axis.
    bool extends_strips;    // Grow a strip of lines as one list, not line by line.
} Recipe;

static Span common_cells(const Recipe *recipe, Span pixels) {
    return (Span){pixels.start + pixels.length - 1, recipe->window - pixels.length + 1};
}

static Span parent_of(Span pixels) {
    return (Span){pixels.start / (2 * pixels.length) * 2 * pixels.length, 2 * pixels.length};
}

// The cells that `pixels` have in common and their parent does not.
static Span gained_cells(const Recipe *recipe, Span pixels) {
    bool first_half = pixels.start == parent_of(pixels).start;
    return (Span){pixels.start + (first_half ? pixels.length - 1 : recipe->window - pixels.length),
                  pixels.length};
}

static List sorted_line(int axis, int line, Span cells) {
    Node nodes[LARGEST_SIDE];
    for (int i = 0; i < cells.length; i++)
        nodes[i] = graph_input("lanes_at(context, %d, %d)", axis == X ? cells.start + i : line,
                               axis == X ? line : cells.start + i);
    return sort(nodes, cells.length);
}

static List sorted_lines(int axis, Span lines, Span cells, int first, int last) {
    List sorted[LARGEST_SIDE];
    for (int i = 0; i < lines.length; i++)
        sorted[i] = sorted_line(axis, lines.start + i, cells);
    return merge_many(sorted, lines.length, first, last);
}

// The cells of `lines` that `pixels` have in common along `axis`. It grows from the same strip of
// the parent, which the other half of the parent then finds already made.
static List sorted_strip(const Recipe *recipe, int axis, Span lines, Span pixels) {
    if (pixels.length == recipe->sides[axis])
        return sorted_lines(axis, lines, common_cells(recipe, pixels), 0, LONGEST_LIST);
    List a;
    List b;
    if (lines.length == 1 || recipe->extends_strips) {
        a = sorted_strip(recipe, axis, lines, parent_of(pixels));
        b = sorted_lines(axis, lines, gained_cells(recipe, pixels), 0, LONGEST_LIST);
    } else {
        int half = lines.length / 2;
        a = sorted_strip(recipe, axis, (Span){lines.start, half}, pixels);
        b = sorted_strip(recipe, axis, (Span){lines.start + half, half}, pixels);
    }
    return merge_whole(&a, &b);
}

static int median_rank(const Recipe *recipe) {
    return recipe->window * recipe->window / 2;
}

// Of `seen` cells, the lowest rank that the cells still to come could make the median.
static int lowest_candidate(const Recipe *recipe, int seen) {
    return median_rank(recipe) - (recipe->window * recipe->window - seen);
}

static void descend(const Recipe *recipe, const List *common, const Span pixels[2], int depth,
                    List *medians) {
    if (pixels[X].length == 1 && pixels[Y].length == 1) {
        medians->at[pixels[Y].start * TILE_SIDE + pixels[X].start] =
            common->at[median_rank(recipe)];
        return;
    }
    int axis = (int)(recipe->axis_order >> depth & 1);
    axis = pixels[axis].length > 1 ? axis : !axis;
    bool both_first = recipe->breadth_first >> depth & 1;
    Span halves[2][2] = {{pixels[X], pixels[Y]}, {pixels[X], pixels[Y]}};
    List merged[2];
    for (int side = 0; side < 2; side++) {
        Span *half = halves[side];
        half[axis].length /= 2;
        half[axis].start += side * half[axis].length;
        List gained = sorted_strip(recipe, !axis, gained_cells(recipe, half[axis]), half[!axis]);
        merged[side] =
            merge(common, &gained, lowest_candidate(recipe, common->length + gained.length),
                  median_rank(recipe));
        if (!both_first)
            descend(recipe, &merged[side], half, depth + 1, medians);
    }
    for (int side = 0; both_first && side < 2; side++)
        descend(recipe, &merged[side], halves[side], depth + 1, medians);
}

static List build(const Recipe *recipe) {
    graph_clear();
    List medians = {.length = TILE_SIDE * recipe->height};
    for (int y = 0; y < recipe->height; y += recipe->sides[Y]) {
        for (int x = 0; x < TILE_SIDE; x += recipe->sides[X]) {
            Span pixels[2] = {{x, recipe->sides[X]}, {y, recipe->sides[Y]}};
            Span along = common_cells(recipe, pixels[recipe->core_axis]);
            Span across = common_cells(recipe, pixels[!recipe->core_axis]);
            List core = sorted_lines(recipe->core_axis, across, along,
                                     lowest_candidate(recipe, along.length * across.length),
                                     median_rank(recipe));
            descend(recipe, &core, pixels, 0, &medians);
        }
    }
    return medians;
}

static void keep_better(Recipe *best, int *best_score, Recipe recipe,
                        int (*score_of)(const List *)) {
    List medians = build(&recipe);
    int score = score_of(&medians);
    if (score < *best_score) {
        *best = recipe;
        *best_score = score;
    }
}

// The recipe with the fewest operations, in the order that keeps the fewest values live.
static void print_network(FILE *file, int window, int height) {
    int side = window > TILE_SIDE ? TILE_SIDE : 2;
    Recipe best = {};
    int cost = INT_MAX;
    for (unsigned choices = 0; choices < 32; choices++)
        keep_better(&best, &cost,
                    (Recipe){.window = window,
                             .height = height,
                             .sides = {side, LESSER(side, height)},
                             .axis_order = choices >> 2,
                             .core_axis = choices & 1,
                             .extends_strips = choices & 2},
                    graph_cost);
    int live = INT_MAX;
    for (Recipe recipe = best; recipe.breadth_first < 8; recipe.breadth_first++)
        keep_better(&best, &live, recipe, graph_most_live);
    fprintf(file, "// %.1f operations per pixel, at most %d values live.\n",
            (double)cost / (TILE_SIDE * height), live);
    fprintf(file, "NETWORK void medians_%d(const Context *context, Lanes *__restrict out) {\n",
            window);
    List medians = build(&best);
    graph_print(file, &medians);
    fputs("}\n\n", file);
}

void print_flat_network(FILE *file, int window) {
    for (int height = 2; height <= TILE_SIDE; height *= 2) {
        fprintf(file, "#if FLAT_HEIGHT(%d) == %d\n", window, height);
        print_network(file, window, height);
        fputs("#endif\n", file);
    }
}
