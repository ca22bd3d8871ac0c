/* Any file opens as a checkpoint, and a record that is appended to it comes back after those that were sound. */
#include "app/unit/checkpoint.h"
#include "app/unit/frame.h"
#include "tests/fuzz/fuzz.h"

/* Returns the number of records, and leaves them all, end to end, in `all`. */
static uint32_t read_all(Checkpoint *log, Bytes *all) {
    Bytes record = {0};
    Error error;
    do {
        REQUIRE(checkpoint_read(log, &record, &error));
        bytes_put(all, record.data, record.size);
    } while (record.size);
    bytes_free(&record);
    REQUIRE(log->record_bytes == all->size);
    return log->count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* The unit is the one that the file names, so that the reader goes on to its records. */
    Cursor header = {.at = data, .left = size};
    cursor_take(&header, FRAME_HEAD_SIZE);
    Hash unit = cursor_hash(&header);
    Path path = fuzz_file(data, size);
    Checkpoint log;
    Error error;
    Bytes before = {0}, after = {0}, added = fuzz_copy((const uint8_t *)"one more record", 15);

    REQUIRE(checkpoint_open(&log, path.text, unit, &error));
    uint32_t count = read_all(&log, &before);
    REQUIRE(log.size <= size && checkpoint_append(&log, &added, &error));
    checkpoint_close(&log);

    uint64_t file_bytes;
    REQUIRE(checkpoint_open(&log, path.text, unit, &error) && read_all(&log, &after) == count + 1);
    REQUIRE(file_size(path.text, &file_bytes, &error) && file_bytes == log.size);
    bytes_put(&before, added.data, added.size);
    REQUIRE(same_bytes(&after, before.data, before.size));
    checkpoint_close(&log);
    bytes_free(&before);
    bytes_free(&after);
    bytes_free(&added);
    return 0;
}
