# What the tests of search, plan and run share, after common.bash.
# shellcheck shell=bash

# short_proteins FIRST LAST: prints some of the real proteins under 200 residues, so that even a sanitized search is quick.
short_proteins() {
    awk -v first="$1" -v last="$2" -v RS='>' -v ORS= 'NR > 1 {
        letters = substr($0, index($0, "\n")); gsub(/\n/, "", letters)
        if (length(letters) < 200 && ++n >= first && n <= last) print ">" $0
    }' "$PROTEINS"
}

# finish_job JOB [OPTION]...: runs the job and exports it to JOB.tsv.
finish_job() {
    kindred run --backend cpu --job "$1"
    kindred export -o "$1.tsv" --job "$@"
}

# file_count FOLDER
file_count() {
    find "$1" -type f | wc -l
}

# flip_byte FILE OFFSET
flip_byte() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N1 "$1")
    printf '%b' "\\0$(printf %o $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# start COMMAND...: runs it in the background with Ctrl-C in force, which a script would turn off, and sets $pid.
start() {
    env --default-signal=INT "$@" 3>&- &
    pid=$!
}

# A signal that comes just before a read cannot break into it, so it is repeated, as a user would.
is_gone_after() {
    ! kill "-$1" "$pid" 2>/dev/null
}

# stop_with SIGNAL: sends it to $pid, which must then end by that signal.
stop_with() {
    local code=0
    wait_until 120 is_gone_after "$1"
    wait "$pid" || code=$?
    pid=
    assert_equal "$(kill -l "$code")" "$1"
}

teardown() {
    if [[ -n ${pid:-} ]]; then kill -KILL "$pid" || true; fi
}
