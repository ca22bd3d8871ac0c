/* What a worker says. Under a client, standard error goes to the server and onto the task's web page, which loses it
 * all if it grows long, and every byte that is not ASCII counts sixfold. So: a few short lines, in ASCII. */
#ifndef KINDRED_WORKER_REPORT_H
#define KINDRED_WORKER_REPORT_H

#include "app/engine/engine.h"
#include "app/unit/result.h"
#include "app/worker/worker.h"
#include "boinc_glue/app/assignment.h"

void report_line(const char *format, ...) PRINTF_LIKE(1);

void report_devices(const Engine *engine, const Assignment *assignment);

/* The speed of this run, and what it asked of each GPU. */
void report_work(const Engine *engine, const Assignment *assignment, uint64_t cells, double seconds);

void report_result(const ResultInfo *info);

/* These two write to standard output, and return the exit code. */
int report_version(const Worker *worker);
int report_help(const Worker *worker);

#endif
