#include "app/export/gather.h"

#include "app/export/scribe.h"
#include "kernels/base/array.h"
#include "kernels/base/parallel.h"

#include <stdlib.h>

enum { BATCH_PIECES = 4096, PORTION_HITS = 1024 };

/* Some whole records: one turn's work. */
typedef struct {
    const Piece *piece;
    Range queries;
    Cursor records;
    uint64_t hit_count;
} Portion;

typedef struct {
    Portion *items;
    size_t count, capacity;
} Portions;

typedef struct {
    Result result;
    Portions portions;
} Loaded;

typedef struct {
    const Request *request;
    Rosters rosters;
    Scribe *scribes;
    Piece *pieces; /* of this batch */
    Loaded *loaded;
    Portions portions;
    Stage stage;
} Gathering;

static bool portions_add(Portions *portions, Portion portion, Error *error) {
    if (!ARRAY_RESERVE(portions->items, portions->capacity, portions->count + 1)) return FAIL_MEMORY(error);
    portions->items[portions->count++] = portion;
    return true;
}

/* Skims the records for places to cut. That takes a small share of the time that their hits will. */
static bool divide_result(const Piece *piece, Loaded *loaded, HitList *scratch, Error *error) {
    Portion rest = {piece, piece->answered, loaded->result.records, piece->hit_count};
    while (rest.hit_count > PORTION_HITS && rest.queries.first < rest.queries.end) {
        Portion front = rest;
        uint64_t digest;
        hit_list_clear(scratch);
        while (scratch->count < PORTION_HITS && rest.queries.first < rest.queries.end)
            if (!record_take(&rest.records, rest.queries.first++, &digest, scratch, error)) return false;
        front.queries.end = rest.queries.first;
        front.records.left -= rest.records.left;
        front.hit_count = MIN(scratch->count, rest.hit_count);
        rest.hit_count -= front.hit_count;
        if (!portions_add(&loaded->portions, front, error)) return false;
    }
    return portions_add(&loaded->portions, rest, error);
}

static bool blame_result(const Request *request, const Piece *piece, Error *error) {
    if (error->kind != ERROR_DAMAGED) return false;
    return FAIL_IN(error, "while reading %s/results/%s", request->job.folder.text, hash_name(piece->name).text);
}

static bool read_result(const Request *request, const Piece *piece, Result *result, Error *error) {
    Path path;
    if (!job_path(request->job.folder.text, JOB_RESULTS, piece->name, &path, error)) return false;
    if (!result_read(result, path.text, error)) {
        Error cause = *error;
        return cause.kind == ERROR_DAMAGED &&
               FAIL(error, ERROR_DAMAGED, "%.900s; 'kindred run' computes it again", cause.message);
    }
    const ResultInfo *info = &result->info;
    return (hash_equal(info->unit, piece->name) && info->answered.first == piece->answered.first &&
            info->answered.end == piece->answered.end) ||
           FAIL(error, ERROR_DAMAGED, "%s changed during the export", path.text);
}

static bool load_piece(void *context, size_t index, unsigned thread, Error *error) {
    Gathering *gathering = context;
    const Request *request = gathering->request;
    Piece *piece = &gathering->pieces[index];
    Loaded *loaded = &gathering->loaded[index];
    if (!piece_has_result(piece)) return true;
    if (!request_step(request, thread, gathering->stage, error)) return false;
    if (!read_result(request, piece, &loaded->result, error)) {
        piece->state = LINK_DAMAGED;
        return request->options->partial && error->kind == ERROR_DAMAGED;
    }
    /* Once here, so that not every thread that takes a portion loads them. */
    const uint32_t *roster;
    if (piece->hit_count && (!rosters_get(&gathering->rosters, piece->unit->query_place, &roster, error) ||
                             !rosters_get(&gathering->rosters, piece->unit->target_place, &roster, error)))
        return false;
    return divide_result(piece, loaded, &gathering->scribes[thread].hits, error) || blame_result(request, piece, error);
}

static bool take_portion(void *context, size_t index, unsigned thread, Error *error) {
    Gathering *gathering = context;
    const Portion *portion = &gathering->portions.items[index];
    Stage stage = gathering->stage;
    stage.done += (double)portion->hit_count;
    return request_step(gathering->request, thread, stage, error) &&
           (scribe_take(&gathering->scribes[thread], portion->piece->unit, portion->queries, portion->records, error) ||
            blame_result(gathering->request, portion->piece, error));
}

/* Lines the batch's portions up, and turns each one's count of hits into that of the hits before it. */
static bool list_portions(Gathering *gathering, size_t piece_count, uint64_t *hit_count, Error *error) {
    gathering->portions.count = 0;
    for (const Loaded *loaded = gathering->loaded; loaded < gathering->loaded + piece_count; loaded++) {
        for (size_t i = 0; i < loaded->portions.count; i++) {
            Portion portion = loaded->portions.items[i];
            portion.hit_count = *hit_count;
            *hit_count += loaded->portions.items[i].hit_count;
            if (!portions_add(&gathering->portions, portion, error)) return false;
        }
    }
    return true;
}

static bool gather_batch(Gathering *gathering, size_t piece_count, Error *error) {
    unsigned threads = gathering->request->threads;
    uint64_t hit_count = 0;
    bool ok = parallel_for(threads, piece_count, load_piece, gathering, error) &&
              list_portions(gathering, piece_count, &hit_count, error) &&
              parallel_for(threads, gathering->portions.count, take_portion, gathering, error);
    gathering->stage.done += (double)hit_count;
    rosters_trim(&gathering->rosters, gathering->request->budget.rosters);
    for (Loaded *loaded = gathering->loaded; loaded < gathering->loaded + piece_count; loaded++) {
        result_free(&loaded->result);
        free(loaded->portions.items);
        *loaded = (Loaded){0};
    }
    return ok;
}

/* The result, and the rosters that it may need and the piece before it, if any, did not. */
static uint64_t memory_for(const Job *job, const Piece *piece, const Piece *before) {
    const JobUnit *unit = piece->unit;
    uint64_t size = piece->file_size;
    if (!before || before->unit->query_place != unit->query_place) size += roster_size(job, unit->query_place);
    if (!before || before->unit->target_place != unit->target_place) size += roster_size(job, unit->target_place);
    return size;
}

/* As many as fit in memory, but at least one. */
static size_t batch_length(const Request *request, const Piece *pieces, size_t left) {
    size_t count = 1;
    for (uint64_t size = memory_for(&request->job, pieces, NULL); count < MIN(left, BATCH_PIECES); count++) {
        size += memory_for(&request->job, &pieces[count], &pieces[count - 1]);
        if (size > request->budget.results) break;
    }
    return count;
}

bool gather_rows(const Request *request, Survey *survey, Sorter *sorter, Error *error) {
    Gathering gathering = {.request = request,
                           .scribes = calloc(request->threads, sizeof(Scribe)),
                           .loaded = calloc(BATCH_PIECES, sizeof(Loaded)),
                           .stage = {.name = "reading results", .unit = "hits"}};
    bool ok = rosters_open(&gathering.rosters, &request->job, error) &&
              ((gathering.scribes && gathering.loaded) || FAIL_MEMORY(error));
    for (unsigned i = 0; ok && i < request->threads; i++)
        gathering.scribes[i] = scribe_start(request, &gathering.rosters, sorter, i);
    for (size_t i = 0; i < survey->count; i++) gathering.stage.total += (double)survey->pieces[i].hit_count;

    for (size_t first = 0, count; ok && first < survey->count; first += count) {
        gathering.pieces = survey->pieces + first;
        count = batch_length(request, gathering.pieces, survey->count - first);
        ok = gather_batch(&gathering, count, error);
    }
    for (unsigned i = 0; gathering.scribes && i < request->threads; i++) scribe_free(&gathering.scribes[i]);
    rosters_close(&gathering.rosters);
    free(gathering.scribes);
    free(gathering.loaded);
    free(gathering.portions.items);
    return ok;
}
