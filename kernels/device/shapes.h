/* What the host and the GPU kernels agree on: sizes, and the structures that cross between them.
 * Like every file in this folder it is also compiled as CUDA and as OpenCL C, so it includes nothing. */
#ifndef KINDRED_DEVICE_SHAPES_H
#define KINDRED_DEVICE_SHAPES_H

/* Two letters follow the alphabet, and score badly against all. */
#define PADDING 25   /* pads rows and columns */
#define SEPARATOR 26 /* ends a target */
#define DEVICE_LETTERS 27
#define GROUP_FILLER 23  /* X, which fills a query up to whole groups of the bound */
#define MATRIX_STRIDE 32 /* the bytes in a row of the device's matrix */

/* Scoring; see score.h. A panel's profile fits the 32 KB of local memory that every OpenCL device has. Any eight
 * neighbouring lanes read 128 bytes of it at once, which no bank conflict slows. */
#define PANEL_COLUMNS 256
#ifndef SMALL_SUBWARP
#define SMALL_SUBWARP                                                                                                  \
    8 /* lanes: does the most cells a second. OpenCL also tries twice as many, with half the registers */
#endif
#define LARGE_SUBWARP 32 /* gets through one pair the soonest */
#define MOST_LANE_COLUMNS (PANEL_COLUMNS / SMALL_SUBWARP)
#define STEP_GRAIN 8 /* step counts are multiples of this, so that the row loop unrolls */
#define SCORE_STATE_WORDS (2 * MOST_LANE_COLUMNS + 7)

/* The rows that a sub-warp works on at once: each lane is two rows behind the one on its left. */
#define SUBWARP_DEPTH(lanes) (2 * (lanes))

/* A 16-bit kernel has a score in each half of a register. In a small sub-warp, each half has queries of its own. A
 * large sub-warp is for few queries, so it is "folded": the two halves of a register are the two half-lanes of one
 * query, and a panel has twice the columns. */
#define SUBWARP_IS_FOLDED(lanes, halves) ((lanes) == LARGE_SUBWARP && (halves) == 2)

/* What one lane holds of a panel, for each half of its registers. */
typedef struct {
    uint32_t start[2];   /* in `residues` */
    uint32_t columns[2]; /* 0 where the half is empty */
    uint32_t scores[2];  /* where the query's row of scores starts */
    uint32_t continues;  /* set in each half whose query goes on from the lane before */
} PanelLane;

/* Some neighbouring panels against one target batch, which has a chunk of the stream for each sub-warp of a group. */
typedef struct {
    uint32_t stream, steps; /* where the first chunk starts, and the length of each */
    uint32_t first_chunk;
    uint32_t first_panel, end_panel;
} Pass;

/* A group's whole share of a batch. */
typedef struct {
    uint32_t first_pass, end_pass;
    uint32_t edges, edge_stride; /* its scratch memory, and each sub-warp's part of that, in pairs of words */
    uint32_t share;              /* of a launch's steps that it runs, in parts of WHOLE_SHARE */
} GroupPlan;

#define WHOLE_SHARE 1024U

typedef struct {
    uint32_t steps, resume;
    uint32_t subwarp_lanes;
    int32_t gap_first, gap_extend; /* the cost of a gap's first residue, and of each further one */
} ScoreLaunch;

/* Where a target stands on the device. */
typedef struct {
    uint32_t start, length; /* in `residues` */
    uint32_t stream;        /* in the target stream */
    uint32_t column;        /* in each row of scores */
    uint32_t length_class;
} TargetPlace;

/* Reading a segment of a row of scores; see rows.h. */
typedef struct {
    uint32_t scores; /* where the row starts */
    uint32_t first_target, end_target;
    uint32_t thresholds;    /* where the thresholds of the query's length class start */
    uint32_t list;          /* where its part of a list starts */
    uint32_t start, length; /* of the query, in `residues` */
} RowRequest;

typedef struct {
    uint32_t digest_low, digest_high;
    uint32_t hits, unsettled;
} RowSummary;

typedef struct {
    uint32_t target;
    int32_t score;
} ScoreEntry;

/* A score is unsettled, and the pair kernel must compute it again, if it may have saturated or is a bound that passes.
 */
typedef struct {
    uint32_t first;          /* of the requests or targets */
    int32_t ceiling;         /* scores from here up are unsettled */
    uint32_t bounded;        /* and so are those that reach their thresholds */
    uint32_t list_unsettled; /* list those, as pairs, in place of the hits */
} RowLaunch;

/* Tracing; see trace.h and sweep.h. */
#define TRACE_LANES 32
#define TRACE_GROUPS_PER_UNIT 16 /* enough to keep a unit busy while some of them walk */
#define TRACE_LANE_COLUMNS 8
#define TRACE_COLUMNS (TRACE_LANES * TRACE_LANE_COLUMNS)
#define GRAIN_CELLS (STEP_GRAIN * TRACE_LANE_COLUMNS)
#define TRACE_STATE_WORDS (2 * TRACE_LANE_COLUMNS + 5)
#define TRACE_SLACK 64 /* rows of gaps that a traceback through a panel can take without computing more moves */
#define TRACE_KEPT_STEPS (TRACE_COLUMNS + TRACE_LANES + TRACE_SLACK + 2 * STEP_GRAIN)

/* The scratch memory, in words. It starts with what all groups share: */
#define TRACE_PAIRS_TAKEN 0
#define TRACE_OPS_GIVEN 1
#define TRACE_PATHS 2
/* Each group's own part holds its lanes' registers, then for paths the moves and CIGAR operations, then the edges. */
#define TRACE_MOVES (TRACE_STATE_WORDS * TRACE_LANES)
#define TRACE_OPS (TRACE_MOVES + TRACE_KEPT_STEPS * TRACE_LANES)
#define TRACE_MOST_OPS(column_count) (2 * (column_count))

typedef struct {
    uint32_t rows, row_count, columns, column_count; /* in `residues` */
    uint32_t query_is_rows;
    int32_t least;  /* with paths: the least score that gets one */
    uint32_t place; /* of its result or, without paths, of its score */
} TracePair;

typedef struct {
    int32_t score;        /* of the best cell */
    int32_t path_score;   /* what the path adds up to, from the residues alone */
    uint32_t row, column; /* where the traceback stands; in the end, the path's start in query and target */
    uint32_t first_op, op_count;
} TraceResult;

#define TRACE_FORWARD 0
#define TRACE_BACKWARD 1
#define TRACE_DONE 2

/* Where a group stands. */
typedef struct {
    uint32_t scratch;   /* where its own part starts */
    uint32_t steps_run; /* in the last launch */
    uint32_t pair, phase, panel, step;
    uint32_t gap; /* the CIGAR kind of the gap that the traceback is in; 0 for none */
    TraceResult result;
} TraceProgress;

typedef struct {
    uint32_t steps;
    uint32_t first_free, pair_count; /* the pairs that no group starts with */
    uint32_t with_paths;
    int32_t gap_first, gap_extend;
    int32_t grain_cells; /* GRAIN_CELLS: as a constant factor it would be a shift, on the unit that maxima keep busy */
} TraceLaunch;

#endif
