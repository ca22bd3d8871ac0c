#include "boinc_glue/server/safety.h"

#include "boinc_glue/server/database.h"
#include "boinc_glue/server/document.h"

#include <string.h>

const SafetySetting SAFETY[SAFETY_SETTINGS] = {
    {"one_result_per_user_per_wu", true, "one user can fill a quorum alone"},
    {"dont_generate_upload_certificates", false, "uploads carry no certificates"},
    {"ignore_upload_certificates", false, "anyone can fill the upload folder"},
};

enum { RESULT_OVER = 5 }; /* the last of a result's server states */

/* An option is on as an empty tag, or with a number other than 0. */
bool safety_holds(const Bytes *config, const SafetySetting *setting) {
    char empty[128];
    snprintf(empty, sizeof empty, "<%s/>", setting->tag);
    bool on = xml_number(xml_span(config), setting->tag, strstr((const char *)config->data, empty) != NULL) != 0;
    return on == setting->safe;
}

static bool make_safe(Changes *changes, Bytes *config, const SafetySetting *setting, Error *error) {
    char why[128];
    if (safety_holds(config, setting)) return true;
    snprintf(why, sizeof why, "%s %d", setting->tag, setting->safe);
    document_set(config, "config", setting->tag, setting->safe ? "1" : "0");
    return changes_put_file(changes, "config.xml", config, 0640, why, error);
}

/* The transitioner, which gives the certificates, reads config.xml only when it starts. */
static bool restart(Changes *changes, Error *error) {
    const Project *project = changes->project;
    Bytes status = {0};
    bool ok = project_run(project, (const char *[]){"bin/status", NULL}, NULL, &status, error);
    if (ok && status.size && strstr((const char *)status.data, "BOINC is ENABLED") &&
        changes_announce(changes, "restart the daemons"))
        ok = project_run(project, (const char *[]){"bin/stop", NULL}, NULL, NULL, error) &&
             project_run(project, (const char *[]){"bin/start", NULL}, NULL, NULL, error);
    bytes_free(&status);
    return ok;
}

bool safety_apply(Changes *changes, Bytes *config, uint64_t *uncertified, Error *error) {
    bool gave = safety_holds(config, &SAFETY[SAFETY_GIVE_CERTIFICATES]);
    *uncertified = 0;
    if (!make_safe(changes, config, &SAFETY[SAFETY_QUORUM], error) ||
        !make_safe(changes, config, &SAFETY[SAFETY_GIVE_CERTIFICATES], error) || (!gave && !restart(changes, error)))
        return false;
    if (safety_holds(config, &SAFETY[SAFETY_WANT_CERTIFICATES])) return true;
    return database_number(changes->project, uncertified, error,
                           "select count(*) from result where server_state < %d and xml_doc_in not like '%%%s%%'",
                           RESULT_OVER, "<xml_signature>") &&
           (*uncertified || make_safe(changes, config, &SAFETY[SAFETY_WANT_CERTIFICATES], error));
}
