#include "boinc_glue/app/arguments.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long would take a client's unknown argument for an abbreviation of one of ours. */
static bool take_option(char ***at, const char *name, const char **value) {
    size_t length = strlen(name);
    const char *argument = **at;
    if (strncmp(argument, name, length) != 0 || (argument[length] && argument[length] != '=')) return false;
    if (argument[length])
        *value = argument + length + 1;
    else
        *value = (*at)[1] ? *++*at : "";
    return true;
}

static bool read_number(const char *name, const char *text, unsigned least, unsigned most, unsigned *number,
                        Error *error) {
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value < least || value > most)
        return FAIL(error, ERROR_USAGE, "%s needs a whole number from %u to %u, not '%.40s'", name, least, most, text);
    *number = (unsigned)value;
    return true;
}

static bool add_device(Arguments *arguments, const char *text, Error *error) {
    unsigned device;
    if (!read_number("--device", text, 0, 1023, &device, error)) return false;
    if (arguments->device_count == ARGUMENTS_MAX_DEVICES)
        return FAIL(error, ERROR_USAGE, "one task can use at most %d devices", ARGUMENTS_MAX_DEVICES);
    arguments->devices[arguments->device_count++] = device;
    return true;
}

static bool take_argument(Arguments *arguments, char ***at, Error *error) {
    const char *value;
    if (take_option(at, "--device", &value)) return add_device(arguments, value, error);
    if (take_option(at, "--nthreads", &value))
        return read_number("--nthreads", value, 1, ARGUMENTS_MAX_THREADS, &arguments->threads, error);
    if (take_option(at, "--variant", &arguments->variant))
        return *arguments->variant || FAIL(error, ERROR_USAGE, "--variant needs a name");
    if (!strcmp(**at, "--help") || !strcmp(**at, "-h"))
        arguments->help = true;
    else if (!strcmp(**at, "--version"))
        arguments->version = true;
    else if (!arguments->unknown)
        arguments->unknown = **at;
    return true;
}

bool arguments_parse(Arguments *arguments, int argc, char **argv, Error *error) {
    *arguments = (Arguments){0};
    for (char **at = argv + 1; at < argv + argc; at++)
        if (!take_argument(arguments, &at, error)) return false;
    return true;
}
