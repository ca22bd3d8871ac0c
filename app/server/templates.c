#include "app/server/templates.h"

const char TEMPLATE_CLASSES[] = {
#include "plan_class/plan_class_spec.xml.inc"
};

const char TEMPLATE_DAEMONS[] = {
#include "templates/daemons.xml.inc"
};

const char TEMPLATE_VERSION[] = {
#include "templates/version.xml.inc"
};

static const char INPUT[] = {
#include "templates/kindred_in.xml.inc"
};

static const char OUTPUT[] = {
#include "templates/kindred_out.xml.inc"
};

static const char VALIDATE[] = {
#include "templates/kindred_validate.sh.inc"
};

static const char COMPARE[] = {
#include "templates/kindred_compare.sh.inc"
};

static const char ASSIMILATE[] = {
#include "templates/kindred_assimilate.sh.inc"
};

const ProjectFile PROJECT_FILES[] = {
    {"templates/kindred_in", INPUT, 0644},        {"templates/kindred_out", OUTPUT, 0644},
    {"bin/kindred_validate", VALIDATE, 0755},     {"bin/kindred_compare", COMPARE, 0755},
    {"bin/kindred_assimilate", ASSIMILATE, 0755}, {0},
};
