/* The task's files, found by their logical names in the working folder, which BOINC calls the slot. */
#ifndef KINDRED_WORKER_SLOT_H
#define KINDRED_WORKER_SLOT_H

#include "app/unit/unit.h"
#include "boinc_glue/app/session.h"

/* Starts as {0}. */
typedef struct {
    Unit unit;
    Block query, target;
    Path result_path;
} Slot;

/* Reads and checks the unit and its blocks. */
bool slot_open(Slot *slot, Session *session, Error *error);

/* Whether an earlier run wrote this unit's whole result, and was stopped before it could tell the client. */
bool slot_has_result(const Slot *slot);

void slot_close(Slot *slot);

#endif
