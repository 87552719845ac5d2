// Pixels as unsigned keys in the same order, so that one kernel serves every type of a width.
// Files that include this are compiled once for each KEY_BITS.
#pragma once
#include "core/rank/task.h"

#define KEY_TYPE(prefix) JOIN(JOIN(prefix, KEY_BITS), _t)
typedef KEY_TYPE(uint) Key; // Also holds a pixel's own bits.
typedef KEY_TYPE(int) SignedKey;
#define LARGEST_KEY ((Key) ~(Key)0)

// The name of this width's version of something, and on the CPU of this instruction set's too.
#define KEYED(name) JOIN(JOIN(name, _), KEY_BITS)
#define VARIANT(name) ISA_NAME(KEYED(name))

// These serve a Key, or a vector of them. -0 comes just before +0.
#define FLIP_NEGATIVE(Type, Signed, task, bits)                                                    \
    (KEY_BITS < 32                                                                                 \
         ? (bits)                                                                                  \
         : (bits) ^ ((Type)((Signed)(bits) >> (KEY_BITS - 1)) & (Key)(task)->negative_flip))
#define KEY_OF(Type, Signed, task, pixel)                                                          \
    (FLIP_NEGATIVE(Type, Signed, task, pixel) ^ (Key)(task)->sign_bias)
#define PIXEL_OF(Type, Signed, task, key)                                                          \
    FLIP_NEGATIVE(Type, Signed, task, (key) ^ (Key)(task)->sign_bias)

PORTABLE Key key_of(const RankTask *task, Key pixel) {
    return KEY_OF(Key, SignedKey, task, pixel);
}

PORTABLE Key pixel_of(const RankTask *task, Key key) {
    return PIXEL_OF(Key, SignedKey, task, key);
}

// For the mode, -0 is the same value as +0.
#define IS_MINUS_ZERO(task, key) (((key) == (Key)(task)->negative_flip) & ((key) != 0))

PORTABLE Key mode_key(const RankTask *task, Key key) {
    return KEY_BITS < 32 ? key : (Key)(key + IS_MINUS_ZERO(task, key));
}
