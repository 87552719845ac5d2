#include "bench/rank_case.h"

#include "core/random.h"
#include "core/rank/pixel.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// An input repeats a pattern far larger than any kernel holds at once, so it is made quickly.
enum { DISTINCT_ROWS = 509, DISTINCT_COLUMNS = 4099 };

static const char *const TYPES[] = {"u8",  "i8",  "u16", "i16", "u32",
                                    "i32", "f32", "u64", "i64", "f64"};

typedef enum { OUTLINE_RECTANGLE, OUTLINE_CIRCLE, OUTLINE_RING } Outline;

static void parse_pair(const char *text, int *width, int *height) {
    char *end = NULL;
    *width = *height = (int)strtol(text, &end, 10);
    if (*end == 'x')
        *height = (int)strtol(end + 1, NULL, 10);
}

static bool parse_word(BenchCase *bench, const char *word, Outline *outline) {
    RankFilter *filter = &bench->filter;
    for (size_t type = 0; type < COUNT_OF(TYPES); type++) {
        if (strcmp(word, TYPES[type]) == 0) {
            filter->type = (PixelType)type;
            return true;
        }
    }
    if (word[0] >= '1' && word[0] <= '9')
        parse_pair(word, &filter->window.width, &filter->window.height);
    else if (word[0] == '@')
        parse_pair(word + 1, &bench->request.width, &bench->request.height);
    else if (strncmp(word, "stack", 5) == 0)
        filter->layers = (int)strtol(word + 5, NULL, 10);
    else if (word[0] == 'p')
        filter->numerator = (uint32_t)strtol(word + 1, NULL, 10);
    else if (strcmp(word, "min") == 0 || strcmp(word, "max") == 0)
        filter->numerator = word[1] == 'a' ? 100 : 0;
    else if (strcmp(word, "mode") == 0 || strcmp(word, "sort") == 0)
        filter->statistic = word[0] == 'm' ? STAT_MODE : STAT_SORT;
    else if (strcmp(word, "terrain") == 0 || strcmp(word, "classes") == 0)
        bench->texture = word[0] == 't' ? TEXTURE_TERRAIN : TEXTURE_CLASSES;
    else if (strcmp(word, "holed") == 0)
        bench->holed = true;
    else if (strcmp(word, "circle") == 0 || strcmp(word, "ring") == 0)
        *outline = word[0] == 'c' ? OUTLINE_CIRCLE : OUTLINE_RING;
    else
        return false;
    return true;
}

bool bench_case_parse(BenchCase *bench, const char *words, Error *error) {
    *bench = (BenchCase){
        .filter = {.window = {.width = 1, .height = 1},
                   .numerator = 50,
                   .denominator = 100,
                   .min_valid = 1,
                   .has_fill = true},
        .memory = bench->memory,
        .cells = bench->cells,
    };
    Outline outline = OUTLINE_RECTANGLE;
    char word[32];
    for (int used = 0; sscanf(words, "%31s%n", word, &used) == 1; words += used)
        if (!parse_word(bench, word, &outline))
            return fail(error, "unknown word %s", word);
    Window *window = &bench->filter.window;
    if (outline == OUTLINE_RECTANGLE)
        return true;
    if (!buffer_reserve(&bench->cells, (size_t)window->width * (size_t)window->height, error))
        return false;
    uint8_t *cells = bench->cells.data;
    int radius = window->width / 2;
    int inner = outline == OUTLINE_RING ? radius / 2 : 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            *cells++ = x * x + y * y <= radius * radius && x * x + y * y >= inner * inner;
    window->cells = bench->cells.data;
    return true;
}

// In [0, 1): hills of three sizes and a little roughness.
static double terrain_height(int x, int y, uint64_t *random) {
    float across = (float)x;
    float down = (float)y * (float)(2 * M_PI / DISTINCT_ROWS);
    return 0.5 + 0.3 * sinf(across * 0.004F) * cosf(down) +
           0.12 * sinf(across * 0.023F + 2 * down) + 0.03 * sinf(across * 0.11F - 9 * down) +
           0.002 * random_fraction(random);
}

static PixelBits make_pixel(const BenchCase *bench, int x, int y, uint64_t *random) {
    PixelType type = bench->filter.type;
    double level =
        bench->texture == TEXTURE_NOISE ? random_fraction(random) : terrain_height(x, y, random);
    if (bench->texture == TEXTURE_CLASSES)
        level = floor(12 * (random_fraction(random) < 0.2 ? random_fraction(random) : level)) / 16;
    float narrow = (float)level;
    PixelBits bits = (PixelBits)ldexp(level, 8 * pixel_bytes(type));
    if (pixel_is_float(type))
        memcpy(&bits, type == PIXEL_F32 ? (void *)&narrow : &level, (size_t)pixel_bytes(type));
    return bits;
}

typedef struct {
    bool made;
    PixelType type;
    Texture texture;
    uint64_t pixels[DISTINCT_ROWS][DISTINCT_COLUMNS];
    uint8_t states[DISTINCT_ROWS][DISTINCT_COLUMNS];
} Pattern;

static const Pattern *pattern_for(const BenchCase *bench) {
    static Pattern pattern;
    if (pattern.made && pattern.type == bench->filter.type && pattern.texture == bench->texture)
        return &pattern;
    pattern.made = true;
    pattern.type = bench->filter.type;
    pattern.texture = bench->texture;
    uint64_t random = 1;
    for (int y = 0; y < DISTINCT_ROWS; y++) {
        for (int x = 0; x < DISTINCT_COLUMNS; x++) {
            pixel_store(pattern.type, pattern.pixels[y], (size_t)x,
                        make_pixel(bench, x, y, &random));
            pattern.states[y][x] = random_next(&random) % 20 == 0 ? CELL_HOLE : CELL_VALID;
        }
    }
    return &pattern;
}

bool bench_case_fill(BenchCase *bench, Error *error) {
    RankBlock *block = &bench->block;
    if (!rank_block_allocate(block, &bench->memory, &bench->filter, bench->request, error))
        return false;
    block->has_invalid = bench->holed;
    const Pattern *pattern = pattern_for(bench);
    size_t pitch = block->pitch;
    size_t bytes = (size_t)pixel_bytes(bench->filter.type);
    size_t rows = block->layer_stride / pitch * (size_t)GREATER(bench->filter.layers, 1);
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < pitch; x += DISTINCT_COLUMNS) {
            size_t length = LESSER(pitch - x, DISTINCT_COLUMNS);
            memcpy((char *)block->pixels + (y * pitch + x) * bytes,
                   pattern->pixels[y % DISTINCT_ROWS], length * bytes);
            if (bench->holed)
                memcpy(block->state + y * pitch + x, pattern->states[y % DISTINCT_ROWS], length);
        }
    }
    return true;
}
