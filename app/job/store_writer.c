#include "app/job/store_writer.h"

static bool part_write(StorePart *part, const Bytes *bytes, Error *error) {
    if (bytes->failed) return FAIL_MEMORY(error);
    return fwrite(bytes->data, 1, bytes->size, part->stream) == bytes->size ||
           FAIL_ERRNO(error, "cannot write %s", part->path.text);
}

static bool part_open(StorePart *part, const char *folder, const char *name, const Format *format, Bytes *buffer,
                      Error *error) {
    if (!path_format(&part->path, error, "%s/%s", folder, name)) return false;
    part->stream = fopen(part->path.text, "wb");
    if (!part->stream) return FAIL_ERRNO(error, "cannot write %s", part->path.text);
    buffer->size = 0;
    frame_begin(buffer, format);
    return part_write(part, buffer, error);
}

static bool part_finish(StorePart *part, const Bytes *tail, Error *error) {
    if (!part_write(part, tail, error)) return false;
    FILE *stream = part->stream;
    part->stream = NULL;
    return fclose(stream) == 0 || FAIL_ERRNO(error, "cannot write %s", part->path.text);
}

bool store_writer_open(StoreWriter *writer, const char *folder, Error *error) {
    *writer = (StoreWriter){.offset = FRAME_HEAD_SIZE};
    return part_open(&writer->records, folder, STORE_RECORDS_NAME, &STORE_RECORDS_FORMAT, &writer->buffer, error) &&
           part_open(&writer->index, folder, STORE_INDEX_NAME, &STORE_INDEX_FORMAT, &writer->buffer, error);
}

bool store_writer_add(StoreWriter *writer, const Bytes *records, const StoreEntry *entries, size_t count,
                      Error *error) {
    Bytes *index = &writer->buffer;
    index->size = 0;
    for (const StoreEntry *entry = entries; entry < entries + count; entry++) {
        bytes_put_u64(index, writer->offset + entry->offset);
        bytes_put_u32(index, entry->title_length);
        bytes_put_u32(index, entry->length);
        bytes_put_u64(index, entry->checksum);
        writer->checksum = store_fold(writer->checksum, entry->checksum);
    }
    writer->offset += records->size;
    return part_write(&writer->records, records, error) && part_write(&writer->index, index, error);
}

bool store_writer_finish(StoreWriter *writer, Error *error) {
    writer->buffer.size = 0;
    bytes_put_u64(&writer->buffer, writer->checksum);
    return part_finish(&writer->records, &writer->buffer, error) && part_finish(&writer->index, &writer->buffer, error);
}

void store_writer_close(StoreWriter *writer) {
    if (writer->records.stream) fclose(writer->records.stream);
    if (writer->index.stream) fclose(writer->index.stream);
    bytes_free(&writer->buffer);
    *writer = (StoreWriter){0};
}
