#!/usr/bin/env bash
# How `plan` scales, with default masking: in residues, up to ten times DBx22, and in units. It needs 5 GB of disk.
#   PLAN_UNITS  about how many units the last job has (default: 100000)
# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"

if [[ ! -x /usr/bin/time ]]; then
    skip plan "GNU time, which measures the memory, is not installed"
    exit 0
fi

# plan ARGUMENT...: sets wall, cpu and megabytes.
plan() {
    local user system kilobytes
    rm -rf "$WORK/job"
    /usr/bin/time -o "$WORK/time" -f '%e %U %S %M' "$KINDRED" plan --job "$WORK/job" "$@" >"$WORK/stdout" 2>"$WORK/stderr" ||
        { cat "$WORK/stderr" >&2 && return 1; }
    read -r wall user system kilobytes <"$WORK/time"
    cpu=$(calculate "$user + $system")
    megabytes=$((kilobytes * 1024 / 1000000))
}

query=$(workload QUERY)
large=$(workload DBx22)
plan -q "$query" -d "$large" --masking none
report "plan QUERY x DBx22, masking off" "$wall s, $cpu CPU s, $megabytes MB"
plan -q "$query" -d "$large"
report "plan QUERY x DBx22" "$wall s, $cpu CPU s, $megabytes MB"
once=$cpu

plan -q "$query" -d <(for copy in {1..10}; do sed "s/^>/>$copy./" "$large"; done)
report "plan QUERY x ten times DBx22, from a pipe" \
    "$wall s, $(calculate "$cpu / $once" %.1f)x the CPU time, $megabytes MB" "10x, 2,000 MB"

# All-vs-all of n blocks has n (n + 1) / 2 units.
db=$(workload DB)
plan -q "$db" --block-size "$(calculate "$(residues "$db") / sqrt(2 * ${PLAN_UNITS:-100000})" %d)"
report "plan DB all-vs-all as $(sed -n 's/^units: //p' "$WORK/stdout") units" "$wall s, $cpu CPU s, $megabytes MB"
# A shard without units does little but open the job.
measure "$KINDRED" run --job "$WORK/job" --backend cpu --shard 1000000000/1000000000
report "opening that job" "$WALL_SECONDS s"
