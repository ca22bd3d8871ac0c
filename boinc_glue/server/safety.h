/* The settings that make_project leaves unsafe. They hold for the whole project. */
#ifndef KINDRED_GLUE_SAFETY_H
#define KINDRED_GLUE_SAFETY_H

#include "boinc_glue/server/changes.h"

typedef struct {
    const char *tag; /* in config.xml */
    bool safe;       /* its safe value */
    const char *danger;
} SafetySetting;

enum { SAFETY_QUORUM, SAFETY_GIVE_CERTIFICATES, SAFETY_WANT_CERTIFICATES, SAFETY_SETTINGS };

extern const SafetySetting SAFETY[SAFETY_SETTINGS];

bool safety_holds(const Bytes *config, const SafetySetting *setting);

/* Sets them in `config`, the text of config.xml, and writes that. No task may lose its upload by it: a running project
 * is restarted so that it gives certificates, and they are not yet wanted while `uncertified` tasks are out. */
bool safety_apply(Changes *changes, Bytes *config, uint64_t *uncertified, Error *error);

#endif
