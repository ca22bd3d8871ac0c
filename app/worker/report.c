#include "app/worker/report.h"

#include "app/worker/contract.h"
#include "kernels/base/quantity.h"

#include <stdarg.h>

void report_line(const char *format, ...) {
    char line[sizeof(Error) + 100];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (unsigned char *at = (unsigned char *)line; *at; at++)
        if (*at < ' ' || *at > '~') *at = '?';
    fprintf(stderr, "%s\n", line);
    fflush(stderr);
}

void report_devices(const Engine *engine, const Assignment *assignment) {
    for (size_t i = 0; i < engine_device_count(engine); i++) {
        const DeviceInfo *info = &engine_device(engine, i)->info;
        if (assignment->threads)
            report_line("CPU: %s, variant %s, %s.", info->name, info->variant,
                        quantity_of(assignment->threads, "thread").text);
        else
            report_line("Device %u: %s, variant %s, %s.", (unsigned)assignment->indices[i], info->name, info->variant,
                        quantity_bytes((double)info->memory_bytes).text);
    }
}

void report_work(const Engine *engine, const Assignment *assignment, uint64_t cells, double seconds) {
    if (cells && seconds > 0)
        report_line("Computed %scells in %.1f s: %.2f GCUPS.", quantity_scaled((double)cells).text, seconds,
                    (double)cells / seconds / 1e9);
    if (engine_retries(engine)) report_line("Warning: the hardware gave a wrong answer, and that work was repeated.");
    for (size_t i = 0; !assignment->threads && i < engine_device_count(engine); i++) {
        const Device *device = engine_device(engine, i);
        report_line("Device %u: longest launch %.1f ms, memory used %.1f MB.", (unsigned)assignment->indices[i],
                    device->longest_launch * 1e3, (double)device->memory_used / 1e6);
    }
}

void report_result(const ResultInfo *info) {
    report_line("Finished with %s.%s", quantity_of(info->hit_count, "hit").text,
                info->cut ? " The result is full, so the rest becomes a new task." : "");
}

static int finish_output(void) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return WORKER_SUCCESS;
    report_line("Error: cannot write to standard output");
    return WORKER_FAILURE;
}

int report_version(const Worker *worker) {
    printf("%s %s\n", worker->name, KINDRED_VERSION);
    return finish_output();
}

int report_help(const Worker *worker) {
    printf("Usage: %s [OPTION]...\n\n"
           "Computes one work unit of a Kindred protein search. A BOINC client normally\n"
           "starts it. Without one, run it in a folder that holds the files '" WORKER_UNIT_FILE "',\n"
           "'" WORKER_QUERY_FILE "' and '" WORKER_TARGET_FILE "'; it writes '" WORKER_RESULT_FILE
           "'. If it is stopped, the next run\n"
           "goes on from the file '" WORKER_CHECKPOINT_FILE "'.\n\n"
           "%s"
           "  -h, --help      show this text\n"
           "  --version       show the version\n\n"
           "Exit status: 0 success, 2 wrong usage, 10 to 13 trouble with files or memory,\n"
           "20 to 24 trouble with the device. The volunteers' page of the manual has more.\n",
           worker->name, worker->options);
    return finish_output();
}
