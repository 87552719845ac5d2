// A thread takes a chunk of rows in a word of columns. Neighbouring windows share a core, to which
// each adds a suffix of the rows above and a prefix of those below.
#include "core/rank/finish.h"
#include "gpu/budget.cuh"
#include "gpu/extreme.h"
#include "gpu/stream.h"

#define INLINE static __device__ __forceinline__

#if KEY_BITS < 32
typedef uint32_t Word;
#else
typedef Key Word;
#endif
constexpr int WORD_KEYS = sizeof(Word) / sizeof(Key);
constexpr int THREADS = 32 * EXTREME_WARPS;
constexpr int SHORT_UNROLL = KEY_BITS == 16 ? 2 : 8; // What fits the registers.

// A reduction turns Words into Values and back, and joins Values. Value{} is neutral.
struct Maximum {
#if KEY_BITS == 8
    typedef uint2 Value; // Even and odd keys: the card compares halves, but not bytes.
#else
    typedef Word Value;
#endif

    INLINE Value load(const ExtremePass &pass, const void *plane, const uint8_t *states,
                      uint32_t at) {
        Word word = __ldg((const Word *)plane + at);
#if KEY_BITS < 32
        word ^= (Key)pass.task.sign_bias * (UINT32_MAX / LARGEST_KEY);
        if (states) {
            uint32_t cells = KEY_BITS == 8 ? ((const uint32_t *)states)[at]
                                           : __byte_perm(((const uint16_t *)states)[at], 0, 0x2120);
            word &= ~(((cells | cells >> 1) & (UINT32_MAX / LARGEST_KEY)) * LARGEST_KEY);
        }
#else
        word = key_of(&pass.task, word) & (states && states[at] != CELL_VALID ? 0 : LARGEST_KEY);
#endif
#if KEY_BITS == 8
        return {word & 0x00ff00ffU, word & 0xff00ff00U};
#else
        return word;
#endif
    }

#if KEY_BITS == 8
    INLINE Value join(Value a, Value b) {
        return {__vmaxu2(a.x, b.x), __vmaxu2(a.y, b.y)};
    }

    INLINE Word word_of(const ExtremePass &pass, Value value) {
        return (value.x | value.y) ^ (Key)pass.task.sign_bias * 0x01010101U;
    }
#else
    INLINE Value join(Value a, Value b) {
        return KEY_BITS == 16 ? __vmaxu2(a, b) : max(a, b);
    }

    INLINE Word word_of(const ExtremePass &pass, Value value) {
        return KEY_BITS == 16 ? value ^ (Key)pass.task.sign_bias * 0x10001U
                              : pixel_of(&pass.task, value);
    }
#endif
};

struct Count {
    typedef Word Value;

    INLINE Value load(const ExtremePass &, const void *plane, const uint8_t *states, uint32_t at) {
        return states ? states[at] == CELL_VALID : __ldg((const Word *)plane + at);
    }

    INLINE Value join(Value a, Value b) {
        return a + b;
    }

    INLINE Word word_of(const ExtremePass &, Value value) {
        return value;
    }
};

// This thread's words of a plane.
template <class Op, bool HAS_STATES> struct Column {
    typedef typename Op::Value Value;
    const ExtremePass &pass;
    const void *plane;

    __device__ __forceinline__ uint32_t index(int row) const {
        return row * (uint32_t)(pass.pitch / WORD_KEYS) + GRID_ROW * 32 + threadIdx.x % 32;
    }

    __device__ __forceinline__ Value operator[](int row) const {
        __builtin_assume(!HAS_STATES || pass.states);
        return Op::load(pass, plane, HAS_STATES ? pass.states : nullptr, index(row));
    }

    __device__ __forceinline__ Value reduce(int first, int end) const {
        Value value{};
#pragma unroll 8
        for (int row = first; row < end; row++)
            value = Op::join(value, (*this)[row]);
        return value;
    }
};

INLINE bool has_column(const ExtremePass &pass) {
    return (int)(GRID_ROW * 32 + threadIdx.x % 32) * WORD_KEYS < pass.columns;
}

INLINE int own_chunk() {
    return blockIdx.x * EXTREME_WARPS + threadIdx.x / 32;
}

template <class Op>
static KERNEL(THREADS, 32) reduce_chunks(const __grid_constant__ ExtremePass pass) {
    if (!has_column(pass) || own_chunk() >= pass.chunk_count)
        return;
    int top = own_chunk() * EXTREME_CHUNK;
    Column<Op, false> whole{pass, pass.source};
    auto value = pass.states ? Column<Op, true>{pass, pass.source}.reduce(top, top + EXTREME_CHUNK)
                             : whole.reduce(top, top + EXTREME_CHUNK);
    ((Word *)pass.chunks)[whole.index(own_chunk())] = Op::word_of(pass, value);
}

// Rows that will share a word lie apart, and each is padded, so that no access meets a conflict.
typedef Word Tile[WORD_KEYS][EXTREME_TILE_ROWS / WORD_KEYS][33];

// GROUP windows share a core. They must be at least that long. A short one is a constant,
// WINDOW, so that several groups' loads can be under way at once.
template <int GROUP, class Op, bool HAS_STATES, int WINDOW = 0>
INLINE void slide_groups(const ExtremePass &pass, Tile &tile) {
    const Column<Op, HAS_STATES> column{pass, pass.source};
    const int window = WINDOW ? WINDOW : pass.window;
#pragma unroll(WINDOW ? SHORT_UNROLL : 1)
    for (int done = 0; done < EXTREME_CHUNK; done += GROUP) {
        int top = own_chunk() * EXTREME_CHUNK + done;
        int first = top + GROUP;
        int end = top + window;
        typename Op::Value value{}, prefix{}, suffixes[GROUP];
        if (GROUP == EXTREME_CHUNK && pass.chunks) {
            value = Column<Op, false>{pass, pass.chunks}.reduce(first / GROUP, end / GROUP);
            first = end / GROUP * GROUP;
        }
        value = Op::join(value, column.reduce(first, end));
        FOR_UNROLLED (int i = GROUP - 1; i >= 0; i--)
            suffixes[i] = value = Op::join(value, column[top + i]);
        FOR_UNROLLED (int i = 0; i < GROUP; i++) {
            if (i > 0)
                prefix = Op::join(prefix, column[end + i - 1]);
            unsigned row = done + i;
            unsigned above = threadIdx.x / 32 * (EXTREME_CHUNK / WORD_KEYS);
            tile[row % WORD_KEYS][above + row / WORD_KEYS][threadIdx.x % 32] =
                Op::word_of(pass, Op::join(suffixes[i], prefix));
        }
    }
}

template <class Op, bool HAS_STATES> INLINE void slide_chunk(const ExtremePass &pass, Tile &tile) {
    if (pass.window >= EXTREME_CHUNK)
        slide_groups<EXTREME_CHUNK, Op, HAS_STATES>(pass, tile);
    else if (pass.window >= 4)
        slide_groups<4, Op, HAS_STATES>(pass, tile);
    else if (pass.window == 3)
        slide_groups<2, Op, HAS_STATES, 3>(pass, tile);
    else
        slide_groups<1, Op, HAS_STATES, 1>(pass, tile);
}

template <class Item> struct alignas(WORD_KEYS * sizeof(Item)) Items {
    Item at[WORD_KEYS];
};

INLINE void mark_invalid(const RankTask &task, int x, int y, Items<Key> &results) {
    const RankBlock &block = task.block;
    size_t centre = centre_index(&task, x, y);
    size_t at = result_index(&task, x, y);
    Items<uint32_t> counts;
    Items<uint8_t> valid;
    if (block.counts)
        counts = *(const Items<uint32_t> *)(block.counts + at);
    FOR_UNROLLED (int i = 0; i < WORD_KEYS; i++) {
        uint8_t state = block.state[centre + i];
        valid.at[i] = result_is_valid(&task, block.counts ? counts.at[i] : 1, state) ? 255 : 0;
    }
    FOR_UNROLLED (int i = 0; i < WORD_KEYS; i++)
        if (!valid.at[i])
            results.at[i] = task.filter.has_fill ? (Key)task.filter.fill
                                                 : ((const Key *)block.pixels)[centre + i];
    if (block.result_valid)
        *(Items<uint8_t> *)(block.result_valid + at) = valid;
}

// A thread turns squares of WORD_KEYS words.
INLINE void store_transposed(const ExtremePass &pass, const Tile &tile) {
    constexpr int WORDS = EXTREME_TILE_ROWS / WORD_KEYS;
    int along = threadIdx.x % WORDS;
    int x = blockIdx.x * EXTREME_TILE_ROWS + along * WORD_KEYS;
#pragma unroll 4
    for (int column = threadIdx.x / WORDS; column < 32; column += THREADS / WORDS) {
        FOR_UNROLLED (int part = 0; part < WORD_KEYS; part++) {
            int y = (GRID_ROW * 32 + column) * WORD_KEYS + part;
            if (x >= pass.rows || y >= pass.columns)
                return;
            Items<Key> results;
            FOR_UNROLLED (int i = 0; i < WORD_KEYS; i++)
                results.at[i] = (Key)(tile[i][along][column] >> part * KEY_BITS);
            if (pass.marks_invalid)
                mark_invalid(pass.task, x, y, results);
            *(Items<Key> *)((Key *)pass.target + y * pass.target_pitch + x) = results;
        }
    }
}

template <class Op>
static KERNEL(THREADS, KEY_BITS == 64 ? 128 : 64) slide(const __grid_constant__ ExtremePass pass) {
    __shared__ Tile tile;
    if (has_column(pass) && own_chunk() * EXTREME_CHUNK < pass.rows) {
        if (pass.states)
            slide_chunk<Op, true>(pass, tile);
        else
            slide_chunk<Op, false>(pass, tile);
    }
    __syncthreads();
    store_transposed(pass, tile);
}

#define DESCRIBE(name, kernel) {name, (const void *)kernel, THREADS, 0}
const GpuKernel KEYED(extreme_kernels)[] = {
    DESCRIBE("extreme_chunks_" TEXT(KEY_BITS), reduce_chunks<Maximum>),
    DESCRIBE("extreme_slide_" TEXT(KEY_BITS), slide<Maximum>)};
#if KEY_BITS == 32
const GpuKernel extreme_count_kernels[] = {DESCRIBE("count_chunks", reduce_chunks<Count>),
                                           DESCRIBE("count_slide", slide<Count>)};
#endif
