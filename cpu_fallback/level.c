#include "cpu_fallback/level.h"

#include "kernels/base/array.h"

#include <string.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
/* The compiler's test also asks whether the operating system saves the registers. */
#define ON_X86(feature, simd) (__builtin_cpu_supports(feature) ? (simd) : NULL)
#define HAVE_CPUID
#else
#define ON_X86(feature, simd) NULL
#endif

#ifdef __aarch64__
#define ON_ARM64(simd) (simd)
#else
#define ON_ARM64(simd) NULL
#endif

bool level_find(const char *name, Level *level, Error *error) {
    const Level levels[] = {
        {"avx512", ON_X86("avx512bw", __builtin_cpu_is("intel") ? &simd_avx512_intel : &simd_avx512)},
        {"avx2", ON_X86("avx2", &simd_avx2)},
        {"sse2", ON_X86("sse2", &simd_sse2)},
        {"neon", ON_ARM64(&simd_neon)},
        {"none", NULL},
    };
    const Level *plain = &levels[COUNT_OF(levels) - 1], *best = levels;
    while (best != plain && !best->simd) best++;
    for (const Level *known = levels; known <= plain; known++) {
        if (strcmp(known->name, name ? name : best->name) != 0) continue;
        *level = *known;
        return known->simd || known == plain ||
               FAIL(error, ERROR_UNFIT_DEVICE, "this processor cannot run the SIMD level %s; its best is %s",
                    known->name, best->name);
    }
    return FAIL(error, ERROR_USAGE, "unknown SIMD level '%s': choose none, sse2, avx2, avx512 or neon", name);
}

void processor_name(char *name, size_t size) {
    char brand[49] = "";
#ifdef HAVE_CPUID
    unsigned words[4];
    for (unsigned part = 0; part < 3; part++)
        if (__get_cpuid(0x80000002 + part, &words[0], &words[1], &words[2], &words[3]))
            memcpy(brand + part * sizeof words, words, sizeof words);
#endif
    size_t length = 0;
    for (const char *at = brand; *at; at++) {
        bool blank = *at <= ' ' || *at > '~';
        if (!blank)
            brand[length++] = *at;
        else if (length && brand[length - 1] != ' ')
            brand[length++] = ' ';
    }
    if (length && brand[length - 1] == ' ') length--;
    brand[length] = '\0';
    snprintf(name, size, "%s", length ? brand : "CPU");
}
