/* Searches the proteins on the command line against each other.
 *
 *     cc relatives.c $(pkg-config --cflags --libs kindred) -o relatives */
#include <kindred.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int print_hit(void *context, const KindredHit *hit) {
    (void)context;
    double identity = 100.0 * hit->nident / hit->length;
    return printf("%u\t%u\t%.1f\t%.2g\t%d\t%s\n", hit->query, hit->subject, identity, hit->evalue, hit->score,
                  hit->cigar) < 0;
}

static KindredStatus search(const KindredSequence *sequences, size_t count) {
    KindredOptions options = {.size = sizeof options, .no_self_hits = 1};
    Kindred *kindred;
    KindredSet *set = NULL;
    KindredStatus status = kindred_open(&options, &kindred);
    if (status == KINDRED_OK) status = kindred_set_create(kindred, sequences, count, &set);
    if (status == KINDRED_OK) status = kindred_search(kindred, set, set, print_hit, NULL);
    if (status == KINDRED_OK)
        fprintf(stderr, "searched on %s\n", kindred_devices(kindred));
    else
        fprintf(stderr, "relatives: %s\n", kindred_message(kindred));
    kindred_set_free(set);
    kindred_close(kindred);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: relatives PROTEIN PROTEIN...\n", stderr);
        return 2;
    }
    size_t count = (size_t)argc - 1;
    KindredSequence *sequences = calloc(count, sizeof *sequences);
    if (!sequences) return 1;
    for (size_t i = 0; i < count; i++) sequences[i] = (KindredSequence){argv[i + 1], strlen(argv[i + 1])};
    KindredStatus status = search(sequences, count);
    free(sequences);
    return status == KINDRED_OK ? 0 : 1;
}
