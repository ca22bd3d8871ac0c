#!/usr/bin/env bats
# The app versions that an earlier `make dist` built with the BOINC_ variables: the very files that volunteers get.
# With those variables set, the workers are also linked anew from their archives.

load platform
load arm64
load notices

LINUX=x86_64-pc-linux-gnu ARM64=aarch64-unknown-linux-gnu WIN64=windows_x86_64 WIN32=windows_intelx86

setup_file() {
    compgen -G "$BUILD/dist/*/kindred_relink_*" >/dev/null || return 0
    prepare_reference
    export WINEPREFIX=$BATS_FILE_TMPDIR/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' \
        DISPLAY='' WAYLAND_DISPLAY=''
}

teardown_file() {
    if [[ -d $BATS_FILE_TMPDIR/wine ]]; then wineserver --kill || true; wineserver --wait; fi
}

# need_version PLATFORM: sets VERSION to its folder.
need_version() {
    VERSION=$BUILD/dist/$1
    compgen -G "$VERSION/kindred_relink_*" >/dev/null || skip "\`make dist\` has not built $1 with BOINC's static libraries"
    enter_test_folder
}

# assert_computes COMMAND...: that worker writes this machine's bytes.
assert_computes() {
    mkdir slot && cd slot || return
    lay_out_task "$REFERENCE/usual"
    "$@" 3>&-
    assert_same_file "$EXPECTED_RESULT" result
    cd .. && rm -r slot
}

# assert_relinks BOINC_FOLDER COMMAND...: the command runs the CPU worker that the archive links with those libraries.
assert_relinks() {
    local boinc=$1 toolchains=${TOOLCHAINS_FOLDER:-}
    shift
    [[ $boinc ]] || skip "the platform's BOINC_ variable is not set"
    unpack_relink "$VERSION"
    PATH=$PATH:$toolchains/linux/bin:$toolchains/arm64/bin kindred_relink/relink "$boinc" >linked.txt
    assert_equal "$(sort linked.txt)" "$(cd "$VERSION" && printf '%s\n' kindred_[co]* | sort)"
    assert_computes "$@" "$PWD/kindred_relink/$(head -n 1 linked.txt)"
}

assert_suits_old_linux() {
    local worker
    for worker in "$VERSION"/kindred_[co]*; do
        assert_only "$(needed_libraries "$worker")" "$GLIBC_LIBRARIES"
        assert_only "$(readelf -V "$worker" | sed -n 's/.*Name: \([^ ]*\).*/\1/p')" 'GLIBC_2\.([0-9]|1[0-7])(\.[0-9]+)?'
        refute_matches "$(readelf -d "$worker")" 'RPATH|RUNPATH'
    done
}

assert_version_has_notices() {
    local files
    mapfile -t files < <(find "$VERSION" -type f ! -name NOTICES.txt ! -name '*.tar.gz')
    assert_notices "$VERSION/NOTICES.txt" "${files[@]}"
    assert_found xxHash BOINC GCC "$@"
    if [[ ${files[*]} == *kindred_cuda* ]]; then assert_found NVIDIA; fi
}

@test "Linux: needs only glibc 2.17, has its notices, and gives the same bytes" {
    need_version $LINUX
    assert_suits_old_linux
    assert_version_has_notices
    assert_computes "$VERSION/kindred_cpu"
}

@test "arm64: needs only glibc 2.17, has its notices, and gives the same bytes" {
    need_version $ARM64
    assert_suits_old_linux
    assert_version_has_notices
    need qemu-aarch64
    assert_computes on_arm64 "$VERSION/kindred_cpu"
}

@test "64-bit Windows: has its notices, and gives the same bytes" {
    need_version $WIN64
    assert_version_has_notices "mingw-w64's run-time" "mingw-w64's winpthreads"
    need wine
    assert_computes wine "$VERSION/kindred_cpu.exe"
}

@test "32-bit Windows: has its notices, and gives the same bytes" {
    need_version $WIN32
    assert_version_has_notices "mingw-w64's run-time" "mingw-w64's winpthreads"
    need wine
    assert_computes wine "$VERSION/kindred_cpu.exe"
}

@test "Linux: a relinked worker gives the same bytes" {
    need_version $LINUX
    assert_relinks "${BOINC_LINUX:-}" env
}

@test "arm64: a relinked worker gives the same bytes" {
    need_version $ARM64
    need qemu-aarch64
    assert_relinks "${BOINC_ARM64:-}" on_arm64
}

@test "64-bit Windows: a relinked worker gives the same bytes" {
    need_version $WIN64
    need wine
    assert_relinks "${BOINC_WIN64:-}" wine
}

@test "32-bit Windows: a relinked worker gives the same bytes" {
    need_version $WIN32
    need wine
    assert_relinks "${BOINC_WIN32:-}" wine
}
