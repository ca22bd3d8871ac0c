#!/usr/bin/env bats
# Several proteomes in one job: reciprocal best hits, and tables by file for OrthoFinder.
# shellcheck disable=SC2154 # bats sets stderr

load ../helpers/common
load ../helpers/export

setup_file() {
    finish_three_proteomes
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Prints the lines of a whole table that are reciprocal best hits, from the earlier file, sorted.
reciprocal_lines() {
    awk -v table="$1" 'FNR == 1 { files++ }
        FILENAME != table { if (/^>/) file[substr($1, 2)] = files; next }
        file[$1] != file[$2] && !(($1, file[$2]) in best) { best[$1, file[$2]] = $2; line[$1, $2] = $0 }
        END {
            for (pair in line) {
                split(pair, ids, SUBSEP)
                if (file[ids[1]] < file[ids[2]] && best[ids[2], file[ids[1]]] == ids[1]) print line[pair]
            }
        }' "${PROTEOMES[@]}" "$1" | sort
}

@test "--reciprocal-best gives the lines of the whole table that are each other's best" {
    for cover in 0 97; do
        exported --query-cover $cover -o all.tsv
        reciprocal_lines all.tsv >expected
        assert_lines expected 10
        exported --query-cover $cover --reciprocal-best | sort >actual
        assert_same_file actual expected
    done
}

@test "--reciprocal-best in format 7, from search, and sorted on disk" {
    local fields
    fields=std$(printf ' qseq sseq%.0s' {1..30})
    exported --reciprocal-best --outfmt "6 $fields" -o expected
    succeeds exported --reciprocal-best --outfmt "6 $fields" --memory 1M -o actual
    assert_matches "$stderr" "sorted on disk"
    assert_same_file actual expected
    searched -q "${PROTEOMES[0]}" -q "${PROTEOMES[1]}" -q "${PROTEOMES[2]}" --reciprocal-best --outfmt "7 $fields" -o 7.txt
    grep -v '^#' 7.txt | cmp - expected
    assert_equal "$(awk '/hits found/ { n += $2 } END { print n }' 7.txt)" "$(wc -l <expected)"
}

@test "--by-file gives what searching each proteome against each gives, under OrthoFinder's names" {
    exported --by-file out --max-target-seqs 3
    assert_equal "$(cat out/SpeciesIDs.txt)" $'0: a.faa\n1: b.faa\n2: c.faa'
    assert_equal "$(find out -mindepth 1 | wc -l)" 14
    for i in 0 1 2; do
        awk -v i=$i '/^>/ { print i "_" n++ ": " substr($0, 2) }' "${PROTEOMES[i]}" | sed 's/ *$//' >>ids
        awk -v i=$i '/^>/ { print ">" i "_" n++; next } 1' "${PROTEOMES[i]}" | fold -w 60 | cmp - out/Species$i.fa
        for j in 0 1 2; do
            searched -q out/Species$i.fa -d out/Species$j.fa --max-target-seqs 3 -o expected
            assert_same_file out/Blast${i}_$j.txt expected
        done
    done
    assert_same_file out/SequenceIDs.txt ids
}

@test "--by-file writes empty tables too, tells namesakes apart, and can be run again" {
    mkdir x y
    first_records 1 >x/protein.faa
    records_from_to 2 2 | gzip >y/protein.faa.gz
    records_from_to 3 3 >'E: coli.faa'
    searched -q x/protein.faa -q y/protein.faa.gz -q 'E: coli.faa' --by-file out
    echo mine >out/notes
    searched -q x/protein.faa -q y/protein.faa.gz -q 'E: coli.faa' --by-file out
    assert_equal "$(cat out/SpeciesIDs.txt out/notes)" $'0: 0_protein.faa\n1: 1_protein.faa\n2: E_ coli.faa\nmine'
    assert_equal "$(find out -name 'Blast*' -empty | wc -l) $(cat out/Blast* | wc -l)" "6 3"
}

@test "a protein that two files share is no hit to itself there" {
    first_records 1 | tee one.faa >two.faa
    searched -q one.faa -q two.faa --no-self-hits --by-file out
    assert_equal "$(cut -f 1,2 out/Blast*)" $'0_0\t1_0\n1_0\t0_0'
    succeeds searched -q one.faa -q two.faa --no-self-hits --reciprocal-best
    assert_equal "${#lines[@]}" 1
}

@test "--by-file leaves nothing when it fails" {
    limited() { (ulimit -f 12 && exported "$@"); }
    refuses 1 "File too large" limited --by-file out --outfmt "6 std qseq"
    [[ ! -e out ]]
    mkdir out
    touch out/Blast0_0.txt.gz
    refuses 1 "OrthoFinder would read out/Blast0_0.txt.gz" exported --by-file out
}

@test "--by-file may not replace an input" {
    first_records 1 | tee kept.faa >Species1.fa
    records_from_to 2 2 >Species2.fa
    refuses 2 "would replace the input file Species1.fa" searched -q Species1.fa -q Species2.fa --by-file .
    assert_same_file Species1.fa kept.faa
    searched -q kept.faa -q Species2.fa --by-file .
    searched -q Species1.fa -q Species2.fa --by-file elsewhere
}

@test "both need an all-vs-all job, and refuse options that they cannot honour" {
    refuses 2 "needs an all-vs-all job" kindred search -q "$SHORT" -d "${PROTEOMES[0]}" --reciprocal-best
    refuses 2 "needs two or more" kindred search -q "$SHORT" --reciprocal-best
    kindred plan -q "${PROTEOMES[0]}" -d "${PROTEOMES[1]}" --job pair
    refuses 2 "needs an all-vs-all job" kindred export --job pair --by-file out
    refuses 2 "takes no -o" exported --by-file out -o hits.tsv
    refuses 2 "only --outfmt 6" exported --by-file out --outfmt 7
    refuses 2 "not both" exported --by-file out --reciprocal-best
    refuses 2 "takes no --max-target-seqs" exported --reciprocal-best --max-target-seqs 1
    [[ ! -e out ]]
}
