/* A result: which unit it answers, then a record for each query in block order. It holds nothing about the host. */
#ifndef KINDRED_UNIT_RESULT_H
#define KINDRED_UNIT_RESULT_H

#include "app/unit/hash.h"
#include "app/unit/record.h"

typedef struct {
    Hash unit;
    Range answered; /* the queries that have a record */
    bool cut;       /* it ended at the size limit, before the unit's last query */
    uint64_t hit_count;
} ResultInfo;

/* Starts as {0}. */
typedef struct {
    ResultInfo info;
    Cursor records; /* for record_take, once for each answered query */
    Bytes file;     /* the whole file */
} Result;

/* Takes over `file`, also on failure, and checks its frame and checksum, but not the records. */
bool result_parse(Result *result, Bytes *file, Error *error);
bool result_read(Result *result, const char *path, Error *error);
void result_free(Result *result);

/* Reads only the few bytes that say what the result is: quick, and no proof that the rest is sound. */
bool result_peek(const char *path, ResultInfo *info, Error *error);

#endif
