/* Files that travel inside the program. */
#ifndef KINDRED_BASE_EMBED_H
#define KINDRED_BASE_EMBED_H

#ifdef _WIN32
#define EMBED_SECTION ".section .rdata,\"dr\"\n"
#define EMBED_HIDDEN
#else
#define EMBED_SECTION ".section .rodata\n"
#define EMBED_HIDDEN __attribute__((visibility("hidden")))
#endif

/* Defines `name`, private to this source file, as the bytes of the file at `path` and a NUL. The assembler reads the
 * file, so a rules.mk must name it as a prerequisite of the object. */
#define EMBED(name, path)                                                                                              \
    __asm__(EMBED_SECTION ".balign 16\nembedded_" #name ":\n.incbin \"" path "\"\n.byte 0\n.text");                    \
    extern const char(name)[] __asm__("embedded_" #name) EMBED_HIDDEN

#endif
