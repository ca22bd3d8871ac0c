#include "boinc_glue/server/safety.h"

#include "boinc_glue/server/database.h"
#include "boinc_glue/server/document.h"

#include <math.h>
#include <string.h>

const SafetySetting SAFETY[SAFETY_SETTINGS] = {
    {"dont_generate_upload_certificates", 0, 0, 0, "0", "uploads carry no certificates"},
    {"ignore_upload_certificates", 0, 0, 0, "0", "anyone can fill the upload folder"},
    {"one_result_per_user_per_wu", 0, 1, INFINITY, "1", "one user can fill a quorum alone"},
    {"prefer_primary_platform", 0, 1, INFINITY, "1", "64-bit Windows hosts can get 32-bit versions"},
    /* The scheduler multiplies each version's speed by 1 plus this times a normal deviate, and takes the fastest.
     * At 0.1, a host of two cores now and then gets the version for one. */
    {"version_select_random_factor", 1, 0, 0.05, "0.05", "new hosts often get a slower version than their best"},
    /* A GPU's quota is daily_result_quota times this. */
    {"gpu_multiplier", 1, 8, INFINITY, "8", "fast GPUs run into the daily quota"},
};

/* --priority_order alone takes the newest of equal tasks first, so that old ones can wait for ever. */
#define FEEDER_ORDER "--priority_order_create_time"

double safety_value(const Bytes *config, const SafetySetting *setting) {
    XmlSpan element;
    if (!xml_last(xml_span(config), setting->tag, &element)) return setting->absent;
    return xml_number(element, setting->tag, xml_option(element, setting->tag));
}

bool safety_holds(const Bytes *config, const SafetySetting *setting) {
    double value = safety_value(config, setting);
    return value >= setting->least && value <= setting->most;
}

static bool make_safe(Changes *changes, Bytes *config, const SafetySetting *setting, Error *error) {
    char why[128];
    if (safety_holds(config, setting)) return true;
    snprintf(why, sizeof why, "%s %s", setting->tag, setting->safe);
    document_set(config, "config", setting->tag, setting->safe);
    return changes_put_file(changes, "config.xml", config, 0640, why, error);
}

/* Finds the end of the command of a feeder that has no order. */
static bool find_unordered_feeder(const Bytes *config, XmlSpan *end) {
    for (XmlSpan rest = xml_span(config), command; xml_next(&rest, "cmd", &command);) {
        char text[1024];
        snprintf(text, sizeof text, "%.*s", (int)command.size, command.at);
        char *program = text + strspn(text, " \t\r\n");
        if (strstr(program, "_order") || strstr(program, "priority_asc") || strstr(program, "by_batch")) continue;
        size_t length = strlen(text);
        while (length && strchr(" \t\r\n", text[length - 1])) length--;
        program[strcspn(program, " \t\r\n")] = '\0';
        *end = (XmlSpan){command.at + length, 0};
        if (strcmp(path_name(program), "feeder") == 0) return true;
    }
    return false;
}

bool safety_feeder_has_order(const Bytes *config) {
    XmlSpan end;
    return !find_unordered_feeder(config, &end);
}

static bool order_feeder(Changes *changes, Bytes *config, Error *error) {
    XmlSpan end;
    if (!find_unordered_feeder(config, &end)) return true;
    document_replace(config, end, " " FEEDER_ORDER);
    return changes_put_file(changes, "config.xml", config, 0640, "feeder " FEEDER_ORDER, error);
}

static bool run_tool(const Project *project, const char *tool, Bytes *output, Error *error) {
    return project_run(project, (const char *[]){tool, NULL}, NULL, output, error);
}

/* The feeder and the transitioner, which gives the certificates, take their settings only when they start. They are
 * stopped before the change, so that no failure leaves them running on settings that the file no longer shows. */
static bool change_daemons(Changes *changes, Bytes *config, Error *error) {
    const Project *project = changes->project;
    const SafetySetting *setting = &SAFETY[SAFETY_GIVE_CERTIFICATES];
    Bytes status = {0};
    if (safety_holds(config, setting) && safety_feeder_has_order(config)) return true;
    bool ok = run_tool(project, "bin/status", &status, error);
    bool restart =
        ok && strstr((const char *)status.data, "BOINC is ENABLED") && changes_announce(changes, "restart the daemons");
    bytes_free(&status);
    if (!ok || (restart && !run_tool(project, "bin/stop", NULL, error))) return false;
    ok = make_safe(changes, config, setting, error) && order_feeder(changes, config, error);
    return (!restart || run_tool(project, "bin/start", NULL, error)) && ok;
}

bool safety_apply(Changes *changes, Bytes *config, uint64_t *uncertified, Error *error) {
    *uncertified = 0;
    for (size_t i = SAFETY_WANT_CERTIFICATES + 1; i < SAFETY_SETTINGS; i++)
        if (!make_safe(changes, config, &SAFETY[i], error)) return false;
    if (!change_daemons(changes, config, error)) return false;
    if (safety_holds(config, &SAFETY[SAFETY_WANT_CERTIFICATES])) return true;
    return database_number(changes->project, uncertified, error,
                           "select count(*) from result where server_state < " SQL_OVER
                           " and xml_doc_in not like '%%%s%%'",
                           "<xml_signature>") &&
           (*uncertified || make_safe(changes, config, &SAFETY[SAFETY_WANT_CERTIFICATES], error));
}
