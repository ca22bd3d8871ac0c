#include "app/server/templates.h"

#include "kernels/base/embed.h"

EMBED(classes, "plan_class/plan_class_spec.xml");
EMBED(daemons, "templates/daemons.xml");
EMBED(version, "templates/version.xml");
EMBED(input, "templates/kindred_in.xml");
EMBED(output, "templates/kindred_out.xml");
EMBED(validate, "templates/kindred_validate.sh");
EMBED(compare, "templates/kindred_compare.sh");
EMBED(assimilate, "templates/kindred_assimilate.sh");

const char *const TEMPLATE_CLASSES = classes, *const TEMPLATE_DAEMONS = daemons, *const TEMPLATE_VERSION = version;

const ProjectFile PROJECT_FILES[] = {
    {"templates/kindred_in", input, 0644},        {"templates/kindred_out", output, 0644},
    {"bin/kindred_validate", validate, 0755},     {"bin/kindred_compare", compare, 0755},
    {"bin/kindred_assimilate", assimilate, 0755}, {0},
};
