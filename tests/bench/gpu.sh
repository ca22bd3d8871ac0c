#!/usr/bin/env bash
# A GPU's speed, beside CUDASW++4.0 and MMseqs2-GPU on the same card. Scoring is timed from the first upload to the last
# exact score, and CUDASW++4.0 by its own timer, which also starts with its database in host memory.
#   tests/bench/gpu.sh [PART]...  scoring, variants, schemes, whole, bound, titin, extremes, one_query; by default all
#   CUDASW, CUDASW_MAKEDB  that peer's programs `align` and `makedb`
#   CUDASW_OPTIONS         its choice of kernels (default: --dpx)
#   MMSEQS                 the program `mmseqs`, built with CUDA
#   PROTEOMES              a folder of FASTA files, for a small and biased all-vs-all search
# shellcheck disable=SC2317 # parts are called by their names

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

# plan_job OPTION...: sets BOUND to the planned bound's width. Copies count as proteins of their own.
plan_job() {
    rm -rf "$WORK/job"
    "$KINDRED" plan --job "$WORK/job" --duplicates keep "$@" &>"$WORK/plan" || { cat "$WORK/plan" >&2 && false; }
    BOUND=$(sed -n 's/^bound: \([48]\) columns.*/bound of \1/p' "$WORK/plan")
}

# score BACKEND [VARIANT]: sets TCUPS, ENGINE_SECONDS (with the alignments) and DETAILS for the planned job.
score() {
    local launch variant
    BENCH_RUNS=1 measure env ${2:+"KINDRED_GPU_VARIANT=$2"} "$BUILD/tests/engine_speed" "$WORK/job" "$1"
    read -r TCUPS ENGINE_SECONDS launch variant < <(awk '{ for (i = 1; i < NF; i += 2) is[$i] = $(i + 1)
        print is["TCUPS"], is["seconds"], is["launch_ms"], is["variant"] }' "$WORK/stdout")
    DETAILS="$variant, ${BOUND:-no bound}, $ENGINE_SECONDS s with alignments, launches up to $launch ms"
}

# peer QUERIES DATABASE OPTION...: sets PEER_TCUPS, or fails if there is no peer.
peer() {
    [[ -n ${CUDASW:-} && -n ${CUDASW_MAKEDB:-} ]] || return 1
    [[ -d $2.peer ]] || { mkdir "$2.peer" && "$CUDASW_MAKEDB" "$2" "$2.peer/db" >/dev/null; } || exit
    BENCH_RUNS=1 measure "$CUDASW" --query "$1" --db "$2.peer/db" --verbose "${PEER_OPTIONS[@]}" "${@:3}" || exit
    PEER_TCUPS=$(awk '/^Total time/ { printf "%.3f\n", $5 / 1000 }' "$WORK/stdout")
}

median() {
    printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"
}

# against_peer WHAT QUERIES DATABASE TARGET RUNS: the two programs take turns, and each one's median counts.
against_peer() {
    local ours=() theirs=() run
    plan_job -q "$2" -d "$3" --masking none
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

# pairs_in TABLE: lists its pairs of names once each.
pairs_in() {
    cut -f 1,2 "$1" | sort -u
}

# whole WHAT TARGET OPTION...: leaves the pairs in $WORK/pairs.
whole() {
    measure "$KINDRED" search --backend cuda --duplicates keep -o "$WORK/hits.tsv" "${@:3}"
    pairs_in "$WORK/hits.tsv" >"$WORK/pairs"
    report "$1" "$WALL_SECONDS s, $(wc -l <"$WORK/pairs") pairs" "$2"
}

# repeated WHAT QUERIES MASKING: sets TCUPS, of a search through the library whose set of DBx22 is on the card.
repeated() {
    local later first hits
    BENCH_RUNS=1 measure "$BUILD/tests/library_speed" "$2" "$DB22" cuda "$3"
    read -r _ TCUPS _ later _ first _ hits <"$WORK/stdout"
    report "$1" "$TCUPS TCUPS ($later ms with its $hits alignments; $first ms the first time)"
}

part_scoring() {
    against_peer "QUERY x DBx22" "$QUERY" "$DB22" "11.5 TCUPS, 2.9x" 1
    plan_job -q "$QUERY" -d "$DB22"
    score cuda
    report "  with default masking" "$TCUPS TCUPS ($DETAILS)"
    plan_job -q "$QUERY" -d "$DB22" --masking none -e 1e-40
    score cuda
    report "  with -e 1e-40" "$TCUPS TCUPS ($DETAILS)"
    plan_job -q "$QUERY" -d "$DB22" --masking none --bound off
    score cuda
    report "  with --bound off" "$TCUPS TCUPS ($DETAILS)"
}

part_variants() {
    plan_job -q "$QUERY" -d "$DB22" --masking none
    score cuda half2
    report "QUERY x DBx22 with the half2 kernel" "$TCUPS TCUPS ($DETAILS)" "10 TCUPS"
    score cuda wide
    report "  with the wide kernel" "$TCUPS TCUPS ($DETAILS)"
    if ! grep -qE '^opencl +0 .*: usable' <<<"$DEVICES"; then
        skip "OpenCL" "there is no usable device"
        return
    fi
    BENCH_RUNS=1 measure "$KINDRED" search --backend opencl -q "$(workload QUERY50)" -o "$WORK/hits.tsv"
    report "  OpenCL's first start" "$WALL_SECONDS s"
    score opencl
    report "  through OpenCL, from its second start on" \
        "$TCUPS TCUPS, $(calculate "100 * $CPU_SECONDS / $WALL_SECONDS" %.1f)% of a core with start-up and reading ($DETAILS)" "4 TCUPS"
}

part_schemes() {
    local scheme matrix open extend
    for scheme in "BLOSUM80 10 1" "BLOSUM45 13 3"; do
        read -r matrix open extend <<<"$scheme"
        plan_job -q "$QUERY" -d "$DB22" --masking none --matrix "$matrix" --gapopen "$open" --gapextend "$extend"
        score cuda
        report "QUERY x DBx22 with $matrix $open/$extend" "$TCUPS TCUPS ($DETAILS)"
    done
}

# MMseqs2 gets its database prepared beforehand. It would cut names at a '|', so both programs get names without one.
part_whole() {
    local query=$WORK/named-query.faa database=$WORK/named-db.faa ours
    whole "DB all-vs-all, FASTA to alignments" "" -q "$(workload DB)"
    tr '|' _ <"$QUERY" >"$query"
    tr '|' _ <"$DB22" >"$database"
    whole "QUERY x DBx22, FASTA to alignments" "6.5 s" -q "$query" -d "$database"
    ours=$WALL_SECONDS
    if [[ -z ${MMSEQS:-} ]]; then
        skip "the ratio to MMseqs2-GPU" "MMSEQS is not set"
        return
    fi
    "$MMSEQS" createdb "$database" "$WORK/mmseqs-db" >/dev/null
    "$MMSEQS" makepaddedseqdb "$WORK/mmseqs-db" "$WORK/mmseqs-padded" >/dev/null
    measure "$MMSEQS" easy-search "$query" "$WORK/mmseqs-padded" "$WORK/mmseqs.tsv" "$WORK/mmseqs-tmp" --gpu 1
    pairs_in "$WORK/mmseqs.tsv" >"$WORK/mmseqs-pairs"
    report "  MMseqs2-GPU's $WALL_SECONDS s over ours" "$(calculate "$WALL_SECONDS / $ours")x"
    report "  its pairs" "$(wc -l <"$WORK/mmseqs-pairs"), of which we report $(comm -12 "$WORK"/{mmseqs-,}pairs | wc -l)"
}

# against_no_bound WHAT OPTION...: from the first upload to the last alignment, the median of 3.
against_no_bound() {
    local bound seconds medians=() chosen
    for bound in off auto; do
        plan_job "${@:2}" --bound "$bound"
        seconds=()
        for _ in 1 2 3; do
            score cuda
            seconds+=("$ENGINE_SECONDS")
        done
        medians+=("$(median "${seconds[@]}")")
    done
    chosen="${medians[1]} s with ${BOUND:-no bound}, ${medians[0]} s with --bound off"
    report "$1" "$(calculate "${medians[0]} / ${medians[1]}")x ($chosen)" "1x"
}

part_bound() {
    local file files=()
    against_no_bound "QUERY x DB at -e 10" -q "$QUERY" -d "$(workload DB)" -e 10 --masking none
    against_no_bound "  with default masking" -q "$QUERY" -d "$(workload DB)" -e 10
    if [[ -z ${PROTEOMES:-} ]]; then
        skip "the proteomes" "PROTEOMES is not set"
        return
    fi
    for file in "$PROTEOMES"/*.fa*; do files+=(-q "$file"); done
    against_no_bound "The proteomes all-vs-all" "${files[@]}" --masking none
    against_no_bound "  with default masking" "${files[@]}"
}

# Real proteins end to end stand for titin, which DB lacks.
part_titin() {
    local core
    awk '!/^>/ && length(letters) < 35000 { letters = letters $0 } END { print ">titin\n" substr(letters, 1, 35000) }' \
        "$(workload DB)" >"$WORK/titin.faa"
    measure "$KINDRED" search -q "$WORK/titin.faa" --masking none -o "$WORK/hits.tsv" --backend cpu --threads 1
    core=$WALL_SECONDS
    measure "$KINDRED" search -q "$WORK/titin.faa" --masking none -o "$WORK/hits.tsv" --backend cuda
    report "One pair of 35,000 residues, whole process" "$WALL_SECONDS s" "one core's $core s"
}

part_extremes() {
    against_peer "Proteins under 100 residues" "$(lengths QUERY 1 99)" "$(lengths DBx22 1 99)" "1x" 3
    against_peer "Proteins over 2,000 residues" "$(lengths QUERY 2001 100000)" "$(lengths DBx22 2001 100000)" "1x" 3
}

# Both programs have their databases prepared beforehand. Only ours goes on to align its hits.
part_one_query() {
    local one=$WORK/one.faa ours resident=
    awk '/^>/ { records++ } records == 1' "$(lengths QUERY 400 500)" >"$one"
    against_peer "One query of $(residues "$one") residues x DBx22" "$one" "$DB22" "1x" 3

    "$KINDRED" makedb -d "$DB22" -o "$WORK/prepared" --duplicates keep &>"$WORK/makedb" || { cat "$WORK/makedb" >&2 && false; }
    whole "  the whole command, on a prepared database" "" -q "$one" -d "$WORK/prepared"
    ours=$WALL_SECONDS
    if peer "$one" "$DB22" --uploadFull; then
        resident=$PEER_TCUPS
        measure "$CUDASW" --query "$one" --db "$DB22.peer/db" "${PEER_OPTIONS[@]}"
        report "    CUDASW++4.0's $WALL_SECONDS s over ours" "$(calculate "$WALL_SECONDS / $ours")x" "1x"
    fi

    repeated "  again and again through the library" "$one" none
    if [[ $resident ]]; then
        report "    over its $resident TCUPS with its database on the card" "$(calculate "$TCUPS / $resident")x" "1x"
    fi
    repeated "    with default masking" "$one" tantan
}

QUERY=$(workload QUERY)
DB22=$(workload DBx22)
(($#)) || set -- scoring variants schemes whole bound titin extremes one_query
for part; do "part_$part"; done
