#include "tests/support/small_unit.h"

#include "app/scoring/scheme.h"
#include "app/unit/record.h"
#include "cpu_fallback/reference.h"
#include "tests/support/suite.h"

#include <stdlib.h>

enum { FAMILIES = 5, LONGEST = 60, SHORTEST = 20 };

/* Every sequence starts with code 0, so that each pair scores above 0. */
static void create_block(Block *block, Random *random, uint32_t count) {
    Sequence *sequences = calloc(count, sizeof *sequences);
    uint8_t *residues = calloc(count, LONGEST);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *codes = residues + (size_t)i * LONGEST;
        sequences[i] = (Sequence){codes, LONGEST - (LONGEST - SHORTEST) * i / count};
        Random ancestor = {random_below(random, FAMILIES)};
        for (uint32_t k = 1; k < sequences[i].length; k++) {
            if (random_below(random, 20) == 0) random_next(&ancestor);
            codes[k] = random_below(random_below(random, 20) == 0 ? random : &ancestor, ALPHABET_SIZE);
        }
    }
    Error error;
    ASSERT_OK(block_create(block, sequences, count, &error));
    free(residues);
    free(sequences);
}

void small_unit_create(SmallUnit *small, Random *random, uint32_t queries, uint32_t targets, int32_t floor) {
    Random again = *random;
    create_block(&small->query, random, queries);
    create_block(&small->target, targets ? random : &again, targets ? targets : queries);
    Error error;
    Scheme scheme;
    ASSERT_OK(scheme_find(NULL, DEFAULT_GAP_COST, DEFAULT_GAP_COST, &scheme, &error));
    small->unit = (Unit){
        .queries = {0, queries}, .triangle = !targets, .result_limit = UNIT_RESULT_LIMIT, .scoring = scheme.scoring};
    for (int q = 0; q < LENGTH_CLASSES; q++)
        for (int t = 0; t < LENGTH_CLASSES; t++) small->unit.floors.at[q][t] = floor;
    small_unit_update(small);
}

void small_unit_update(SmallUnit *small) {
    Error error;
    Bytes text = {0};
    small->unit.query_block = small->query.name;
    small->unit.target_block = small->target.name;
    ASSERT_OK(unit_format(&small->unit, &text, &error));
    ASSERT_OK(unit_search(&small->unit, &small->query, &small->target, &small->search, &error));
    bytes_free(&text);
}

void small_unit_free(SmallUnit *small) {
    block_free(&small->query);
    block_free(&small->target);
}

static bool add_pair(const Search *search, uint32_t query, uint32_t target, int32_t *score, HitList *hits,
                     Error *error) {
    Layout layout = layout_of(sequence_at(&search->queries, query), sequence_at(&search->targets, target));
    if (!reference_score(&search->scoring, layout.rows, layout.columns, (Gate){0}, score, error)) return false;
    if (*score < search_floor(search, query, target)) return true;
    Trail trail = {0};
    bool ok = hit_list_add(hits, query, target, *score, error) &&
              reference_align(&search->scoring, &layout, (Gate){0}, &trail, error);
    Trace trace = trail_trace(&trail);
    ok = ok && hit_list_set_path(hits, hits->count - 1, &layout, &trace, error);
    trail_free(&trail);
    return ok;
}

Bytes reference_records(const Search *search, Range queries) {
    Bytes records = {0};
    HitList hits = {0};
    Error error;
    int32_t *scores = calloc(search->targets.count, sizeof *scores);
    for (uint32_t query = queries.first; query < queries.end; query++) {
        hit_list_clear(&hits);
        for (uint32_t target = search_first_target(search, query); target < search->targets.count; target++)
            if (!add_pair(search, query, target, &scores[target], &hits, &error)) ck_abort_msg("%s", error.message);
        record_put(&records, summary_of_scores(search, query, scores).digest, &hits, 0, hits.count);
    }
    free(scores);
    hit_list_free(&hits);
    return records;
}
