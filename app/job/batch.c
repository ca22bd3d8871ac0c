#include "app/job/batch.h"

#include "kernels/base/array.h"

#include <stdlib.h>

enum { FULL_BYTES = 1 << 22, FULL_COUNT = 1 << 17, LOWER_CASE_BIT = 0x20, LETTER_BIT = 0x40 };

void mask_tally_add(MaskTally *sum, MaskTally part) {
    sum->residues += part.residues;
    sum->whole_proteins += part.whole_proteins;
    sum->nearly_whole_proteins += part.nearly_whole_proteins;
}

bool batch_add(Batch *batch, const FastaRecord *record, Error *error) {
    if (!ARRAY_RESERVE(batch->entries, batch->capacity, batch->count + 1)) return FAIL_MEMORY(error);
    batch->entries[batch->count++] = (StoreEntry){batch->records.size, record->title_length, record->length, 0};
    bytes_put(&batch->records, record->title, record->title_length);
    bytes_put(&batch->records, record->letters, record->length);
    return !batch->records.failed || FAIL_MEMORY(error);
}

bool batch_is_full(const Batch *batch) {
    return batch->records.size >= FULL_BYTES || batch->count >= FULL_COUNT;
}

void batch_clear(Batch *batch) {
    batch->records.size = batch->count = 0;
}

void batch_free(Batch *batch) {
    bytes_free(&batch->records);
    free(batch->entries);
    *batch = (Batch){0};
}

static MaskTally mark_letters(uint8_t *letters, const uint8_t *residues, uint32_t length) {
    uint32_t masked = 0, left = length;
    for (uint32_t i = 0; i < length; i++) {
        uint8_t letter = letters[i] & (uint8_t) ~((letters[i] & LETTER_BIT) ? LOWER_CASE_BIT : 0);
        if (residues[i] == RESIDUE_X) {
            left--;
            masked += letter != 'X' && letter != 'O';
            letter |= STORE_MASKED;
        }
        letters[i] = letter;
    }
    return (MaskTally){masked, masked && !left, masked && left && 10 * left <= length};
}

bool batch_mask(Batch *batch, size_t first, size_t end, Masking masking, BatchMasker *masker, Error *error) {
    if (!masker->masker && !masker_create(masking, &masker->masker, error)) return false;
    if (!masker->residues) masker->residues = malloc(MAX_SEQUENCE_LENGTH);
    if (!masker->residues) return FAIL_MEMORY(error);
    MaskTally tally = {0};
    for (StoreEntry *entry = batch->entries + first; entry < batch->entries + end; entry++) {
        uint8_t *record = batch->records.data + entry->offset, *letters = record + entry->title_length;
        if (!masker_encode(masker->masker, (const char *)letters, entry->length, masker->residues, error)) return false;
        mask_tally_add(&tally, mark_letters(letters, masker->residues, entry->length));
        entry->checksum = store_checksum(record, entry);
    }
    mask_tally_add(&masker->tally, tally);
    return true;
}

void batch_masker_free(BatchMasker *masker) {
    masker_destroy(masker->masker);
    free(masker->residues);
    *masker = (BatchMasker){0};
}
