#include "app/job/reuse.h"

#include "app/job/chain.h"
#include "app/job/old_places.h"
#include "app/job/staging.h"
#include "kernels/base/array.h"
#include "kernels/base/quantity.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_SHOWN = 5 };

typedef enum { FATE_NO_PLACE, FATE_SCORING, FATE_FLOORS, FATE_UNFINISHED, FATE_KEPT } Fate;

/* The old units of one pair of places. */
typedef struct {
    struct {
        Hash query, target;
        uint8_t triangle;
    } key;
    size_t first, count;
} Pairing;

struct Reuse {
    Job old;
    Pairing *pairings; /* by key */
    size_t pairing_count, pairing_capacity;
    uint8_t *fates; /* of each old unit */
    Range *ranges;
};

static Pairing pairing_of(const Job *job, uint32_t query_place, uint32_t target_place) {
    return (Pairing){.key = {job->places[query_place].block, job->places[target_place].block,
                             job->all_vs_all && query_place == target_place}};
}

static int by_key(const void *a, const void *b) {
    return memcmp(&((const Pairing *)a)->key, &((const Pairing *)b)->key, sizeof((Pairing *)0)->key);
}

static int by_key_then_first(const void *a, const void *b) {
    const Pairing *x = a, *y = b;
    return by_key(x, y) ? by_key(x, y) : (x->first > y->first) - (x->first < y->first);
}

static bool index_pairings(Reuse *reuse, Error *error) {
    const Job *old = &reuse->old;
    size_t count = 0;
    for (size_t i = 0; i < old->unit_count; i++) {
        const JobUnit *unit = &old->units[i];
        if (!count || !unit->queries.first) {
            if (!ARRAY_RESERVE(reuse->pairings, reuse->pairing_capacity, count + 1)) return FAIL_MEMORY(error);
            reuse->pairings[count] = pairing_of(old, unit->query_place, unit->target_place);
            reuse->pairings[count++].first = i;
        }
        reuse->pairings[count - 1].count++;
    }
    if (count) qsort(reuse->pairings, count, sizeof *reuse->pairings, by_key_then_first);
    /* Where places share blocks, the first pairing stands for them all. */
    for (size_t i = 0; i < count; i++)
        if (!i || by_key(&reuse->pairings[i], &reuse->pairings[reuse->pairing_count - 1]))
            reuse->pairings[reuse->pairing_count++] = reuse->pairings[i];
    return true;
}

bool reuse_open(const char *old_folder, Reuse **reuse, Error *error) {
    Reuse *opened = *reuse = calloc(1, sizeof *opened);
    if (!opened) return FAIL_MEMORY(error);
    if (job_open(&opened->old, old_folder, error) && index_pairings(opened, error)) {
        opened->fates = calloc(opened->old.unit_count, sizeof *opened->fates);
        opened->ranges = calloc(opened->old.place_count, sizeof *opened->ranges);
        if (opened->fates && opened->ranges) return true;
        error_set(error, ERROR_MEMORY, "out of memory");
    }
    reuse_close(opened);
    *reuse = NULL;
    return FAIL_IN(error, "--reuse");
}

void reuse_close(Reuse *reuse) {
    if (!reuse) return;
    job_close(&reuse->old);
    free(reuse->pairings);
    free(reuse->fates);
    free(reuse->ranges);
    free(reuse);
}

const Job *reuse_old_job(const Reuse *reuse) {
    return &reuse->old;
}

bool reuse_find_places(Reuse *reuse, const Job *job, const Observer *observer, const Range **ranges, size_t *count,
                       Error *error) {
    *ranges = reuse->ranges;
    return old_places_find(&reuse->old, job, observer, reuse->ranges, count, error);
}

const JobUnit *reuse_find(const Reuse *reuse, const Job *job, uint32_t query_place, uint32_t target_place,
                          size_t *count) {
    Pairing wanted = pairing_of(job, query_place, target_place);
    const Pairing *found = bsearch(&wanted, reuse->pairings, reuse->pairing_count, sizeof wanted, by_key);
    *count = found ? found->count : 0;
    return found ? &reuse->old.units[found->first] : NULL;
}

static bool copy_link(const Job *old, Link *link, const Job *job, Error *error) {
    Unit unit;
    Bytes text = {0};
    Result result = {0};
    bool ok = chain_unit(old, link, &unit, error) && unit_format(&unit, &text, error) &&
              staging_write(job, JOB_UNITS, link->name, &text, error) && chain_read_result(old, link, &result, error) &&
              (result.file.size || FAIL(error, ERROR_DAMAGED, "%s changed while it was read", old->folder.text)) &&
              staging_write(job, JOB_RESULTS, link->name, &result.file, error);
    result_free(&result);
    bytes_free(&text);
    return ok;
}

static bool judge(const Job *old, const JobUnit *planned, const Unit *model, Fate *fate, Error *error) {
    Unit unit;
    Link last;
    if (!job_read_unit(old->folder.text, planned->name, &unit, error)) return false;
    const Scoring *had = &unit.scoring, *needed = &model->scoring;
    if (memcmp(had->matrix, needed->matrix, sizeof had->matrix) != 0 || had->gap_open != needed->gap_open ||
        had->gap_extend != needed->gap_extend) {
        *fate = FATE_SCORING;
    } else if (!floors_cover(&unit.floors, &model->floors)) {
        *fate = FATE_FLOORS;
    } else {
        if (!chain_last_checked(old, planned, &last, error)) return false;
        *fate = last.state == LINK_DONE ? FATE_KEPT : FATE_UNFINISHED;
    }
    return true;
}

static bool copy_chain(const Job *old, const JobUnit *planned, const Job *job, Error *error) {
    Link link;
    bool ok = chain_first(old, planned, &link, error) && copy_link(old, &link, job, error);
    while (ok && link.state == LINK_CUT) ok = chain_next(old, &link, error) && copy_link(old, &link, job, error);
    return ok;
}

bool reuse_take(Reuse *reuse, const JobUnit *old, const Job *job, const Unit *model, bool *kept, Error *error) {
    uint8_t *known = &reuse->fates[old - reuse->old.units];
    if (*known == FATE_NO_PLACE) {
        Fate fate;
        if (!judge(&reuse->old, old, model, &fate, error) ||
            (fate == FATE_KEPT && !copy_chain(&reuse->old, old, job, error)))
            return false;
        *known = (uint8_t)fate;
    }
    *kept = *known == FATE_KEPT;
    return true;
}

static JobWork work_with_fate(const Reuse *reuse, Fate fate, Bytes *names) {
    JobWork work = {0};
    for (size_t i = 0; i < reuse->old.unit_count; i++) {
        const JobUnit *unit = &reuse->old.units[i];
        if (reuse->fates[i] != fate || unit->repeat) continue;
        if (names && work.units <= NAMES_SHOWN)
            bytes_printf(names, " %s", work.units < NAMES_SHOWN ? hash_name(unit->name).text : "...");
        work.units++;
        work.cells += (double)unit->cells;
    }
    return work;
}

JobWork reuse_kept(const Reuse *reuse) {
    return work_with_fate(reuse, FATE_KEPT, NULL);
}

static void explain(const Job *old, const Job *job, Fate fate, Bytes *reason) {
    if (fate == FATE_NO_PLACE && old->options.masking != job->options.masking)
        bytes_printf(reason, "the old job has --masking %s", MASKING_NAMES[old->options.masking]);
    else if (fate == FATE_NO_PLACE && old->all_vs_all != job->all_vs_all)
        bytes_printf(reason, "only one of the two jobs is all-vs-all");
    else if (fate == FATE_NO_PLACE)
        bytes_printf(reason, "a block's files have changed, are gone, or are no longer side by side");
    else if (fate == FATE_SCORING)
        bytes_printf(reason, "the old job has the matrix %s with gap costs %d/%d", old->options.matrix,
                     old->options.gap_open, old->options.gap_extend);
    else if (fate == FATE_FLOORS && job->options.floor_residues < old->options.floor_residues &&
             !job->options.cutoff.min_score)
        bytes_printf(reason,
                     "the floors suit a database of %s residues or more, and now one of %s counts (--min-db-size plans "
                     "ahead for that)",
                     quantity_count(old->options.floor_residues).text,
                     quantity_count(job->options.floor_residues).text);
    else if (fate == FATE_FLOORS)
        bytes_printf(reason, "the floors were made for a stricter cut-off");
    else
        bytes_printf(reason, "the result is missing or damaged");
}

void reuse_report(const Reuse *reuse, const Job *job, const Observer *observer) {
    const Job *old = &reuse->old;
    observer_note(observer, "reuse: kept %s of the %s of %s", quantity_count(reuse_kept(reuse).units).text,
                  quantity_of(job_work(old).units, "unit").text, old->folder.text);
    for (Fate fate = FATE_NO_PLACE; fate < FATE_KEPT; fate++) {
        Bytes text = {0};
        explain(old, job, fate, &text);
        bytes_printf(&text, ":");
        uint64_t units = work_with_fate(reuse, fate, &text).units;
        if (units && !text.failed)
            observer_note(observer, "reuse: must rerun %s, because %s", quantity_of(units, "unit").text,
                          (const char *)text.data);
        bytes_free(&text);
    }
}
