#include "app/server/versions.h"

#include "app/server/templates.h"
#include "boinc_glue/server/document.h"

#include <string.h>

/* Only to a version that declares an API before 7.5 does the client name each of its GPUs, by --device. */
#define API_CUDA "7.4.0"
#define API_OTHERS "7.20.0"

typedef enum { ALWAYS, ON_REQUEST, ONLY_FOR_GLIBC } ClassUse;

static const struct {
    const char *name; /* in plan_class_spec.xml */
    WorkerKind kind;
    ClassUse use;
} CLASSES[VERSIONS_PER_PLATFORM] = {
    {"kindred_plain", WORKER_CPU, ONLY_FOR_GLIBC},
    {"kindred_mt", WORKER_CPU, ALWAYS},
    {"kindred_cuda", WORKER_CUDA, ALWAYS},
    {"kindred_cuda_2gpu", WORKER_CUDA, ON_REQUEST},
    {"kindred_opencl_nvidia", WORKER_OPENCL, ALWAYS},
    {"kindred_opencl_amd", WORKER_OPENCL, ALWAYS},
    {"kindred_opencl_intel_gpu", WORKER_OPENCL, ALWAYS},
};

static void set_number(Bytes *class, const char *tag, unsigned number) {
    char text[16];
    snprintf(text, sizeof text, "%u", number);
    document_set(class, "plan_class", tag, text);
}

/* Each platform has its own copy of a class: min_libc_version would turn Windows away, and builds differ in their
 * needs. */
static bool put_class(Bytes *classes, const char *pattern, const char *name, const Worker *worker, Error *error) {
    XmlSpan content;
    Bytes class = {0};
    if (!document_find_named((XmlSpan){TEMPLATE_CLASSES, strlen(TEMPLATE_CLASSES)}, "plan_class", pattern, &content))
        return FAIL(error, ERROR_DAMAGED, "this program was built without the plan class %s", pattern);
    document_put_element(&class, "plan_class", content);
    document_set(&class, "plan_class", "name", name);
    if (worker->glibc) set_number(&class, "min_libc_version", worker->glibc);
    if (worker->kind == WORKER_CUDA) {
        set_number(&class, "min_nvidia_compcap", worker->compcap);
        set_number(&class, "min_cuda_version", worker->cuda);
        set_number(&class, "min_driver_version", worker->driver);
    }
    /* A 64-bit Windows host takes 32-bit versions too, and gets whichever promises more. */
    if (strcmp(worker->platform->suffix, "win32") == 0)
        document_set(&class, "plan_class", "projected_flops_scale", "0.6");
    bytes_put(classes, class.data, class.size);
    bool ok = !class.failed && !classes->failed;
    bytes_free(&class);
    return ok || FAIL_MEMORY(error);
}

bool versions_make(Versions *versions, const Workers *workers, bool two_gpus, Error *error) {
    for (const Worker *worker = workers->items; worker < workers->items + workers->count; worker++) {
        for (size_t i = 0; i < VERSIONS_PER_PLATFORM; i++) {
            if (CLASSES[i].kind != worker->kind || (CLASSES[i].use == ON_REQUEST && !two_gpus)) continue;
            AppVersion *version = &versions->items[versions->count++];
            *version = (AppVersion){.platform = worker->platform->name,
                                    .api_version = worker->kind == WORKER_CUDA ? API_CUDA : API_OTHERS,
                                    .files = worker->files,
                                    .file_count = worker->file_count};
            if (CLASSES[i].use == ONLY_FOR_GLIBC && !worker->glibc) continue;
            snprintf(version->plan_class, sizeof version->plan_class, "%s_%s", CLASSES[i].name,
                     worker->platform->suffix);
            if (!put_class(&versions->classes, CLASSES[i].name, version->plan_class, worker, error)) return false;
        }
    }
    return true;
}
