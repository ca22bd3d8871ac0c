#!/usr/bin/env bats
# The workers without a client, as a person runs them in a folder with the three input files.
# shellcheck disable=SC2154 # bats sets stderr

load setup

setup_file() {
    prepare_unit 60
}

in_slot() {
    slot_from slot
    cd slot || return
}

@test "it writes the result of 'kindred run', uses one thread, and leaves no other file" {
    in_slot
    succeeds kindred_cpu
    assert_same_file result "$EXPECTED"
    assert_matches "$stderr" '^CPU: .*, 1 thread\.$'
    assert_matches "$stderr" '^Finished with [0-9,]+ hits\.$'
    assert_equal "$output" ''
    assert_equal "$(echo *)" 'query result target unit'
}

@test "threads and variants do not change the result" {
    in_slot
    succeeds kindred_cpu --nthreads=3 --variant none
    assert_matches "$stderr" 'variant none, 3 threads'
    assert_same_file result "$EXPECTED"
}

@test "every worker has --help and --version, which touch no file" {
    local worker
    mkdir empty && cd empty
    for worker in "$BUILD"/bin/kindred_*; do
        succeeds "$worker" --help
        assert_matches "$output" "^Usage: ${worker##*/} "
        succeeds "$worker" --version
        assert_equal "$output" "${worker##*/} $(kindred --version | cut -d ' ' -f 2)"
    done
    assert_equal "$(ls)" ''
    refuses 1 'cannot write to standard output' bash -c 'kindred_cpu --version >/dev/full'
}

@test "the CPU worker holds no GPU code" {
    assert_matches "$(nm "$BUILD/bin/kindred_cpu")" ' cpu_backend$'
    refute_matches "$(nm "$BUILD/bin/kindred_cpu")" ' (cuda|opencl)_| cu[A-Z]| cuda[A-Z]| cl[A-Z]'
}

@test "a wrong command line is exit code 2" {
    in_slot
    refuses 2 "unknown argument '--threads'" kindred_cpu --threads 2
    refuses 2 "--nthreads needs a whole number from 1 to 1024, not '0'" kindred_cpu --nthreads 0
    refuses 2 "--nthreads needs a whole number .*, not '2x'" kindred_cpu --nthreads 2x
    refuses 2 "--nthreads needs a whole number .*, not ''" kindred_cpu --nthreads
    refuses 2 "--device needs a whole number .*, not '-1'" kindred_cpu --device -1
    refuses 2 '--device is for the GPU programs' kindred_cpu --device 0
    refuses 2 'mmx' kindred_cpu --variant mmx
    refuses 2 'at most 32 devices' kindred_cpu --device={0..32}
    [[ ! -e result ]]
}

@test "a missing input is exit code 10, and is named" {
    local file
    for file in unit query target; do
        slot_from .
        rm "$file"
        refuses 10 "^Error: .*$file: No such file" kindred_cpu
    done
    [[ ! -e result ]]
}

@test "a damaged, empty or foreign input is exit code 11, is named, and is left alone" {
    local file
    for file in unit query target; do
        slot_from .
        damage "$file"
        refuses 11 "^Error: $file: " kindred_cpu
        [[ -s $file ]]
        : >"$file"
        refuses 11 "^Error: $file: " kindred_cpu
    done
    slot_from .
    kindred plan -q "$FEW_PROTEINS" --job other
    cp other/blocks/* target
    refuses 11 '^Error: target' kindred_cpu
    [[ ! -e result ]]
}

@test "a lack of memory is exit code 13" {
    in_slot
    truncate -s 60M query
    local limit=8000
    until (ulimit -v $limit && kindred_cpu --version) &>/dev/null; do limit=$((limit + 4000)); done
    refuses 13 'short of memory' bash -c "ulimit -v $((limit + 30000)) && exec kindred_cpu"
}

@test "what it says is ASCII, whatever it was given" {
    refuses 2 "unknown argument 'caf\?\?\?'" kindred_cpu $'caf\xc3\xa9\n'
}
