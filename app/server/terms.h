/* What a task asks of a volunteer's machine, and what it earns. All follows from its cells. */
#ifndef KINDRED_SERVER_TERMS_H
#define KINDRED_SERVER_TERMS_H

#include "boinc_glue/server/batch.h"

/* create_work takes one estimate and one credit for a whole call. So sizes are rounded to classes 2% apart. */
int terms_size_class(uint64_t cells);

WorkTerms terms_of_class(int size_class, double deadline_days, int priority);

#endif
