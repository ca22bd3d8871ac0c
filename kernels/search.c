#include "kernels/search.h"

uint64_t search_cells(const Search *search, Range queries) {
    const SequenceSet *targets = &search->targets;
    uint64_t cells = 0;
    for (uint32_t query = queries.first; query < queries.end; query++) {
        uint32_t met = targets->starts[targets->count] - targets->starts[search_first_target(search, query)];
        cells += (uint64_t)sequence_at(&search->queries, query).length * met;
    }
    return cells;
}
