#!/usr/bin/env bats
# The folders' includes against the table of folders in docs/architecture.md.

load ../helpers/common

# includes TREE: prints "FOLDER USED" for each folder and each other one of the tree that it includes a file of.
includes() (
    cd "$1" || return
    grep -rE --include '*.[ch]' --include '*.cpp' --include '*.cu' \
        '^ *# *include "(app|boinc_glue|cpu_fallback|kernels|tests|\.\.)/' app boinc_glue cpu_fallback kernels |
        sed -E 's,/[^/]*:[^"]*"([^"]*)/[^/"]*".*, \1,' | awk '$1 != $2' | sort -u
)

# Prints the pairs that the table allows, in the same form.
allowed() {
    sed -n '/^## Folders/,/^## /p' "$ROOT/docs/architecture.md" | tr -d '`,' |
        awk -F '|' '$2 ~ /^ [a-z_\/]+ $/ { n = split("kernels/base" $4, used, " "); while (n) print $2, used[n--] }' |
        awk '{ print $1, $2 }'
}

# forbidden TREE: prints its includes that the table does not allow.
forbidden() {
    includes "$1" | grep -vxFf <(allowed) || true
}

# in_order TREE: prints its folders, each before those that it uses, and fails if there is no such order.
in_order() {
    includes "$1" | tsort
}

# tangled_tree: makes $TREE, a copy of the sources in which the kernels use the engine.
tangled_tree() {
    TREE=$BATS_TEST_TMPDIR
    cp -R "$ROOT"/{app,boinc_glue,cpu_fallback,kernels} "$TREE"
    echo '#include "app/engine/engine.h"' >>"$TREE/kernels/hits.c"
}

@test "every folder includes only what the architecture allows it" {
    assert_matches "$(includes "$ROOT")" '^app/engine kernels$'
    assert_equal "$(forbidden "$ROOT")" ""
}

@test "the folders' includes have no cycle" {
    succeeds in_order "$ROOT"
    assert_equal "${lines[-1]}" kernels/base
}

@test "an include against the layers is found, and so is its cycle" {
    tangled_tree
    assert_equal "$(forbidden "$TREE")" "kernels app/engine"
    refuses 1 loop in_order "$TREE"
}
