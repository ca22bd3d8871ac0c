#include "app/engine/piece.h"

#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

/* Enough alignments to fill a GPU. Real paths have a run for every ten residues or so: about 20 MB in all. */
enum { MAX_HITS = 1 << 18, MAX_PATH_RESIDUES = 1 << 25 };

static uint32_t count_that_fits(const Search *search, Range queries, const Summary *summaries) {
    const SequenceSet *targets = &search->targets;
    uint64_t hits = 0, residues = 0;
    uint32_t count = 0;
    for (; count < queries.end - queries.first; count++) {
        /* No path has more pairs than its shorter sequence, and no n targets are longer than the first n. */
        uint64_t query_hits = MIN(summaries[count].hit_count, targets->count);
        hits += query_hits;
        residues +=
            MIN(query_hits * sequence_at(&search->queries, queries.first + count).length, targets->starts[query_hits]);
        if (count && (hits > MAX_HITS || residues > MAX_PATH_RESIDUES)) break;
    }
    return count;
}

Piece *piece_create(const Search *search, Range queries, const Summary *summaries) {
    uint32_t count = count_that_fits(search, queries, summaries);
    Piece *piece = calloc(1, sizeof *piece + count * sizeof *summaries);
    if (!piece) return NULL;
    piece->queries = (Range){queries.first, queries.first + count};
    memcpy(piece->summaries, summaries, count * sizeof *summaries);
    return piece;
}

size_t piece_bytes(const Piece *piece) {
    return sizeof *piece + (piece->queries.end - piece->queries.first) * sizeof(Summary) +
           piece->hits.capacity * sizeof(Hit) + piece->hits.run_capacity * sizeof(Run) + piece->sample.row_bytes;
}

void piece_free(Piece *piece) {
    if (!piece) return;
    hit_list_free(&piece->hits);
    free(piece->sample.row);
    free(piece);
}
