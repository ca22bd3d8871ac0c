#!/usr/bin/env bats
# The GPU kernels against the reference on a machine without a card: PoCL compiles their OpenCL form for the processor.

load ../helpers/common

setup() {
    [[ -e /etc/OpenCL/vendors/pocl.icd ]] || skip "PoCL is not installed"
    cp /etc/OpenCL/vendors/pocl.icd "$BATS_TEST_TMPDIR"
    export OCL_ICD_VENDORS=$BATS_TEST_TMPDIR/
}

@test "OpenCL's kernels give the reference's answers on PoCL" {
    run -0 "$BUILD/tests/conformance" opencl:packed opencl:wide
    assert_matches "$output" '^# opencl:packed on the CPU'
    assert_matches "$output" '^ok [0-9]+ stopped'
}

@test "dpx and half2 give the reference's bounds, with NVIDIA's instructions emulated" {
    run -0 "$BUILD/tests/conformance_nvidia" --case bound_gap_costs opencl:packed opencl:half2
    assert_matches "$output" '^ok 1 bound_gap_costs'
}
