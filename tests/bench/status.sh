#!/usr/bin/env bash
# `status` on a job of a million units, against `find` asking for the time of each result. It needs about 4 GB in
# TMPDIR, and is slow to set up unless that is in memory.
#   STATUS_UNITS   about how many units (default: 1000000)
# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"
# shellcheck source=tests/bench/scale.bash
source "$(dirname "$0")/scale.bash"

cd "$WORK"
# Blocks of 100 short proteins, all against all, and then a unit for each query.
blocks=$(calculate "sqrt(2 * ${STATUS_UNITS:-1000000} / 100)" %.0f)
peptides $((100 * blocks)) >proteins.faa
"$KINDRED" plan -q proteins.faa --job job --block-size 2000 >plan.log 2>&1
"$BUILD/tests/server/split_units" job
"$BUILD/tests/server/blank_results" job

measure find job/results -type f -mtime +1
peer=$CPU_SECONDS
measure "$KINDRED" status --job job
report "status of $(sed -n 's/^units *//p' stdout) units, $(sed -n 's/^done *//p' stdout) of them done, seconds" \
    "$WALL_SECONDS ($CPU_SECONDS of CPU)"
report "its CPU time, in that of find" "$(calculate "$CPU_SECONDS / $peer")"
