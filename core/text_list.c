#include "core/text_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *next_item(const char *item) {
    const char *end = strstr(item, "; ");
    return end ? end + 2 : NULL;
}

static size_t item_length(const char *item) {
    return next_item(item) ? (size_t)(next_item(item) - item) - 2 : strlen(item);
}

void text_list_add(char **list, const char *items) {
    for (const char *item = items; item; item = next_item(item)) {
        size_t length = item_length(item);
        const char *same = *list;
        while (same && (item_length(same) != length || memcmp(same, item, length) != 0))
            same = next_item(same);
        char *longer = NULL;
        if (same || asprintf(&longer, "%s%s%.*s", *list ? *list : "", *list ? "; " : "",
                             (int)length, item) < 0)
            continue;
        free(*list);
        *list = longer;
    }
}
