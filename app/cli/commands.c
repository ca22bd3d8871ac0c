/* The table of commands, in the order in which the help lists them. */
#include "app/cli/command.h"

/* On one machine. */

/* With BOINC. */

const Command *const COMMANDS[] = {
#ifndef _WIN32
#endif
    NULL,
};

static const Option JOB_FOLDER = {"job", 0, "DIR", "the job's folder", OPTION_TEXT, .required = true};

const OptionGroup JOB_FOLDER_OPTION = {&JOB_FOLDER, 1, NULL, sizeof(const char *)};
