#!/usr/bin/env bats
# Kills, torn checkpoints and full disks never change a result's bytes.
# KINDRED_KILLS sets the number of kills, and KINDRED_SEED their moments.
# shellcheck disable=SC2154 # bats sets stderr

load setup

setup_file() {
    prepare_unit 80 --min-score 25
}

finish_and_compare() {
    succeeds kindred_cpu
    assert_same_file result "$EXPECTED"
    assert_equal "$(echo *)" 'query result target unit'
}

# A file size limit, in kB, fails writes as a full disk does, and needs no privileges.
with_room_for() {
    (trap '' XFSZ && ulimit -f "$1" && exec kindred_cpu)
}

resumed_percent() {
    sed -n 's/^Resuming at \([0-9]*\)\.\([0-9]\)%\.$/\1\2/p' <<<"$1" | sed 's/^0*\(.\)/\1/'
}

# Runs a command that may be killed, and counts in `deaths` and `resumed`. Any result must be the right one.
live_dangerously() {
    local code=0 log
    log=$("$@" 2>&1) || code=$?
    ((code == 0 || code == 124 || code == 137 || code == 153)) || fail "exit code $code: $log" || return
    ((code == 0)) || deaths=$((deaths + 1))
    [[ $log != *Resuming* ]] || resumed=$((resumed + 1))
    if ((code == 0)) || [[ -e result ]]; then
        assert_same_file result "$EXPECTED" && rm result
    fi
}

# Writing takes so small a part of a run that SIGKILL seldom falls into it. So each kill is followed by a run that
# SIGXFSZ ends as abruptly, at a random byte of its checkpoint or its result.
@test "kills at random moments" {
    local wanted=${KINDRED_KILLS:-30} seed=${KINDRED_SEED:-2026} kills=0 deaths=0 resumed=0 start span size before
    echo "KINDRED_SEED=$seed"
    RANDOM=$seed
    prepare_unit 100 --min-score 1
    slot_from slot && cd slot
    start=${EPOCHREALTIME//[.,]/}
    kindred_cpu 2>/dev/null
    span=$((${EPOCHREALTIME//[.,]/} - start)) size=$(stat -c %s result)
    rm result
    while ((kills < wanted)); do
        before=$deaths
        live_dangerously timeout --foreground -s KILL "$((1 + span * RANDOM / 32768))e-6" \
            kindred_cpu --nthreads $((1 + RANDOM % 3))
        if ((deaths > before)); then kills=$((kills + 1)); else span=$((span * 7 / 8)); fi
        live_dangerously prlimit --core=0 --fsize=$((size * RANDOM / 30000)) kindred_cpu
    done
    finish_and_compare
    echo "# $kills kills, $((deaths - kills)) torn writes, $resumed starts from a checkpoint" >&3
    ((resumed > 0))
}

@test "Ctrl-C saves the work and ends the worker by that signal" {
    prepare_long_unit
    slot_from slot && cd slot
    kindred_cpu --variant none 2>../log 3>&- &
    local worker=$! code=0
    await holds_records checkpoint
    kill -INT "$worker"
    wait "$worker" || code=$?
    assert_equal "$code" 130
    assert_matches "$(<../log)" '^Stopped: interrupted\.$'
    finish_and_compare
    assert_matches "$stderr" '^Resuming at'
}

@test "a truncated checkpoint loses only its tail" {
    slot_from slot && cd slot
    compute_without_result kindred_cpu
    mv checkpoint ../whole
    local size length before=0 now
    size=$(stat -c %s ../whole)
    for length in 0 1 11 30 $(seq $((size / 12)) $((size / 12)) $((size - 2))) $((size - 1)) "$size"; do
        head -c "$length" ../whole >checkpoint
        finish_and_compare
        now=$(resumed_percent "$stderr")
        ((${now:-0} >= before)) || fail "$length bytes gave ${now:-0} per mille, and fewer gave $before"
        before=${now:-0}
        ((length < size / 2 || before > 0)) || fail "$length of $size bytes gave a fresh start"
    done
    assert_equal "$before" 1000
}

@test "a damaged checkpoint, or one with rubbish after it, loses only what follows" {
    slot_from slot && cd slot
    compute_without_result kindred_cpu
    cp checkpoint ../whole
    damage checkpoint
    finish_and_compare
    (($(resumed_percent "$stderr") < 1000))
    { head -c -100 ../whole && head -c 5000 /dev/zero; } >checkpoint
    finish_and_compare
    assert_matches "$stderr" '^Resuming at'
}

@test "another unit's checkpoint, or a file that is none, means a fresh start" {
    local own=("${FILES[@]}")
    kindred plan -q "$FEW_PROTEINS" --job other
    unit_files other
    slot_from slot && cd slot
    compute_without_result kindred_cpu
    FILES=("${own[@]}")
    slot_from .
    finish_and_compare
    refute_matches "$stderr" '^Resuming'
    cp "$PROTEINS" checkpoint
    finish_and_compare
    refute_matches "$stderr" '^Resuming'
}

@test "a full disk is exit code 12 and leaves no result, and the work done stays" {
    slot_from slot && cd slot
    local room
    for room in 0 1 2 3; do
        run with_room_for "$room"
        assert_equal "$status" 12
        assert_matches "$output" '^Error: .*checkpoint.*File too large'
        assert_matches "$output" 'Is the disk full\?'
        [[ ! -e result ]]
    done
    finish_and_compare
    assert_matches "$stderr" '^Resuming at'
}
