#include "puppet.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "base/str.h"
#include "base/version.h"
#include "os/clock.h"
#include "proto/message.h"

enum {
    GPUS = 8,
    SOCKETS = 2,
    CPUS = 128,
    MEM_MIB = 2 << 20,
    GPU_MIB = 81559,
    SWITCH_LINKS = 18,
};

/* What a spool would have. */
struct act {
    uv_timer_t timer;
    struct puppet *puppet;
    struct step_report report;
};

struct puppet {
    struct fleet *fleet;
    int64_t number;
    char *name;
    struct uplink *uplink;
    char *secret_key;
    bool is_enrolled;
    bool is_ready;
    int64_t hellos_unanswered;
    VEC(struct act *) acts;
};

static void say(const struct puppet *puppet, enum message_type type, const void *body)
{
    AUTO(buf) text = {0};

    message_encode(&text, type, body);
    uplink_send(puppet->uplink, text.data, text.length);
}

static void set_ready(struct puppet *puppet, bool is_ready)
{
    puppet->fleet->ready += is_ready - puppet->is_ready;
    puppet->is_ready = is_ready;
}

static struct gpu describe_gpu(const struct puppet *puppet, int index)
{
    int socket = index * SOCKETS / GPUS;
    struct gpu gpu = {
        .uuid = str_format("GPU-%08" PRIx64 "-0000-0000-0000-%012d", puppet->number, index),
        .model = str_copy("NVIDIA H100 80GB HBM3"),
        .type = str_copy("h100"),
        .pci = str_format("0000:%02x:00.0", 0x18 * (index + 1)),
        .file = str_format("/dev/nvidia%d", index),
        .major = NVIDIA_MAJOR,
        .minor = index,
        .mem_mib = GPU_MIB,
        .switch_links = SWITCH_LINKS,
        .architecture = str_copy("hopper"),
    };

    for (int cpu = 0; cpu < CPUS / SOCKETS; cpu++)
        bitmap_set(&gpu.cpus, socket * CPUS / SOCKETS + cpu);
    bitmap_set(&gpu.variables, GPU_VARIABLE_CUDA);
    return gpu;
}

static void say_hello(struct puppet *puppet, const struct node_setup *setup)
{
    AUTO(hello) hello = {0};

    hello.node = (struct node){
        .name = str_copy(puppet->name),
        .host = str_copy(puppet->name),
        .spool_id = str_format("spool-of-%s", puppet->name),
        .boot_id = str_format("boot-of-%s", puppet->name),
        .version = str_copy(BERTH_VERSION),
        .arch = str_copy("x86_64"),
        .os = str_copy("simulated"),
        .boot_ms = puppet->fleet->born_ms,
        .agent_start_ms = puppet->fleet->born_ms,
        .generation = setup->generation,
        .inventory = {CPUS, SOCKETS, .cpus_per_core = 2, .mem_mib = setup->node.mem_mib ?: MEM_MIB},
    };
    for (int index = 0; index < GPUS; index++)
        *vec_push(&hello.node.inventory.gpus) = describe_gpu(puppet, index);
    vec_each (act, &puppet->acts)
        *vec_push(&hello.steps) = (*act)->report;
    puppet->hellos_unanswered++;
    say(puppet, MSG_HELLO, &hello);
}

static struct act **find_act(const struct puppet *puppet, const struct step_key *key)
{
    vec_each (act, &puppet->acts)
        if (step_key_equal(&(*act)->report.key, key))
            return act;
    return NULL;
}

static void end_act(struct act *act, enum state state)
{
    if (act->report.end.state)
        return;
    act->report.end = (struct step_end){state, clock_wall_ms()};
    say(act->puppet, MSG_STEP_ENDED, &act->report);
}

static void on_time_up(uv_timer_t *timer)
{
    end_act(timer->data, STATE_COMPLETED);
}

/* Exponential, so that a full cluster's jobs end at an even rate whenever they started. */
static uint64_t length_ms(const char *script)
{
    const char *command = strstr(script ?: "", "sleep ");

    return command ? (uint64_t)(-log(1 - drand48()) * 1000 * strtod(strchr(command, ' '), NULL))
                   : 0;
}

static void on_launch(struct puppet *puppet, const struct launch *launch)
{
    /* As with a real agent, the controller decides afresh about one that crossed a hello. */
    if (puppet->hellos_unanswered || find_act(puppet, &launch->step.key))
        return;

    struct act *act = *vec_push(&puppet->acts) = mem_zeroed(sizeof *act);
    *act = (struct act){.puppet = puppet, .report.key = launch->step.key};
    uv_timer_init(&puppet->fleet->loop.uv, &act->timer);
    act->timer.data = act;
    uv_timer_start(&act->timer, on_time_up, length_ms(launch->payload.script), 0);
    puppet->fleet->launches++;
}

static void on_signal(const struct puppet *puppet, const struct step_signal *signal)
{
    struct act **act = find_act(puppet, &signal->key);

    if (act && signal->cause)
        end_act(*act, signal->cause);
}

static void on_act_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void on_forget(struct puppet *puppet, const struct step_key *key)
{
    struct act **act = find_act(puppet, key);

    if (!act)
        return;
    uv_close((uv_handle_t *)&(*act)->timer, on_act_closed);
    vec_remove(&puppet->acts, (size_t)(act - puppet->acts.items));
}

static void on_enrolled(struct puppet *puppet)
{
    struct ticket own = puppet->fleet->token;

    own.secret_key = puppet->secret_key;
    puppet->is_enrolled = true;
    uplink_connect(puppet->uplink, &own, NULL);
}

static void on_lost(void *owner, enum uplink_loss loss)
{
    struct puppet *puppet = owner;

    (void)loss;
    puppet->fleet->losses += puppet->is_ready;
    set_ready(puppet, false);
}

static void on_refused(struct puppet *puppet, const struct refusal *refusal)
{
    log_warning("%s is refused: %s", puppet->name, refusal->text ?: "");
    uplink_retry_later(puppet->uplink);
    on_lost(puppet, UPLINK_DENIED);
}

static void on_message(void *owner, const char *bytes, size_t length)
{
    struct puppet *puppet = owner;
    AUTO(message) message = {0};
    AUTO(error) err = {0};

    if (message_decode(&message, bytes, length, &err) < 0)
        log_error("%s", err.text);
    else if (message.type == MSG_LAUNCH)
        on_launch(puppet, message.body);
    else if (message.type == MSG_FORGET_STEP)
        on_forget(puppet, message.body);
    else if (message.type == MSG_SIGNAL_STEP)
        on_signal(puppet, message.body);
    else if (message.type == MSG_ENROLLED)
        on_enrolled(puppet);
    else if (message.type == MSG_SETUP)
        say_hello(puppet, message.body);
    else if (message.type == MSG_OK)
        set_ready(puppet, !--puppet->hellos_unanswered);
    else if (message.type == MSG_ERROR)
        on_refused(puppet, message.body);
}

static void on_connected(void *owner)
{
    struct puppet *puppet = owner;
    AUTO_FREE char *key = puppet->is_enrolled ? NULL : key_public(puppet->secret_key, NULL);

    puppet->hellos_unanswered = 0;
    say(puppet, key ? MSG_ENROL : MSG_JOIN,
        &(struct join){PROTOCOL_VERSION, puppet->name, puppet->fleet->born_ms, key});
}

struct puppet *puppet_new(struct fleet *fleet, int64_t number, struct error *err)
{
    static const struct uplink_handlers handlers = {on_connected, on_lost, on_message};
    struct puppet *puppet = mem_zeroed(sizeof *puppet);

    *puppet = (struct puppet){fleet, number, str_format("gpu%05" PRId64, number)};
    if (!(puppet->secret_key = key_new_secret(err)) ||
        !(puppet->uplink = uplink_new_in(fleet->context, &fleet->loop.uv, PARCEL_MAX_BYTES,
                                         &handlers, puppet, err))) {
        puppet_free(puppet);
        return NULL;
    }
    uplink_connect(puppet->uplink, &fleet->token, NULL);
    return puppet;
}

void puppet_free(struct puppet *puppet)
{
    if (!puppet)
        return;
    uplink_free(puppet->uplink);
    vec_each (act, &puppet->acts)
        free(*act);
    vec_free(&puppet->acts);
    free(puppet->name);
    free(puppet->secret_key);
    free(puppet);
}
