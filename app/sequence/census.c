#include "app/sequence/census.h"

enum { LEAST_LETTERS = 20, COMMON_ONE_IN = 25 };

void census_add(Census *census, const char *letters, size_t length) {
    for (size_t i = 0; i < length; i++) census->counts[letters[i] & 31]++;
    census->total += length;
}

static uint64_t count_of(const Census *census, char letter) {
    return census->counts[letter & 31];
}

bool census_is_nucleotide(const Census *census) {
    uint64_t bases[4] = {count_of(census, 'A'), count_of(census, 'C'), count_of(census, 'G'),
                         count_of(census, 'T') + count_of(census, 'U')};
    uint64_t known = bases[0] + bases[1] + bases[2] + bases[3];
    int common = 0;
    for (int i = 0; i < 4; i++) common += bases[i] * COMMON_ONE_IN > known;
    return census->total >= LEAST_LETTERS && common >= 3 && 10 * (known + count_of(census, 'N')) >= 9 * census->total;
}
