#include "net/loop.h"

#include "base/mem.h"

static void on_stop_signal(uv_signal_t *handle, int signal)
{
    (void)signal;
    uv_stop(handle->loop);
}

void loop_init(struct loop *loop)
{
    static const int signals[COUNT_OF(loop->stop_signals)] = {SIGTERM, SIGINT};

    if (uv_loop_init(&loop->uv) < 0)
        abort();
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        uv_signal_init(&loop->uv, &loop->stop_signals[i]);
        uv_signal_start(&loop->stop_signals[i], on_stop_signal, signals[i]);
    }
    watchdog_start(&loop->watchdog, &loop->uv);
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void loop_done(struct loop *loop)
{
    uv_walk(&loop->uv, close_handle, NULL);
    while (uv_run(&loop->uv, UV_RUN_DEFAULT))
        continue;
    uv_loop_close(&loop->uv);
}
