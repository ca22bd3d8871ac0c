#!/usr/bin/env bash
# Plans a small real search, has a private BOINC client run it, and shows the hits. Its files stay in $BUILD/demo.
set -euo pipefail

example=$(cd "$(dirname "$0")" && pwd)
build=$(cd "${BUILD:-$example/../../build}" && pwd)
folder=${1:-$build}/demo
PATH=$build/bin:$PATH

# Shows a command as one would type it, and runs it.
step() {
    local word line='$'
    for word; do
        [[ $word == *' '* ]] && word="\"$word\""
        line+=" $word"
    done
    printf '\n%s\n' "$line"
    "$@"
}

rm -rf "$folder"
mkdir -p "$folder"
cp "$example"/{queries,database}.faa "$folder"
cd "$folder"

step kindred plan -q queries.faa -d database.faa --job job
step kindred rehearse --job job
step kindred export --job job -o hits.tsv --outfmt "6 qseqid sseqid pident length evalue stitle"

printf '\nThe best hit of each kind for each query:\n\n'
awk -F '\t' '
    BEGIN { row = "%-12s %-12s %8s %7s %10s  %s\n"; printf row, "query", "subject", "identity", "length", "E-value", "kind" }
    {
        sub(/.*\|/, "", $1); sub(/.*\|/, "", $2); sub(/^[^ ]*\|[^ ]* /, "", $6); sub(/ OS=.*/, "", $6)
        if (!seen[$1, $6]++) printf row, $1, $2, sprintf("%.0f%%", $3), $4, $5, $6
    }' hits.tsv
printf '\nAll %d hits are in %s\n' "$(wc -l <hits.tsv)" "$folder/hits.tsv"
