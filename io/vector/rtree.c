#include "io/vector/rtree.h"

#include <cpl_conv.h>
#include <endian.h>
#include <string.h>

// A node is the tree's depth (in the root only), a count and its cells, all big-endian.
enum { NODE_HEADER_BYTES = 4, CELL_BYTES = 24, ROOT = 1 };
// Leaves are packed from so many boxes at a time, which bounds the memory.
enum { RUN_CELLS = 1 << 21 };
enum { LINKS_PER_INSERT = 128, CURVE_BITS = 12, DIGITS = 1 << CURVE_BITS };

typedef struct {
    int64_t id;
    float box[4]; // Least and most x, then y.
} Cell;

typedef struct {
    Cell *cells;
    size_t count, capacity;
} Cells;

// Inserts rows of a child's id and its node's number, many at once or one.
typedef struct {
    sqlite3_stmt *many, *one;
} Links;

struct Rtree {
    sqlite3_stmt *insert_node;
    Links rows, parents;
    uint8_t *node;
    size_t node_bytes, node_cells;
    int64_t last_node;
    Cells boxes, leaves;
};

static bool prepare_links(sqlite3 *database, const char *table, const char *suffix, Links *links) {
    static const char INSERT[] = "INSERT OR FAIL INTO main.\"%w_%s\" VALUES (?,?)%s";
    static const char ROW[] = ",(?,?)";
    char more[LINKS_PER_INSERT * sizeof ROW];
    for (size_t i = 0; i < LINKS_PER_INSERT - 1; i++)
        memcpy(more + i * strlen(ROW), ROW, sizeof ROW);
    return sql_prepare(database, &links->many, INSERT, table, suffix, more) &&
           sql_prepare(database, &links->one, INSERT, table, suffix, "");
}

Rtree *rtree_open(sqlite3 *database, const char *table) {
    Rtree *tree = CPLCalloc(1, sizeof *tree);
    int64_t bytes = 0;
    if (!sql_number(database, &bytes, "SELECT length(data) FROM main.\"%w_node\"", table) ||
        !sql_prepare(database, &tree->insert_node, "REPLACE INTO main.\"%w_node\" VALUES (?,?)",
                     table) ||
        !prepare_links(database, table, "rowid", &tree->rows) ||
        !prepare_links(database, table, "parent", &tree->parents)) {
        rtree_close(tree);
        return NULL;
    }
    tree->node_bytes = (size_t)bytes;
    tree->node_cells = (tree->node_bytes - NODE_HEADER_BYTES) / CELL_BYTES;
    tree->node = CPLMalloc(tree->node_bytes);
    tree->last_node = ROOT;
    return tree;
}

static void append(Cells *list, Cell cell) {
    if (list->count == list->capacity) {
        list->capacity = GREATER(2 * list->capacity, 1024);
        list->cells = CPLRealloc(list->cells, list->capacity * sizeof cell);
    }
    list->cells[list->count++] = cell;
}

static void join(Cell *whole, const Cell *part) {
    for (int i = 0; i < 4; i += 2) {
        whole->box[i] = LESSER(whole->box[i], part->box[i]);
        whole->box[i + 1] = GREATER(whole->box[i + 1], part->box[i + 1]);
    }
}

static uint32_t along_curve(uint32_t x, uint32_t y) {
    uint32_t distance = 0;
    for (int bit = CURVE_BITS - 1; bit >= 0; bit--) {
        uint32_t right = x >> bit & 1;
        uint32_t up = y >> bit & 1;
        distance = distance << 2 | ((3 * right) ^ up);
        // The lower quadrants hold the curve mirrored in one diagonal or the other.
        uint32_t change = ((x ^ y) ^ -right) & (up - 1);
        x ^= change;
        y ^= change;
    }
    return distance;
}

// Each entry of `order` has a cell's index in its low half.
static void sort_along_curve(const Cell *cells, uint64_t *order, uint64_t *spare, size_t count,
                             size_t node_cells) {
    Cell whole = cells[(uint32_t)*order];
    for (size_t i = 0; i < count; i++)
        join(&whole, &cells[(uint32_t)order[i]]);
    double side = GREATER((double)whole.box[1] - whole.box[0], (double)whole.box[3] - whole.box[2]);
    if (!(side > 0 && side < FLT_MAX))
        return;
    double scale = (DIGITS - 1) / side / 2;
    for (size_t i = 0; i < count; i++) {
        const float *box = cells[(uint32_t)order[i]].box;
        uint64_t key = along_curve(((double)box[0] + box[1] - 2.0 * whole.box[0]) * scale,
                                   ((double)box[2] + box[3] - 2.0 * whole.box[2]) * scale);
        order[i] = key << 32 | (uint32_t)order[i];
    }
    for (int pass = 0; pass < 2; pass++) {
        const uint64_t *from = pass ? spare : order;
        uint64_t *to = pass ? order : spare;
        int shift = 32 + pass * CURVE_BITS;
        uint32_t starts[DIGITS + 1] = {};
        for (size_t i = 0; i < count; i++)
            starts[(from[i] >> shift) % DIGITS + 1]++;
        for (size_t i = 1; i < DIGITS; i++)
            starts[i] += starts[i - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
    }
    // A cluster far from other boxes falls in one square of the curve, and gets a curve of its own.
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && order[end] >> 32 == order[start] >> 32)
            end++;
        if (end - start > 4 * node_cells && end - start < count)
            sort_along_curve(cells, order + start, spare, end - start, node_cells);
    }
}

static void put_cell(uint8_t *bytes, const Cell *cell) {
    uint64_t id = htobe64((uint64_t)cell->id);
    uint32_t box[4];
    memcpy(box, cell->box, sizeof box);
    for (int i = 0; i < 4; i++)
        box[i] = htobe32(box[i]);
    memcpy(bytes, &id, sizeof id);
    memcpy(bytes + sizeof id, box, sizeof box);
}

static bool write_links(const Links *links, const Cells *level, const uint64_t *nodes) {
    for (size_t done = 0; done < level->count;) {
        int rows = level->count - done >= LINKS_PER_INSERT ? LINKS_PER_INSERT : 1;
        sqlite3_stmt *insert = rows > 1 ? links->many : links->one;
        for (int i = 0; i < rows; i++, done++) {
            sqlite3_bind_int64(insert, 2 * i + 1, level->cells[done].id);
            sqlite3_bind_int64(insert, 2 * i + 2, (int64_t)nodes[done]);
        }
        if (!sql_step(insert))
            return false;
    }
    return true;
}

// Empties a level, `depth` above the features, into nodes that are added to `above`; or, without
// that, into the root.
static bool pack(Rtree *tree, Cells *level, int depth, Cells *above) {
    size_t count = level->count;
    if (count == 0)
        return true;
    uint64_t *order = CPLMalloc(2 * count * sizeof *order);
    uint64_t *nodes = order + count;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    size_t node_count = (count - 1) / GREATER(tree->node_cells, 1) + 1;
    sort_along_curve(level->cells, order, nodes, count, tree->node_cells);
    bool ok = true;
    for (size_t node = 0; ok && node < node_count; node++) {
        size_t first = count * node / node_count;
        size_t size = count * (node + 1) / node_count - first;
        Cell whole = level->cells[(uint32_t)order[first]];
        whole.id = above ? ++tree->last_node : ROOT;
        uint16_t header[] = {htobe16(above ? 0 : depth), htobe16(size)};
        memset(tree->node, 0, tree->node_bytes);
        memcpy(tree->node, header, sizeof header);
        for (size_t i = 0; i < size; i++) {
            uint32_t index = (uint32_t)order[first + i];
            put_cell(tree->node + NODE_HEADER_BYTES + i * CELL_BYTES, &level->cells[index]);
            join(&whole, &level->cells[index]);
            nodes[index] = (uint64_t)whole.id;
        }
        sqlite3_bind_int64(tree->insert_node, 1, whole.id);
        sqlite3_bind_blob64(tree->insert_node, 2, tree->node, tree->node_bytes, SQLITE_STATIC);
        ok = sql_step(tree->insert_node);
        if (above)
            append(above, whole);
    }
    ok = ok && write_links(depth == 0 ? &tree->rows : &tree->parents, level, nodes);
    VSIFree(order);
    level->count = 0;
    return ok;
}

// The nearest float that is not above it. A step of 2^-23 reaches the next one down.
static float float_below(double value) {
    float nearest = (float)value;
    return nearest <= value ? nearest : (float)(value - fabs(value) * 0x1p-23);
}

bool rtree_add(Rtree *tree, int64_t id, const Extent *extent) {
    if (tree->boxes.count == RUN_CELLS && !pack(tree, &tree->boxes, 0, &tree->leaves))
        return false;
    append(&tree->boxes, (Cell){id,
                                {float_below(extent->least.x), -float_below(-extent->most.x),
                                 float_below(extent->least.y), -float_below(-extent->most.y)}});
    return true;
}

bool rtree_finish(Rtree *tree) {
    Cells *level = &tree->boxes;
    Cells *above = &tree->leaves;
    int depth = 0;
    while (above->count > 0 || level->count > tree->node_cells) {
        if (!pack(tree, level, depth++, above))
            return false;
        Cells *emptied = level;
        level = above;
        above = emptied;
    }
    return pack(tree, level, depth, NULL);
}

void rtree_close(Rtree *tree) {
    if (!tree)
        return;
    sqlite3_stmt *statements[] = {tree->insert_node, tree->rows.many, tree->rows.one,
                                  tree->parents.many, tree->parents.one};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        sqlite3_finalize(statements[i]);
    VSIFree(tree->boxes.cells);
    VSIFree(tree->leaves.cells);
    VSIFree(tree->node);
    VSIFree(tree);
}
