#include "cli/medianfilt/window.h"

#include "io/gdal/library.h"

#include <cpl_string.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 32 << 20 }; // The largest window as numpy.savetxt writes it.

bool window_side_is_valid(long side) {
    return side >= 1 && side <= RANK_LARGEST_WINDOW && side % 2 == 1;
}

bool window_make_round(Window *window, Error *error) {
    int side = window->width;
    int radius = side / 2;
    uint8_t *cells = malloc((size_t)side * (size_t)side);
    window->cells = cells;
    for (int y = -radius; cells && y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            *cells++ = x * x + y * y <= radius * radius;
    return cells || fail_memory(error);
}

static bool add_cells(Window *window, uint8_t *cells, char *line, Error *error) {
    static const char SEPARATORS[] = " \t,;\"";
    line[strcspn(line, "#")] = 0;
    int count = 0;
    char *rest = NULL;
    for (char *word = strtok_r(line, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        char *end = NULL;
        double value = strtod(word, &end);
        if (*end || (value != 0 && value != 1) || (word[0] == '0' && word[1] && word[1] != '.'))
            return fail(error, "expected 0 or 1, with blanks between them, but found \"%.20s\"",
                        word);
        if (count == RANK_LARGEST_WINDOW || window->height == RANK_LARGEST_WINDOW)
            return fail(error, "a footprint has at most %d rows and columns", RANK_LARGEST_WINDOW);
        cells[window->height * window->width + count++] = value == 1;
    }
    if (count == 0)
        return true;
    if (window->height++ == 0)
        window->width = count;
    return count == window->width ||
           fail(error, "has %d cells, but the first row has %d", count, window->width);
}

static bool parse(Window *window, const char *path, char *text, size_t size, Error *error) {
    if (strlen(text) != size)
        return fail(error, "%s: is not plain text; save it as UTF-8", path);
    uint8_t *cells = calloc(RANK_LARGEST_WINDOW, RANK_LARGEST_WINDOW);
    *window = (Window){.cells = cells};
    if (!cells)
        return fail_memory(error);
    text += STARTS_WITH(text, "\xEF\xBB\xBF") ? 3 : 0;
    for (int number = 1; text; number++) {
        char *next = strpbrk(text, "\r\n");
        bool two_bytes = next && STARTS_WITH(next, "\r\n");
        if (!add_cells(window, cells, strsep(&text, "\r\n"), error))
            return fail(error, "%s:%d: %s", path, number, error->message);
        if (two_bytes)
            text++;
    }
    size_t area = (size_t)window->width * (size_t)window->height;
    if (!memchr(cells, 1, area))
        return fail(error, "%s: the footprint has no 1", path);
    if (!memchr(cells, 0, area))
        window_free(window); // Rectangles have faster kernels.
    return (window_side_is_valid(window->width) && window_side_is_valid(window->height)) ||
           fail(error, "%s: is %dx%d, but a footprint's sides must be odd, so that it has a centre",
                path, window->width, window->height);
}

bool window_read(Window *window, const char *path, Error *error) {
    GByte *text = NULL;
    vsi_l_offset size = 0;
    gdal_watch();
    bool ok = gdal_ok(VSIIngestFile(NULL, path, &text, &size, LARGEST_FILE), path, "read", error) &&
              parse(window, path, (char *)text, size, error);
    VSIFree(text);
    return ok;
}

void window_free(Window *window) {
    free((void *)window->cells);
    window->cells = NULL;
}
