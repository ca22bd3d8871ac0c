#include "app/export/scribe.h"

#include "app/export/by_file.h"
#include "app/unit/record.h"

#include <string.h>

Scribe scribe_start(const Request *request, Rosters *rosters, Sorter *sorter, unsigned thread) {
    return (Scribe){request, rosters, sorter, thread,
                    .target_cache = {.store = request->store, .limit = request->budget.proteins / request->threads}};
}

void scribe_free(Scribe *scribe) {
    hit_list_free(&scribe->hits);
    stored_sequence_free(&scribe->query.stored);
    protein_cache_free(&scribe->target_cache);
    bytes_free(&scribe->text);
}

static Party party_of(const Request *request, const Member *member, NumberedId *numbered) {
    const StoredSequence *stored = &member->stored;
    Party party = {{stored->title, stored->id_length}, {stored->title, stored->title_length}, &member->protein};
    if (request->options->by_file) party.id = by_file_id(&request->job, member->number, numbered);
    return party;
}

static bool add_row(Scribe *scribe, Row row, Part part, Error *error) {
    if (scribe->text.failed || scribe->text.size > UINT32_MAX / 2) return FAIL_MEMORY(error);
    row.part = part;
    row.text_size = (uint32_t)scribe->text.size;
    scribe->text.size = 0;
    return sorter_add(scribe->sorter, scribe->thread, &row, scribe->text.data, error);
}

/* A blank match only holds its place in the order. */
static bool add_rows(Scribe *scribe, const Finding *finding, uint32_t table, bool blank, Error *error) {
    const ReportFormat *format = &scribe->request->format;
    Row row = {.table = table, .query = finding->match.query.protein, .rank = match_rank(&finding->match)};
    if (format->style->before_matches) {
        if (format->style->index_entry && !blank) format->style->index_entry(finding, &scribe->text);
        if (!add_row(scribe, row, PART_INDEX, error)) return false;
    }
    if (!blank) format->style->match(format, finding, &scribe->text);
    return add_row(scribe, row, PART_BODY, error);
}

static bool take_direction(Scribe *scribe, const Pair *pair, bool reverse, const Member *query, const Member *subject,
                           Error *error) {
    const Request *request = scribe->request;
    const Job *job = &request->job;
    uint64_t database_residues = job->targets.residues;
    uint32_t table = 0;
    bool blank = false;
    if (request->options->by_file) {
        uint32_t subject_file = job_file_of(job, subject->number);
        database_residues = job->files[subject_file].residues;
        table = by_file_table(job, job_file_of(job, query->number), subject_file);
    } else if (request->options->reciprocal_best) { /* see reciprocal.h */
        table = job_file_of(job, subject->number);
        blank = query->number > subject->number;
    }

    Finding finding = {.scheme = &request->rules.scheme, .pair = pair, .reverse = reverse};
    if (!pair_match(&request->rules, pair, reverse, database_residues, &finding.match)) return true;
    finding.match.query.protein = query->number;
    finding.match.subject.protein = subject->number;
    NumberedId query_id, subject_id;
    finding.query = party_of(request, query, &query_id);
    finding.subject = party_of(request, subject, &subject_id);
    return add_rows(scribe, &finding, table, blank, error);
}

/* By id and letters, not by number, so that a protein also meets itself when a file is both query and database. */
static bool same_protein(const StoredSequence *one, const StoredSequence *other) {
    return one->length == other->length && one->id_length == other->id_length &&
           !memcmp(one->title, other->title, one->id_length) && !memcmp(one->letters, other->letters, one->length);
}

/* Strains often share a protein, accession and all. Where files stand for species, that is no hit to itself. */
static bool is_unwanted(const Request *request, const Member *query, const Member *target) {
    const ExportOptions *options = request->options;
    if (options->reciprocal_best)
        return job_file_of(&request->job, query->number) == job_file_of(&request->job, target->number);
    if (!options->no_self_hits) return false;
    return options->by_file ? query->number == target->number : same_protein(&query->stored, &target->stored);
}

static bool take_hit(Scribe *scribe, uint32_t target_number, const Hit *hit, Error *error) {
    const Request *request = scribe->request;
    const Member *query = &scribe->query, *target;
    if (!protein_cache_get(&scribe->target_cache, target_number, &target, error)) return false;
    const Run *path = hit_path(&scribe->hits, hit);
    if (!hit_path_is_sound(&request->rules.scheme.scoring, query->protein.masked, target->protein.masked, hit, path))
        return FAIL(error, ERROR_DAMAGED, "the alignment of query %u and target %u does not give its score", hit->query,
                    hit->target);
    if (is_unwanted(request, query, target)) return true;

    Pair pair;
    pair_measure_with(&request->rules, query->protein, &query->composition, target->protein, &target->composition, hit,
                      path, &pair);
    if (!take_direction(scribe, &pair, false, query, target, error)) return false;
    return !request->job.all_vs_all || query->number == target->number ||
           take_direction(scribe, &pair, true, target, query, error);
}

static bool take_hits(Scribe *scribe, const JobUnit *unit, uint32_t query, Error *error) {
    const Job *job = &scribe->request->job;
    const HitList *list = &scribe->hits;
    const uint32_t *queries, *targets;
    if (!rosters_get(scribe->rosters, unit->query_place, &queries, error) ||
        !rosters_get(scribe->rosters, unit->target_place, &targets, error))
        return false;
    if (list->hits[list->count - 1].target >= range_size(job->places[unit->target_place].sequences) ||
        (job_unit_is_triangle(job, unit) && list->hits[0].target < query))
        return FAIL(error, ERROR_DAMAGED, "query %u has a hit that is outside the unit", query);

    if (!member_load(&scribe->query, scribe->request->store, queries[query], error)) return false;
    for (size_t i = 0; i < list->count; i++)
        if (!take_hit(scribe, targets[list->hits[i].target], &list->hits[i], error)) return false;
    return true;
}

bool scribe_take(Scribe *scribe, const JobUnit *unit, Range queries, Cursor records, Error *error) {
    for (uint32_t query = queries.first; query < queries.end; query++) {
        uint64_t digest;
        hit_list_clear(&scribe->hits);
        if (!record_take(&records, query, &digest, &scribe->hits, error)) return false;
        if (scribe->hits.count && !take_hits(scribe, unit, query, error)) return false;
    }
    return !records.left || FAIL(error, ERROR_DAMAGED, "there are bytes after the last record");
}
