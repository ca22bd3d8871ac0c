#!/usr/bin/env bats
# kindred run: shards, stops and damage.
# shellcheck disable=SC2154 # bats sets stderr

load ../helpers/common
load ../helpers/job

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    short_proteins 1 50 >proteins.faa
    kindred search --backend cpu -q proteins.faa --evalue 1 -o expected.tsv
    kindred plan -q proteins.faa --evalue 1 --block-size 2500 --unit-cells 3e6 --job j
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$BATS_FILE_TMPDIR"/{proteins.faa,expected.tsv,j} .
}

compute() {
    kindred run --backend cpu "$@"
}

@test "plan, run and export give the bytes of search, and a second run has nothing to do" {
    (($(file_count j/units) > 6))
    finish_job j
    assert_same_file expected.tsv j.tsv
    assert_equal "$(ls j/results)" "$(ls j/units)"
    succeeds compute --job j
    refute_matches "$stderr" computed
}

@test "shards share out the units, each once" {
    local shard total=0
    for shard in 1 2 3; do
        succeeds compute --job j --shard "$shard/3"
        assert_matches "$stderr" 'the shard is complete: [1-9] units, 0 of them done before'
        total=$((total + $(sed -n 's/.*computed \([0-9]*\) unit.*/\1/p' <<<"$stderr")))
        assert_equal "$(file_count j/results)" "$total"
    done
    assert_equal "$total" "$(file_count j/units)"
    kindred export --job j -o j.tsv
    assert_same_file expected.tsv j.tsv
}

@test "runs that overlap compute no unit twice" {
    local shard pids=()
    for shard in 1/1 1/1 1/2 2/2; do
        compute --job j --shard "$shard" 2>>messages 3>&- &
        pids+=($!)
    done
    for shard in "${pids[@]}"; do wait "$shard"; done
    assert_equal "$(awk '$2 == "computed" { sum += $3 } END { print sum }' messages)" "$(file_count j/units)"
    kindred export --job j -o j.tsv
    assert_same_file expected.tsv j.tsv
}

@test "a cut result's remainder is run, and lost links are run again" {
    cp "$FEW_PROTEINS" dense.faa # too few pairs to sample, so plan expects no hits
    kindred search --backend cpu -q dense.faa -o dense.tsv
    local planned
    kindred plan -q dense.faa --result-limit 250 --job cut
    planned=$(ls cut/units)
    finish_job cut
    assert_same_file dense.tsv cut.tsv
    assert_equal "$(ls cut/results)" "$(ls cut/units)"
    rm "cut/results/$(find cut/results -type f -printf '%f\n' | grep -vF "$planned" | head -n 1)"
    succeeds compute --job cut
    assert_matches "$stderr" 'computed 1 unit'
    assert_equal "$(ls cut/results)" "$(ls cut/units)"
}

@test "a remainder's damaged unit file is made again" {
    kindred plan -q "$FEW_PROTEINS" --result-limit 250 --job cut
    local planned
    planned=$(ls cut/units)
    compute --job cut
    cp -r cut/units good
    flip_byte "$(find cut/units -type f ! -name "$planned" | head -n 1)" 40
    kindred verify --job cut
    diff -r good cut/units
}

@test "rehearse, too, computes a result again whose checksum is wrong" {
    need boinc kindred_cpu
    kindred plan -q "$FEW_PROTEINS" --job few
    compute --job few
    cp -r few/results good
    flip_byte few/results/* 40
    TMPDIR=$PWD succeeds kindred rehearse --job few --worker "$(type -P kindred_cpu)" --threads 1
    diff -r good few/results
}

@test "a damaged, empty or misplaced result is computed again" {
    compute --job j
    cp -r j/results good
    local results=(j/results/*)
    flip_byte "${results[0]}" 40
    : >"${results[1]}"
    cp "${results[3]}" "${results[2]}"
    succeeds compute --job j
    assert_equal "$(grep -c 'is damaged; computing it again' <<<"$stderr")" 3
    diff -r good j/results
}

@test "any other damaged file is named" {
    local file blocks=(j/blocks/*) units=(j/units/*)
    for file in j/manifest "${blocks[1]}" "${units[1]}"; do
        flip_byte "$file" 40
        refuses 1 "$file" compute --job j
        flip_byte "$file" 40
        rm -f j/results/*
    done
    refuses 1 'absent is not a job folder' compute --job absent
    refuses 1 'has no manifest' compute --job j/blocks
}

@test "Ctrl-C stops a run, and the next one ends with the same bytes" {
    first_records 60 >many.faa
    kindred plan -q many.faa --job big
    cp -r big whole
    start kindred run --backend cpu --simd none --threads 1 --job big 2>messages
    wait_until 120 grep -q 'device:' messages
    stop_with INT
    assert_matches "$(cat messages)" 'stopped; the same command goes on'
    assert_equal "$(file_count big/results)" 0
    compute --job big
    compute --job whole
    diff -r whole/results big/results
    assert_equal "$(file_count big/checkpoints)" 0
}

@test "a full disk leaves no result, and a later run is unharmed" {
    kindred plan -q proteins.faa --min-score 1 --job dense
    refuses 1 'File too large' bash -c 'ulimit -f 2; kindred run --backend cpu --job dense'
    assert_equal "$(file_count dense/results)" 0
    finish_job dense --min-score 30
    kindred search --backend cpu -q proteins.faa --min-score 30 -o fresh.tsv
    assert_same_file fresh.tsv dense.tsv
}
