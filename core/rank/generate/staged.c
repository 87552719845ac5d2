#include "core/rank/generate/merge.h"
#include "core/rank/generate/networks.h"
#include "core/rank/network/shapes.h"

static List inputs(const char *format, int count) {
    List list = {.length = count};
    for (int i = 0; i < count; i++)
        list.at[i] = graph_input(format, i);
    return list;
}

// A call would cost a short network more than its operations.
static const char *linkage(const List *outputs) {
    return graph_cost(outputs) < 130 ? "LANE_CODE" : "NETWORK";
}

static void print_list_function(FILE *file, const char *kind, const char *name, int length,
                                const List *outputs) {
    fprintf(file,
            "%s void %s_%d(const Context *context, const Lanes *cells, Lanes *__restrict out) {\n",
            kind, name, length);
    graph_print(file, outputs);
    fputs("}\n\n", file);
}

static List sorted_cells(int length) {
    graph_clear();
    List cells = inputs("cells[%d]", length);
    return sort(cells.at, length);
}

void print_sorting_network(FILE *file, int length) {
    List sorted = sorted_cells(length);
    print_list_function(file, "NETWORK", "sort", length, &sorted);
}

void print_merging_network(FILE *file, const char *name, int length) {
    int half = length / 2;
    graph_clear();
    List first = inputs("cells[%d]", length);
    List second = {.length = half};
    for (int i = 0; i < half; i++)
        second.at[i] = first.at[half + i];
    first.length = half;
    List merged = merge_whole(&first, &second);
    print_list_function(file, "NETWORK", name, length, &merged);
}

// A long sort calls one shorter sort twice, so that its code fits a CPU's cache of decoded
// instructions; beyond that a network runs at a third of the speed.
static void print_core_sort(FILE *file, const char *name, int length) {
    if (length < 50 || length % 2) {
        List sorted = sorted_cells(length);
        print_list_function(file, linkage(&sorted), name, length, &sorted);
        return;
    }
    int half = length / 2;
    print_core_sort(file, name, half);
    print_merging_network(file, "merge_halves", length);
    fprintf(file,
            "NETWORK void %1$s_%2$d(const Context *context, const Lanes *cells, Lanes *__restrict "
            "out) {\n"
            "    Lanes halves[%2$d];\n"
            "    %1$s_%3$d(context, cells, halves);\n"
            "    %1$s_%3$d(context, cells + %3$d, halves + %3$d);\n"
            "    merge_halves_%2$d(context, halves, out);\n}\n\n",
            name, length, half);
}

static void print_narrowing(FILE *file, int window, int width, int height, int gained_count) {
    int count = CANDIDATES(window, width, height);
    graph_clear();
    List kept = inputs("kept[%d * step]", count + gained_count);
    List gained = inputs("gained[%d]", gained_count);
    gained = sort(gained.at, gained_count);
    List merged = merge(&kept, &gained, gained_count, gained_count + count - 1);
    List narrowed = {.length = count};
    for (int i = 0; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): gained_count is positive.
        narrowed.at[i] = merged.at[gained_count + i];
    fprintf(file,
            "%s void narrow_%d_%dx%d(const Context *context, const Lanes *kept, "
            "const Lanes *gained, Lanes *__restrict out) {\n"
            "    const int step = %s;\n",
            linkage(&narrowed), window, width, height,
            2 * width == STAGED_SIDE(window) && height == 2 * width ? "CANDIDATE_STEP" : "1");
    graph_print(file, &narrowed);
    fputs("}\n\n", file);
}

// Prints descend_W_WIDTHxHEIGHT, which takes that tile's candidates down to its pixels' results.
static void print_descent(FILE *file, int window, int width, int height) {
    bool across = width == height;
    int half_width = across ? width / 2 : width;
    int half_height = across ? height : height / 2;
    int gained_width = across ? half_width : window - width + 1;
    int gained_height = across ? window - height + 1 : half_height;
    bool last = half_width * half_height == 1;
    if (!last)
        print_descent(file, window, half_width, half_height);
    print_narrowing(file, window, half_width, half_height, gained_width * gained_height);

    fprintf(file,
            "LANE_CODE void descend_%d_%dx%d(const Context *context, const Lanes *kept, "
            "const Tally *before, int x, int y) {\n"
            "    FOR_ROLLED (int side = 0; side < 2; side++) {\n"
            "        Lanes gained[%d], narrowed[%d];\n"
            "        Tally tally = *before;\n",
            window, width, height, gained_width * gained_height,
            CANDIDATES(window, half_width, half_height));
    fprintf(file,
            "        gather(context, x + (side ? %d : %d), y + (side ? %d : %d), %d, %d, &tally, "
            "gained);\n"
            "        narrow_%d_%dx%d(context, kept, gained, narrowed);\n",
            across ? window : width - 1, half_width - 1, across ? height - 1 : window,
            half_height - 1, gained_width, gained_height, window, half_width, half_height);
    if (last)
        fputs("        deliver", file);
    else
        fprintf(file, "        descend_%d_%dx%d", window, half_width, half_height);
    fprintf(file, "(context, narrowed, &tally, x + side * %d, y + side * %d);\n    }\n}\n\n",
            width - half_width, height - half_height);
}

void print_staged_network(FILE *file, int window) {
    int side = STAGED_SIDE(window);
    int core = window - side + 1;
    print_descent(file, window, side, side);

    char name[32];
    snprintf(name, sizeof name, "sort_core_%d", window);
    print_core_sort(file, name, core * core);
    fprintf(file,
            "LANE_CODE void ranks_%1$d(const Context *context) {\n"
            "    FOR_ROLLED (int part = 0; part < %2$d * %2$d; part++) {\n"
            "        int x = part %% %2$d * %3$d, y = part / %2$d * %3$d;\n"
            "        Lanes cells[%4$d * %4$d], sorted[%4$d * %4$d];\n"
            "        Tally tally = empty_tally(context);\n"
            "        gather(context, x + %3$d - 1, y + %3$d - 1, %4$d, %4$d, &tally, cells);\n"
            "        sort_core_%1$d_%5$d(core_context(context), cells, sorted);\n"
            "        keep_candidates(context, %1$d, sorted, %4$d * %4$d);\n"
            "        descend_%1$d_%3$dx%3$d(context, context->candidates, &tally, x, y);\n"
            "    }\n}\n\n",
            window, TILE_SIDE / side, side, core, core * core);
}
