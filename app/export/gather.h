/* Reads a job's results, a batch at a time, and shares their records out among the threads. */
#ifndef KINDRED_EXPORT_GATHER_H
#define KINDRED_EXPORT_GATHER_H

#include "app/export/sorter.h"
#include "app/export/survey.h"

/* Adds the rows of all the pieces to the sorter. For a partial export, a result that fails its checksum is left out,
 * and its piece is marked as damaged. */
bool gather_rows(const Request *request, Survey *survey, Sorter *sorter, Error *error);

#endif
