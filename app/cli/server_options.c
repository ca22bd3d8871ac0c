#include "app/cli/server_options.h"

static const Option PROJECT_FOLDER = {
    "project", 0, "DIR", "the BOINC project's folder, which holds config.xml", OPTION_TEXT, .required = true};

const OptionGroup PROJECT_FOLDER_OPTION = {&PROJECT_FOLDER, 1, NULL, sizeof(const char *)};
