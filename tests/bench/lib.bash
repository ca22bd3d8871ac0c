# shellcheck shell=bash
# What the benchmark scripts share. They need only the built programs, so they also run on a machine without a compiler.
#   BUILD       the build folder (default: build/ of this checkout)
#   BENCH_DATA  a folder with QUERY.fasta.gz and DB.fasta.gz (default: those of Debian's mmseqs2-examples)
#   BENCH_RUNS  how often `measure` runs a command; the fastest run counts (default: 3)

set -euo pipefail
export LC_ALL=C

BENCH_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${BUILD:-$BENCH_ROOT/build}
BENCH_DATA=${BENCH_DATA:-/usr/share/doc/mmseqs2/example-data}
BENCH_RUNS=${BENCH_RUNS:-3}
export KINDRED=$BUILD/bin/kindred

# A scratch folder, removed at the end.
WORK=$(mktemp -d "${TMPDIR:-/tmp}/kindred-bench-XXXXXX")
trap 'rm -rf "$WORK"' EXIT

# skip WHAT WHY
skip() {
    echo "SKIP $1: $2"
}

# Prints the path of a plain FASTA file, made on first use: QUERY, QUERY50 (its first 50), DB, or DBxN (DB N times).
workload() {
    local file=$WORK/$1.faa copy
    if [[ ! -e $file ]]; then
        case $1 in
        QUERY | DB) gzip -dc "$BENCH_DATA/$1.fasta.gz" ;;
        QUERY50) awk '/^>/ { records++ } records <= 50' "$(workload QUERY)" ;;
        DBx*) for copy in $(seq "${1#DBx}"); do sed "s/^>/>$copy./" "$(workload DB)"; done ;;
        *) echo "there is no workload $1" >&2 && false ;;
        esac >"$file.part" || return
        mv "$file.part" "$file"
    fi
    echo "$file"
}

# residues FASTA
residues() {
    awk '!/^>/ { total += length($0) } END { printf "%.0f\n", total }' "$1"
}

# calculate EXPRESSION [FORMAT]
calculate() {
    awk -v format="${2:-%.2f}\n" "BEGIN { printf format, $1 }"
}

# measure COMMAND...: sets WALL_SECONDS and CPU_SECONDS from the fastest run, whose output is in $WORK/stdout and
# $WORK/stderr only if it was the last. A command that fails has its messages shown.
measure() {
    local TIMEFORMAT='%R %U %S' run wall user system
    for ((run = 0; run < BENCH_RUNS; run++)); do
        if ! { time "$@" >"$WORK/stdout" 2>"$WORK/stderr"; } 2>"$WORK/time"; then
            echo "failed: $*" >&2
            tail "$WORK/stderr" >&2
            return 1
        fi
        read -r wall user system <"$WORK/time"
        if ((run == 0)) || [[ $(calculate "($wall < $WALL_SECONDS)" %d) == 1 ]]; then
            WALL_SECONDS=$wall
            CPU_SECONDS=$(calculate "$user + $system" %.3f)
        fi
    done
    export WALL_SECONDS CPU_SECONDS
}

# report WHAT FIGURE [TARGET]
report() {
    printf '%-62s %s%s\n' "$1" "$2" "${3:+   (target: $3)}"
}

if [[ ! -r $BENCH_DATA/QUERY.fasta.gz || ! -r $BENCH_DATA/DB.fasta.gz ]]; then
    skip "$(basename "$0")" "no QUERY.fasta.gz and DB.fasta.gz in $BENCH_DATA; install mmseqs2-examples or set BENCH_DATA"
    exit 0
fi
