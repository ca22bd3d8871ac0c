#include "app/export/sorter.h"

#include "app/export/pile.h"
#include "kernels/base/array.h"
#include "kernels/base/parallel.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_TRAY = 4 << 20, /* sorts within the processor's cache */
    LARGEST_WINDOW = 1 << 20,
    FAN_IN = 32, /* so many piles of one generation are merged into one of the next, to keep few files open */
};

/* A thread's rows that are not yet sorted. */
typedef struct {
    Bytes rows;
    size_t count;
    char padding[64]; /* keeps neighbouring threads out of each other's cache lines */
} Tray;

typedef struct {
    Pile *piles;
    size_t count, capacity;
} Piles;

struct Sorter {
    SorterOptions options;
    size_t tray_size, window, room; /* `room` is for the piles in memory */
    Tray *trays;

    pthread_mutex_t lock; /* for all that follows */
    Piles in_memory;
    size_t memory_used;
    Piles on_disk; /* the oldest generation first */
    uint64_t spills, spilled_bytes;
};

bool sorter_create(const SorterOptions *options, Sorter **created, Error *error) {
    Sorter *sorter = malloc(sizeof *sorter);
    Tray *trays = calloc(options->threads, sizeof *trays);
    if (!sorter || !trays) {
        free(sorter);
        free(trays);
        return FAIL_MEMORY(error);
    }
    /* A tray costs up to four times its size: its own slack, the pointers to sort, and the sorted copy. */
    *sorter = (Sorter){.options = *options,
                       .tray_size = MIN(LARGEST_TRAY, options->memory / 32 / options->threads),
                       .window = MIN(LARGEST_WINDOW, options->memory / 32 / FAN_IN),
                       .room = options->memory / 4 * 3,
                       .trays = trays};
    pthread_mutex_init(&sorter->lock, NULL);
    *created = sorter;
    return true;
}

static void piles_free(Piles *piles) {
    for (size_t i = 0; i < piles->count; i++) pile_free(&piles->piles[i]);
    free(piles->piles);
}

void sorter_destroy(Sorter *sorter) {
    if (!sorter) return;
    for (unsigned i = 0; i < sorter->options.threads; i++) bytes_free(&sorter->trays[i].rows);
    piles_free(&sorter->in_memory);
    piles_free(&sorter->on_disk);
    pthread_mutex_destroy(&sorter->lock);
    free(sorter->trays);
    free(sorter);
}

/* Takes over the pile, also on failure. */
static bool piles_push(Piles *piles, Pile *pile, Error *error) {
    if (!ARRAY_RESERVE(piles->piles, piles->capacity, piles->count + 1)) {
        pile_free(pile);
        return FAIL_MEMORY(error);
    }
    piles->piles[piles->count++] = *pile;
    *pile = (Pile){0};
    return true;
}

/* Merges the last `count` of the piles into a new one on disk. */
static bool merge_to_disk(Sorter *sorter, Piles *from, size_t count, Error *error) {
    Pile merged;
    bool ok = pile_open(&merged, sorter->options.folder, sorter->window, error);
    if (ok) {
        from->count -= count;
        ok = piles_merge(from->piles + from->count, count, sorter->options.group_limit, pile_add, &merged, error) &&
             pile_seal(&merged, error);
    }
    sorter->spilled_bytes += merged.unread;
    ok = ok && piles_push(&sorter->on_disk, &merged, error);
    pile_free(&merged);
    return ok;
}

/* The piles on disk are the digits of `spills` in base FAN_IN, and a carry is a merge. */
static bool spill(Sorter *sorter, Error *error) {
    if (!merge_to_disk(sorter, &sorter->in_memory, sorter->in_memory.count, error)) return false;
    sorter->memory_used = 0;
    for (uint64_t digits = ++sorter->spills; digits % FAN_IN == 0; digits /= FAN_IN) {
        if (merge_to_disk(sorter, &sorter->on_disk, FAN_IN, error)) continue;
        sorter->spills = 0;
        return false;
    }
    return true;
}

static int compare_row_pointers(const void *one, const void *other) {
    return row_compare(*(const Row *const *)one, *(const Row *const *)other);
}

/* Drops the rows that are past their group's limit, and returns how many are left. */
static size_t trim_groups(const Row **rows, size_t count, uint64_t limit) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept < limit || !row_same_group(rows[i], rows[kept - limit])) rows[kept++] = rows[i];
    return kept;
}

static bool sort_tray(const Tray *tray, uint64_t group_limit, Pile *pile, Error *error) {
    const Row **rows = malloc(tray->count * sizeof(const Row *));
    if (!rows) return FAIL_MEMORY(error);
    for (size_t i = 0, at = 0; i < tray->count; at += row_size(rows[i++]))
        rows[i] = (const Row *)(tray->rows.data + at);
    qsort(rows, tray->count, sizeof(const Row *), compare_row_pointers);
    size_t count = trim_groups(rows, tray->count, group_limit), size = 0;
    for (size_t i = 0; i < count; i++) size += row_size(rows[i]);

    bytes_extend(&pile->rows, size);
    pile->rows.size = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) ok = pile_add(pile, rows[i], error);
    free(rows);
    return ok;
}

static bool empty_tray(Sorter *sorter, Tray *tray, Error *error) {
    if (!tray->count) return true;
    Pile pile = {0};
    bool ok = sort_tray(tray, sorter->options.group_limit, &pile, error);
    tray->rows.size = tray->count = 0;

    pthread_mutex_lock(&sorter->lock);
    size_t cost = pile.rows.capacity + sizeof pile;
    if (ok && sorter->in_memory.count && sorter->memory_used + cost > sorter->room) ok = spill(sorter, error);
    ok = ok && piles_push(&sorter->in_memory, &pile, error);
    sorter->memory_used += cost;
    pthread_mutex_unlock(&sorter->lock);
    pile_free(&pile);
    return ok;
}

bool sorter_add(Sorter *sorter, unsigned thread, const Row *row, const void *text, Error *error) {
    Tray *tray = &sorter->trays[thread];
    size_t size = row_size(row);
    if (tray->rows.size + size >= sorter->tray_size && !empty_tray(sorter, tray, error)) return false;
    uint8_t *to = bytes_extend(&tray->rows, size);
    if (!to) return FAIL_MEMORY(error);
    memset(to + size - 8, 0, 8);
    memcpy(to, row, sizeof *row);
    if (row->text_size) memcpy(to + sizeof *row, text, row->text_size);
    tray->count++;
    return true;
}

static bool finish_tray(void *context, size_t index, unsigned thread, Error *error) {
    (void)thread;
    Sorter *sorter = context;
    bool ok = empty_tray(sorter, &sorter->trays[index], error);
    bytes_free(&sorter->trays[index].rows);
    return ok;
}

bool sorter_drain(Sorter *sorter, RowVisit visit, void *context, Error *error) {
    if (!parallel_for(sorter->options.threads, sorter->options.threads, finish_tray, sorter, error)) return false;
    Piles *all = &sorter->in_memory;
    while (sorter->on_disk.count)
        if (!piles_push(all, &sorter->on_disk.piles[--sorter->on_disk.count], error)) return false;
    return piles_merge(all->piles, all->count, sorter->options.group_limit, visit, context, error);
}

uint64_t sorter_spilled_bytes(const Sorter *sorter) {
    return sorter->spilled_bytes;
}
