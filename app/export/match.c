#include "app/export/match.h"

#include "app/scoring/statistics.h"
#include "app/sequence/encode.h"

#include <string.h>

static uint8_t unmasked_code(const Protein *protein, uint32_t at) {
    uint8_t code = protein->masked.residues[at];
    if (code != RESIDUE_X) return code;
    uint8_t unmasked = RESIDUE_X;
    sequence_encode(protein->letters + at, 1, &unmasked);
    return unmasked;
}

bool match_is_positive(const Scoring *scoring, const Protein *one, uint32_t at, const Protein *other,
                       uint32_t other_at) {
    bool similar = scoring->matrix[unmasked_code(one, at)][unmasked_code(other, other_at)] > 0;
    return similar | (one->letters[at] == other->letters[other_at]);
}

/* The first loop is most of an export's arithmetic, so it leaves the rare masked residues to the second. */
static void count_pairs(const Scoring *scoring, Pair *pair, uint32_t length) {
    Match *match = &pair->forward;
    uint32_t in_query = match->query.end, in_target = match->subject.end, identities = 0, positives = 0;
    const char *letters = pair->query.letters + in_query, *other_letters = pair->target.letters + in_target;
    const uint8_t *codes = pair->query.masked.residues + in_query, *others = pair->target.masked.residues + in_target;
    for (uint32_t i = 0; i < length; i++) {
        bool same = letters[i] == other_letters[i];
        identities += same;
        positives += same | (scoring->matrix[codes[i]][others[i]] > 0);
    }
    bool masked = memchr(codes, RESIDUE_X, length) || memchr(others, RESIDUE_X, length);
    for (uint32_t i = 0; masked && i < length; i++)
        if ((codes[i] == RESIDUE_X || others[i] == RESIDUE_X) && letters[i] != other_letters[i])
            positives += match_is_positive(scoring, &pair->query, in_query + i, &pair->target, in_target + i);
    match->identities += identities;
    match->positives += positives;
}

static void walk_path(const Scoring *scoring, Pair *pair) {
    Match *match = &pair->forward;
    for (uint32_t i = 0; i < pair->run_count; i++) {
        Step step = run_step(pair->path[i]);
        uint32_t length = run_length(pair->path[i]);
        if (step == STEP_PAIR) {
            count_pairs(scoring, pair, length);
        } else {
            match->gaps += length;
            match->gap_runs++;
        }
        match->columns += length;
        if (step != STEP_TARGET) match->query.end += length;
        if (step != STEP_QUERY) match->subject.end += length;
    }
}

void pair_measure(const MatchRules *rules, Protein query, Protein target, const Hit *hit, const Run *path, Pair *pair) {
    Composition of_query = composition_of(query.masked), of_target = composition_of(target.masked);
    pair_measure_with(rules, query, &of_query, target, &of_target, hit, path, pair);
}

void pair_measure_with(const MatchRules *rules, Protein query, const Composition *of_query, Protein target,
                       const Composition *of_target, const Hit *hit, const Run *path, Pair *pair) {
    uint32_t query_length = query.masked.length, target_length = target.masked.length;
    int32_t score = hit->score;
    if (rules->correct_composition) score = composition_correct(&rules->scheme, of_query, of_target, score);
    *pair = (Pair){
        .forward = {.query = {0, query_length, hit->query_start, hit->query_start},
                    .subject = {0, target_length, hit->target_start, hit->target_start},
                    .score = score},
        .chance = statistics_chance(&rules->scheme, score, query_length, target_length),
        .raw_score = hit->score,
        .twins = query_length == target_length && !memcmp(query.masked.residues, target.masked.residues, query_length),
        .query = query,
        .target = target,
        .path = path,
        .run_count = hit->run_count,
    };
    walk_path(&rules->scheme.scoring, pair);
}

/* A share that is exactly the percentage passes, although a double cannot hold a percentage such as 64.4. */
static bool reaches(uint32_t part, uint32_t whole, double percentage) {
    return 100.0 * part / whole >= percentage;
}

static bool passes(const MatchRules *rules, const Match *match, int32_t raw_score) {
    const Cutoff *cutoff = &rules->cutoff;
    if (cutoff->min_score > 0 ? raw_score < cutoff->min_score : match->evalue > cutoff->evalue) return false;
    return reaches(match->identities, match->columns, rules->filters.identity) &&
           reaches(match->query.end - match->query.first, match->query.length, rules->filters.query_cover) &&
           reaches(match->subject.end - match->subject.first, match->subject.length, rules->filters.subject_cover);
}

bool pair_match(const MatchRules *rules, const Pair *pair, bool reverse, uint64_t database_residues, Match *match) {
    *match = pair->forward;
    if (reverse && !pair->twins) {
        match->query = pair->forward.subject;
        match->subject = pair->forward.query;
    } else if (reverse) {
        /* Twins may differ under their masks, and the same path then lays other letters side by side. */
        Pair swapped = *pair;
        swapped.query = pair->target, swapped.target = pair->query;
        swapped.forward = (Match){.query = match->query, .subject = match->subject, .score = match->score};
        swapped.forward.query.end = match->query.first, swapped.forward.subject.end = match->subject.first;
        walk_path(&rules->scheme.scoring, &swapped);
        *match = swapped.forward;
    }
    match->evalue = statistics_evalue(pair->chance, match->subject.length, database_residues);
    return passes(rules, match, pair->raw_score);
}

int match_compare(const Match *one, const Match *other) {
    if (one->query.protein != other->query.protein) return one->query.protein < other->query.protein ? -1 : 1;
    Rank rank = match_rank(one), other_rank = match_rank(other);
    return rank_compare(&rank, &other_rank);
}
