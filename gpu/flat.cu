// Medians of small squares with no invalid cell. A thread reads its tile's cells straight from
// global memory into registers.
#include "gpu/lanes.cuh"

#include <type_traits>

// Half a tile takes a quarter more operations, and a third fewer registers.
#if KEY_BITS == 64
#define FLAT_LIMIT 7
#define HALVED_FROM (TUNED ? 7 : 5)
#elif KEY_BITS < 32 && defined(BEFORE_SM_90)
#define FLAT_LIMIT 9
#define HALVED_FROM 7
#elif defined(FLOAT_LANES)
#define FLAT_LIMIT 11
#define HALVED_FROM (TUNED ? 13 : 7)
#else
#define FLAT_LIMIT 11
#define HALVED_FROM (TUNED ? 11 : 7)
#endif
#define FLAT_HEIGHT(window) ((window) >= HALVED_FROM ? 2 : 4)

#ifdef FLOAT_LANES
#define FLAVOUR float
#else
#define FLAVOUR KEY_BITS
#endif

constexpr int THREAD_PIXELS = TILE_SIDE * LANE_COUNT; // Along a row.
typedef std::conditional_t<KEY_BITS == 64, uint64_t, uint32_t> Word;
constexpr int WORD_PIXELS = sizeof(Word) / sizeof(Key);
constexpr int THREAD_WORDS = THREAD_PIXELS / WORD_PIXELS;

template <int COUNT> struct alignas(LESSER(COUNT * sizeof(Word), 16)) Words {
    Word at[COUNT];
};

struct Context {
    const RankTask *task;
    const Key *corner;
    Offload offload;
    int window;
};

// Between a word of pixels and a word of keys, either way.
LANE_CODE Word convert(const RankTask *task, Word word, bool to_keys) {
#if defined(FLOAT_LANES)
    return word;
#elif KEY_BITS == 64
    return to_keys ? key_of(task, word) : pixel_of(task, word);
#else
    return word ^ (Word)task->sign_bias * (0xffffffffU / LARGEST_KEY);
#endif
}

template <int COUNT> LANE_CODE Word load_among(const Word *row, int index) {
    typedef std::conditional_t<COUNT * sizeof(Word) == 16, uint4, uint2> Vector;
    Vector vector = __ldg((const Vector *)row + index / COUNT);
    Word words[COUNT];
    memcpy(words, &vector, sizeof vector);
    return words[index % COUNT];
}

// Each word comes in the widest load that is needed whole. The compiler merges the repeats.
LANE_CODE Word word_at(const Context *context, int index, int y) {
    const Word *row = (const Word *)(context->corner + y * context->task->block.pitch);
    constexpr int WIDE = LESSER(THREAD_WORDS, 16 / sizeof(Word));
    int left = DIVIDE_UP(THREAD_PIXELS + context->window - 1, WORD_PIXELS) - index / WIDE * WIDE;
    Word word = left == 1   ? __ldg(row + index)
                : left == 2 ? load_among<2>(row, index)
                            : load_among<WIDE>(row, index);
    return convert(context->task, word, true);
}

LANE_CODE Lanes lanes_at(const Context *context, int x, int y) {
    Word left = word_at(context, x / WORD_PIXELS, y);
    if (LANE_COUNT == 1)
        return left;
    Word right = word_at(context, (x + TILE_SIDE) / WORD_PIXELS, y);
    // An 8-bit key fills both bytes of its half, which keeps the order and needs no masking.
    return __byte_perm(left, right,
                       KEY_BITS == 8 ? 0x4400 + x % 4 * 0x1111 : 0x5410 + x % 2 * 0x2222);
}

#include "core/rank/flat_networks.h"

LANE_CODE Words<THREAD_WORDS> pack_row(const Lanes *medians) {
#if KEY_BITS == 8
    Word front = __byte_perm(medians[0], medians[1], 0x6240);
    Word back = __byte_perm(medians[2], medians[3], 0x6240);
    return {__byte_perm(front, back, 0x5410), __byte_perm(front, back, 0x7632)};
#elif KEY_BITS == 16
    return {
        __byte_perm(medians[0], medians[1], 0x5410), __byte_perm(medians[2], medians[3], 0x5410),
        __byte_perm(medians[0], medians[1], 0x7632), __byte_perm(medians[2], medians[3], 0x7632)};
#else
    return {medians[0], medians[1], medians[2], medians[3]};
#endif
}

template <int WINDOW, void NETWORK_FUNCTION(const Context *, Lanes *)>
LANE_CODE void filter_tile(const NetworkLaunch &launch) {
    const RankBlock &block = launch.task.block;
    int x = (blockIdx.x * BLOCK_TILES_ACROSS + threadIdx.x % BLOCK_TILES_ACROSS) * THREAD_PIXELS;
    int top = (GRID_ROW * BLOCK_TILES_DOWN + threadIdx.x / BLOCK_TILES_ACROSS) * TILE_SIDE;
    if (x >= block.width || top >= block.height)
        return;
    constexpr int TWELFTHS = KEY_BITS == 64 ? 12 : LANE_COUNT == 2 && WINDOW == 7 ? 4 : 8;
    FOR_ROLLED (int part = 0; part < TILE_SIDE / FLAT_HEIGHT(WINDOW); part++) {
        int y = top + part * FLAT_HEIGHT(WINDOW);
        Context context = {&launch.task,
                           (const Key *)block.pixels + y * block.pitch + x,
                           {launch.minus_one, TWELFTHS},
                           WINDOW};
        Lanes medians[TILE_SIDE * FLAT_HEIGHT(WINDOW)];
        NETWORK_FUNCTION(&context, medians);

        // Rows past the block's last land in its slack.
        Key *results = (Key *)block.results + y * block.result_pitch + x;
        FOR_UNROLLED (int row = 0; row < FLAT_HEIGHT(WINDOW); row++) {
            Words<THREAD_WORDS> words = pack_row(medians + row * TILE_SIDE);
            FOR_UNROLLED (int i = 0; i < THREAD_WORDS; i++) {
                words.at[i] = convert(&launch.task, words.at[i], false);
            }
            *(Words<THREAD_WORDS> *)(results + row * block.result_pitch) = words;
        }
    }
}

constexpr int register_budget(int window) {
    int narrow = window == 3 ? 64 : window == 5 ? 128 : window == 7 ? 168 : 255;
    return KEY_BITS == 64 ? (window == 3 ? 128 : window == 5 ? 168 : 255) : narrow;
}

#define KERNEL_NAME(window) JOIN(median_##window##x##window##_, FLAVOUR)
#define DEFINE(window)                                                                             \
    static KERNEL(NETWORK_THREADS, register_budget(window))                                        \
        KERNEL_NAME(window)(const __grid_constant__ NetworkLaunch launch) {                        \
        filter_tile<window, medians_##window>(launch);                                             \
    }
EACH_WINDOW(FLAT_LIMIT, DEFINE)

#define DESCRIBE(window)                                                                           \
    {TEXT(KERNEL_NAME(window)), (const void *)KERNEL_NAME(window), NETWORK_THREADS, 0},
const GpuKernel JOIN(flat_kernels_, FLAVOUR)[] = {EACH_WINDOW(FLAT_LIMIT, DESCRIBE){}};
