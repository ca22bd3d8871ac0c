/* How every module reports failure: it returns false and fills the caller's Error. Only main prints and exits. */
#ifndef KINDRED_BASE_ERROR_H
#define KINDRED_BASE_ERROR_H

#include <stdbool.h>
#include <stdio.h>

/* The kind decides what a caller may do next: the exit code, or whether a later try can succeed. */
typedef enum {
    ERROR_NONE,
    ERROR_USAGE,          /* a wrong option or argument */
    ERROR_INPUT,          /* the user's data or request cannot be used */
    ERROR_DAMAGED,        /* one of our own files fails its format or its checksum */
    ERROR_SYSTEM,         /* the operating system refused: a missing file, a full disk */
    ERROR_MEMORY,         /* out of host memory */
    ERROR_STOPPED,        /* the caller asked to stop; nothing is wrong */
    ERROR_NO_DEVICE,      /* no driver, too old a driver, or no such device */
    ERROR_UNFIT_DEVICE,   /* the device is there but can never run this build */
    ERROR_DEVICE_MEMORY,  /* out of video memory */
    ERROR_DEVICE_LOST,    /* a driver call failed in the middle of work */
    ERROR_MISCALCULATION, /* the hardware gave a wrong answer */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024]; /* one line that names the cause, without a final full stop or newline */
} Error;

#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_LIKE(at) __attribute__((format(__MINGW_PRINTF_FORMAT, at, (at) + 1)))
#else
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#endif

void error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

/* ERROR_SYSTEM, with ": " and the text of errno after the message. */
void error_set_errno(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* Puts context, such as a file's name, and ": " before the message. The kind stays. */
void error_add_context(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* For `return FAIL(...)`. They are macros so that static analysis sees the false. */
#define FAIL(error, kind, ...) (error_set(error, kind, __VA_ARGS__), false)
#define FAIL_ERRNO(error, ...) (error_set_errno(error, __VA_ARGS__), false)
#define FAIL_IN(error, ...) (error_add_context(error, __VA_ARGS__), false)
#define FAIL_MEMORY(error) FAIL(error, ERROR_MEMORY, "out of memory")

#endif
