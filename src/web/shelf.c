#include "web/shelf.h"

#include <errno.h>

#include "os/clock.h"

enum {
    DOCUMENTS_MAX = 256,
    FAILURE_LIFE_MS = 1000,
};

struct shelved {
    int64_t number;
    int64_t expires_ms;
    struct reply reply;
};

static struct shelved make(struct shelf *shelf, const struct document_kind *kind, struct site *site,
                           int64_t number)
{
    int64_t began_ms = clock_steady_ms();
    AUTO(error) err = {0};
    AUTO(buf) text = {0};
    bool is_made = kind->make(site, number, &text, &err) == 0;
    int64_t life_ms =
        err.text ? FAILURE_LIFE_MS : pace_rest_ms(&shelf->pace, began_ms, kind->life_ms);
    unsigned failure = err.code == ENOENT ? MHD_HTTP_NOT_FOUND : MHD_HTTP_SERVICE_UNAVAILABLE;

    return (struct shelved){number, clock_steady_ms() + life_ms,
                            is_made ? reply_of(MHD_HTTP_OK, kind->type, &text)
                                    : reply_of_text(failure, "%s", err.text)};
}

static void drop(struct shelf *shelf, size_t index)
{
    reply_done(&shelf->documents.items[index].reply);
    vec_remove(&shelf->documents, index);
}

static const struct reply *find_fresh(struct shelf *shelf, int64_t number)
{
    for (size_t i = shelf->documents.count; i-- > 0;)
        if (!clock_until(shelf->documents.items[i].expires_ms))
            drop(shelf, i);
    vec_each (document, &shelf->documents)
        if (document->number == number)
            return &document->reply;
    return NULL;
}

static const struct reply *put(struct shelf *shelf, struct shelved document)
{
    if (shelf->documents.count == DOCUMENTS_MAX)
        drop(shelf, 0);

    struct shelved *place = vec_push(&shelf->documents);
    *place = document;
    return &place->reply;
}

enum MHD_Result shelf_serve(struct shelf *shelf, const struct document_kind *kind,
                            struct site *site, int64_t number, struct MHD_Connection *connection)
{
    pthread_mutex_lock(&shelf->lock);
    enum MHD_Result result = reply_send(
        find_fresh(shelf, number) ?: put(shelf, make(shelf, kind, site, number)), connection);
    pthread_mutex_unlock(&shelf->lock);
    return result;
}

void shelf_done(struct shelf *shelf)
{
    while (shelf->documents.count)
        drop(shelf, 0);
    vec_free(&shelf->documents);
}
