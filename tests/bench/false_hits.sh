#!/usr/bin/env bash
# What masking and the composition correction do: false hits of reversed proteins, which have no relatives, and the
# share of blastp's strong pairs that survive.
#
#   PROTEOMES=FOLDER   its *.faa files are the proteins; by default, the first 3,000 of DB
set -euo pipefail
# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"

# Prints FASTA with each sequence on one line, and with numbers for ids, so that no program has cause to change them.
numbered() {
    awk '/^>/ { printf "%s>p%d\n", n ? "\n" : "", n + 1; n++; next } { gsub(/[^A-Za-z]/, ""); printf "%s", $0 } END { print "" }'
}

every_seventh_reversed() {
    awk 'NR % 14 == 1; NR % 14 == 2 { for (i = length; i; i--) printf "%s", substr($0, i, 1); print "" }'
}

# Prints the distinct pairs of a table, without a protein's hit to itself.
other_pairs() {
    awk '$1 != $2 { print $1, $2 }' | sort -u
}

if [[ ${PROTEOMES:-} ]]; then awk 1 "$PROTEOMES"/*.faa; else awk '/^>/ && ++n > 3000 { exit } 1' "$(workload DB)"; fi |
    numbered >"$WORK/proteins.faa"
cd "$WORK"
every_seventh_reversed <proteins.faa >reversed.faa
makeblastdb -in proteins.faa -dbtype prot -out db >/dev/null
blast=(blastp -db db -num_threads "$(nproc)" -max_target_seqs 1000000 -outfmt 6)

echo "Hits at E <= 1e-3 of $(grep -c '>' reversed.faa) reversed proteins against $(grep -c '>' proteins.faa):"
for masking in none tantan; do
    "$KINDRED" plan -q reversed.faa -d proteins.faa --masking $masking --job $masking >/dev/null 2>&1
    "$KINDRED" run --job $masking 2>/dev/null
    for correction in 0 1; do
        printf '  %6d  --masking %s --comp-based-stats %d\n' \
            "$("$KINDRED" export --job $masking --comp-based-stats $correction 2>/dev/null | wc -l)" $masking $correction
    done
done
printf "  %6d  blastp's defaults\n" "$("${blast[@]}" -query reversed.faa -evalue 1e-3 | cut -f 1,2 | sort -u | wc -l)"

"$KINDRED" search -q proteins.faa 2>/dev/null | other_pairs >ours
"${blast[@]}" -query proteins.faa -evalue 1e-10 | other_pairs >blastps
awk -v found="$(comm -12 ours blastps | wc -l)" 'END {
    printf "Of the %d non-self pairs that blastp finds at E <= 1e-10, the defaults report %d: %.2f%%\n", NR, found, 100 * found / NR
}' blastps
