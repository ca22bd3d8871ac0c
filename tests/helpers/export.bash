# What the tests of export share: `load ../helpers/export`, after common.
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # the tests read these variables, and common.bash sets the others

RAW=(--masking none --comp-based-stats 0)
JOB=$BATS_FILE_TMPDIR/job
SHORT=$BATS_FILE_TMPDIR/short.faa
PROTEOMES=("$BATS_FILE_TMPDIR"/{a,b,c}.faa)

# proteins_up_to LENGTH: prints those of $PROTEINS, with each sequence on one line. The one with a final * is left
# out, as other programs count that as a residue.
proteins_up_to() {
    awk -v most="$1" 'BEGIN { RS = "\n>"; FS = "\n" }
        { letters = ""; for (i = 2; i <= NF; i++) letters = letters $i; sub(/^>/, "", $1) }
        length(letters) <= most && letters !~ /\*$/ { print ">" $1 "\n" letters }' "$PROTEINS"
}

# finish_job FOLDER PLAN_OPTION...
finish_job() {
    local folder=$1
    shift
    kindred plan --job "$folder" "$@" >/dev/null && kindred run --job "$folder" --backend cpu
}

# Deals 150 short proteins out to three $PROTEOMES, joins those as $SHORT, and finishes their all-vs-all $JOB.
finish_three_proteomes() {
    proteins_up_to 380 | awk -v folder="$BATS_FILE_TMPDIR" '
        { print > (folder "/" substr("abc", int((NR - 1) / 2) % 3 + 1, 1) ".faa") }'
    cat "${PROTEOMES[@]}" >"$SHORT"
    finish_job "$JOB" -q "${PROTEOMES[0]}" -q "${PROTEOMES[1]}" -q "${PROTEOMES[2]}" --block-size 6000 "$@"
}

# exported OPTION...: prints $JOB's export.
exported() {
    kindred export --job "$JOB" "$@"
}

# searched OPTION...: prints what a search finds.
searched() {
    kindred search --backend cpu "$@"
}

# assert_lines FILE LEAST: guards a comparison against having too little to compare.
assert_lines() {
    (($(wc -l <"$1") >= $2)) || fail "$1 has $(wc -l <"$1") lines, not $2 or more"
}

# assert_blastps_statistics OURS BLASTPS LEAST: both are "6 std score". We have each of blastp's pairs, with no lower
# score; where the score is equal, as it is in at least LEAST lines, so are the E-value's and the bit score's text.
assert_blastps_statistics() {
    awk -F '\t' -v least="$3" '
        NR == FNR { score[$1, $2] = $13; text[$1, $2] = $11 " " $12; next }
        score[$1, $2] < $13 { print "we score lower:", $0; wrong++ }
        score[$1, $2] == $13 { equal++; if (text[$1, $2] != $11 " " $12) { print "we have", text[$1, $2], "for", $0; wrong++ } }
        END { if (equal < least) print "only", equal + 0, "equal scores"; exit wrong || equal < least }' "$1" "$2"
}
