/* What the commands that work on a BOINC server share. */
#ifndef KINDRED_CLI_SERVER_OPTIONS_H
#define KINDRED_CLI_SERVER_OPTIONS_H

#include "app/cli/command.h"

/* The required `--project DIR`. Its struct is one `const char *`. */
extern const OptionGroup PROJECT_FOLDER_OPTION;

#endif
