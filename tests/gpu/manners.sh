#!/usr/bin/env bash
# Measures the GPU workers' manners under a real BOINC client, on a real card. It needs no bats and no network.
#
#   tests/gpu/manners.sh [PART]...     unit, titin, hits, restart, twice, obey, pause, opencl; by default all
#
# It takes kindred, the workers, boinc_stage and boinc_widen from $BUILD or PATH, boinc and boinccmd from PATH, and
# DB.fasta.gz from $BENCH_DATA. Each line is a figure, or a check marked "ok" or "MISS"; a MISS makes it exit with 1.
# To try the script on a slow device, lower LARGE_CELLS, SMALL_CELLS and TITIN_LENGTH, or set PROCESSOR=cpu.
# shellcheck disable=SC2016,SC2317 # launch lines are expanded when a task starts; parts are called by their names
set -euo pipefail

bats_require_minimum_version() { :; }
# shellcheck source=tests/helpers/common.bash
source "$(dirname "$0")/../helpers/common.bash"
# shellcheck source=tests/boinc/client.bash
source "$ROOT/tests/boinc/client.bash"

: "${BENCH_DATA:=/usr/share/doc/mmseqs2/example-data}" "${PROCESSOR:=cuda}"
: "${LARGE_CELLS:=4e14}" "${SMALL_CELLS:=9e12}" "${TITIN_LENGTH:=35000}"

WORK=$(mktemp -d)
trap 'client_stop; rm -rf "$WORK"' EXIT

calculate() {
    awk "BEGIN { printf \"%.${2:-2}f\", $1 }"
}

# holds WHAT COMMAND...
holds() {
    local what=$1
    shift
    if "$@"; then echo "ok    $what"; else echo "MISS  $what" | tee -a "$WORK/misses"; fi
}

# at_most WHAT VALUE LIMIT UNIT: a figure that is missing is a miss.
at_most() {
    holds "$1: ${2:-unknown} $4 (limit $3)" awk -v value="$2" -v limit="$3" \
        'BEGIN { exit !(value != "" && value + 0 <= limit + 0) }'
}

# stretch FROM TO: the proteins of DBx22 that lie wholly between those two residues.
stretch() {
    [[ -e $WORK/db.faa ]] || gzip -dc "$BENCH_DATA/DB.fasta.gz" >"$WORK/db.faa"
    local copies=()
    for _ in {1..22}; do copies+=("$WORK/db.faa"); done
    awk -v from="$1" -v to="$2" '
        function flush() {
            if (letters != "" && at >= from && at + length(letters) <= to) print ">p" ++count "\n" letters
            at += length(letters); letters = ""
        }
        /^>/ { flush(); if (at > to) exit; next }
        { letters = letters $0 }' "${copies[@]}"
}

# whole_unit JOB [PLAN_OPTION]...: sets FILES to one unit of all of JOB.query against all of JOB.target.
whole_unit() {
    local job=$1
    shift
    [[ -e $job ]] || kindred plan -q "$job.query" -d "$job.target" --masking none --duplicates keep \
        --block-size 6e7 --job "$job" "$@" &>"$job.log" || fail "$(<"$job.log")"
    unit_files "$job"
    boinc_widen "${FILES[0]}" "${FILES[1]}" "$job.unit"
    FILES[0]=$job.unit
}

# use_unit NAME CELLS: a unit of that size, from two neighbouring stretches of DBx22.
use_unit() {
    local side
    side=$(calculate "sqrt($2)" 0)
    stretch 0 "$side" >"$WORK/$1.query"
    stretch "$side" $((2 * side)) >"$WORK/$1.target"
    whole_unit "$WORK/$1"
}

# cpu_result NAME: sets EXPECTED to the CPU worker's result for the unit in FILES.
cpu_result() {
    EXPECTED=$WORK/$1.cpu/result
    [[ ! -e $EXPECTED ]] || return 0
    slot_from "$WORK/$1.cpu"
    (cd "$WORK/$1.cpu" && kindred_cpu --nthreads "$(nproc)" 2>&1 | sed 's/^/      cpu | /')
}

# new_client PROCESSOR, with the checkpoint period that volunteers have.
new_client() {
    client_stop
    CLIENT=$(mktemp -d "$WORK/client.XXXX")
    client_stage "$1" 1
    client_prefers disk_interval 60
}

video_memory() {
    { nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits 2>/dev/null || echo 0; } | sed -n 1p
}

await_work() {
    wait_until "$PATIENCE" holds_records "$CLIENT/slots/0/checkpoint" ||
        fail "$(slot_log && task_record)"
}

# Starts the client and follows the task to its exit. Sets LIFE (seconds), SHARE and STEADY_SHARE (percent of a core
# over its life, and while it computes), HOST_MB and VIDEO_MB (peaks), and LOG (its standard error).
follow_task() {
    local idle born worker ticks now peak turn=0 first=() last=() video
    idle=$(video_memory) HOST_MB='' VIDEO_MB=0 ticks=0
    client_start
    wait_until "$PATIENCE" has_started 1
    born=$EPOCHREALTIME worker=$(worker_id)
    while ! is_gone "$worker"; do
        now=$(cpu_ticks "$worker" 2>/dev/null) && ticks=$now
        peak=$(awk '/^VmHWM/ { print $2 * 1024 / 1e6 }' "/proc/$worker/status" 2>/dev/null) && HOST_MB=${peak:-$HOST_MB}
        if slot_log_has ', variant ' && ! slot_log_has '^Computed'; then
            last=("$EPOCHREALTIME" "$ticks")
            ((${#first[@]})) || first=("${last[@]}")
        fi
        if ((turn++ % 5 == 0)); then
            video=$((($(video_memory) - idle) * 1048576 / 1000000))
            ((video < VIDEO_MB)) || VIDEO_MB=$video
        fi
        sleep 0.1
    done
    LIFE=$(calculate "$EPOCHREALTIME - $born") STEADY_SHARE=''
    SHARE=$(calculate "$ticks / $LIFE")
    [[ ${first[0]:-} == "${last[0]:-}" ]] || STEADY_SHARE=$(calculate "(${last[1]} - ${first[1]}) / (${last[0]} - ${first[0]})")
    await_end
}

await_end() {
    wait_until 20 task_has_ended || fail "$(slot_log)"
    LOG=$(task_record | sed -n '/<stderr_txt>/,/<\/stderr_txt>/{/stderr_txt>\|^$/d;p}')
    echo "      | ${LOG//$'\n'/$'\n'      | }"
    holds "the task succeeds" test "$(task_field state)/$(task_field exit_status)" = 4/0
}

# largest WORDS: the largest number that follows them in LOG.
largest() {
    sed -n "s/.*$1 \([0-9.]*\).*/\1/p" <<<"$LOG" | sort -g | tail -n 1
}

check_limits() {
    at_most "longest launch" "$(largest 'longest launch')" 100 ms
    at_most "video memory beyond the context" "$(largest 'memory used')" 1000 MB
    at_most "peak host memory" "$HOST_MB" 512 MB
    echo "      peak video memory with the context, by nvidia-smi: $VIDEO_MB MB"
}

check_result() {
    holds "the result equals the CPU worker's" cmp "$CLIENT/$PROJECT/task.out" "$EXPECTED"
}

residues_in() {
    grep -v '^>' "$1" | tr -d '\n' | wc -c
}

# follow_large_unit PROCESSOR PERCENT_OF_A_CORE
follow_large_unit() {
    use_unit large "$LARGE_CELLS"
    new_client "$1"
    follow_task
    local cells=$(($(residues_in "$WORK/large.query") * $(residues_in "$WORK/large.target")))
    echo "      start to exit: $LIFE s, $(calculate "$cells / $LIFE / 1e12" 3) TCUPS"
    echo "      share of a core while computing: $STEADY_SHARE %"
    at_most "share of a core, start to exit" "$SHARE" "$2" %
    check_limits
}

part_unit() {
    follow_large_unit "$PROCESSOR" 4
}

# Real proteins end to end stand for titin, which DB lacks.
part_titin() {
    local letters
    letters=$(stretch 0 $((TITIN_LENGTH + 10000)) | grep -v '^>' | tr -d '\n')
    printf '>titin\n%s\n' "${letters:0:TITIN_LENGTH}" >"$WORK/titin.faa"
    kindred plan -q "$WORK/titin.faa" --masking none --job "$WORK/titin" &>/dev/null
    unit_files "$WORK/titin"
    cpu_result titin
    new_client "$PROCESSOR"
    follow_task
    check_limits
    check_result
}

# Every pair of 7,000 short proteins is a hit, which is more than one result may hold.
part_hits() {
    stretch 0 6e7 | awk '/^>/ { title = $0; next } length() >= 40 && length() <= 100 && count++ < 7000 {
        print title; print }' |
        tee "$WORK/hits.query" >"$WORK/hits.target"
    whole_unit "$WORK/hits" --min-score 1
    new_client "$PROCESSOR"
    follow_task
    holds "the result is cut" grep -q 'The result is full' <<<"$LOG"
    at_most "result" "$(stat -c %s "$CLIENT/$PROJECT/task.out")" 256000000 bytes
    check_limits
}

# The first start takes the slowest variant, so that there is time to stop it.
part_restart() {
    use_unit small "$SMALL_CELLS"
    cpu_result small
    new_client "$PROCESSOR"
    local slowest=wide
    [[ $PROCESSOR != cpu ]] || slowest=none
    client_launches "exec kindred_$PROCESSOR \"\$@\" --variant $slowest"
    client_start
    await_work
    client_stop
    client_launches "exec kindred_$PROCESSOR \"\$@\""
    follow_again
    holds "the client passes --device 0, both times" test "$(grep -c -- ' --device 0$' "$CLIENT/starts")" = 2
    holds "it quits when asked" grep -q '^Stopped: the client asked to quit' <<<"$LOG"
    holds "it resumes from its checkpoint" grep -q '^Resuming at' <<<"$LOG"
    check_result
}

follow_again() {
    client_start
    wait_until "$PATIENCE" task_has_ended || fail "$(slot_log)"
    await_end
}

part_twice() {
    use_unit small "$SMALL_CELLS"
    cpu_result small
    new_client "$PROCESSOR"
    client_launches "exec kindred_$PROCESSOR \"\$@\" --device 0"
    follow_task
    holds "it opens the card twice" test "$(grep -c '^Device 0: .*variant' <<<"$LOG")" = 2
    check_result
}

# time_to_leave WHAT COMMAND...: from before the client has heard of it until the worker's process is gone.
time_to_leave() {
    local what=$1 worker start
    shift
    new_client "$PROCESSOR"
    client_start
    await_work
    worker=$(worker_id) start=$EPOCHREALTIME
    "$@"
    wait_until "$PATIENCE" is_gone "$worker"
    at_most "$what" "$(calculate "$EPOCHREALTIME - $start")" 2 s
    holds "it stops at a safe point" eval '! grep -q "No safe point" <<<"$(slot_log; task_record)"'
}

part_obey() {
    use_unit large "$LARGE_CELLS"
    time_to_leave "quit" eval 'kill -TERM "$CLIENT_PID"'
    time_to_leave "abort" task_order abort
    time_to_leave "a dead client" client_end_by KILL
}

# seconds_until COMMAND...: prints how long it took to hold.
seconds_until() {
    local start=$EPOCHREALTIME
    wait_until "$PATIENCE" "$@"
    calculate "$EPOCHREALTIME - $start"
}

# The client ends a GPU task that it suspends, so only the CPU worker is ever held in memory.
part_pause() {
    use_unit small "$SMALL_CELLS"
    new_client cpu
    client_prefers leave_apps_in_memory 1
    client_start
    await_work
    local worker
    worker=$(worker_id)
    task_order suspend
    at_most "suspend" "$(seconds_until is_idle "$worker" 0.2)" 2 s
    task_order resume
    at_most "resume" "$(seconds_until eval "! is_idle $worker 0.2")" 2 s
}

# The first start compiles and times the kernels, and the second finds them in the cache.
part_opencl() {
    export KINDRED_CACHE=$WORK/cache
    use_unit small "$SMALL_CELLS"
    cpu_result small
    new_client opencl
    follow_task
    echo "      first start to exit: $LIFE s; share of a core with the kernels' compilation: $SHARE %"
    at_most "share of a core while computing" "$STEADY_SHARE" 10 %
    check_limits
    check_result
    follow_large_unit opencl 5
}

(($#)) || set -- unit titin hits restart twice obey pause opencl
for part; do
    declare -F "part_$part" >/dev/null || fail "no part is called $part"
done
for part; do
    echo "== $part (at $SECONDS s)"
    # A part that breaks off is a miss, and leaves the others their turn.
    set +e
    (
        set -e
        trap client_stop EXIT
        "part_$part"
    )
    outcome=$?
    set -e
    ((outcome == 0)) || holds "the part runs to its end" false
done
[[ ! -e $WORK/misses ]]
