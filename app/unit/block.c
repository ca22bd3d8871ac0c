#include "app/unit/block.h"

#include "app/unit/frame.h"
#include "kernels/base/array.h"
#include "kernels/base/files.h"

#include <stdlib.h>

static const Format BLOCK_FORMAT = {"block", "KINDREDB", 1};

/* The count, up to three bytes for each length, and the residues. */
enum { MAX_FILE_SIZE = FRAME_SIZE + 4 + 3 * MAX_SET_SEQUENCES + MAX_SET_RESIDUES };

static bool damaged(Error *error, const char *cause) {
    return FAIL(error, ERROR_DAMAGED, "the block is damaged: %s", cause);
}

static bool check_sequences(const Sequence *sequences, uint32_t count, Error *error) {
    if (!count || count > MAX_SET_SEQUENCES)
        return FAIL(error, ERROR_INPUT, "a block holds 1 to %d sequences, not %u", MAX_SET_SEQUENCES, count);
    uint64_t residues = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = sequences[i].length;
        if (!length || length > MAX_SEQUENCE_LENGTH)
            return FAIL(error, ERROR_INPUT, "a sequence has 1 to %d residues, not %u", MAX_SEQUENCE_LENGTH, length);
        if (i && length > sequences[i - 1].length)
            return FAIL(error, ERROR_INPUT, "a block's sequences must come longest first");
        residues += length;
    }
    return residues <= MAX_SET_RESIDUES || FAIL(error, ERROR_INPUT, "a block holds up to %d residues, not %llu",
                                                MAX_SET_RESIDUES, (unsigned long long)residues);
}

bool block_create(Block *block, const Sequence *sequences, uint32_t count, Error *error) {
    if (!check_sequences(sequences, count, error)) return false;
    Bytes file = {0};
    frame_begin(&file, &BLOCK_FORMAT);
    bytes_put_u32(&file, count);
    bytes_put_varint(&file, sequences[0].length);
    for (uint32_t i = 1; i < count; i++) bytes_put_varint(&file, sequences[i - 1].length - sequences[i].length);
    for (uint32_t i = 0; i < count; i++) bytes_put(&file, sequences[i].residues, sequences[i].length);
    frame_end(&file);
    if (!file.failed) return block_parse(block, &file, error);
    bytes_free(&file);
    return FAIL_MEMORY(error);
}

static bool parse_lengths(Block *block, Cursor *body, Error *error) {
    uint32_t count = cursor_u32(body);
    if (!count || count > MAX_SET_SEQUENCES || count > body->left)
        return damaged(error, "its count of sequences is out of range");
    block->starts = calloc((size_t)count + 1, sizeof *block->starts);
    if (!block->starts) return FAIL_MEMORY(error);
    uint64_t length = cursor_varint(body);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t drop = i ? cursor_varint(body) : 0;
        if (body->failed || drop >= length || length > MAX_SEQUENCE_LENGTH)
            return damaged(error, "a sequence's length is out of range");
        length -= drop;
        block->starts[i + 1] = block->starts[i] + (uint32_t)length;
        if (block->starts[i + 1] > MAX_SET_RESIDUES) return damaged(error, "it has too many residues");
    }
    block->set = (SequenceSet){body->at, block->starts, count};
    return block->starts[count] == body->left || damaged(error, "its lengths do not add up to its residues");
}

static bool are_residues(const uint8_t *codes, size_t count) {
    enum { STRIDE = 64 }; /* a fixed count lets the compiler use vectors */
    uint8_t highest = 0;
    for (; count >= STRIDE; codes += STRIDE, count -= STRIDE)
        for (size_t i = 0; i < STRIDE; i++) highest = MAX(highest, codes[i]);
    for (size_t i = 0; i < count; i++) highest = MAX(highest, codes[i]);
    return highest < ALPHABET_SIZE;
}

bool block_parse(Block *block, Bytes *file, Error *error) {
    *block = (Block){.name = hash_of(file->data, file->size), .file = *file};
    *file = (Bytes){0};
    Cursor body;
    bool ok = frame_open(&BLOCK_FORMAT, block->file.data, block->file.size, &body, error) &&
              parse_lengths(block, &body, error) &&
              (are_residues(body.at, body.left) || damaged(error, "it has a code that is no residue"));
    if (!ok) block_free(block);
    return ok;
}

bool block_read(Block *block, const char *path, Hash name, Error *error) {
    Bytes file = {0};
    if (!file_read(path, MAX_FILE_SIZE, &file, error)) {
        bytes_free(&file);
        return false;
    }
    if (!block_parse(block, &file, error)) return FAIL_IN(error, "%s", path);
    if (hash_equal(block->name, name)) return true;
    error_set(error, ERROR_DAMAGED, "%s: this is block %s, not the block %s that is wanted", path,
              hash_name(block->name).text, hash_name(name).text);
    block_free(block);
    return false;
}

void block_free(Block *block) {
    bytes_free(&block->file);
    free(block->starts);
    *block = (Block){0};
}
