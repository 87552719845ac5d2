#include "io/grids/store.h"

#include "io/grids/read.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    struct Entry *next;
    Grid grid;
    bool vertical, usable;
    char path[];
} Entry;

typedef struct {
    GridStore base;
    pthread_mutex_t lock;
    Entry *entries;
} Store;

static Entry *find_or_read(Store *store, const char *path, bool vertical) {
    for (Entry *entry = store->entries; entry; entry = entry->next)
        if (entry->vertical == vertical && strcmp(entry->path, path) == 0)
            return entry;
    size_t path_size = strlen(path) + 1;
    Entry *entry = calloc(1, sizeof *entry + path_size);
    if (!entry)
        return NULL;
    memcpy(entry->path, path, path_size);
    entry->vertical = vertical;
    entry->usable = grid_read(path, vertical, &entry->grid);
    entry->next = store->entries;
    store->entries = entry;
    return entry;
}

static const Grid *load(GridStore *base, const char *path, bool vertical) {
    Store *store = (Store *)base;
    pthread_mutex_lock(&store->lock);
    const Entry *entry = find_or_read(store, path, vertical);
    pthread_mutex_unlock(&store->lock);
    return entry && entry->usable ? &entry->grid : NULL;
}

GridStore *grid_store_open(void) {
    Store *store = malloc(sizeof *store);
    if (store)
        *store = (Store){{load}, PTHREAD_MUTEX_INITIALIZER, NULL};
    return (GridStore *)store;
}

void grid_store_close(GridStore *store) {
    if (!store)
        return;
    for (Entry *entry = ((Store *)store)->entries, *next = NULL; entry; entry = next) {
        next = entry->next;
        free((void *)entry->grid.values);
        free(entry);
    }
    free(store);
}
