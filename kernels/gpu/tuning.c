#include "kernels/gpu/tuning.h"

#include "kernels/base/array.h"
#include "kernels/base/random.h"
#include "kernels/gpu/gpu.h"
#include "kernels/gpu/state.h"

#include <stdlib.h>
#include <string.h>

/* The trial search. Its queries fill their panels, and it has a target for each sub-warp that any candidate runs. */
enum { QUERY_LENGTH = PANEL_COLUMNS, TARGET_LENGTH = 500, FEWEST_QUERIES = 2, MOST_TRIAL_QUERIES = 128, REPEATS = 3 };

static const double TRIAL_SECONDS = 0.015;
/* The share of the best time so far that a candidate must beat, so that noise changes nothing. */
static const double CLEARLY_FASTER = 0.97;

static const char CHOICE_ENTRY[] = "choice";

typedef struct {
    uint32_t candidate, groups_per_unit;
    double speed; /* in its trial, in cells a second; 0 if it had none */
} Choice;

typedef struct {
    const FoundGpu *found;
    Gate gate;
    Search search;
    uint8_t *residues;
    uint32_t query_starts[MOST_TRIAL_QUERIES + 1], *target_starts;
    /* Set by the first candidate: */
    uint32_t queries;
    uint64_t digest;
    /* The best so far: */
    Choice choice;
} Tuning;

static bool open_choice(const FoundGpu *found, Choice choice, bool on_trial, Gate gate, Device **device, Error *error) {
    Card card = found->candidates[choice.candidate];
    card.on_trial = on_trial;
    card.groups_per_unit = choice.groups_per_unit;
    DeviceInfo info = found->info;
    snprintf(info.variant, sizeof info.variant, "%s", card.variant->name);
    if (!found->open(found->finder, &found->cache, &card, error) ||
        !gpu_create(found->backend, &card, &info, gate, device, error))
        return false;
    (*device)->timed_speed = choice.speed;
    return true;
}

/* Random sequences, whose bounds stay far too low to pass. */
static bool make_search(Tuning *tuning, Error *error) {
    const Card *card = tuning->found->candidates;
    uint32_t targets = card->units * MAX(tuning->found->most_groups_per_unit, card->groups_per_unit) *
                       (card->group_size / SMALL_SUBWARP);
    size_t query_size = (size_t)MOST_TRIAL_QUERIES * QUERY_LENGTH, size = query_size + (size_t)targets * TARGET_LENGTH;
    tuning->residues = malloc(size);
    tuning->target_starts = calloc(targets + 1, sizeof *tuning->target_starts);
    if (!tuning->residues || !tuning->target_starts) return FAIL_MEMORY(error);
    Random random = {1};
    for (size_t i = 0; i < size; i++) tuning->residues[i] = (uint8_t)random_below(&random, ALPHABET_SIZE);
    for (uint32_t i = 0; i <= targets; i++) tuning->target_starts[i] = i * TARGET_LENGTH;
    for (uint32_t i = 0; i <= MOST_TRIAL_QUERIES; i++) tuning->query_starts[i] = i * QUERY_LENGTH;

    Search *search = &tuning->search;
    *search = (Search){.scoring = {.gap_open = 11, .gap_extend = 1},
                       .queries = {.residues = tuning->residues, tuning->query_starts, MOST_TRIAL_QUERIES},
                       .targets = {.residues = tuning->residues + query_size, tuning->target_starts, targets - 1},
                       .bound_columns = 4};
    for (int a = 0; a < ALPHABET_SIZE; a++)
        for (int b = 0; b < ALPHABET_SIZE; b++) search->scoring.matrix[a][b] = (int8_t)(a == b ? 4 : -1 - (a + b) % 4);
    for (int a = 0; a < LENGTH_CLASSES; a++)
        for (int b = 0; b < LENGTH_CLASSES; b++) search->thresholds.at[a][b] = BOUND_CEILING;
    return true;
}

static bool score_once(Device *device, uint32_t queries, double *seconds, uint64_t *digest, Error *error) {
    Summary summaries[MOST_TRIAL_QUERIES];
    if (!gpu_score(device, (Range){0, queries}, summaries, error)) return false;
    *seconds = ((const Gpu *)device)->scoring_seconds;
    *digest = 0;
    for (uint32_t i = 0; i < queries; i++) *digest += summaries[i].digest;
    return true;
}

/* The first candidate decides how many queries take long enough to time. */
static bool size_trial(Tuning *tuning, Device *device, Error *error) {
    uint32_t most = MIN(device->batch_limit, MOST_TRIAL_QUERIES);
    double seconds;
    for (tuning->queries = MIN(FEWEST_QUERIES, most);; tuning->queries *= 2) {
        if (!score_once(device, tuning->queries, &seconds, &tuning->digest, error)) return false;
        if (seconds >= TRIAL_SECONDS || 2 * tuning->queries > most) return true;
    }
}

static bool time_choice(Tuning *tuning, Choice choice, Device *device, Error *error) {
    gpu_set_groups_per_unit((Gpu *)device, choice.groups_per_unit);
    device->forced_mode = 1;
    if (!gpu_load(device, &tuning->search, error) || (!tuning->queries && !size_trial(tuning, device, error)))
        return false;
    if (device->batch_limit < tuning->queries)
        return FAIL(error, ERROR_DEVICE_MEMORY, "the GPU's memory has filled up");
    double best = 0;
    for (int run = 0; run < REPEATS; run++) {
        double seconds;
        uint64_t digest;
        if (!score_once(device, tuning->queries, &seconds, &digest, error)) return false;
        if (digest != tuning->digest) return FAIL(error, ERROR_MISCALCULATION, "two trials of the kernels disagree");
        best = run ? MIN(best, seconds) : seconds;
    }
    choice.speed = (double)search_cells(&tuning->search, (Range){0, tuning->queries}) / MAX(best, 1e-6);
    if (choice.speed * CLEARLY_FASTER > tuning->choice.speed) tuning->choice = choice;
    return true;
}

static bool try_candidate(Tuning *tuning, uint32_t candidate, Error *error) {
    const FoundGpu *found = tuning->found;
    Choice choice = {candidate, found->candidates[candidate].groups_per_unit, 0};
    Device *device = NULL;
    bool ok = gate_pass(&tuning->gate, error) && open_choice(found, choice, true, tuning->gate, &device, error) &&
              time_choice(tuning, choice, device, error);
    while (ok && (choice.groups_per_unit *= 2) <= found->most_groups_per_unit)
        ok = time_choice(tuning, choice, device, error);
    gpu_close(device);
    return ok;
}

static bool choose(const FoundGpu *found, Gate gate, Choice *choice, Error *error) {
    Tuning tuning = {.found = found, .gate = gate};
    bool ok = make_search(&tuning, error) && try_candidate(&tuning, 0, error);
    /* Any other failure may pass, and must not leave a slow choice behind for good. */
    for (uint32_t candidate = 1; ok && candidate < found->count; candidate++)
        ok = try_candidate(&tuning, candidate, error) || error->kind == ERROR_UNFIT_DEVICE ||
             error->kind == ERROR_MISCALCULATION;
    free(tuning.residues);
    free(tuning.target_starts);
    *choice = tuning.choice;
    return ok;
}

static bool recall(const FoundGpu *found, Choice *choice) {
    *choice = (Choice){0, found->candidates[0].groups_per_unit, 0};
    if (found->count == 1) return true;
    Bytes entry = {0};
    bool known = cache_read(&found->cache, CHOICE_ENTRY, &entry) && entry.size == sizeof *choice;
    if (known) memcpy(choice, entry.data, sizeof *choice);
    bytes_free(&entry);
    return known && choice->candidate < found->count && choice->groups_per_unit;
}

DeviceInfo tuning_describe(const FoundGpu *found) {
    DeviceInfo info = found->info;
    Choice choice;
    snprintf(info.variant, sizeof info.variant, "%s",
             recall(found, &choice) ? found->candidates[choice.candidate].variant->name : "not yet timed");
    return info;
}

bool tuning_open(const FoundGpu *found, Gate gate, Device **device, Error *error) {
    Choice choice;
    if (!recall(found, &choice)) {
        if (!choose(found, gate, &choice, error)) return false;
        cache_write(&found->cache, CHOICE_ENTRY, &choice, sizeof choice);
    }
    if (open_choice(found, choice, false, gate, device, error)) return true;
    if (error->kind != ERROR_UNFIT_DEVICE || !choice.candidate) return false;
    /* A compiler may fail on a kernel that the trial did not have. */
    choice = (Choice){0, choice.groups_per_unit, 0};
    cache_write(&found->cache, CHOICE_ENTRY, &choice, sizeof choice);
    return open_choice(found, choice, false, gate, device, error);
}
