#include "app/sequence/encode.h"

/* One more than the code, so that 0 can stand for every other byte. */
#define LETTER(upper, code) [upper] = (code) + 1, [(upper) - 'A' + 'a'] = (code) + 1

static const uint8_t CODE_PLUS_ONE[256] = {
    LETTER('A', 0),  LETTER('R', 1),  LETTER('N', 2),  LETTER('D', 3),  LETTER('C', 4),  LETTER('Q', 5),
    LETTER('E', 6),  LETTER('G', 7),  LETTER('H', 8),  LETTER('I', 9),  LETTER('L', 10), LETTER('K', 11),
    LETTER('M', 12), LETTER('F', 13), LETTER('P', 14), LETTER('S', 15), LETTER('T', 16), LETTER('W', 17),
    LETTER('Y', 18), LETTER('V', 19), LETTER('B', 20), LETTER('J', 21), LETTER('Z', 22), LETTER('X', 23),
    LETTER('U', 4),  LETTER('O', 23), ['*'] = 24 + 1,
};

size_t sequence_encode(const char *letters, size_t length, uint8_t *residues) {
    for (size_t i = 0; i < length; i++) {
        uint8_t code_plus_one = CODE_PLUS_ONE[(uint8_t)letters[i]];
        if (!code_plus_one) return i;
        residues[i] = (uint8_t)(code_plus_one - 1);
    }
    return length;
}
