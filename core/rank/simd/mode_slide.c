// Compiled with 8-bit keys, whose lanes here hold class numbers. Rows count from above the tile.
#include "core/rank/simd/mode_slide.h"

#include "core/rank/simd/lanes.h"

static size_t centre_offset(const ModeSlide *slide) {
    const Window *window = &slide->task->filter.window;
    return (size_t)(window->height / 2) * (size_t)slide->size.width + (size_t)(window->width / 2);
}

// Few classes: every column has a window, and all step down together, one class at a time.

// Adds 1 in each lane whose class at `cells` is `number`.
PORTABLE Lanes count_equal(Lanes counts, const uint8_t *cells, Lanes number) {
#ifdef __AVX512BW__ // GCC 16 would expand the mask to a vector, which is slow on Intel processors.
    __mmask64 equal = _mm512_cmpeq_epi8_mask((__m512i)number, _mm512_loadu_si512(cells));
    return (Lanes)_mm512_mask_sub_epi8((__m512i)counts, equal, (__m512i)counts,
                                       _mm512_set1_epi8(-1));
#else
    return lanes_count(counts, (Lanes)(lanes_load(cells) == number));
#endif
}

static void count_class(const uint8_t *corner, const Edge *edges, int edge_count, Lanes wanted,
                        uint32_t *restrict counts) {
    for (int first = 0; first < edge_count; first += INT8_MAX) {
        Lanes gained = {};
        Lanes lost = {};
        for (int i = first; i < LESSER(first + INT8_MAX, edge_count); i++) {
            gained = count_equal(gained, corner + edges[i].entering, wanted);
            lost = count_equal(lost, corner + edges[i].leaving, wanted);
        }
        Lanes difference = gained - lost;
        int8_t change[LANE_COUNT];
        memcpy(change, &difference, sizeof change);
        FOR_VECTORIZED (int x = 0; x < LANE_COUNT; x++)
            counts[x] += (uint32_t)change[x];
    }
}

static void step_columns_down(ModeSlide *slide, int from_row) {
    const uint8_t *row = slide->few_classes + (size_t)from_row * (size_t)slide->size.width;
    uint32_t *counts = slide->counts;
    for (int x = 0; x < slide->size.columns; x += LANE_COUNT)
        for (uint32_t number = 0; number < slide->class_count; number++, counts += LANE_COUNT)
            count_class(row + x, slide->down, slide->down_count, lanes_all(number), counts);
}

static void choose_in_columns(ModeSlide *slide, int y) {
    int row = y + slide->task->filter.window.height;
    uint32_t *modes = slide->modes + (size_t)y * mode_pitch(slide);
    uint32_t *totals = slide->valid + (size_t)y * mode_pitch(slide);
    const uint32_t *centres =
        slide->classes + (size_t)row * (size_t)slide->size.width + centre_offset(slide);
    const uint32_t *counts = slide->counts;
    for (int left = 0; left < slide->size.columns; left += LANE_COUNT, centres += LANE_COUNT) {
        uint32_t best[LANE_COUNT] = {};
        uint32_t valid[LANE_COUNT] = {};
        for (uint32_t number = 0; number < slide->class_count; number++, counts += LANE_COUNT) {
            FOR_VECTORIZED (int x = 0; x < LANE_COUNT; x++) {
                uint32_t score = counts[x] << 9 | (centres[x] == number ? 256 : 0) | (255 - number);
                best[x] = GREATER(best[x], score);
                valid[x] += counts[x];
            }
        }
        FOR_VECTORIZED (int x = 0; x < LANE_COUNT; x++) {
            modes[left + x] = valid[x] ? ~best[x] & 255 : 0;
            totals[left + x] = valid[x];
        }
    }
}

// Many classes: one window with a histogram, which goes to and fro along rows or columns.

PORTABLE void step_window(ModeSlide *slide, const uint32_t *corner, const Edge *edges,
                          int edge_count, bool backward) {
    uint32_t *restrict counts = slide->counts;
    uint32_t *restrict bounds = slide->bounds;
    int group_bits = slide->group_bits;
    for (int i = 0; i < edge_count; i++) {
        uint32_t entering = corner[backward ? edges[i].leaving : edges[i].entering];
        counts[corner[backward ? edges[i].entering : edges[i].leaving]]--;
        uint32_t count = ++counts[entering];
        if (__builtin_expect(count > bounds[entering >> group_bits], 0))
            bounds[entering >> group_bits] = count;
    }
}

static uint32_t first_largest(const uint32_t *counts, uint32_t length) {
    uint32_t best = 0;
    FOR_VECTORIZED (uint32_t i = 0; i < length; i++)
        best = GREATER(best, counts[i] * LARGEST_GROUP + (LARGEST_GROUP - 1 - i));
    return ~best % LARGEST_GROUP;
}

// A bound is lowered only here, when it claims the lead and its group cannot bear that out.
static uint32_t smallest_mode(ModeSlide *slide) {
    uint32_t group_size = 1U << slide->group_bits;
    for (;;) {
        uint32_t group = first_largest(slide->bounds, DIVIDE_UP(slide->class_count, group_size));
        uint32_t first = group * group_size;
        uint32_t mode = first + first_largest(slide->counts + first,
                                              LESSER(group_size, slide->class_count - first));
        if (slide->counts[mode] == slide->bounds[group])
            return mode;
        slide->bounds[group] = slide->counts[mode];
    }
}

static void choose_in_window(ModeSlide *slide, size_t place, uint32_t centre) {
    slide->valid[place] = slide->task->value_count - slide->counts[slide->class_count];
    uint32_t mode = smallest_mode(slide);
    bool tied = centre < slide->class_count && slide->counts[centre] == slide->counts[mode];
    slide->modes[place] = tied ? centre : mode;
}

// A direction in which the window moves.
typedef struct {
    const Edge *edges;
    int edge_count, windows;
    size_t cell_step, result_step;
} Axis;

static void walk(ModeSlide *slide, const uint32_t *corner, Axis along, Axis across) {
    size_t centre = centre_offset(slide);
    size_t place = 0;
    for (int line = 0; line < across.windows; line++) {
        if (line) {
            step_window(slide, corner, across.edges, across.edge_count, false);
            corner += across.cell_step;
            place += across.result_step;
        }
        for (int i = 0; i < along.windows; i++) {
            if (i && line % 2) {
                corner -= along.cell_step;
                place -= along.result_step;
                step_window(slide, corner, along.edges, along.edge_count, true);
            } else if (i) {
                step_window(slide, corner, along.edges, along.edge_count, false);
                corner += along.cell_step;
                place += along.result_step;
            }
            choose_in_window(slide, place, corner[centre]);
        }
    }
}

static void slide_columns(ModeSlide *slide, int rows_above) {
    size_t cells = (size_t)rows_above * (size_t)slide->size.width + slide->size.cells;
    const uint32_t *classes = slide->classes;
    uint8_t *restrict bytes = slide->few_classes;
    FOR_VECTORIZED (size_t i = 0; i < cells; i++)
        bytes[i] = (uint8_t)classes[i];
    size_t columns = ROUND_UP((size_t)slide->size.columns, LANE_COUNT);
    memset(slide->counts, 0, slide->class_count * columns * sizeof *slide->counts);
    for (int row = 0; row < rows_above - 1; row++)
        step_columns_down(slide, row);
    for (int y = 0; y < slide->size.rows; y++) {
        step_columns_down(slide, rows_above - 1 + y);
        choose_in_columns(slide, y);
    }
}

static void slide_window(ModeSlide *slide, int rows_above) {
    slide->group_bits = (33 - __builtin_clz(slide->class_count)) / 2;
    memset(slide->bounds, 0, sizeof slide->bounds);
    memset(slide->counts, 0, slide->class_count * sizeof *slide->counts);
    slide->counts[slide->class_count] = slide->task->value_count;
    size_t width = (size_t)slide->size.width;
    const uint32_t *corner = slide->classes;
    for (int row = 0; row < rows_above; row++, corner += width)
        step_window(slide, corner, slide->down, slide->down_count, false);
    Axis down = {slide->down, slide->down_count, slide->size.rows, width, mode_pitch(slide)};
    Axis right = {slide->right, slide->right_count, slide->size.columns, 1, 1};
    bool tall = down.edge_count < right.edge_count;
    walk(slide, corner, tall ? down : right, tall ? right : down);
}

// Vectors can only step down, which is dear for a window that is wide and low.
static bool suits_columns(const ModeSlide *slide) {
    enum { CHOICE_COST = 32 }; // Of finding a histogram's mode, in edges.
    int64_t by_columns = (int64_t)slide->class_count * slide->down_count / LANE_COUNT;
    return slide->class_count <= FEW_CLASSES &&
           by_columns <= LESSER(slide->down_count, slide->right_count) + CHOICE_COST;
}

void ISA_NAME(mode_slide)(ModeSlide *slide) {
    int rows_above = slide->task->filter.window.height;
    if (suits_columns(slide))
        slide_columns(slide, rows_above);
    else
        slide_window(slide, rows_above);
}
