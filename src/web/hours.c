/* GPU-hours by user, counted as sreport counts them. */
#include "client/use.h"
#include "os/clock.h"
#include "web/documents.h"
#include "web/json.h"

#define HOUR_MS 3600000.0
#define DAY_MS INT64_C(86400000)

/* A user has a use for each account, and those follow each other. */
static json_t *of_users(struct site *site, const struct uses *uses)
{
    json_t *users = json_array();
    double ms = 0;

    vec_each (use, uses) {
        ms += (double)tallies_get(&use->unit_ms, "gres/gpu");
        if (use + 1 < uses->items + uses->count && use[1].uid == use->uid)
            continue;
        if (ms > 0)
            json_array_append_new(users, json_pack("{so sf}", "user",
                                                   codec_plain_text(site_user(site, use->uid)),
                                                   "hours", ms / HOUR_MS));
        ms = 0;
    }
    return users;
}

int document_hours(struct site *site, int64_t days, struct buf *out, struct error *err)
{
    AUTO(client) client = site_client(site);
    AUTO(board) board = {0};
    AUTO(uses) uses = {0};
    int64_t now_ms = clock_wall_ms();

    if (site_look(site, &board, err) < 0)
        return -1;

    bool is_hidden = board.hides_jobs || board.hides_usage;
    if (!is_hidden &&
        uses_load(&uses, &client, (struct period){now_ms - days * DAY_MS, now_ms}, err) < 0)
        return -1;
    json_write(out, json_pack("{sb so}", "hidden", is_hidden, "users", of_users(site, &uses)));
    return 0;
}
