/* The manifest's format, as job.h declares it. */
#include "app/job/job.h"

#include "app/unit/frame.h"

#include <stdlib.h>
#include <string.h>

static const Format MANIFEST_FORMAT = {"job manifest", "KINDRJOB", JOB_VERSION};

/* The least bytes that each takes in the file. */
enum { FILE_SIZE = 25, REF_SIZE = 44, UNIT_SIZE = 41 };

/* An E-value is stored as its IEEE 754 bits. */
typedef union {
    double value;
    uint64_t bits;
} Real;

enum { MATRIX_NAME_SIZE = 16 };

/* The bits of the byte that ends the options. */
enum { HAS_COPIES = 1, HAS_DATABASE = 2, IS_TRANSLATED = 4, KNOWN_FLAGS = 7 };

static void put_text(Bytes *file, const char *text) {
    size_t size = strlen(text) + 1;
    bytes_put_u32(file, (uint32_t)size);
    bytes_put(file, text, size);
}

static bool take_text(Cursor *body, const char **text) {
    uint32_t size = cursor_u32(body);
    *text = (const char *)cursor_take(body, size);
    return *text && size && memchr(*text, 0, size) == *text + size - 1;
}

static void put_options(Bytes *file, const Job *job) {
    const JobOptions *options = &job->options;
    const Scoring *scoring = &options->scheme.scoring;
    char name[MATRIX_NAME_SIZE] = "";
    snprintf(name, sizeof name, "%s", options->scheme.matrix);
    bytes_put(file, name, sizeof name);
    bytes_put_u32(file, (uint32_t)scoring->gap_open);
    bytes_put_u32(file, (uint32_t)scoring->gap_extend);
    bytes_put_u64(file, (Real){options->cutoff.evalue}.bits);
    bytes_put_u32(file, (uint32_t)options->cutoff.min_score);
    bytes_put_u8(file, (uint8_t)options->masking);
    bytes_put_u64(file, options->threshold_residues);
    if (job->version == 1) return;
    for (size_t row = 0; row < ALPHABET_SIZE; row++) bytes_put(file, scoring->matrix[row], row + 1);
    bytes_put_u32(file, options->max_hsps);
    bytes_put_u8(file, (uint8_t)((job->has_copies ? HAS_COPIES : 0) | (job->database.folder ? HAS_DATABASE : 0) |
                                 (job_is_translated(job) ? IS_TRANSLATED : 0)));
    if (job->database.folder) {
        put_text(file, job->database.folder);
        bytes_put_u64(file, job->database.store);
        bytes_put_u8(file, job->database.has_copies);
    }
    if (job_is_translated(job)) {
        bytes_put_u8(file, (uint8_t)options->translation.genetic_code);
        bytes_put_u8(file, (uint8_t)options->translation.strand);
        bytes_put_u32(file, job->dna_count);
        bytes_put_u64(file, job->dna_bases);
    }
}

static bool take_translation(Cursor *body, Job *job) {
    Translation *translation = &job->options.translation;
    translation->genetic_code = cursor_u8(body);
    translation->strand = (Strand)cursor_u8(body);
    job->dna_count = cursor_u32(body);
    job->dna_bases = cursor_u64(body);
    return translation->genetic_code && translation->strand <= STRAND_MINUS && job->options.max_hsps == MAX_HSPS;
}

static bool take_flagged(Cursor *body, Job *job) {
    uint8_t flags = cursor_u8(body);
    job->has_copies = flags & HAS_COPIES;
    if (flags & HAS_DATABASE) {
        if (!take_text(body, &job->database.folder)) return false;
        job->database.store = cursor_u64(body);
        job->database.has_copies = cursor_u8(body);
    }
    return !(flags & ~KNOWN_FLAGS) && (!(flags & IS_TRANSLATED) || take_translation(body, job));
}

static bool take_scoring(Cursor *body, Scoring *scoring) {
    bool ok = scoring->gap_open >= 1 && scoring->gap_open <= MAX_GAP_OPEN && scoring->gap_extend >= 1 &&
              scoring->gap_extend <= MAX_GAP_EXTEND;
    for (int a = 0; a < ALPHABET_SIZE; a++) {
        for (int b = 0; b <= a; b++) {
            scoring->matrix[a][b] = scoring->matrix[b][a] = (int8_t)cursor_u8(body);
            ok &= abs(scoring->matrix[a][b]) <= MAX_MATRIX_MAGNITUDE;
        }
    }
    return ok;
}

static bool take_options(Cursor *body, Job *job) {
    JobOptions *options = &job->options;
    const char *matrix = (const char *)cursor_take(body, MATRIX_NAME_SIZE);
    if (!matrix || matrix[MATRIX_NAME_SIZE - 1]) return false;
    Scoring scoring = {.gap_open = (int32_t)cursor_u32(body)};
    scoring.gap_extend = (int32_t)cursor_u32(body);
    options->cutoff.evalue = (Real){.bits = cursor_u64(body)}.value;
    options->cutoff.min_score = (int32_t)cursor_u32(body);
    options->masking = (Masking)cursor_u8(body);
    options->threshold_residues = cursor_u64(body);
    options->max_hsps = 1;
    Error unknown;
    if (job->version == 1) {
        if (!scheme_find(matrix, scoring.gap_open, scoring.gap_extend, &options->scheme, &unknown)) return false;
    } else {
        if (!take_scoring(body, &scoring)) return false;
        options->scheme = scheme_of(&scoring);
        options->max_hsps = cursor_u32(body);
        if (!take_flagged(body, job)) return false;
    }
    return options->masking <= MASKING_NONE && options->threshold_residues > 0 && options->max_hsps - 1 < MAX_HSPS &&
           (options->cutoff.min_score > 0 || (options->cutoff.evalue > 0 && options->scheme.has_statistics));
}

static void put_file(Bytes *file, const JobFile *source) {
    bytes_put_u32(file, range_size(source->sequences));
    bytes_put_u64(file, source->residues);
    bytes_put_u64(file, source->content);
    put_text(file, source->path);
}

/* Reads a count of sequences, which follow those before *next. */
static bool take_sequences(Cursor *body, uint32_t *next, Range *sequences) {
    uint32_t count = cursor_u32(body);
    if (!count || count > JOB_MAX_SEQUENCES - *next) return false;
    *sequences = (Range){*next, *next + count};
    *next += count;
    return true;
}

static bool take_file(Cursor *body, uint32_t *next, JobFile *source) {
    if (!take_sequences(body, next, &source->sequences)) return false;
    source->residues = cursor_u64(body);
    source->content = cursor_u64(body);
    return take_text(body, &source->path) && source->residues;
}

static void put_ref(Bytes *file, uint32_t version, const BlockRef *ref) {
    if (version > 1) {
        bytes_put_u32(file, ref->sequences.first);
        bytes_put_u32(file, ref->count);
    }
    bytes_put_u32(file, range_size(ref->sequences));
    bytes_put_u32(file, ref->residues);
    bytes_put_u32(file, ref->block_bytes);
    bytes_put(file, ref->block.bytes, HASH_SIZE);
    bytes_put(file, ref->order.bytes, HASH_SIZE);
}

static bool take_ref(Cursor *body, uint32_t version, uint32_t *next, BlockRef *ref) {
    if (version > 1) {
        uint32_t first = cursor_u32(body);
        if (first < *next || first > JOB_MAX_SEQUENCES) return false;
        *next = first;
        ref->count = cursor_u32(body);
    }
    if (!take_sequences(body, next, &ref->sequences)) return false;
    if (version == 1) ref->count = range_size(ref->sequences);
    ref->residues = cursor_u32(body);
    ref->block_bytes = cursor_u32(body);
    ref->block = cursor_hash(body);
    ref->order = cursor_hash(body);
    return ref->count && ref->count <= range_size(ref->sequences) && range_size(ref->sequences) <= MAX_SET_SEQUENCES;
}

static void put_unit(Bytes *file, const JobUnit *unit) {
    bytes_put(file, unit->name.bytes, HASH_SIZE);
    bytes_put_u32(file, unit->query_ref);
    bytes_put_u32(file, unit->target_ref);
    bytes_put_u32(file, unit->queries.first);
    bytes_put_u32(file, unit->queries.end);
    bytes_put_u64(file, unit->cells);
    bytes_put_u8(file, unit->repeat);
}

static bool range_holds(Range range, uint32_t value) {
    return value >= range.first && value < range.end;
}

static bool take_unit(Cursor *body, const Job *job, JobUnit *unit) {
    unit->name = cursor_hash(body);
    unit->query_ref = cursor_u32(body);
    unit->target_ref = cursor_u32(body);
    unit->queries.first = cursor_u32(body);
    unit->queries.end = cursor_u32(body);
    unit->cells = cursor_u64(body);
    unit->repeat = cursor_u8(body);
    return range_holds(job->queries.refs, unit->query_ref) && range_holds(job->targets.refs, unit->target_ref) &&
           unit->queries.first < unit->queries.end && unit->queries.end <= job->refs[unit->query_ref].count;
}

static Hash name_of(const Bytes *file) {
    return cursor_hash(&(Cursor){file->data + file->size - HASH_SIZE, HASH_SIZE, false});
}

void manifest_put_tables(Bytes *file, const Job *job) {
    bytes_put_u64(file, job->store);
    bytes_put_u32(file, job->file_count);
    bytes_put_u32(file, job->ref_count);
    bytes_put_u32(file, (uint32_t)job->unit_count);
    bytes_put_u32(file, job->queries.files.end);
    bytes_put_u32(file, job->queries.refs.end);
    for (uint32_t i = 0; i < job->file_count; i++) put_file(file, &job->files[i]);
    for (uint32_t i = 0; i < job->ref_count; i++) put_ref(file, job->version, &job->refs[i]);
    for (size_t i = 0; i < job->unit_count; i++) put_unit(file, &job->units[i]);
}

bool manifest_format(Job *job, Error *error) {
    Bytes *file = &job->manifest;
    file->size = 0;
    frame_begin(file, &MANIFEST_FORMAT, job->version);
    put_options(file, job);
    manifest_put_tables(file, job);
    frame_end(file);
    if (file->failed) return FAIL_MEMORY(error);
    job->name = name_of(file);
    return true;
}

static bool take_counts(Cursor *body, Job *job) {
    job->store = cursor_u64(body);
    job->file_count = cursor_u32(body);
    job->ref_count = cursor_u32(body);
    job->unit_count = cursor_u32(body);
    job->queries.files.end = cursor_u32(body);
    job->queries.refs.end = cursor_u32(body);
    job->all_vs_all = job->queries.files.end == job->file_count;
    job->targets.files = (Range){job->all_vs_all ? 0 : job->queries.files.end, job->file_count};
    job->targets.refs = (Range){job->all_vs_all ? 0 : job->queries.refs.end, job->ref_count};
    return job->file_count && job->file_count <= body->left / FILE_SIZE && job->ref_count &&
           job->ref_count <= body->left / REF_SIZE && job->unit_count <= body->left / UNIT_SIZE &&
           job->queries.files.end <= job->file_count && job->queries.refs.end <= job->ref_count;
}

/* Works out a side's sequences and residues from its files, and checks that its blocks hold those. */
static bool complete_side(const Job *job, JobSide *side) {
    if (side->files.first >= side->files.end || side->refs.first >= side->refs.end) return false;
    manifest_total_side(job, side);
    Range held = {job->refs[side->refs.first].sequences.first, job->refs[side->refs.end - 1].sequences.end};
    return held.first >= side->sequences.first && held.end <= side->sequences.end &&
           (job->has_copies || job_distinct(job, side) == range_size(side->sequences));
}

static bool take_tables(Cursor *body, Job *job) {
    for (uint32_t i = 0, next = 0; i < job->file_count; i++)
        if (!take_file(body, &next, &job->files[i])) return false;
    for (uint32_t i = 0, next = 0; i < job->ref_count; i++)
        if (!take_ref(body, job->version, &next, &job->refs[i])) return false;
    if (!complete_side(job, &job->queries) || !complete_side(job, &job->targets)) return false;
    for (size_t i = 0; i < job->unit_count; i++)
        if (!take_unit(body, job, &job->units[i])) return false;
    return !body->failed && !body->left;
}

bool manifest_fail_contradiction(Error *error) {
    return FAIL(error, ERROR_DAMAGED, "the manifest contradicts itself");
}

bool manifest_take_tables(Cursor *body, Job *job, Error *error) {
    if (!take_counts(body, job)) return manifest_fail_contradiction(error);
    job->files = calloc(job->file_count, sizeof *job->files);
    job->refs = calloc(job->ref_count, sizeof *job->refs);
    job->units = calloc(job->unit_count + 1, sizeof *job->units);
    if (!job->files || !job->refs || !job->units) return FAIL_MEMORY(error);
    return take_tables(body, job) || manifest_fail_contradiction(error);
}

bool manifest_parse(Job *job, Error *error) {
    Cursor body;
    if (!frame_open(&MANIFEST_FORMAT, job->manifest.data, job->manifest.size, &body, error)) return false;
    job->version = frame_version(job->manifest.data);
    job->name = name_of(&job->manifest);
    if (!take_options(&body, job)) return manifest_fail_contradiction(error);
    bool needs_two_sides = job->database.folder || job_is_translated(job);
    return manifest_take_tables(&body, job, error) &&
           ((job->unit_count && !(job->all_vs_all && needs_two_sides)) || manifest_fail_contradiction(error));
}

void manifest_total_side(const Job *job, JobSide *side) {
    side->sequences =
        (Range){job->files[side->files.first].sequences.first, job->files[side->files.end - 1].sequences.end};
    side->residues = 0;
    for (uint32_t i = side->files.first; i < side->files.end; i++) side->residues += job->files[i].residues;
}
