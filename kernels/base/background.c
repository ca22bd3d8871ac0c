#include "kernels/base/background.h"

static void *do_work(void *argument) {
    Background *background = argument;
    background->failed = !background->work(background->context, &background->error);
    return NULL;
}

void background_start(Background *background, BackgroundWork work, void *context) {
    background->work = work;
    background->context = context;
    background->running = pthread_create(&background->thread, NULL, do_work, background) == 0;
    if (!background->running) do_work(background);
}

bool background_wait(Background *background, Error *error) {
    if (background->running) pthread_join(background->thread, NULL);
    bool ok = !background->failed;
    if (!ok) *error = background->error;
    background->running = background->failed = false;
    return ok;
}

void background_abandon(Background *background) {
    Error unused;
    background_wait(background, &unused);
}
