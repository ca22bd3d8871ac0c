/* A real BOINC client of our own: in a folder of its own, with no server and its networking off.
 *
 * Such a client cannot be handed work once it runs, so its tasks are written into its state file beforehand, as if
 * they had been downloaded. It runs the program as an "anonymous platform" application, and keeps each output for an
 * upload that never comes. We learn how the tasks fare from its files alone, so it opens no socket. */
#ifndef KINDRED_GLUE_CLIENT_H
#define KINDRED_GLUE_CLIENT_H

#include "boinc_glue/common/process.h"
#include "boinc_glue/common/processor.h"

enum { CLIENT_NAME_SIZE = 64 };

/* The application. Every name here and in a task must be a plain word, fit for a file. */
typedef struct {
    const char *name;
    const char *program;   /* a path */
    const char *arguments; /* words without quoting, or NULL */
    Processor processor;
    const char *gpu_type;           /* from client_find_gpu; NULL for a CPU */
    unsigned width;                 /* the threads, or the GPUs, of one task */
    unsigned cores;                 /* that all tasks together may use */
    const char *const *input_names; /* the logical ones; NULL follows the last */
    const char *output_name;
    uint64_t output_limit; /* in bytes */
} ClientApp;

typedef enum { TASK_WAITING, TASK_RUNNING, TASK_POSTPONED, TASK_SUCCEEDED, TASK_FAILED } TaskState;

typedef struct {
    char name[CLIENT_NAME_SIZE];
    TaskState state;
    double fraction; /* done, as of its last checkpoint */
    int exit_code;   /* of a task that failed; 0 if it left no output, or too large a one */
    int slot;        /* of a task that is running or postponed */
} ClientTask;

/* Starts as {0}. */
typedef struct {
    Path folder;
    const ClientApp *app;
    ClientTask *tasks;
    size_t task_count, task_capacity;
    Bytes state; /* client_state.xml: first as we write it, then as the client last did */
    Process process;
    double busy_at; /* when a task last ran */
} Client;

/* BOINC's name for a type of GPU that the client can use through this interface, or NULL if it finds none. It needs a
 * folder to write in. */
bool client_find_gpu(const char *folder, Processor processor, const char **gpu_type, Error *error);

/* Lays out a client in a new or empty folder. The program and the inputs are linked into it, not copied. */
bool client_create(Client *client, const char *folder, const ClientApp *app, Error *error);

/* `inputs` has a path for each of the application's input names. Files with the same last part must be the same. */
bool client_add_task(Client *client, const char *name, const Path *inputs, Error *error);

/* Finishes the folder, so that `boinc` can be started in it. */
bool client_seal(Client *client, Error *error);

/* Starts the program `boinc`, found on PATH, in the sealed folder. */
bool client_start(Client *client, Error *error);

/* Brings every task's state up to date. Fails, with the client's last words, if it has died or will start no task. */
bool client_poll(Client *client, Error *error);

bool client_output_path(const Client *client, const ClientTask *task, Path *path, Error *error);

/* The end of what a task wrote to standard error, after any remark of the client's. Empty if there is nothing. */
typedef struct {
    char text[4096];
} TaskLog;
TaskLog client_task_log(const Client *client, const ClientTask *task);

/* Has the client stop its tasks and end, and frees the memory. The folder stays. */
void client_close(Client *client);

#endif
