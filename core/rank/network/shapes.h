// The sizes on which the network generator and the kernels agree.
#pragma once

enum {
    TILE_SIDE = 4, // A lane computes a square of this many pixels each way.
    LARGEST_FLAT = 11,
    LARGEST_STAGED = 15,
};

// A staged network sorts what this square of pixels has in common, then halves it.
#define STAGED_SIDE(window) ((window) <= 5 ? 2 : TILE_SIDE)

// Of the cells common to a tile's windows, how many can still be a result or the value after it:
// those two, and one for each cell not yet seen.
#define CANDIDATES(window, width, height)                                                          \
    ((window) * (window) - ((window) - (width) + 1) * ((window) - (height) + 1) + 2)
#define ROOT_CANDIDATES(window) CANDIDATES(window, STAGED_SIDE(window), STAGED_SIDE(window))

// EACH_WINDOW(7, X) is X(3) X(5) X(7).
#define EACH_WINDOW(limit, X) JOIN(WINDOWS_TO_, limit)(X)
#define WINDOWS_TO_3(X) X(3)
#define WINDOWS_TO_5(X) WINDOWS_TO_3(X) X(5)
#define WINDOWS_TO_7(X) WINDOWS_TO_5(X) X(7)
#define WINDOWS_TO_9(X) WINDOWS_TO_7(X) X(9)
#define WINDOWS_TO_11(X) WINDOWS_TO_9(X) X(11)
#define WINDOWS_TO_13(X) WINDOWS_TO_11(X) X(13)
#define WINDOWS_TO_15(X) WINDOWS_TO_13(X) X(15)

// A list of cells is sorted by the shortest of these networks that holds it.
#define EACH_SORT(X) X(4) X(9) X(16) X(25) X(32) X(49) X(64)
enum { LONGEST_SORT = 64 };
