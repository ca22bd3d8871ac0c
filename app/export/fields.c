#include "app/export/fields.h"

#include "app/export/text.h"
#include "app/scoring/statistics.h"

/* Defines put_NAME for a field that is one whole number, computed from `match`. */
#define NUMBER_FIELD(name, number)                                                                                     \
    static void put_##name(const Finding *finding, Bytes *text) {                                                      \
        const Match *match = &finding->match;                                                                          \
        text_put_number(text, number);                                                                                 \
    }

static uint32_t cover(const Side *side) {
    return text_whole_percentage(side->end - side->first, side->length);
}

NUMBER_FIELD(length, match->columns)
NUMBER_FIELD(mismatch, match_mismatches(match))
NUMBER_FIELD(gapopen, match->gap_runs)
NUMBER_FIELD(qstart, match->query.first + 1)
NUMBER_FIELD(qend, match->query.end)
NUMBER_FIELD(sstart, match->subject.first + 1)
NUMBER_FIELD(send, match->subject.end)
NUMBER_FIELD(score, (uint32_t)match->score)
NUMBER_FIELD(qlen, match->query.length)
NUMBER_FIELD(slen, match->subject.length)
NUMBER_FIELD(nident, match->identities)
NUMBER_FIELD(positive, match->positives)
NUMBER_FIELD(gaps, match->gaps)
NUMBER_FIELD(qcov, cover(&match->query))
NUMBER_FIELD(scov, cover(&match->subject))

static void put_qseqid(const Finding *finding, Bytes *text) {
    bytes_put(text, finding->query.id.text, finding->query.id.length);
}

static void put_sseqid(const Finding *finding, Bytes *text) {
    bytes_put(text, finding->subject.id.text, finding->subject.id.length);
}

static void put_qtitle(const Finding *finding, Bytes *text) {
    text_put_title(text, finding->query.title.text, finding->query.title.length);
}

static void put_stitle(const Finding *finding, Bytes *text) {
    text_put_title(text, finding->subject.title.text, finding->subject.title.length);
}

static void put_pident(const Finding *finding, Bytes *text) {
    text_put_percentage(text, finding->match.identities, finding->match.columns, 3);
}

static void put_ppos(const Finding *finding, Bytes *text) {
    text_put_percentage(text, finding->match.positives, finding->match.columns, 2);
}

static void put_evalue(const Finding *finding, Bytes *text) {
    text_put_evalue(text, finding->match.evalue, 2);
}

static void put_bitscore(const Finding *finding, Bytes *text) {
    text_put_bits(text, statistics_bits(finding->scheme, finding->match.score));
}

static void put_rawscore(const Finding *finding, Bytes *text) {
    text_put_number(text, (uint32_t)finding->pair->raw_score);
}

static void put_qseq(const Finding *finding, Bytes *text) {
    uint8_t *to = bytes_extend(text, finding->match.columns);
    for (Walk walk = walk_start(finding); to && walk_next(&walk);) *to++ = (uint8_t)walk.query;
}

static void put_sseq(const Finding *finding, Bytes *text) {
    uint8_t *to = bytes_extend(text, finding->match.columns);
    for (Walk walk = walk_start(finding); to && walk_next(&walk);) *to++ = (uint8_t)walk.subject;
}

/* The length of each run of identical columns, and the two letters of every other column. */
static void put_btop(const Finding *finding, Bytes *text) {
    uint32_t identical = 0;
    for (Walk walk = walk_start(finding); walk_next(&walk);) {
        if (walk.query == walk.subject) {
            identical++;
            continue;
        }
        if (identical) text_put_number(text, identical);
        identical = 0;
        bytes_put(text, (char[]){walk.query, walk.subject}, 2);
    }
    if (identical) text_put_number(text, identical);
}

static void put_cigar(const Finding *finding, Bytes *text) {
    text_put_cigar(text, finding->pair, finding->reverse);
}

const Field FIELDS[] = {
    {"qseqid", "query id", put_qseqid},
    {"sseqid", "subject id", put_sseqid},
    {"pident", "% identity", put_pident},
    {"length", "alignment length", put_length},
    {"mismatch", "mismatches", put_mismatch},
    {"gapopen", "gap opens", put_gapopen},
    {"qstart", "q. start", put_qstart},
    {"qend", "q. end", put_qend},
    {"sstart", "s. start", put_sstart},
    {"send", "s. end", put_send},
    {"evalue", "evalue", put_evalue},
    {"bitscore", "bit score", put_bitscore},
    {"score", "score", put_score},
    {"rawscore", "raw score", put_rawscore},
    {"qlen", "query length", put_qlen},
    {"slen", "subject length", put_slen},
    {"nident", "identical", put_nident},
    {"positive", "positives", put_positive},
    {"ppos", "% positives", put_ppos},
    {"gaps", "gaps", put_gaps},
    {"qcovhsp", "% query coverage per hsp", put_qcov},
    {"qcovs", "% query coverage per subject", put_qcov},
    {"scovhsp", "% subject coverage per hsp", put_scov},
    {"qseq", "query seq", put_qseq},
    {"sseq", "subject seq", put_sseq},
    {"btop", "BTOP", put_btop},
    {"cigar", "CIGAR", put_cigar},
    {"qtitle", "query title", put_qtitle},
    {"stitle", "subject title", put_stitle},
    {"salltitles", "subject titles", put_stitle},
    {"qacc", "query acc.", put_qseqid},
    {"sacc", "subject acc.", put_sseqid},
    {"qaccver", "query acc.ver", put_qseqid},
    {"saccver", "subject acc.ver", put_sseqid},
    {0},
};
