#include "kernels/gpu/shelves.h"

#include "kernels/base/array.h"

#include <stdlib.h>

/* Every pass over a chunk costs a few idle steps and a new profile, which long chunks hide. Short ones make more
 * shelves of a small set, and need less scratch memory. */
enum { LONG_CHUNK = 3072, SHORT_CHUNK = 256 };

/* The targets that are not yet shelved. As the set is sorted, the first that fits a gap is the longest that does. */
typedef struct {
    const SequenceSet *set;
    uint32_t *skip; /* from a shelved target, towards the next that is not */
    uint64_t rows;  /* of all that are left */
} Stock;

/* Fillers go before a target, so that its closers make up one whole grain. */
static uint32_t rows_of(const SequenceSet *set, uint32_t target) {
    return (DIVIDE_UP(sequence_at(set, target).length, STEP_GRAIN) + 1) * STEP_GRAIN;
}

static uint32_t stock_next(Stock *stock, uint32_t target) {
    for (; stock->skip[target] != target; target = stock->skip[target])
        stock->skip[target] = stock->skip[stock->skip[target]];
    return target;
}

/* The longest target left, from `first` on, that fits `room`; the set's count if there is none. */
static uint32_t stock_fitting(Stock *stock, uint32_t first, uint32_t room) {
    uint32_t end = stock->set->count;
    first = stock_next(stock, first);
    if (first == end || rows_of(stock->set, first) <= room) return first;
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if (rows_of(stock->set, middle) <= room)
            end = middle;
        else
            first = middle + 1;
    }
    return stock_next(stock, first);
}

static bool add_shelf(Shelves *shelves, Stock *stock, uint32_t rows, uint32_t *column, Error *error) {
    uint32_t teams = shelves->teams.per_group, lag = TEAM_DEPTH(shelves->teams.lanes) - 1;
    if (!ARRAY_RESERVE(shelves->shelves, shelves->capacity, shelves->count + 1) ||
        !ARRAY_RESERVE(shelves->chunk_columns, shelves->chunk_capacity, (shelves->count + 1) * teams))
        return FAIL_MEMORY(error);
    Shelf shelf = {shelves->text_size, DIVIDE_UP(rows + lag, STEP_GRAIN) * STEP_GRAIN};
    uint32_t room = shelf.steps - lag;
    for (uint32_t team = 0; team < teams; team++) {
        shelves->chunk_columns[shelves->count * teams + team] = *column;
        uint32_t used = 0, target = shelves->targets.first;
        while ((target = stock_fitting(stock, target, room - used)) < shelves->targets.end) {
            TargetPlace *place = &shelves->places[target];
            used += rows_of(stock->set, target);
            place->text = shelf.text + team * shelf.steps + used - STEP_GRAIN - place->length;
            place->column = (*column)++;
            stock->skip[target] = target + 1;
        }
        stock->rows -= used;
    }
    shelves->shelves[shelves->count++] = shelf;
    shelves->text_size += teams * shelf.steps;
    shelves->longest = MAX(shelves->longest, shelf.steps);
    shelves->steps += shelf.steps;
    return true;
}

bool shelves_plan(Shelves *shelves, const SequenceSet *targets, uint32_t first, uint32_t base, Teams teams,
                  Error *error) {
    Stock stock = {targets, calloc((size_t)targets->count + 1, sizeof *stock.skip), 0};
    bool ok =
        (stock.skip && ARRAY_RESERVE(shelves->places, shelves->place_capacity, targets->count)) || FAIL_MEMORY(error);
    for (uint32_t target = first; ok && target < targets->count; target++) {
        uint32_t length = sequence_at(targets, target).length;
        shelves->places[target] = (TargetPlace){base + targets->starts[target], length, 0, 0, length_class(length)};
        stock.skip[target + 1] = target + 1;
        stock.rows += rows_of(targets, target);
    }
    if (ok) stock.skip[first] = first;

    shelves->targets = (Range){first, targets->count};
    shelves->teams = teams;
    shelves->count = shelves->longest = 0;
    shelves->steps = 0;
    shelves->text_size = TEAM_DEPTH(teams.lanes); /* lanes that lag read fillers before the first chunk */
    /* Enough chunks for every team of the device, where the set is large enough for that. */
    uint64_t chunks = (uint64_t)teams.per_group * teams.groups, rounds = DIVIDE_UP(stock.rows, chunks * LONG_CHUNK);
    uint64_t usual = ok ? MAX(DIVIDE_UP(stock.rows, chunks * MAX(rounds, 1)), SHORT_CHUNK) : 0;
    for (uint32_t column = 0; ok && stock.rows;) {
        uint32_t longest = rows_of(targets, stock_next(&stock, first));
        uint32_t rows = (uint32_t)MIN(usual, DIVIDE_UP(stock.rows, teams.per_group));
        /* A whole number of the longest target wastes little, even when no shorter one is left to fill the gaps. */
        ok = add_shelf(shelves, &stock, DIVIDE_UP(rows, longest) * longest, &column, error);
    }
    shelves->text_size += TEAM_DEPTH(teams.lanes); /* and all lanes read ahead */
    free(stock.skip);
    return ok;
}

void shelves_free(Shelves *shelves) {
    free(shelves->shelves);
    free(shelves->chunk_columns);
    free(shelves->places);
    *shelves = (Shelves){0};
}
