/* Lays out a private client's folder and leaves it to a test to start `boinc` there and order it about. */
#include "app/unit/unit.h"
#include "app/worker/contract.h"
#include "boinc_glue/client/client.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_TASK = 6, WORDS_PER_TASK = 4 };

static bool add_task(Client *client, char **words, Error *error) {
    Path inputs[3];
    for (int i = 0; i < 3; i++)
        if (!path_format(&inputs[i], error, "%s", words[i + 1])) return false;
    return client_add_task(client, words[0], inputs, error);
}

static bool stage(int argc, char **argv, Error *error) {
    static const char *const INPUTS[] = {WORKER_UNIT_FILE, WORKER_QUERY_FILE, WORKER_TARGET_FILE, NULL};
    if (argc <= FIRST_TASK || (argc - FIRST_TASK) % WORDS_PER_TASK)
        return FAIL(error, ERROR_USAGE,
                    "usage: boinc_stage FOLDER PROGRAM cpu|cuda|opencl WIDTH ARGUMENTS (TASK UNIT QUERY TARGET)...");
    ClientApp app = {.name = "worker",
                     .program = argv[2],
                     .processor = !strcmp(argv[3], "cuda")     ? PROCESSOR_CUDA
                                  : !strcmp(argv[3], "opencl") ? PROCESSOR_OPENCL
                                                               : PROCESSOR_CPU,
                     .width = (unsigned)strtoul(argv[4], NULL, 10),
                     .arguments = argv[5],
                     .cores = 16,
                     .input_names = INPUTS,
                     .output_name = WORKER_RESULT_FILE,
                     .output_limit = UNIT_RESULT_LIMIT};
    if (!folder_make(argv[1], error)) return false;
    if (app.processor != PROCESSOR_CPU) {
        if (!client_find_gpu(argv[1], app.processor, &app.gpu_type, error)) return false;
        if (!app.gpu_type) return FAIL(error, ERROR_NO_DEVICE, "the BOINC client finds no GPU for %s", argv[3]);
    }
    Client client;
    bool ok = client_create(&client, argv[1], &app, error);
    for (int at = FIRST_TASK; ok && at < argc; at += WORDS_PER_TASK) ok = add_task(&client, argv + at, error);
    ok = ok && client_seal(&client, error);
    client_close(&client);
    return ok;
}

int main(int argc, char **argv) {
    Error error;
    if (stage(argc, argv, &error)) return 0;
    fprintf(stderr, "boinc_stage: %s\n", error.message);
    return 1;
}
