/* What the store's reader and writer share. The store is two files. Each is a frame's head, a body, and the store's
 * checksum, which folds together those of all the records:
 *   sequences  a record for each sequence: its title, then its letters
 *   index      an entry for each record */
#ifndef KINDRED_JOB_STORE_FORMAT_H
#define KINDRED_JOB_STORE_FORMAT_H

#include "app/unit/frame.h"
#include "kernels/base/random.h"

#define STORE_RECORDS_NAME "sequences"
#define STORE_INDEX_NAME "index"

static const Format STORE_RECORDS_FORMAT = {"sequence store", "KINDRSEQ", 1};
static const Format STORE_INDEX_FORMAT = {"sequence index", "KINDRIDX", 1};

enum {
    STORE_ENTRY_SIZE = 24,
    STORE_TAIL_SIZE = 8,
    STORE_MASKED = 0x80, /* this bit of a stored letter says that the search sees X in its place */
};

typedef struct {
    uint64_t offset; /* of the record in its file */
    uint32_t title_length, length;
    uint64_t checksum;
} StoreEntry;

static inline size_t store_record_size(const StoreEntry *entry) {
    return (size_t)entry->title_length + entry->length;
}

static inline uint64_t store_checksum(const uint8_t *record, const StoreEntry *entry) {
    Hash hash = hash_of(record, store_record_size(entry));
    return cursor_u64(&(Cursor){hash.bytes, HASH_SIZE, false}) ^ entry->length;
}

static inline uint64_t store_fold(uint64_t so_far, uint64_t checksum) {
    return random_next(&(Random){so_far ^ checksum});
}

#endif
