#include "io/las/chunk_table.h"

enum { SHORTEST = 1 << 24, SYMBOL_BITS = 15, FLAG_BITS = 13, MODELLED_BITS = 8 };

// How often each symbol has come, and the shares of the interval that follow from it.
typedef struct {
    uint32_t symbols; // Or 0 before its first use.
    uint32_t total, cycle, until_update;
    uint16_t counts[1 << MODELLED_BITS], starts[1 << MODELLED_BITS];
} Model;

typedef struct {
    uint32_t zeros, total, share, cycle, until_update;
} FlagModel;

// Each `code_` function either writes its value or ignores it and reads one, and returns that.
typedef struct {
    uint8_t *output; // NULL while decoding.
    const uint8_t *input;
    size_t at, size;
    uint32_t position; // The interval's start when encoding; the code's place in it when decoding.
    uint32_t length;
    bool failed;
    Model widths[2], differences[32];
    FlagModel flag;
} Coder;

static void update(Model *model) {
    model->total += model->cycle;
    if (model->total > 1 << SYMBOL_BITS) {
        model->total = 0;
        for (uint32_t i = 0; i < model->symbols; i++)
            model->total += model->counts[i] = (uint16_t)((model->counts[i] + 1) / 2);
    }
    uint32_t unit = 0x80000000U / GREATER(model->total, 1);
    for (uint32_t i = 0, sum = 0; i < model->symbols; sum += model->counts[i++])
        model->starts[i] = (uint16_t)(unit * sum >> (31 - SYMBOL_BITS));
    model->until_update = model->cycle = LESSER(5 * model->cycle / 4, 8 * (model->symbols + 6));
}

static Model *ready(Model *model, uint32_t symbols) {
    if (model->symbols)
        return model;
    model->symbols = model->cycle = symbols;
    for (uint32_t i = 0; i < symbols; i++)
        model->counts[i] = 1;
    update(model);
    model->until_update = model->cycle = (symbols + 6) / 2;
    return model;
}

static uint8_t next_byte(Coder *coder) {
    coder->failed |= coder->at == coder->size;
    return coder->failed ? 0 : coder->input[coder->at++];
}

static void narrow(Coder *coder, uint32_t start, uint32_t length) {
    if (!coder->output)
        coder->position -= start;
    else if (__builtin_add_overflow(coder->position, start, &coder->position))
        for (size_t i = coder->at; i-- > 0 && ++coder->output[i] == 0;)
            continue;
    for (coder->length = length; coder->length < SHORTEST; coder->length <<= 8) {
        if (coder->output)
            coder->output[coder->at++] = (uint8_t)(coder->position >> 24);
        coder->position = coder->position << 8 | (coder->output ? 0 : next_byte(coder));
    }
}

static uint32_t code_symbol(Coder *coder, Model *model, uint32_t symbol) {
    uint32_t unit = coder->length >> SYMBOL_BITS;
    uint32_t last = model->symbols - 1;
    if (!coder->output)
        for (symbol = 0; symbol < last && model->starts[symbol + 1] * unit <= coder->position;)
            symbol++;
    uint32_t start = model->starts[symbol] * unit;
    narrow(coder, start,
           (symbol == last ? coder->length : model->starts[symbol + 1] * unit) - start);
    model->counts[symbol]++;
    if (--model->until_update == 0)
        update(model);
    return symbol;
}

static bool code_flag(Coder *coder, bool flag) {
    FlagModel *model = &coder->flag;
    uint32_t split = model->share * (coder->length >> FLAG_BITS);
    if (!coder->output)
        flag = coder->position >= split;
    narrow(coder, flag ? split : 0, flag ? coder->length - split : split);
    model->zeros += !flag;
    if (--model->until_update > 0)
        return flag;
    model->total += model->cycle;
    if (model->total > 1 << FLAG_BITS) {
        model->total = (model->total + 1) / 2;
        model->zeros = (model->zeros + 1) / 2;
        model->total += model->zeros == model->total;
    }
    model->share = model->zeros * (0x80000000U / model->total) >> (31 - FLAG_BITS);
    model->until_update = model->cycle = LESSER(5 * model->cycle / 4, 64);
    return flag;
}

static uint32_t code_bits(Coder *coder, uint32_t count, uint32_t bits) {
    if (count > 19) {
        uint32_t low = code_bits(coder, 16, bits);
        return code_bits(coder, count - 16, bits >> 16) << 16 | low;
    }
    uint32_t unit = coder->length >> count;
    bits = coder->output ? bits & ((1U << count) - 1) : coder->position / unit;
    narrow(coder, bits * unit, unit);
    return bits;
}

// A difference from the previous value is coded as its width, then its place among that width's.
static uint32_t code_value(Coder *coder, int column, uint32_t previous, uint32_t value) {
    uint32_t difference = value - previous;
    bool is_positive = (int32_t)difference > 0;
    uint32_t magnitude = is_positive ? difference - 1 : -difference;
    uint32_t width = code_symbol(coder, ready(&coder->widths[column], 33),
                                 magnitude ? 32 - __builtin_clz(magnitude) : 0);
    if (width == 0)
        return previous + code_flag(coder, difference);
    if (width == 32)
        return previous + 0x80000000U;
    uint32_t all = (1U << width) - 1;
    uint32_t place = is_positive ? magnitude : difference + all;
    uint32_t plain = width - LESSER(width, MODELLED_BITS);
    Model *model = ready(&coder->differences[width], 1U << (width - plain));
    uint32_t high = code_symbol(coder, model, place >> plain);
    place = high << plain | (plain ? code_bits(coder, plain, place) : 0);
    return previous + (place > all / 2 ? place + 1 : place - all);
}

#define FRESH_CODER .length = UINT32_MAX, .flag = {1, 2, 1 << (FLAG_BITS - 1), 4, 4}

size_t chunk_table_encode(const Chunk *chunks, size_t count, uint8_t *bytes) {
    if (count == 0)
        return 0;
    Coder coder = {.output = bytes, FRESH_CODER};
    for (size_t i = 0; i < count; i++)
        code_value(&coder, 1, i ? chunks[i - 1].bytes : 0, chunks[i].bytes);
    // A decoder reads four bytes ahead.
    size_t size = coder.at + 4;
    if (coder.length > 2 * SHORTEST)
        narrow(&coder, SHORTEST, SHORTEST >> 1);
    else
        narrow(&coder, SHORTEST >> 1, SHORTEST >> 9);
    while (coder.at < size)
        bytes[coder.at++] = 0;
    return size;
}

bool chunk_table_decode(const uint8_t *bytes, size_t size, bool with_points, Chunk *chunks,
                        size_t count) {
    Coder coder = {.input = bytes, .size = size, FRESH_CODER};
    for (int i = 0; i < 4 && count; i++)
        coder.position = coder.position << 8 | next_byte(&coder);
    Chunk chunk = {};
    for (size_t i = 0; i < count && !coder.failed; i++) {
        if (with_points)
            chunk.points = code_value(&coder, 0, chunk.points, 0);
        chunk.bytes = code_value(&coder, 1, chunk.bytes, 0);
        chunks[i] = chunk;
    }
    return !coder.failed;
}
