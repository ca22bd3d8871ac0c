/* The files of templates/ and plan_class/, as text inside the program. */
#ifndef KINDRED_SERVER_TEMPLATES_H
#define KINDRED_SERVER_TEMPLATES_H

extern const char *const TEMPLATE_CLASSES, *const TEMPLATE_DAEMONS, *const TEMPLATE_VERSION;

/* Those that go into the project as they are. */
typedef struct {
    const char *name; /* in the project's folder; NULL follows the last */
    const char *text;
    unsigned mode;
} ProjectFile;

extern const ProjectFile PROJECT_FILES[];

#endif
