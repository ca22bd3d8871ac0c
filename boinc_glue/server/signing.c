#include "boinc_glue/server/release.h"

#include <string.h>

typedef struct {
    Path file, signature; /* relative to the project's folder */
} Paths;

static bool is_signed(const Project *project, const Paths *paths) {
    Bytes output = {0};
    Error ignored;
    const char *verify[] = {"bin/crypt_prog",         "-verify", paths->file.text, paths->signature.text,
                            project->public_key.text, NULL};
    bool valid = project_run(project, verify, NULL, &output, &ignored) && output.size &&
                 strstr((const char *)output.data, "signature is valid");
    bytes_free(&output);
    return valid;
}

static bool sign(const Project *project, const Paths *paths, Error *error) {
    Bytes signature = {0};
    Changes quiet = changes_quiet(project);
    const char *arguments[] = {"bin/sign_executable", paths->file.text, project->private_key.text, NULL};
    bool ok = project_run(project, arguments, NULL, &signature, error) &&
              changes_put_file(&quiet, paths->signature.text, &signature, 0644, NULL, error);
    bytes_free(&signature);
    return ok && (is_signed(project, paths) ||
                  FAIL(error, ERROR_INPUT, "bin/crypt_prog does not accept what %s signs: is it the partner of %s?",
                       project->private_key.text, project->public_key.text));
}

/* Counts the file in `waiting` if the operator has yet to sign it. */
static bool sign_file(Changes *changes, const Release *release, const ReleaseFile *file, unsigned *waiting,
                      Error *error) {
    const Project *project = changes->project;
    Changes quiet = changes_quiet(project);
    Paths paths;
    Path signature;
    if (!path_format(&paths.file, error, "%s/%s", release->signing_folder, file->physical) ||
        !path_format(&paths.signature, error, "%s.sig", paths.file.text) ||
        !project_path(project, &signature, error, "%s", paths.signature.text))
        return false;
    if (!changes->dry_run && !changes_copy_file(&quiet, paths.file.text, file->source.text, 0755, error)) return false;
    if (file_exists(signature.text) && is_signed(project, &paths)) return true;
    if (!release->sign_offline && file_exists(project->private_key.text))
        return !changes_announce(changes, "sign %s", file->physical) || sign(project, &paths, error);
    if (file_exists(signature.text))
        return FAIL(error, ERROR_INPUT, "%s is not a signature of that file by the project's key", signature.text);
    changes_announce(changes, "wait for %s", paths.signature.text);
    ++*waiting;
    return true;
}

static bool came_before(const Release *release, size_t version, const ReleaseFile *file) {
    for (const AppVersion *earlier = release->versions; earlier < release->versions + version; earlier++)
        for (size_t i = 0; !earlier->present && i < earlier->file_count; i++)
            if (strcmp(earlier->files[i].physical, file->physical) == 0) return true;
    return false;
}

bool release_sign(Changes *changes, const Release *release, Error *error) {
    unsigned waiting = 0;
    for (size_t v = 0; v < release->count; v++) {
        const AppVersion *version = &release->versions[v];
        for (const ReleaseFile *file = version->files; file < version->files + version->file_count; file++)
            if (!version->present && !came_before(release, v, file) &&
                !sign_file(changes, release, file, &waiting, error))
                return false;
    }
    return !waiting || changes->dry_run ||
           FAIL(error, ERROR_INPUT,
                "stopped for signatures: take the files in %s/%s to the machine with the key, run `sign_executable "
                "FILE code_sign_private > FILE.sig` on each (%u to go), put the .sig files in that folder, and run "
                "this again",
                changes->project->folder.text, release->signing_folder, waiting);
}
