/* The one interface between the engine and any hardware. Every back end gives the same answers, bit for bit. */
#ifndef KINDRED_KERNELS_BACKEND_H
#define KINDRED_KERNELS_BACKEND_H

#include "kernels/base/gate.h"
#include "kernels/hits.h"

typedef struct {
    uint32_t index;       /* which of the back end's devices */
    const char *vendor;   /* OpenCL: BOINC's gpu_type, and `index` counts that vendor's GPUs; NULL counts all devices */
    const char *variant;  /* forces a SIMD level or a kernel variant; NULL takes the best */
    unsigned threads;     /* CPU only; 0 means 1 */
    uint64_t host_memory; /* CPU only: the most that its threads may use together, in bytes; 0 for no limit */
    const char *library_folder; /* where to look for a DLL that we ship, before our own module's folder; may be NULL */
    const char
        *cache_folder; /* where a GPU keeps what saves its next start time (gpu/cache.h); NULL for the user's own */
    bool optional;     /* for the engine: if it cannot be opened, the other devices go on without it */
    Gate gate;
} DeviceOptions;

typedef struct {
    char name[128];
    char variant[16];
    char driver[64]; /* the version that a GPU's driver gives, for reports; empty if there is none */
    bool is_gpu;
    uint64_t memory_bytes; /* video memory; 0 for a CPU */
} DeviceInfo;

/* What is known of a query once it is scored against all of its targets. */
typedef struct {
    uint64_t digest; /* see digest.h */
    uint32_t hit_count;
} Summary;

typedef struct Backend Backend;

/* An open device. Each back end's own state starts with this. One thread at a time may use it, not always the same. */
typedef struct {
    const Backend *backend;
    DeviceInfo info;
    bool walks_paths; /* `align` itself adds up every path, and leaves it empty if its hit's score is wrong */
    /* A device may have several modes of scoring, and choose one for each batch. So that tests reach them all, the
     * caller may set `forced_mode` from 1 to `mode_count` before `score`. Both are otherwise 0. */
    uint32_t mode_count, forced_mode;
    bool must_reload;   /* the caller sets it, so that the next `load` drops what is kept of a database (see Search) */
    double timed_speed; /* cells a second under a bound, if `open` knows that from a trial; or 0 */
    /* Set by `load`: */
    uint32_t batch_limit; /* the most queries that one `score` takes; at least 1 */
    uint32_t batch_grain; /* the query residues under which a batch wastes much of the device */
    /* Kept by GPUs since `open`, for reports: */
    double longest_launch; /* in seconds */
    uint64_t memory_used;  /* the most video memory held, in bytes */
} Device;

/* After a failure other than ERROR_STOPPED, the only call left is `close`. After ERROR_STOPPED, `load` works too. */
struct Backend {
    const char *name;

    /* How many devices there are; at least 1. Fails with the reason, in one line, where there is none. */
    bool (*count)(uint32_t *count, Error *error);

    /* Looks at a device without setting it up. For one that cannot be used it fills what it knows and fails. */
    bool (*describe)(const DeviceOptions *options, DeviceInfo *info, Error *error);

    bool (*open)(const DeviceOptions *options, Device **device, Error *error);

    /* Starts on a search, which must stay unchanged until the next `load` or `close`. */
    bool (*load)(Device *device, const Search *search, Error *error);

    /* Scores a batch of queries against all of their targets, and fills a summary for each. A score is exact, or is the
     * bound of a pair that cannot be a hit (see Search). The device keeps the scores until the next `score`. */
    bool (*score)(Device *device, Range queries, Summary *summaries, Error *error);

    /* Appends the hits of some queries of the last batch, without paths, ordered by query and then by target. */
    bool (*list_hits)(Device *device, Range queries, HitList *hits, Error *error);

    /* Copies the scores of one query of the last batch: scores[t] for each of its targets t. */
    bool (*read_scores)(Device *device, uint32_t query, int32_t *scores, Error *error);

    /* Gives every hit in the list the path of the tie rule, on the residues and in the window that the hit names. A hit
     * has its exact score of at least 1, or else a score of 0: it then gets its exact score, and a path only if that
     * reaches its `least`. Memory stays bounded however long the sequences are. */
    bool (*align)(Device *device, HitList *hits, Error *error);

    /* Releases everything. NULL is allowed. */
    void (*close)(Device *device);
};

/* The summary of a query from its scores, laid out as `read_scores` gives them. */
Summary summary_of_scores(const Search *search, uint32_t query, const int32_t *scores);

#endif
