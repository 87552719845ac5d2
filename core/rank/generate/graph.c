#include "core/rank/generate/graph.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NODES = 1 << 17, TABLE_SIZE = 2 * MOST_NODES };

typedef enum { INPUT, MIN, MAX } Operation;

typedef struct {
    Operation operation;
    Node a, b;
    char expression[32];
} Definition;

static Definition definitions[MOST_NODES];
static int node_count = 1;
static Node table[TABLE_SIZE]; // Open addressing, from a definition to its node.
static bool live[MOST_NODES];
static bool printed[MOST_NODES];

void graph_clear(void) {
    node_count = 1;
    memset(table, 0, sizeof table);
}

static Node *slot_of(const Definition *definition) {
    unsigned hash = 0;
    for (size_t i = 0; i < sizeof *definition; i++)
        hash = hash * 131 + ((const unsigned char *)definition)[i];
    Node *slot = &table[hash * 2654435761U / 64 % TABLE_SIZE];
    while (*slot && memcmp(&definitions[*slot], definition, sizeof *definition) != 0)
        slot = slot == &table[TABLE_SIZE - 1] ? table : slot + 1;
    return slot;
}

static Node intern(Definition definition) {
    Node *slot = slot_of(&definition);
    if (!*slot) {
        if (node_count == MOST_NODES)
            abort();
        definitions[node_count] = definition;
        *slot = node_count++;
    }
    return *slot;
}

Node graph_input(const char *format, ...) {
    Definition definition = {.operation = INPUT};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(definition.expression, sizeof definition.expression, format, arguments);
    va_end(arguments);
    return intern(definition);
}

static Node combine(Operation operation, Node a, Node b) {
    if (a == NO_NODE || b == NO_NODE)
        abort();
    return intern((Definition){.operation = operation, .a = a < b ? a : b, .b = a < b ? b : a});
}

Node graph_min(Node a, Node b) {
    return combine(MIN, a, b);
}

Node graph_max(Node a, Node b) {
    return combine(MAX, a, b);
}

int graph_cost(const List *outputs) {
    memset(live, 0, sizeof live);
    for (int i = 0; i < outputs->length; i++)
        live[outputs->at[i]] = true;
    int cost = 0;
    for (Node node = node_count - 1; node > 0; node--) {
        if (live[node] && definitions[node].operation != INPUT) {
            live[definitions[node].a] = live[definitions[node].b] = true;
            cost++;
        }
    }
    return cost;
}

int graph_most_live(const List *outputs) {
    static bool alive[MOST_NODES];
    static Node first_use[MOST_NODES];
    graph_cost(outputs);
    memset(alive, 0, sizeof alive);
    for (Node node = node_count - 1; node > 0; node--)
        if (live[node] && definitions[node].operation != INPUT)
            first_use[definitions[node].a] = first_use[definitions[node].b] = node;
    int count = outputs->length;
    int most = count;
    for (int i = 0; i < outputs->length; i++)
        alive[outputs->at[i]] = true;
    // Backwards: a value lives from its last use up to where it is computed or fetched.
    for (Node node = node_count - 1; node > 0; node--) {
        if (!live[node] || definitions[node].operation == INPUT)
            continue;
        count--;
        Node operands[] = {definitions[node].a, definitions[node].b};
        for (int i = 0; i < 2; i++) {
            count += !alive[operands[i]];
            alive[operands[i]] = true;
            most = count > most ? count : most;
            count -= definitions[operands[i]].operation == INPUT && first_use[operands[i]] == node;
        }
    }
    return most;
}

// Inputs are fetched as late, and outputs stored as early, as possible: few values are then live.
static void print_stores(FILE *file, Node node, const List *outputs) {
    printed[node] = true;
    for (int i = 0; i < outputs->length; i++)
        if (outputs->at[i] == node)
            fprintf(file, "    out[%d] = v%d;\n", i, node);
}

static void print_fetch(FILE *file, Node node, const List *outputs) {
    if (printed[node])
        return;
    fprintf(file, "    const Lanes v%d = %s;\n", node, definitions[node].expression);
    print_stores(file, node, outputs);
}

static void print_operation(FILE *file, Node node, int *exchanges) {
    const Definition *definition = &definitions[node];
    Definition twin = *definition;
    twin.operation = MIN;
    Node minimum = *slot_of(&twin);
    fprintf(file, "    const Lanes v%d = ", node);
    if (definition->operation == MAX && minimum == node - 1 && live[minimum])
        fprintf(file, "lanes_other(context, v%d, v%d, v%d, %d);\n", definition->a, definition->b,
                minimum, (*exchanges)++);
    else
        fprintf(file, "lanes_%s(v%d, v%d);\n", definition->operation == MIN ? "min" : "max",
                definition->a, definition->b);
}

void graph_print(FILE *file, const List *outputs) {
    graph_cost(outputs);
    memset(printed, 0, sizeof printed);
    int exchanges = 0;
    for (Node node = 1; node < node_count; node++) {
        if (!live[node] || definitions[node].operation == INPUT)
            continue;
        print_fetch(file, definitions[node].a, outputs);
        print_fetch(file, definitions[node].b, outputs);
        print_operation(file, node, &exchanges);
        print_stores(file, node, outputs);
    }
    for (int i = 0; i < outputs->length; i++)
        print_fetch(file, outputs->at[i], outputs);
}
