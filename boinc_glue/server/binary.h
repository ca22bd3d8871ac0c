/* What a program needs of a volunteer's machine, read from the program, which may be for any platform. */
#ifndef KINDRED_GLUE_BINARY_H
#define KINDRED_GLUE_BINARY_H

#include "kernels/base/files.h"

/* The text that follows the first `marker` in the file, up to a NUL; or NULL. The file is as file_read gives it. */
const char *binary_find(const Bytes *file, const char *marker);

/* The newest glibc whose symbols it asks for, in BOINC's unit (2.17 is 217); 0 for none. */
unsigned binary_glibc(const Bytes *file);

bool binary_is_elf(const Bytes *file);

/* Visits each shared library that a program for this machine loads, directly or not, except glibc's and those that
 * come with a graphics driver. One in the program's folder goes before this machine's; one in neither is an error. */
typedef bool (*LibraryVisit)(void *context, const char *name, const char *path, Error *error);
bool binary_visit_libraries(const char *folder, const char *name, LibraryVisit visit, void *context, Error *error);

#endif
