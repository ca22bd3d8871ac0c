#include "app/export/pile.h"

#include "kernels/base/array.h"
#include "kernels/base/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CANNOT_WRITE "cannot write a temporary file in %s (--temp-dir names another folder)"

bool pile_open(Pile *pile, const char *folder, size_t window, Error *error) {
    *pile = (Pile){.window = window, .folder = folder};
    Path path;
    if (!path_format(&path, error, "%s/kindred-sort-XXXXXX", folder)) return false;
    int descriptor = mkstemp(path.text);
    if (descriptor < 0) return FAIL_ERRNO(error, CANNOT_WRITE, folder);
    if (remove(path.text) != 0) pile->path = strdup(path.text);
    pile->file = fdopen(descriptor, "w+b");
    if (pile->file) return true;
    close(descriptor);
    return FAIL_MEMORY(error);
}

void pile_free(Pile *pile) {
    if (pile->file) fclose(pile->file);
    if (pile->path) remove(pile->path);
    free(pile->path);
    bytes_free(&pile->rows);
    *pile = (Pile){0};
}

static bool write_window(Pile *pile, Error *error) {
    size_t size = pile->rows.size;
    pile->rows.size = 0;
    pile->unread += size;
    return !size || fwrite(pile->rows.data, 1, size, pile->file) == size ||
           FAIL_ERRNO(error, CANNOT_WRITE, pile->folder);
}

bool pile_add(void *context, const Row *row, Error *error) {
    Pile *pile = context;
    bytes_put(&pile->rows, row, row_size(row));
    if (pile->rows.failed) return FAIL_MEMORY(error);
    return !pile->file || pile->rows.size < pile->window || write_window(pile, error);
}

bool pile_seal(Pile *pile, Error *error) {
    if (!write_window(pile, error)) return false;
    bytes_free(&pile->rows);
    return (fflush(pile->file) == 0 && fseek(pile->file, 0, SEEK_SET) == 0) ||
           FAIL_ERRNO(error, CANNOT_WRITE, pile->folder);
}

/* Slides the window until it has `wanted` bytes from `at` on. */
static bool slide_window(Pile *pile, size_t wanted, Error *error) {
    size_t kept = pile->rows.size - pile->at;
    if (kept >= wanted) return true;
    size_t more = (size_t)MIN(pile->unread, MAX(wanted, pile->window) - kept);
    if (kept + more < wanted) return FAIL(error, ERROR_DAMAGED, "a temporary file in %s is damaged", pile->folder);
    if (kept) memmove(pile->rows.data, pile->rows.data + pile->at, kept);
    pile->at = 0;
    pile->rows.size = kept;
    uint8_t *to = bytes_extend(&pile->rows, more);
    if (!to) return FAIL_MEMORY(error);
    pile->unread -= more;
    return fread(to, 1, more, pile->file) == more ||
           FAIL_ERRNO(error, "cannot read a temporary file in %s", pile->folder);
}

/* A pile in the merge, with its next row, which is NULL at its end. */
typedef struct {
    const Row *row;
    Pile *pile;
} Head;

static const Row *next_row(const Pile *pile) {
    return (const Row *)(pile->rows.data + pile->at);
}

static bool advance(Head *head, Error *error) {
    Pile *pile = head->pile;
    head->row = NULL;
    if (pile->at == pile->rows.size && !pile->unread) return true;
    if (!slide_window(pile, sizeof(Row), error) || !slide_window(pile, row_size(next_row(pile)), error)) return false;
    head->row = next_row(pile);
    pile->at += row_size(head->row);
    __builtin_prefetch(next_row(pile));
    return true;
}

static void sift_down(Head *heap, size_t count, size_t at) {
    Head sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && row_compare(heap[child + 1].row, heap[child].row) < 0) child++;
        if (row_compare(sinking.row, heap[child].row) <= 0) break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static bool merge_heads(Head *heap, size_t count, uint64_t group_limit, RowVisit visit, void *context, Error *error) {
    for (size_t i = count / 2; i-- > 0;) sift_down(heap, count, i);
    Row previous = {0};
    for (uint64_t in_group = 0; count;) {
        const Row *row = heap[0].row;
        in_group = row_same_group(row, &previous) ? in_group + 1 : 1;
        previous = *row;
        if (in_group <= group_limit && !visit(context, row, error)) return false;
        if (!advance(&heap[0], error)) return false;
        if (!heap[0].row) heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
    return true;
}

bool piles_merge(Pile *piles, size_t count, uint64_t group_limit, RowVisit visit, void *context, Error *error) {
    Head *heap = calloc(count + 1, sizeof *heap);
    bool ok = heap || FAIL_MEMORY(error);
    size_t filled = 0;
    for (size_t i = 0; ok && i < count; i++) {
        heap[filled].pile = &piles[i];
        ok = advance(&heap[filled], error);
        if (heap[filled].row) filled++;
    }
    ok = ok && merge_heads(heap, filled, group_limit, visit, context, error);
    for (size_t i = 0; i < count; i++) pile_free(&piles[i]);
    free(heap);
    return ok;
}
