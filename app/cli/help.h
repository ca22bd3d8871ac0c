/* The text of --help, made from the tables of commands and options. */
#ifndef KINDRED_CLI_HELP_H
#define KINDRED_CLI_HELP_H

#include "app/cli/command.h"

void help_print_overview(FILE *stream);
void help_print_command(const Command *command, FILE *stream);

#endif
