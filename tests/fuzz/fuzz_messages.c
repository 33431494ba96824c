/*
 * The input is read as a stream of frames, and then as lines that are each a message. Those go to
 * the stage: from root if the line starts with a blank, and otherwise from an ordinary user.
 */
#include "base/str.h"
#include "controller/intake.h"
#include "controller/requests.h"
#include "fuzz.h"
#include "mutate.h"
#include "proto/frame.h"
#include "stage.h"

/* Its first job is the same once it has been packed and read again. */
static void check_page(const struct packed_page *page)
{
    AUTO(job_page) read = {0}, again = {0};

    if (page_read(page, page_gather(&read), NULL) < 0 || !read.jobs.count)
        return;

    AUTO(page_writer) writer = page_writer_open(&(struct strv){0}, false);
    page_add(&writer, read.jobs.items, &(struct step_list){0}, 0);

    AUTO(packed_page) packed = page_take(&writer);
    assert(page_read(&packed, page_gather(&again), NULL) == 0 && again.jobs.count == 1);
    job_hide_secrets(read.jobs.items);
    assert_same_records(&job_schema, read.jobs.items, again.jobs.items);
}

static void check_codec(const struct message *message)
{
    AUTO(message) again = {0};
    AUTO(buf) frame = {0};

    frame_encode(&frame, message->type, message->body);
    assert(frame_take(&frame, &again, NULL) == 1 && !frame.length && again.type == message->type);
    if (message->body)
        assert_same_records(message_schema(message->type), message->body, again.body);
    if (message->type == MSG_JOB_PAGE)
        check_page(again.body);
}

static void take_frames(const char *input, size_t length)
{
    AUTO(buf) stream = {0};
    struct message message;

    buf_add(&stream, input, length);
    for (; frame_take(&stream, &message, NULL) > 0; message_done(&message))
        check_codec(&message);
}

/* A blank before it makes the fast reader give up, and leaves it to jansson. */
static void check_readers_agree(const char *line, size_t length)
{
    AUTO(message) fast = {0}, slow = {0};
    AUTO(buf) spaced = {0};

    buf_add_char(&spaced, ' ');
    buf_add(&spaced, line, length);
    assert(message_decode(&fast, line, length, NULL) ==
           message_decode(&slow, spaced.data, spaced.length, NULL));
    assert(fast.type == slow.type);
    if (fast.body)
        assert_same_records(message_schema(fast.type), fast.body, slow.body);
}

static void serve_line(const char *line, size_t length)
{
    AUTO(message) request = {0};

    check_readers_agree(line, length);
    if (intake_decode(&request, line, length, NULL) < 0 &&
        (message_decode(&request, line, length, NULL) < 0 || requests_include(request.type)))
        return;
    check_codec(&request);

    AUTO(message) answer = stage_ask(*line == ' ' ? ROOT : ALICE, &request);
    if (answer.type == MSG_JOB_PAGE)
        check_page(answer.body);
    stage_pass_time(30);
}

static void run(const char *input, size_t length)
{
    take_frames(input, length);
    stage_open(NULL);
    for (const char *end = input + length, *next; input < end; input = next + 1) {
        next = memchr(input, '\n', (size_t)(end - input)) ?: end;
        serve_line(input, (size_t)(next - input));
    }
    stage_close();
}

static char *mutate(const char *input, unsigned seed)
{
    AUTO(strv) lines = {0};
    AUTO(message) message = {0};
    struct buf text = {0};

    strv_split(&lines, input, "\n");
    if (!lines.count)
        return NULL;

    char **line = &lines.items[(size_t)rand_r(&seed) % lines.count];
    if (message_decode(&message, *line, strlen(*line), NULL) < 0)
        return NULL;
    mutate_record(message_schema(message.type), message.body, &seed);
    buf_add(&text, " ", **line == ' ');
    message_encode(&text, message.type, message.body);
    str_move(line, buf_take(&text));
    return strv_join(&lines, "\n");
}

static void add_words(struct strv *words)
{
    for (enum message_type type = 0; type < MSG_COUNT; type++)
        strv_addf(words, "\n{\"type\":\"%s\",\"body\":{}}\n", message_name(type));
}

const struct fuzzer messages_fuzzer = {"messages", run, "{\"hex\":\"ff\"} [], 1:a, [[[[ \\u0000",
                                       add_words, mutate};
