/* What the host and the GPU kernels agree on: sizes, and the structures that cross between them.
 * Like every file in this folder it is also compiled as CUDA and as OpenCL C, so it includes nothing. */
#ifndef KINDRED_DEVICE_SHAPES_H
#define KINDRED_DEVICE_SHAPES_H

/* Two letters follow the alphabet, and score badly against all. */
#define FILLER 25 /* pads rows and columns */
#define CLOSER 26 /* ends a target */
#define DEVICE_LETTERS 27
#define MATRIX_STRIDE 32 /* the bytes in a row of the device's matrix */

/* Scoring; see score.h. Eight lanes read 128 bytes of a profile at once, which no bank conflict slows, and their
 * profile fits the 32 KB of local memory that every OpenCL device has. */
#define LANE_COLUMNS 32
#define TEAM_LANES 8
#define PANEL_COLUMNS (TEAM_LANES * LANE_COLUMNS)
#define STEP_GRAIN 8 /* step counts are multiples of this, so that the row loop unrolls */
#define SCORE_STATE_WORDS (2 * LANE_COLUMNS + 5)

/* What one lane holds of a panel. A 16-bit kernel has two tracks, one in each half of its registers. */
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

/* Tracing; see trace.h. */
#define TRACE_LANES 32
#define TRACE_LANE_COLUMNS 8
#define TRACE_COLUMNS (TRACE_LANES * TRACE_LANE_COLUMNS)
#define TRACE_STATE_WORDS (2 * TRACE_LANE_COLUMNS + 5)

typedef struct {
    uint32_t rows, row_count, columns, column_count; /* in `residues` */
    uint32_t state, edges, moves, runs;              /* in the scratch memory, in words */
} TracePair;

#define TRACE_NEW 0
#define TRACE_SEEKING 1
#define TRACE_WALKING 2
#define TRACE_DONE 3

typedef struct {
    uint32_t phase, panel, step;
    uint32_t steps_run; /* in the last launch */
    int32_t score;
    uint32_t row, column; /* where the walk stands; in the end, where the path starts */
    uint32_t gap;         /* the gap that the walk is in, as a step of a run; 0 for none */
    uint32_t run_count, first_run;
    int32_t path_score; /* what the finished path adds up to, from the residues alone */
} TraceProgress;

typedef struct {
    uint32_t steps;
    uint32_t with_paths;
    uint32_t paths; /* in the scratch memory: a count of runs, then the finished pairs' runs */
    int32_t gap_first, gap_extend;
} TraceLaunch;

#endif
