#include "app/job/old_places.h"

#include "kernels/base/quantity.h"

#include <stdlib.h>
#include <string.h>

#define NO_FILE UINT32_MAX

/* Pairs each old file of one side with the first new one that has its content and is still free. */
static void match_files(const Job *old, Range old_files, const Job *job, Range files, uint32_t *new_file_of,
                        bool *taken) {
    for (uint32_t i = old_files.first; i < old_files.end; i++) {
        const JobFile *wanted = &old->files[i];
        new_file_of[i] = NO_FILE;
        for (uint32_t j = files.first; j < files.end && new_file_of[i] == NO_FILE; j++) {
            const JobFile *file = &job->files[j];
            if (taken[j] || file->content != wanted->content || file->residues != wanted->residues ||
                range_size(file->sequences) != range_size(wanted->sequences))
                continue;
            new_file_of[i] = j;
            taken[j] = true;
        }
    }
}

/* An old place is found again if all its files are, side by side as before. */
static bool find_place(const Job *old, Range place, const Job *job, const uint32_t *new_file_of, Range *range) {
    uint32_t first = job_file_of(old, place.first), last = job_file_of(old, place.end - 1);
    for (uint32_t i = first; i <= last; i++)
        if (new_file_of[i] == NO_FILE || new_file_of[i] != new_file_of[first] + (i - first)) return false;
    range->first = job->files[new_file_of[first]].sequences.first + (place.first - old->files[first].sequences.first);
    range->end = range->first + range_size(place);
    return true;
}

static bool has_namesake(const Job *job, const char *path) {
    for (uint32_t i = 0; i < job->file_count; i++)
        if (!strcmp(path_name(job->files[i].path), path_name(path))) return true;
    return false;
}

static bool check_files(const Job *old, const Job *job, const uint32_t *new_file_of, const Observer *observer,
                        Error *error) {
    uint32_t lost = 0, first_lost = 0;
    bool related = false;
    for (uint32_t i = 0; i < old->file_count; i++) {
        if (new_file_of[i] == NO_FILE && !lost++) first_lost = i;
        related = related || new_file_of[i] != NO_FILE || has_namesake(job, old->files[i].path);
    }
    if (!related)
        return FAIL(error, ERROR_INPUT,
                    "--reuse: this job has none of the files of %s, such as %s; name the old files as well as the new",
                    old->folder.text, old->files[0].path);
    if (lost)
        observer_note(observer, "reuse: %s of the old job changed or left out; the first is %s",
                      quantity_of(lost, "file").text, old->files[first_lost].path);
    return true;
}

static int by_first(const void *a, const void *b) {
    const Range *x = a, *y = b;
    return (x->first > y->first) - (x->first < y->first);
}

bool old_places_find(const Job *old, const Job *job, const Observer *observer, Range *ranges, size_t *count,
                     Error *error) {
    *count = 0;
    if (old->options.masking != job->options.masking || old->all_vs_all != job->all_vs_all) return true;
    uint32_t *new_file_of = calloc(old->file_count, sizeof *new_file_of);
    bool *taken = calloc(job->file_count, sizeof *taken);
    bool ok = (new_file_of && taken) || FAIL_MEMORY(error);
    if (ok) match_files(old, old->queries.files, job, job->queries.files, new_file_of, taken);
    if (ok && !job->all_vs_all) match_files(old, old->targets.files, job, job->targets.files, new_file_of, taken);
    ok = ok && check_files(old, job, new_file_of, observer, error);
    for (uint32_t i = 0; ok && i < old->place_count; i++)
        *count += find_place(old, old->places[i].sequences, job, new_file_of, &ranges[*count]);
    qsort(ranges, *count, sizeof *ranges, by_first);
    free(new_file_of);
    free(taken);
    return ok;
}
