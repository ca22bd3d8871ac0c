#!/usr/bin/env bash
# A GPU's speed, beside CUDASW++4.0 on the same card. Scoring is timed from the first upload to the last exact score,
# and the peer by its own timer, which also starts with its database in host memory.
#   CUDASW, CUDASW_MAKEDB  the peer's programs `align` and `makedb`
#   CUDASW_OPTIONS         its choice of kernels (default: --dpx)

# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"
read -ra PEER_OPTIONS <<<"${CUDASW_OPTIONS---dpx}"

DEVICES=$("$KINDRED" devices)
if ! grep -E '^cuda .*: usable' <<<"$DEVICES"; then
    skip gpu.sh "there is no usable CUDA card"
    exit 0
fi
[[ -n ${CUDASW:-} && -n ${CUDASW_MAKEDB:-} ]] || skip "ratios to CUDASW++4.0" "CUDASW and CUDASW_MAKEDB are not set"

# lengths WORKLOAD FROM TO: prints the path of a file with those of its proteins.
lengths() {
    awk -v from="$2" -v to="$3" 'BEGIN { RS = "\n>" } { sub(/^>/, ""); letters = $0; sub(/^[^\n]*/, "", letters)
        gsub(/\n/, "", letters); if (length(letters) >= from && length(letters) <= to) print ">" $0 }' \
        "$(workload "$1")" >"$WORK/$1-$2-$3.faa"
    echo "$WORK/$1-$2-$3.faa"
}

# plan_scoring QUERIES DATABASE [OPTION]...: a job in which no pair is a hit, so that nothing is aligned.
plan_scoring() {
    rm -rf "$WORK/job"
    "$KINDRED" plan -q "$1" -d "$2" --job "$WORK/job" --masking none --min-score 1000000 "${@:3}" &>"$WORK/stderr"
}

# score BACKEND [VARIANT]: sets TCUPS and DETAILS for the planned job.
score() {
    local digest launch variant
    BENCH_RUNS=1 measure env ${2:+"KINDRED_GPU_VARIANT=$2"} "$BUILD/tests/engine_speed" "$WORK/job" "$1"
    read -r TCUPS launch digest variant < <(awk '{ for (i = 1; i < NF; i += 2) is[$i] = $(i + 1)
        print is["TCUPS"], is["launch_ms"], is["digest"], is["variant"] }' "$WORK/stdout")
    DETAILS="$variant, launches up to $launch ms, digest $digest"
}

# peer QUERIES DATABASE OPTION...: sets PEER_SECONDS and PEER_TCUPS, or fails if there is no peer.
peer() {
    [[ -n ${CUDASW:-} && -n ${CUDASW_MAKEDB:-} ]] || return 1
    [[ -d $2.peer ]] || { mkdir "$2.peer" && "$CUDASW_MAKEDB" "$2" "$2.peer/db" >/dev/null; } || exit
    BENCH_RUNS=1 measure "$CUDASW" --query "$1" --db "$2.peer/db" --verbose "${PEER_OPTIONS[@]}" "${@:3}" || exit
    read -r PEER_SECONDS PEER_TCUPS < <(awk '/^Total time/ { printf "%.2f %.3f\n", $3, $5 / 1000 }' "$WORK/stdout")
}

median() {
    printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"
}

# against_peer WHAT QUERIES DATABASE TARGET RUNS: the two programs take turns, and each one's median counts.
against_peer() {
    local ours=() theirs=() run
    plan_scoring "$2" "$3"
    for ((run = 0; run < $5; run++)); do
        score cuda
        ours+=("$TCUPS")
        if peer "$2" "$3"; then theirs+=("$PEER_TCUPS"); fi
    done
    TCUPS=$(median "${ours[@]}")
    report "$1, scoring" "$TCUPS TCUPS (${ours[*]}; $DETAILS)"
    ((${#theirs[@]})) || return 0
    PEER_TCUPS=$(median "${theirs[@]}")
    report "  over CUDASW++4.0's $PEER_TCUPS TCUPS" "$(calculate "$TCUPS / $PEER_TCUPS")x (${theirs[*]})" "$4"
}

# whole WHAT TARGET OPTION...
whole() {
    BENCH_RUNS=1 measure "$KINDRED" search --backend cuda -o "$WORK/hits.tsv" "${@:3}"
    report "$1" "$WALL_SECONDS s, $(wc -l <"$WORK/hits.tsv") hits" "$2"
}

QUERY=$(workload QUERY)
DB22=$(workload DBx22)
against_peer "QUERY x DBx22" "$QUERY" "$DB22" "1.65x" 1
PEER_TIME=${PEER_SECONDS:+"under the peer's $PEER_SECONDS s of scoring"}
for variant in half2 wide; do
    score cuda $variant
    report "  with the $variant kernel" "$TCUPS TCUPS ($DETAILS)"
done
if grep -qE '^opencl +0 .*: usable' <<<"$DEVICES"; then
    score opencl
    report "  through OpenCL" "$TCUPS TCUPS, $(calculate "100 * $CPU_SECONDS / $WALL_SECONDS" %.1f)% of a core ($DETAILS)"
else
    skip "OpenCL" "there is no usable device"
fi
for scheme in "BLOSUM80 10 1" "BLOSUM45 13 3"; do
    read -r matrix open extend <<<"$scheme"
    plan_scoring "$QUERY" "$DB22" --matrix "$matrix" --gapopen "$open" --gapextend "$extend"
    score cuda
    report "  with $matrix $open/$extend" "$TCUPS TCUPS ($DETAILS)"
done

whole "QUERY x DBx22, whole process" "$PEER_TIME" -q "$QUERY" -d "$DB22" --masking none
whole "  with default masking" "$PEER_TIME" -q "$QUERY" -d "$DB22"
whole "DB all-vs-all, whole process" "15 s" -q "$(workload DB)" --masking none

against_peer "Proteins under 100 residues" "$(lengths QUERY 1 99)" "$(lengths DBx22 1 99)" "1x" 5
against_peer "Proteins over 2,000 residues" "$(lengths QUERY 2001 100000)" "$(lengths DBx22 2001 100000)" "1x" 3
awk '/^>/ { records++ } records == 1' "$(lengths QUERY 400 500)" >"$WORK/one.faa"
against_peer "One query of $(residues "$WORK/one.faa") residues x DBx22" "$WORK/one.faa" "$DB22" "1x" 5
if peer "$WORK/one.faa" "$DB22" --uploadFull; then
    report "  over its $PEER_TCUPS TCUPS with its upload left out" "$(calculate "$TCUPS / $PEER_TCUPS")x"
fi
