#include "app/export/rosters.h"

#include "app/job/order.h"

#include <stdlib.h>

bool rosters_open(Rosters *rosters, const Job *job, Error *error) {
    *rosters = (Rosters){.job = job, .of_place = calloc(job->place_count, sizeof *rosters->of_place)};
    return rosters->of_place || FAIL_MEMORY(error);
}

void rosters_close(Rosters *rosters) {
    rosters_trim(rosters, 0);
    free(rosters->of_place);
}

bool rosters_get(Rosters *rosters, uint32_t place, const uint32_t **roster, Error *error) {
    uint32_t *known = atomic_load(&rosters->of_place[place]);
    if ((*roster = known)) return true;
    size_t size = roster_size(rosters->job, place);
    uint32_t *fresh = malloc(size);
    if (!fresh) return FAIL_MEMORY(error);
    bool ok = job_read_order(rosters->job, place, fresh, error);
    if (ok && atomic_compare_exchange_strong(&rosters->of_place[place], &known, fresh))
        atomic_fetch_add(&rosters->bytes, size);
    else
        free(fresh);
    *roster = atomic_load(&rosters->of_place[place]);
    return ok;
}

void rosters_trim(Rosters *rosters, size_t limit) {
    if (rosters->bytes <= limit) return;
    for (uint32_t place = 0; place < rosters->job->place_count; place++)
        free(atomic_exchange(&rosters->of_place[place], NULL));
    rosters->bytes = 0;
}
