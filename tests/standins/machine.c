#include "tests/standins/machine.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A driver is global by nature. */
static FakeCard cards[MOST_CARDS] = {[0 ... MOST_CARDS - 1] = {.lock = PTHREAD_MUTEX_INITIALIZER}};
static _Thread_local int current = NO_CARD;
static atomic_long doomed_calls;

/* Numbers are runs of digits, whatever stands between them. */
static long number_in(const char *text, int index, long otherwise) {
    while (text && *(text += strcspn(text, "0123456789"))) {
        char *end;
        long number = strtol(text, &end, 10);
        if (!index--) return number;
        text = end;
    }
    return otherwise;
}

long machine_setting(const char *variable, int index, long otherwise) {
    return number_in(getenv(variable), index, otherwise);
}

void machine_capability(int ordinal, int *major, int *minor) {
    const char *list = getenv("STANDIN_CARDS");
    *major = (int)number_in(list ? list : "9.0", 2 * ordinal, 0);
    *minor = (int)number_in(list ? list : "9.0", 2 * ordinal + 1, 0);
}

int machine_card_count(void) {
    int count = 0, major, minor;
    while (count < MOST_CARDS && (machine_capability(count, &major, &minor), major)) count++;
    return count;
}

void machine_close_pocl(FakeCard *card) {
    if (card->pocl.context) card->pocl.driver->close(card->pocl.context);
    card->pocl = (Card){0};
}

FakeCard *machine_card(int ordinal) {
    REQUIRE(ordinal >= 0 && ordinal < machine_card_count(), "no such card, or this thread has selected none");
    return &cards[ordinal];
}

int machine_current(void) {
    return current;
}

void machine_select(int ordinal) {
    current = ordinal;
}

void machine_log(const char *what, int ordinal) {
    const char *path = getenv("STANDIN_LOG");
    if (!path) return;
    FILE *log = fopen(path, "a");
    REQUIRE(log && fprintf(log, "%s %d\n", what, ordinal) > 0 && fclose(log) == 0, "cannot write the log");
}

int machine_call(const char *function, int ordinal) {
    char name[64]; /* without a version such as _v2 */
    int length = snprintf(name, sizeof name, "%.*s", (int)strcspn(function, "_"), function);
    machine_log(name, ordinal);
    const char *doom = getenv("STANDIN_FAIL");
    if (!doom || strncmp(doom, name, (size_t)length) != 0 || doom[length] != ' ') return 0;
    if (++doomed_calls < number_in(doom, 0, 1)) return 0;
    machine_log("failed", ordinal);
    return (int)number_in(doom, 1, CUDA_ERROR_UNKNOWN);
}

void machine_abort(const char *complaint) {
    fprintf(stderr, "stand-in: %s\n", complaint);
    abort();
}
