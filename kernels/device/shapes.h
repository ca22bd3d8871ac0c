/* What the host and the GPU kernels agree on: sizes, and the structures that cross between them.
 * Like every file in this folder it is also compiled as CUDA and as OpenCL C, so it includes nothing. */
#ifndef KINDRED_DEVICE_SHAPES_H
#define KINDRED_DEVICE_SHAPES_H

/* Two letters follow the alphabet, and score badly against all. */
#define FILLER 25 /* pads rows and columns */
#define CLOSER 26 /* ends a target */
#define DEVICE_LETTERS 27
#define MATRIX_STRIDE 32 /* the bytes in a row of the device's matrix */

/* Scoring; see score.h. A panel's profile fits the 32 KB of local memory that every OpenCL device has. Any eight
 * neighbouring lanes read 128 bytes of it at once, which no bank conflict slows. */
#define PANEL_COLUMNS 256
#define SMALL_TEAM 8  /* lanes: does the most cells a second */
#define LARGE_TEAM 32 /* gets through one pair the soonest */
#define MOST_LANE_COLUMNS (PANEL_COLUMNS / SMALL_TEAM)
#define STEP_GRAIN 8 /* step counts are multiples of this, so that the row loop unrolls */
#define SCORE_STATE_WORDS (2 * MOST_LANE_COLUMNS + 7)

/* A lane works on two strands of columns, the second a row behind the first, so a team has this many rows in work. */
#define TEAM_DEPTH(lanes) (2 * (lanes))

/* A 16-bit kernel has two tracks, one in each half of its registers, and each with queries of its own. Large teams are
 * for few queries, so there it is folded: the tracks are the strands, and a panel has twice the columns. */
#define TEAM_IS_FOLDED(lanes, tracks) ((lanes) == LARGE_TEAM && (tracks) == 2)

/* What one lane holds of a panel. */
typedef struct {
    uint32_t start[2];   /* in `residues` */
    uint32_t columns[2]; /* 0 where the track is empty */
    uint32_t scores[2];  /* where the query's row of scores starts */
    uint32_t continues;  /* all bits of each track whose query goes on from the lane before */
} PanelLane;

/* A run of panels against one shelf, which is a chunk of the text for each team of a group. */
typedef struct {
    uint32_t text, steps; /* where the first chunk starts, and the length of each */
    uint32_t first_chunk;
    uint32_t first_panel, end_panel;
} Pass;

/* A group's whole share of a batch. */
typedef struct {
    uint32_t first_pass, end_pass;
    uint32_t edges, edge_stride; /* its scratch memory, and each team's part of that, in pairs of words */
} Slot;

typedef struct {
    uint32_t steps, resume;
    uint32_t team_lanes;
    int32_t gap_first, gap_extend; /* the cost of a gap's first residue, and of each further one */
} ScoreLaunch;

/* Where a target stands on the device. */
typedef struct {
    uint32_t start, length; /* in `residues` */
    uint32_t text;          /* in the text */
    uint32_t column;        /* in each row of scores */
    uint32_t length_class;
} TargetPlace;

/* Reading rows of scores; see rows.h. */
typedef struct {
    uint32_t scores; /* where the row starts */
    uint32_t first_target;
    uint32_t floors; /* where the floors of the query's length class start */
    uint32_t list;   /* where its part of a list starts */
} RowRequest;

typedef struct {
    uint32_t digest_low, digest_high;
    uint32_t hits, saturated;
} RowSummary;

typedef struct {
    uint32_t at; /* a target in a list, a place in the scores for a patch */
    int32_t score;
} ScoreEntry;

typedef struct {
    uint32_t first, end;     /* of the requests, targets or patches */
    uint32_t target_count;   /* of the whole search */
    int32_t saturation;      /* scores from here up may be too low */
    uint32_t list_saturated; /* list those in place of the hits */
} RowLaunch;

/* Tracing; see trace.h and sweep.h. */
#define TRACE_LANES 32
#define TRACE_GROUPS_PER_UNIT 16 /* enough to keep a unit busy while some of them walk */
#define TRACE_LANE_COLUMNS 8
#define TRACE_COLUMNS (TRACE_LANES * TRACE_LANE_COLUMNS)
#define TRACE_STATE_WORDS (2 * TRACE_LANE_COLUMNS + 5)
#define TRACE_SLACK 64 /* rows of gaps that a walk through a panel can take without computing more moves */
#define TRACE_KEPT_STEPS (TRACE_COLUMNS + TRACE_LANES + TRACE_SLACK + 2 * STEP_GRAIN)

/* The scratch memory, in words. It starts with what all groups share: */
#define TRACE_PAIRS_TAKEN 0
#define TRACE_RUNS_GIVEN 1
#define TRACE_PATHS 2
/* Each group's own part holds its lanes' registers, the moves, the runs and then the edges. */
#define TRACE_MOVES (TRACE_STATE_WORDS * TRACE_LANES)
#define TRACE_RUNS (TRACE_MOVES + TRACE_KEPT_STEPS * TRACE_LANES)
#define TRACE_MOST_RUNS(column_count) (2 * (column_count))

typedef struct {
    uint32_t rows, row_count, columns, column_count; /* in `residues` */
    int32_t score;                                   /* of the path to find */
} TracePair;

typedef struct {
    int32_t score;        /* of the best cell */
    int32_t path_score;   /* what the path adds up to, from the residues alone */
    uint32_t row, column; /* where the walk stands; in the end, where the path starts */
    uint32_t first_run, run_count;
} TraceResult;

#define TRACE_SEEKING 0
#define TRACE_WALKING 1
#define TRACE_DONE 2

/* Where a group stands. */
typedef struct {
    uint32_t scratch;   /* where its own part starts */
    uint32_t steps_run; /* in the last launch */
    uint32_t pair, phase, panel, step;
    uint32_t gap; /* the gap that the walk is in, as a step of a run; 0 for none */
    TraceResult result;
} TraceProgress;

typedef struct {
    uint32_t steps;
    uint32_t first_free, pair_count; /* the pairs that no group starts with */
    uint32_t with_paths;
    int32_t gap_first, gap_extend;
} TraceLaunch;

#endif
