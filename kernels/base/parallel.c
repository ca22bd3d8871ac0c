#include "kernels/base/parallel.h"

#include "kernels/base/array.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    ParallelTurn turn;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
} Loop;

typedef struct {
    Loop *loop;
    pthread_t thread;
    unsigned number;
    size_t failed_index; /* the loop's count if no turn failed here */
    Error error;
} Member;

unsigned parallel_cores(void) {
#ifdef _WIN32
    int cores = pthread_num_processors_np();
#else
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
#endif
    return cores > 1 ? (unsigned)cores : 1;
}

static void *take_turns(void *argument) {
    Member *member = argument;
    Loop *loop = member->loop;
    while (!atomic_load(&loop->failed)) {
        size_t index = atomic_fetch_add(&loop->next, 1);
        if (index >= loop->count) break;
        if (loop->turn(loop->context, index, member->number, &member->error)) continue;
        member->failed_index = index;
        atomic_store(&loop->failed, true);
    }
    return NULL;
}

bool parallel_for(unsigned threads, size_t count, ParallelTurn turn, void *context, Error *error) {
    Loop loop = {.turn = turn, .context = context, .count = count};
    unsigned wanted = threads > 1 && count > 1 ? (unsigned)MIN(threads, count) : 1;
    Member *members = calloc(wanted, sizeof *members);
    if (!members) return FAIL_MEMORY(error);
    for (unsigned i = 0; i < wanted; i++) members[i] = (Member){.loop = &loop, .number = i, .failed_index = count};

    /* A thread that cannot start leaves its turns to the others. */
    unsigned started = 1;
    while (started < wanted && pthread_create(&members[started].thread, NULL, take_turns, &members[started]) == 0)
        started++;
    take_turns(&members[0]);

    const Member *first = &members[0];
    for (unsigned i = 1; i < started; i++) {
        pthread_join(members[i].thread, NULL);
        if (members[i].failed_index < first->failed_index) first = &members[i];
    }
    bool ok = first->failed_index == count;
    if (!ok) *error = first->error;
    free(members);
    return ok;
}
