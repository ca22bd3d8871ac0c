/* A match: one direction of a hit, with all that a report says of it. Nothing here knows of jobs or files. */
#ifndef KINDRED_EXPORT_MATCH_H
#define KINDRED_EXPORT_MATCH_H

#include "app/scoring/composition.h"
#include "app/scoring/floors.h"
#include "kernels/hits.h"

/* Smaller E-values print as 0.0 and sort as equals. */
#define LOWEST_EVALUE 1e-180

typedef struct {
    const char *letters; /* upper case, before masking; as many as `masked` has */
    Sequence masked;
} Protein;

/* Percentages. 0 lets everything pass. */
typedef struct {
    double identity, query_cover, subject_cover;
} Filters;

typedef struct {
    Scheme scheme;
    Cutoff cutoff;
    bool correct_composition;
    Filters filters;
} MatchRules;

/* What an alignment covers of one of its proteins. */
typedef struct {
    uint32_t protein;    /* its number in input order; for the caller to set */
    uint32_t length;     /* of the whole protein */
    uint32_t first, end; /* from 0, and `end` is not included */
} Side;

typedef struct {
    Side query, subject;
    double evalue;
    int32_t score; /* after the composition correction */
    uint32_t columns, identities, positives, gaps, gap_runs;
} Match;

/* A hit that has been measured once, for both of its directions. */
typedef struct {
    Match forward; /* without an E-value */
    double chance;
    int32_t raw_score;
    bool twins; /* the masked sequences are identical, so both directions have the very same path */
    Protein query, target;
    const Run *path;
    uint32_t run_count;
} Pair;

/* The path must be sound (hit_path_is_sound). The pair points at the proteins' memory and at the path. */
void pair_measure(const MatchRules *rules, Protein query, Protein target, const Hit *hit, const Run *path, Pair *pair);

/* The same, and quicker, for a caller that keeps each protein's composition. */
void pair_measure_with(const MatchRules *rules, Protein query, const Composition *of_query, Protein target,
                       const Composition *of_target, const Hit *hit, const Run *path, Pair *pair);

/* Fills in the match, but for its proteins' numbers, and says whether it meets the cut-off and the filters. In
 * `reverse` the hit's target is the query. `database_residues` are those that the match's subject is one of. */
bool pair_match(const MatchRules *rules, const Pair *pair, bool reverse, uint64_t database_residues, Match *match);

/* Run number `index` of that direction's path. */
static inline Run pair_run(const Pair *pair, bool reverse, uint32_t index) {
    Run run = pair->path[index];
    return reverse && !pair->twins && run_step(run) != STEP_PAIR ? run ^ (STEP_QUERY | STEP_TARGET) : run;
}

/* Where a match stands among its query's: by E-value, then the higher score, then by subject. */
typedef struct {
    double evalue;
    int32_t score;
    uint32_t subject;
} Rank;

static inline Rank match_rank(const Match *match) {
    return (Rank){match->evalue < LOWEST_EVALUE ? 0 : match->evalue, match->score, match->subject.protein};
}

static inline int rank_compare(const Rank *one, const Rank *other) {
    if (one->evalue != other->evalue) return one->evalue < other->evalue ? -1 : 1;
    if (one->score != other->score) return one->score > other->score ? -1 : 1;
    return (one->subject > other->subject) - (one->subject < other->subject);
}

/* The order of a report: by query, then by rank. */
int match_compare(const Match *one, const Match *other);

/* Whether two residues are the same letter, or score above 0 once the mask is lifted. */
bool match_is_positive(const Scoring *scoring, const Protein *one, uint32_t at, const Protein *other,
                       uint32_t other_at);

static inline uint32_t match_mismatches(const Match *match) {
    return match->columns - match->gaps - match->identities;
}

#endif
