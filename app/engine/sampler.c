#include "app/engine/sampler.h"

#include "kernels/base/array.h"

/* The shares of a device's cells that the CPU scores and traces. Beside the fastest GPU they take well under 1% of a
 * core.
 */
static const double ROW_SHARE = 5e-6, PATH_SHARE = 2e-7;

/* All in cells. A draw that costs more than the credit is dropped and the credit saved, so dear pairs get a turn. */
enum {
    FIRST_ROW_CREDIT = 10000000,
    FIRST_PATH_CREDIT = 1000000,
    ROW_COST_PER_TARGET = 100, /* copying the row, and its digest */
    PATH_COST = 20000,         /* setting the pair up */
    LANES = 32,                /* fewer targets than a vector holds take as long */
};

Sampler sampler_start(const Search *search, Suspect suspect, uint64_t seed) {
    return (Sampler){search, suspect, {seed}, .row_credit = FIRST_ROW_CREDIT, .path_credit = FIRST_PATH_CREDIT};
}

/* A sample that had to be taken leaves no debt, which could silence the rest of the run. */
static void spend(double *credit, double cost) {
    *credit = MAX(*credit - cost, 0);
}

static uint32_t draw_from(Sampler *sampler, Range range) {
    return range.first + (uint32_t)random_below(&sampler->random, range.end - range.first);
}

static double row_cost(const Search *search, uint32_t query, Range targets) {
    const uint32_t *starts = search->targets.starts;
    uint32_t longest = sequence_at(&search->targets, targets.first).length;
    return (double)sequence_at(&search->queries, query).length *
               MAX(starts[targets.end] - starts[targets.first], LANES * longest) +
           (double)ROW_COST_PER_TARGET * search->targets.count;
}

/* Neighbours in a block are alike in length, which is what the CPU's kernel is fastest on. */
static void take_row(Sampler *sampler, uint32_t query, uint32_t target, Sample *sample) {
    const Search *search = sampler->search;
    Range targets = {target, target + 1};
    double allowed = MAX(sampler->row_credit, row_cost(search, query, targets));
    while (targets.end < search->targets.count &&
           row_cost(search, query, (Range){targets.first, targets.end + 1}) <= allowed)
        targets.end++;
    while (targets.first > search_first_target(search, query) &&
           row_cost(search, query, (Range){targets.first - 1, targets.end}) <= allowed)
        targets.first--;
    sample->query = query;
    sample->targets = targets;
    spend(&sampler->row_credit, row_cost(search, query, targets));
    sampler->drew_row = true;
}

static bool draw_row(Sampler *sampler, Piece *piece) {
    const Search *search = sampler->search;
    Suspect suspect = sampler->suspect;
    if (suspect.known && suspect.query >= piece->queries.first && suspect.query < piece->queries.end) {
        take_row(sampler, suspect.query, suspect.target, &piece->sample);
        return true;
    }
    uint32_t query = draw_from(sampler, piece->queries);
    uint32_t target = draw_from(sampler, (Range){search_first_target(search, query), search->targets.count});
    if (row_cost(search, query, (Range){target, target + 1}) > sampler->row_credit) {
        if (sampler->drew_row) return false;
        target = search->targets.count - 1; /* the shortest */
    }
    take_row(sampler, query, target, &piece->sample);
    return true;
}

static double path_cost(const Search *search, const Hit *hit) {
    return (double)sequence_at(&search->queries, hit->query).length *
               sequence_at(&search->targets, hit->target).length +
           PATH_COST;
}

static void take_path(Sampler *sampler, Piece *piece, size_t index) {
    piece->sample.paths[piece->sample.path_count++] = index;
    spend(&sampler->path_credit, path_cost(sampler->search, &piece->hits.hits[index]));
    sampler->drew_path = true;
}

static void draw_paths(Sampler *sampler, Piece *piece) {
    const HitList *list = &piece->hits;
    if (!list->count) return;
    Suspect suspect = sampler->suspect;
    for (size_t i = 0; suspect.known && i < list->count; i++)
        if (list->hits[i].query == suspect.query && list->hits[i].target == suspect.target)
            take_path(sampler, piece, i);
    while (piece->sample.path_count < MIN(list->count, MAX_SAMPLED_PATHS)) {
        size_t index = (size_t)random_below(&sampler->random, list->count);
        if (path_cost(sampler->search, &list->hits[index]) > sampler->path_credit) break;
        take_path(sampler, piece, index);
    }
    if (!sampler->drew_path) take_path(sampler, piece, list->count - 1); /* the shortest query's shortest target */
}

bool sampler_draw(Sampler *sampler, Piece *piece) {
    double cells = (double)search_cells(sampler->search, piece->queries);
    sampler->row_credit += cells * ROW_SHARE;
    sampler->path_credit += cells * PATH_SHARE;
    draw_paths(sampler, piece);
    return draw_row(sampler, piece);
}
