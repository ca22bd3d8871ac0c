/* The suite that every back end must pass: named cases that compare devices with the reference. The tests run it, and
 * `kindred benchmark` runs its quick form on users' machines. */
#ifndef KINDRED_CONFORMANCE_CONFORMANCE_H
#define KINDRED_CONFORMANCE_CONFORMANCE_H

#include "kernels/backend.h"

/* Quick costs the reference about two seconds of one core, and full about eight minutes. */
typedef enum { CONFORMANCE_QUICK, CONFORMANCE_FULL } ConformanceSize;

typedef struct {
    const Backend *backend;
    DeviceOptions options; /* the suite sets the gate */
} ConformanceSubject;

typedef struct Conformance Conformance;

/* Opens every subject. They stay open through all cases, and each answer of the reference serves them all. */
bool conformance_open(const ConformanceSubject *subjects, size_t count, ConformanceSize size, uint64_t seed,
                      Conformance **suite, Error *error);

size_t conformance_case_count(void);
const char *conformance_case_name(size_t index);

/* The error names the subject and the first pair that differs. A case's input depends only on the size and the seed. */
bool conformance_run(Conformance *suite, size_t index, Error *error);

/* NULL is allowed. */
void conformance_close(Conformance *suite);

#endif
