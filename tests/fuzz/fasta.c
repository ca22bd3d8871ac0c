/* Whatever a file holds, the reader gives only well-formed records or a one-line reason. */
#include "app/sequence/fasta.h"
#include "app/sequence/encode.h"
#include "tests/fuzz/fuzz.h"

static void check_record(const FastaRecord *record, uint64_t last_line) {
    static uint8_t residues[MAX_SEQUENCE_LENGTH];
    REQUIRE(record->line > last_line && record->length <= MAX_SEQUENCE_LENGTH);
    REQUIRE(record->title_length && strlen(record->title) == record->title_length && !strpbrk(record->title, "\r\n"));
    REQUIRE(title_id_length(record->title, record->title_length) <= record->title_length);
    REQUIRE(sequence_encode(record->letters, record->length, residues) == record->length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Path path = fuzz_file(data, size);
    FastaOptions options = {.dots = (Dots)(size % 3), .force_protein = size % 2};
    Fasta *fasta = NULL;
    Error error;
    bool ok = fasta_open(path.text, options, &fasta, &error), found = true;
    for (uint64_t last_line = 0; ok && found;) {
        FastaRecord record;
        ok = fasta_read(fasta, &record, &found, &error);
        if (!ok || !found) break;
        check_record(&record, last_line);
        last_line = record.line;
    }
    REQUIRE(ok || (error.kind == ERROR_INPUT && strstr(error.message, path.text) && !strpbrk(error.message, "\r\n")));
    fasta_close(fasta);
    return 0;
}
