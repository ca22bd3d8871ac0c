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

bool safety_holds(const Bytes *config, const SafetySetting *setting) {
    return xml_option(xml_span(config), setting->tag) == setting->safe;
}

static bool make_safe(Changes *changes, Bytes *config, const SafetySetting *setting, Error *error) {
    char why[128];
    if (safety_holds(config, setting)) return true;
    snprintf(why, sizeof why, "%s %d", setting->tag, setting->safe);
    document_set(config, "config", setting->tag, setting->safe ? "1" : "0");
    return changes_put_file(changes, "config.xml", config, 0640, why, error);
}

static bool run_tool(const Project *project, const char *tool, Bytes *output, Error *error) {
    return project_run(project, (const char *[]){tool, NULL}, NULL, output, error);
}

/* The transitioner, which gives the certificates, reads config.xml only when it starts. It is stopped before the
 * change, so that no failure leaves it running on a setting that the file no longer shows. */
static bool give_certificates(Changes *changes, Bytes *config, Error *error) {
    const Project *project = changes->project;
    const SafetySetting *setting = &SAFETY[SAFETY_GIVE_CERTIFICATES];
    Bytes status = {0};
    if (safety_holds(config, setting)) return true;
    bool ok = run_tool(project, "bin/status", &status, error);
    bool restart =
        ok && strstr((const char *)status.data, "BOINC is ENABLED") && changes_announce(changes, "restart the daemons");
    bytes_free(&status);
    if (!ok || (restart && !run_tool(project, "bin/stop", NULL, error))) return false;
    ok = make_safe(changes, config, setting, error);
    return (!restart || run_tool(project, "bin/start", NULL, error)) && ok;
}

bool safety_apply(Changes *changes, Bytes *config, uint64_t *uncertified, Error *error) {
    *uncertified = 0;
    if (!make_safe(changes, config, &SAFETY[SAFETY_QUORUM], error) || !give_certificates(changes, config, error))
        return false;
    if (safety_holds(config, &SAFETY[SAFETY_WANT_CERTIFICATES])) return true;
    return database_number(changes->project, uncertified, error,
                           "select count(*) from result where server_state < %d and xml_doc_in not like '%%%s%%'",
                           RESULT_OVER, "<xml_signature>") &&
           (*uncertified || make_safe(changes, config, &SAFETY[SAFETY_WANT_CERTIFICATES], error));
}
