// Ranks a tile: a radix sort on as many bits as the range of its valid keys has.
#include "core/rank/simd/tile.h"

enum { LARGEST_DIGIT_BITS = 12 }; // Of a sort in several passes.

typedef struct {
    Key least, greatest;
} KeyRange;

static KeyRange load_keys(const RankTask *shared, size_t corner, Tile *tile) {
    const RankTask task = *shared; // A copy, which the stores cannot alias.
    int width = tile->size.width;
    for (int y = 0; y < tile->size.height; y++) {
        const Key *pixels = (const Key *)task.block.pixels + corner + (size_t)y * task.block.pitch;
        Key *restrict keys = (Key *)tile->keys + y * width;
        FOR_VECTORIZED (int x = 0; x < width; x++)
            keys[x] = key_of(&task, pixels[x]);
    }
    const Key *keys = tile->keys;
    KeyRange range = {LARGEST_KEY, 0};
    tile->valid = tile->size.cells;
    if (!task.block.has_invalid) {
        FOR_VECTORIZED (size_t i = 0; i < tile->size.cells; i++) {
            range.least = LESSER(range.least, keys[i]);
            range.greatest = GREATER(range.greatest, keys[i]);
        }
        return range;
    }
    for (int y = 0; y < tile->size.height; y++, keys += width) {
        const uint8_t *states = task.block.state + corner + (size_t)y * task.block.pitch;
        uint16_t invalid_count = 0;
        FOR_VECTORIZED (int x = 0; x < width; x++) {
            Key invalid = (Key)0 - (states[x] != CELL_VALID);
            range.least = LESSER(range.least, (Key)(keys[x] | invalid));
            range.greatest = GREATER(range.greatest, (Key)(keys[x] & ~invalid));
            invalid_count += states[x] != CELL_VALID;
        }
        tile->valid -= invalid_count;
    }
    return range;
}

static void take_digits(Tile *tile, Key least, int shift, int bits) {
    const Key *keys = tile->keys;
    uint16_t *restrict digits = tile->digits;
    uint16_t mask = (uint16_t)((1 << bits) - 1);
    size_t cells = tile->size.cells;
    FOR_VECTORIZED (size_t i = 0; i < cells; i++)
        digits[i] = (uint16_t)((Key)(keys[i] - least) >> (shift & (KEY_BITS - 1))) & mask;
}

static void mark_invalid(const RankBlock *block, size_t corner, Tile *tile, uint16_t digit) {
    int width = tile->size.width;
    for (int y = 0; y < tile->size.height; y++) {
        const uint8_t *states = block->state + corner + (size_t)y * block->pitch;
        uint16_t *restrict digits = tile->digits + y * width;
        FOR_VECTORIZED (int x = 0; x < width; x++)
            digits[x] = states[x] == CELL_VALID ? digits[x] : digit;
    }
}

static int bit_length(uint64_t number) {
    return 64 - __builtin_clzll(number | 1);
}

void VARIANT(tile_rank)(const RankTask *task, int x, int y, Tile *tile) {
    size_t corner = (size_t)y * task->block.pitch + (size_t)x;
    KeyRange range = load_keys(task, corner, tile);
    uint64_t span = tile->valid ? (Key)(range.greatest - range.least) : 0;
    int bits = bit_length(span);
    // Up to three buckets for each cell cost less than a second pass.
    bool at_once = span < LESSER((uint64_t)3 * tile->size.cells, MOST_BUCKETS - 1);
    int passes =
        at_once ? 1 : DIVIDE_UP(bits, LESSER(bit_length(tile->size.cells), LARGEST_DIGIT_BITS));
    int digit_bits = DIVIDE_UP(bits, passes);
    uint16_t invalid_digit = (uint16_t)(at_once ? span + 1 : 1U << digit_bits);
    for (int pass = 0; pass < passes; pass++) {
        bool last = pass == passes - 1;
        take_digits(tile, range.least, pass * digit_bits, digit_bits);
        if (last && tile->valid < tile->size.cells)
            mark_invalid(&task->block, corner, tile, invalid_digit);
        RANKED_PICK(tile, tile_sort_pass)(tile, invalid_digit + 1U, pass == 0, last);
    }
}
