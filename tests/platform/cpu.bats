#!/usr/bin/env bats
# The CPU back end's tests that are too slow under the sanitizers.

load ../helpers/common

@test "the reference and every SIMD level give all 45,150 published scores" {
    cd "$ROOT"
    run -0 "$BUILD/tests/truth"
    assert_matches "$output" '^100%: Checks: [1-9]'
}

@test "the AVX-512 kernels conform, with their instructions emulated" {
    [[ $(uname -m) == x86_64 ]] || skip "this is no x86-64 machine"
    run -0 "$BUILD/tests/conformance_emulated" cpu:avx512
    assert_matches "$output" '^ok [0-9]+ limit_8_bit'
}
