// Odd-even merging (Batcher 1968). A merge splits into two of half the size, whose results
// interleave after one row of exchanges. The even ranks of `a` can go with either the even or the
// odd ranks of `b`; where only some ranks are wanted the costs differ, so both are tried.
#include "core/rank/generate/merge.h"

#include "core/portable.h"

#include <stdlib.h>

// Lengths of the two lists, and the ranks wanted.
typedef struct {
    int a, b, first, last;
} Problem;

typedef struct {
    Problem problem;
    int skip_a, skip_b;
} Trimmed;

// Leaves out the elements that must end up below `first` or above `last`.
static Trimmed trim(Problem whole) {
    int first = GREATER(whole.first, 0);
    int last = LESSER(whole.last, whole.a + whole.b - 1);
    int skip_a = GREATER(first - whole.b, 0);
    int skip_b = GREATER(first - whole.a, 0);
    int skipped = skip_a + skip_b;
    return (Trimmed){{LESSER(whole.a, last + 1) - skip_a, LESSER(whole.b, last + 1) - skip_b,
                      first - skipped, last - skipped},
                     skip_a,
                     skip_b};
}

// Half 0 takes the even ranks of `a`. With `alike` it takes the even ranks of `b` too, and its
// result then runs one place ahead of half 1's.
static int b_start(int half, bool alike) {
    return alike ? half : 1 - half;
}

static int index_in_half(int rank, int half, bool alike) {
    return alike ? (rank + 1) / 2 - half : rank / 2;
}

static Problem half_of(Problem whole, int half, bool alike) {
    return (Problem){(whole.a + 1 - half) / 2, (whole.b + 1 - b_start(half, alike)) / 2,
                     index_in_half(whole.first, half, alike),
                     index_in_half(whole.last, half, alike)};
}

static bool half_has(Problem whole, int rank, int half, bool alike) {
    Problem part = half_of(whole, half, alike);
    int index = index_in_half(rank, half, alike);
    return index >= 0 && index < part.a + part.b;
}

static bool is_trivial(Problem problem) {
    return problem.first > problem.last || problem.a <= 0 || problem.b <= 0;
}

static int least_cost(Problem problem);

static int split_cost(Problem problem, bool alike) {
    if (alike && problem.a == 1 && problem.b == 1)
        return 1 << 20; // Half 0 would be the whole.
    int cost = least_cost(half_of(problem, 0, alike)) + least_cost(half_of(problem, 1, alike));
    for (int rank = problem.first; rank <= problem.last; rank++)
        cost += half_has(problem, rank, 0, alike) && half_has(problem, rank, 1, alike);
    return cost;
}

static int least_cost(Problem problem) {
    problem = trim(problem).problem;
    if (is_trivial(problem))
        return 0;
    int alike = split_cost(problem, true);
    int crossed = split_cost(problem, false);
    return LESSER(alike, crossed);
}

// Element i of a list is nodes[i * step].
typedef struct {
    const Node *nodes;
    int step;
} Strided;

static Strided every_other(Strided list, int start) {
    return (Strided){list.nodes + start * list.step, 2 * list.step};
}

static void build(Problem whole, Strided a, Strided b, Node *out) {
    Trimmed trimmed = trim(whole);
    Problem problem = trimmed.problem;
    a.nodes += trimmed.skip_a * a.step;
    b.nodes += trimmed.skip_b * b.step;
    out += trimmed.skip_a + trimmed.skip_b;
    if (is_trivial(problem)) {
        Strided only = problem.a > 0 ? a : b;
        for (int rank = problem.first; rank <= problem.last; rank++)
            out[rank] = only.nodes[rank * only.step];
        return;
    }
    bool alike = split_cost(problem, true) <= split_cost(problem, false);
    Node halves[2][LONGEST_LIST / 2 + 1] = {};
    for (int half = 0; half < 2; half++)
        build(half_of(problem, half, alike), every_other(a, half),
              every_other(b, b_start(half, alike)), halves[half]);
    for (int rank = problem.first; rank <= problem.last; rank++) {
        Node pair[2] = {NO_NODE, NO_NODE};
        int count = 0;
        for (int half = 0; half < 2; half++)
            if (half_has(problem, rank, half, alike))
                pair[count++] = halves[half][index_in_half(rank, half, alike)];
        if (count == 1)
            out[rank] = pair[0];
        else
            out[rank] = (rank % 2 == alike ? graph_min : graph_max)(pair[0], pair[1]);
    }
}

List merge(const List *a, const List *b, int first, int last) {
    List merged = {.length = a->length + b->length};
    if (merged.length > LONGEST_LIST)
        abort();
    build((Problem){a->length, b->length, first, last}, (Strided){a->at, 1}, (Strided){b->at, 1},
          merged.at);
    return merged;
}

List merge_whole(const List *a, const List *b) {
    return merge(a, b, 0, LONGEST_LIST);
}

static int total_length(const List *lists, int count) {
    int length = 0;
    for (int i = 0; i < count; i++)
        length += lists[i].length;
    return length;
}

List merge_many(const List *lists, int count, int first, int last) {
    if (count == 1)
        return lists[0];
    int left = count / 2;
    int right = count - left;
    List a = merge_many(lists, left, first - total_length(lists + left, right), last);
    List b = merge_many(lists + left, right, first - total_length(lists, left), last);
    return merge(&a, &b, first, last);
}

List sort(const Node *nodes, int count) {
    if (count == 1)
        return (List){1, {nodes[0]}};
    List a = sort(nodes, count / 2);
    List b = sort(nodes + count / 2, count - count / 2);
    return merge_whole(&a, &b);
}
