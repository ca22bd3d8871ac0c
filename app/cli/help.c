#include "app/cli/help.h"

#include <string.h>

enum { PAGE_WIDTH = 80, HELP_COLUMN = 28 };

/* Fills the right-hand column word by word. The line already holds `column` characters. */
static void print_wrapped(const char *text, int column, FILE *stream) {
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " ");
        if (first ? column > HELP_COLUMN - 2 : column + 1 + length > PAGE_WIDTH) {
            fputc('\n', stream);
            column = 0;
        }
        column += fprintf(stream, "%*s%.*s", MAX(HELP_COLUMN - column, 1), "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    fputc('\n', stream);
}

static void print_option(const Option *option, FILE *stream) {
    int column = option->letter ? fprintf(stream, "  -%c, ", option->letter) : fprintf(stream, "      ");
    column += fprintf(stream, "--%s", option->name);
    if (option->argument) column += fprintf(stream, " %s", option->argument);
    for (size_t i = 0; !option->argument && option->choices && option->choices[i]; i++)
        column += fprintf(stream, "%c%s", i ? '|' : ' ', option->choices[i]);
    print_wrapped(option->help, column, stream);
}

static void print_indented(const char *text, FILE *stream) {
    while (*text) {
        int length = (int)strcspn(text, "\n");
        fprintf(stream, "  %.*s\n", length, text);
        text += length + (text[length] == '\n');
    }
}

void help_print_command(const Command *command, FILE *stream) {
    fprintf(stream, "Usage: kindred %s%s%s\n\n%s\nOptions:\n", command->name, *command->usage ? " " : "",
            command->usage, command->description);
    for (const OptionUse *use = command->options; use && use->group; use++)
        for (size_t i = 0; i < use->group->count; i++) print_option(&use->group->options[i], stream);
    print_option(&(Option){.name = "help", .letter = 'h', .help = "show this help"}, stream);
    fputs("\nExample:\n", stream);
    print_indented(command->example, stream);
}

void help_print_overview(FILE *stream) {
    fputs("Usage: kindred COMMAND [OPTION]...\n\n"
          "Finds related proteins by exact Smith-Waterman alignment of every pair, on this\n"
          "machine, on a cluster, or on volunteers' computers through BOINC.\n\n"
          "Commands:\n",
          stream);
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\nExample:\n"
          "  kindred search -q queries.faa -d database.faa -o hits.tsv\n\n"
          "'kindred COMMAND --help' explains a command.\n"
          "'kindred --version' prints the version.\n",
          stream);
}
