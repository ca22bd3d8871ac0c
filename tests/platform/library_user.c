/* Another party's program: it loads libkindred by its path, as a plug-in, and links nothing of the project.
 *
 * Usage: library_user LIBRARY BACKEND SEQUENCE...
 * Prints the hits among the sequences, and on standard error the devices or the reason for failure. */
#include "app/library/kindred.h"

#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN_LIBRARY(path) LoadLibraryA(path)
#define FIND_SYMBOL GetProcAddress
#else
#include <dlfcn.h>
#define OPEN_LIBRARY(path) dlopen(path, RTLD_NOW)
#define FIND_SYMBOL dlsym
#endif

#include <string.h>

#define CALL(function) ((__typeof__(&(function)))(void (*)(void))FIND_SYMBOL(library, #function))

enum { MOST_SEQUENCES = 64 };

static int print_hit(void *context, const KindredHit *hit) {
    (void)context;
    return printf("%u %u %d %.17g %.17g %s\n", hit->query, hit->subject, hit->score, hit->evalue, hit->bitscore,
                  hit->cigar) < 0;
}

int main(int argc, char **argv) {
    KindredSequence sequences[MOST_SEQUENCES];
    size_t count = 0;
    for (int i = 3; i < argc && count < MOST_SEQUENCES; i++)
        sequences[count++] = (KindredSequence){argv[i], strlen(argv[i])};
    void *library = count ? OPEN_LIBRARY(argv[1]) : NULL;
    if (!library) {
        fputs("cannot load the library\n", stderr);
        return 2;
    }

    KindredOptions options = {.size = sizeof options, .backend = argv[2]};
    Kindred *kindred;
    KindredSet *set = NULL;
    KindredStatus status = CALL(kindred_open)(&options, &kindred);
    if (status == KINDRED_OK) status = CALL(kindred_set_create)(kindred, sequences, count, &set);
    if (status == KINDRED_OK) status = CALL(kindred_search)(kindred, set, set, print_hit, NULL);
    fprintf(stderr, "%s\n", status == KINDRED_OK ? CALL(kindred_devices)(kindred) : CALL(kindred_message)(kindred));
    CALL(kindred_set_free)(set);
    CALL(kindred_close)(kindred);
    return status != KINDRED_OK;
}
