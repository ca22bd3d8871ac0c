#!/usr/bin/env bash
# The CPU's speed, always as a whole `kindred search` with alignments and without masking: each SIMD level on one core,
# a peer on the same core, and threads against as many separate processes.
#   PARASAIL       the peer (default: parasail_aligner)
#   BENCH_THREADS  how many threads and processes to compare (default: all cores)

# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"
PARASAIL=${PARASAIL:-parasail_aligner}
THREADS=${BENCH_THREADS:-$(nproc)}

# search QUERIES OUTPUT OPTION...
search() {
    "$KINDRED" search -q "$1" -d "$DB" -o "$2" --masking none --backend cpu "${@:3}"
}

# Given any standard input, even an empty one, parasail takes it for a third sequence file. It scores only, and its
# cost of opening a gap includes the first extension.
peer() {
    "$PARASAIL" -a sw_striped_profile_sat -x -t 1 -m blosum62 -o 12 -e 1 -q "$QUERY50" -f "$DB" -g "$WORK/peer.csv" <&-
}

report_speed() {
    report "$1" "$(calculate "$CELLS / $CPU_SECONDS / 1e9" %.1f) GCUPS ($CPU_SECONDS s of CPU, $WALL_SECONDS s of wall time)"
}

# compare FASTER SLOWER TARGET
compare() {
    if [[ -n ${seconds[$1]:-} && -n ${seconds[$2]:-} ]]; then
        report "$1 over $2" "$(calculate "${seconds[$2]} / ${seconds[$1]}")x" "$3"
    else
        skip "$1 over $2" "both must run here"
    fi
}

one_core() {
    local level
    printf '>probe\nMKVLEF\n' >"$WORK/probe.faa"
    for level in sse2 avx2 avx512 neon; do
        if ! DB=$WORK/probe.faa search "$WORK/probe.faa" "$WORK/probe.tsv" --simd "$level" 2>"$WORK/why"; then
            grep -q "cannot run the SIMD level" "$WORK/why" || { cat "$WORK/why" >&2 && return 1; }
            skip "$level" "this processor lacks it"
            continue
        fi
        measure search "$QUERY50" "$WORK/$level.tsv" --simd "$level" --threads 1
        seconds[$level]=$CPU_SECONDS
        report_speed "QUERY's first 50 x DB, one core, $level"
        [[ -e $WORK/first.tsv ]] || cp "$WORK/$level.tsv" "$WORK/first.tsv"
        cmp "$WORK/first.tsv" "$WORK/$level.tsv"
    done
    if command -v "$PARASAIL" >/dev/null; then
        measure peer
        seconds[parasail]=$CPU_SECONDS
        report_speed "QUERY's first 50 x DB, one core, parasail"
    else
        skip parasail "no program $PARASAIL; install parasail or set PARASAIL"
    fi
    compare avx2 parasail 2.5x
    compare avx512 avx2 "over 1x"
}

processes() {
    local started=() process
    for process in $(seq "$THREADS"); do
        search "$1" "$WORK/process-$process.tsv" --threads 1 &
        started+=($!)
    done
    for process in "${started[@]}"; do wait "$process" || return; done
}

# Every process does the whole search, so together they show what the cores give when they share nothing.
all_cores() {
    local queries alone apart together
    queries=$(workload QUERY)
    BENCH_RUNS=1 measure search "$queries" "$WORK/alone.tsv" --threads 1
    alone=$WALL_SECONDS
    BENCH_RUNS=1 measure processes "$queries"
    apart=$(calculate "$THREADS * $alone / $WALL_SECONDS")
    measure search "$queries" "$WORK/together.tsv" --threads "$THREADS"
    together=$(calculate "$alone / $WALL_SECONDS")
    cmp "$WORK/alone.tsv" "$WORK/together.tsv"
    report "QUERY x DB, $THREADS threads" \
        "$(calculate "$(residues "$queries") * $(residues "$DB") / $WALL_SECONDS / 1e9" %.1f) GCUPS ($WALL_SECONDS s)"
    report "speed-up of $THREADS threads, and of $THREADS processes" "${together}x, ${apart}x"
    report "the threads' share of the processes' speed-up" "$(calculate "100 * $together / $apart" %.0f)%" 85%
}

DB=$(workload DB)
QUERY50=$(workload QUERY50)
CELLS=$(($(residues "$QUERY50") * $(residues "$DB")))
declare -A seconds
one_core
if ((THREADS > 1)); then all_cores; else skip "threads against processes" "there is one core"; fi
