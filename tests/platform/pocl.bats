#!/usr/bin/env bats
# The GPU kernels against the reference on a machine without a card: PoCL compiles their OpenCL form for the processor.

load ../helpers/common

@test "OpenCL's kernels give the reference's answers on PoCL" {
    [[ -e /etc/OpenCL/vendors/pocl.icd ]] || skip "PoCL is not installed"
    cp /etc/OpenCL/vendors/pocl.icd "$BATS_TEST_TMPDIR"
    OCL_ICD_VENDORS=$BATS_TEST_TMPDIR/ run -0 "$BUILD/tests/conformance" opencl:packed opencl:wide
    assert_matches "$output" '^# opencl:packed on the CPU'
    assert_matches "$output" '^ok [0-9]+ stopped'
}
