/* The part of BOINC's Windows client that a running task meets: a block of shared memory with message channels.
 *
 * Usage: stand_in_client.exe finish|quit COMMAND_LINE
 * Starts the command in the current folder and, if asked to, tells it to quit once it has made progress. Prints the
 * priority that its first thread had at its last report, and its exit code. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* A channel's first byte says that a message waits in the rest. */
enum { CONTROL = 0, STATUS = 5, CHANNELS = 8, CHANNEL_SIZE = 1024, DEADLINE_MS = 300000 };
typedef char Channel[CHANNEL_SIZE];

static Channel *open_channels(void) {
    char name[64];
    snprintf(name, sizeof name, "shm_kindred_%lu", GetCurrentProcessId());
    HANDLE memory = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, CHANNELS * CHANNEL_SIZE, name);
    FILE *file = memory ? fopen("init_data.xml", "wb") : NULL;
    if (!file) return NULL;
    fprintf(file,
            "<app_init_data>\n<comm_obj_name>%s</comm_obj_name>\n<client_pid>%lu</client_pid>\n"
            "<gpu_type>ATI</gpu_type>\n<gpu_opencl_dev_index>0</gpu_opencl_dev_index>\n</app_init_data>\n",
            name + strlen("shm_"), GetCurrentProcessId());
    return fclose(file) == 0 ? MapViewOfFile(memory, FILE_MAP_ALL_ACCESS, 0, 0, 0) : NULL;
}

static double take_progress(Channel status) {
    static const char TAG[] = "<fraction_done>";
    const char *tag = strstr(status + 1, TAG);
    double progress = tag ? strtod(tag + strlen(TAG), NULL) : 0;
    MemoryBarrier();
    status[0] = 0;
    return progress;
}

static void send_quit(Channel control) {
    snprintf(control + 1, CHANNEL_SIZE - 1, "<quit/>");
    MemoryBarrier();
    control[0] = 1;
}

int main(int argc, char **argv) {
    Channel *channels = open_channels();
    STARTUPINFOA start = {.cb = sizeof start};
    PROCESS_INFORMATION task;
    if (argc != 3 || !channels || !CreateProcessA(NULL, argv[2], NULL, NULL, FALSE, 0, NULL, NULL, &start, &task))
        return 1;

    bool to_quit = !strcmp(argv[1], "quit");
    int priority = THREAD_PRIORITY_ERROR_RETURN;
    for (DWORD began = GetTickCount(); WaitForSingleObject(task.hProcess, 20) == WAIT_TIMEOUT;) {
        if (GetTickCount() - began > DEADLINE_MS) TerminateProcess(task.hProcess, 255);
        if (!*(volatile char *)channels[STATUS]) continue;
        priority = GetThreadPriority(task.hThread);
        if (take_progress(channels[STATUS]) > 0 && to_quit) {
            send_quit(channels[CONTROL]);
            to_quit = false;
        }
    }
    DWORD code;
    if (!GetExitCodeProcess(task.hProcess, &code)) return 1;
    printf("priority %d\nexit %lu\n", priority, code);
    return 0;
}
