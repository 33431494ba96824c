/* `scontrol create reservation`, and the update and deletion of one. */
#include <errno.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/moment.h"
#include "cli/output/reservation_cells.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"
#include "cli/term.h"
#include "model/hostlist.h"
#include "model/units.h"

enum {
    UNLIMITED_MIN = 365 * 24 * 60 /* as in Slurm */
};

struct draft {
    struct node_reservation *reservation;
    int64_t now_ms;
    int64_t length_ms; /* it counts from the start, unless it is 0 */
    bool has_nodes;
};

static int read_name(struct draft *draft, const struct term *term, struct error *err)
{
    (void)err;
    str_set(&draft->reservation->name, *term->value ? term->value : NULL);
    return 0;
}

static int read_moment(const struct draft *draft, const char *text, int64_t *at_ms,
                       struct error *err)
{
    if (!moment_parse_ahead(text, draft->now_ms, at_ms))
        return error_set(err, ERANGE, "write it like now, 16:00, 2030-01-20T12:34 or now+2hours");
    return 0;
}

static int read_start(struct draft *draft, const struct term *term, struct error *err)
{
    return read_moment(draft, term->value, &draft->reservation->start_ms, err);
}

static int read_end(struct draft *draft, const struct term *term, struct error *err)
{
    draft->length_ms = 0;
    return read_moment(draft, term->value, &draft->reservation->end_ms, err);
}

static int read_duration(struct draft *draft, const struct term *term, struct error *err)
{
    int64_t minutes;

    if (!units_parse_time_limit(term->value, &minutes) || (!minutes && *term->value == '0'))
        return error_set(err, ERANGE, "write minutes, HH:MM:SS, DAYS-HH:MM:SS or UNLIMITED");

    int64_t ms = (minutes ?: UNLIMITED_MIN) * 60 * 1000;
    draft->length_ms = !term->sign ? ms : MAX(draft->length_ms + (term->sign == '-' ? -ms : ms), 1);
    return 0;
}

/* Replaces the list, adds to it or takes from it, as the term's sign says. */
static void change_list(struct strv *list, char sign, const struct strv *items)
{
    AUTO(strv) before = TAKE(*list);

    vec_each (old, &before)
        if (sign && !strv_contains(items, *old))
            strv_add(list, *old);
    vec_each (item, items)
        if (sign != '-' && !strv_contains(list, *item))
            strv_add(list, *item);
}

static int read_holders(struct strv *list, const struct term *term, bool lower, struct error *err)
{
    AUTO(strv) items = term_items(term, lower);

    vec_each (item, &items)
        if (**item == '-')
            return error_set(err, ENOTSUP, "Berth cannot shut some out; name those that it is for");
    change_list(list, term->sign, &items);
    return 0;
}

static int read_accounts(struct draft *draft, const struct term *term, struct error *err)
{
    return read_holders(&draft->reservation->accounts, term, true, err);
}

static int read_users(struct draft *draft, const struct term *term, struct error *err)
{
    struct node_reservation *reservation = draft->reservation;

    if (read_holders(&reservation->users, term, false, err) < 0)
        return -1;

    AUTO_FREE char *names = strv_join(&reservation->users, ",");
    ints_done(&reservation->uids);
    return names_add_uids(&reservation->uids, names, err);
}

static int read_nodes(struct draft *draft, const struct term *term, struct error *err)
{
    struct node_reservation *reservation = draft->reservation;
    bool is_all = !term->sign && strcasecmp(term->value, "ALL") == 0;
    AUTO(strv) names = {0};

    if (!is_all && hostlist_expand(&names, term->value, err) < 0)
        return -1;
    change_list(&reservation->nodes, term->sign, &names);
    reservation->node_count = 0;
    draft->has_nodes = true;
    return is_all || reservation->nodes.count ? 0
                                              : error_set(err, EINVAL, "that leaves it no nodes");
}

static int read_node_count(struct draft *draft, const struct term *term, struct error *err)
{
    if (!str_to_int(term->value, 1, NODES_MAX, &draft->reservation->node_count))
        return error_set(err, ERANGE, "write a whole number above 0");
    strv_done(&draft->reservation->nodes);
    draft->has_nodes = true;
    return 0;
}

static int read_partition(struct draft *draft, const struct term *term, struct error *err)
{
    (void)err;
    str_set(&draft->reservation->partition, *term->value ? term->value : NULL);
    return 0;
}

static int read_comment(struct draft *draft, const struct term *term, struct error *err)
{
    (void)err;
    str_set(&draft->reservation->comment, *term->value ? term->value : NULL);
    return 0;
}

static int read_flag(struct node_reservation *reservation, const char *flag, bool on,
                     struct error *err)
{
    size_t length = strlen(flag);

    for (const struct recurrence *recurrence = recurrences; recurrence->flag; recurrence++) {
        if (strcasecmp(flag, recurrence->flag) == 0) {
            if (on || reservation->period_ms == recurrence->period_ms)
                reservation->period_ms = on ? recurrence->period_ms : 0;
            return 0;
        }
    }
    if (word_abbreviates(flag, length, "MAINTENANCE", 3))
        reservation->maintenance = on;
    else if (word_abbreviates(flag, length, "IGNORE_JOBS", 1))
        reservation->ignore_jobs = on;
    else if (!word_abbreviates(flag, length, "STATIC_ALLOC", 2)) /* its nodes never change */
        return error_set(err, ENOTSUP,
                         "the flag %s is not supported; Berth has MAINT, IGNORE_JOBS, "
                         "STATIC_ALLOC, HOURLY, DAILY and WEEKLY",
                         flag);
    return 0;
}

static int read_flags(struct draft *draft, const struct term *term, struct error *err)
{
    AUTO(strv) flags = term_items(term, false);

    vec_each (flag, &flags) {
        const char *name = *flag + strspn(*flag, "+-");

        if (read_flag(draft->reservation, name, (name == *flag ? term->sign : **flag) != '-', err) <
            0)
            return -1;
    }
    return 0;
}

// clang-format off
static const struct reservation_key {
    const char *name;
    size_t shortest;
    int (*read)(struct draft *draft, const struct term *term, struct error *err);
    bool takes_sign;
} keys[] = {
    {"Accounts",        1, read_accounts, true},
    {"Comment",         3, read_comment},
    {"Duration",        1, read_duration, true},
    {"EndTime",         1, read_end},
    {"Flags",           2, read_flags, true},
    {"NodeCnt",         5, read_node_count},
    {"NodeCount",       5, read_node_count},
    {"Nodes",           4, read_nodes, true},
    {"PartitionName",   1, read_partition},
    {"ReservationName", 3, read_name},
    {"StartTime",       1, read_start},
    {"Users",           1, read_users, true},
};
// clang-format on

static int read_term(struct draft *draft, const struct term *term, struct error *err)
{
    for (const struct reservation_key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (!term_is(term, key->name, key->shortest) || (term->sign && !key->takes_sign))
            continue;
        if (key->read(draft, term, err) < 0)
            return error_wrap(err, "Invalid %s '%s'", key->name, term->value);
        return 0;
    }
    return error_set(err, ENOTSUP,
                     "%s%.1s= is not supported: Berth reserves whole nodes, for Users or Accounts",
                     term->key, &term->sign);
}

static int read_terms(struct draft *draft, char *const *args, struct error *err)
{
    AUTO(terms) terms = {0};

    for (; *args; args++)
        terms_add(&terms, *args);
    vec_each (term, &terms)
        if (read_term(draft, term, err) < 0)
            return -1;
    if (draft->length_ms)
        draft->reservation->end_ms = draft->reservation->start_ms + draft->length_ms;
    return 0;
}

static const char *what_is_missing(const struct draft *draft)
{
    const struct node_reservation *reservation = draft->reservation;

    if (!reservation->start_ms)
        return "A start time must be given.";
    if (!reservation->end_ms)
        return "An end time or duration must be given.";
    if (!reservation->users.count && !reservation->accounts.count)
        return "Either Users/Groups and/or Accounts must be specified.";
    return draft->has_nodes || reservation->partition ? NULL
                                                      : "Nodes or NodeCnt must be specified.";
}

const char *scontrol_reservation_named(char *const *args)
{
    for (; *args; args++) {
        size_t length = strcspn(*args, "=");

        if (word_abbreviates(*args, length, "ReservationName", 3))
            return *args + length + ((*args)[length] == '=');
    }
    return NULL;
}

int scontrol_create(struct scontrol *scontrol, char *const *args)
{
    AUTO(reservation_request) request = {RESERVATION_CREATE};
    AUTO(reservation_list) made = {0};
    AUTO(error) err = {0};
    struct draft draft = {&request.reservation, scontrol->view.now_ms};

    if (!scontrol_reservation_named(args))
        return say_error(
            "only a reservation can be created; partitions and nodes are in slurm.conf");
    if (read_terms(&draft, args, &err) < 0)
        return say_error("%s", err.text);
    if (what_is_missing(&draft))
        return say_error("%s  No reservation created.", what_is_missing(&draft));
    if (client_call(&scontrol->client, MSG_RESERVE, &request, MSG_RESERVATIONS, &made, &err) < 0)
        return scontrol_fail("Error creating the reservation: %s", err.text);
    vec_each (reservation, &made.all)
        printf("Reservation created: %s\n", reservation->name);
    return 0;
}

static int update(struct scontrol *scontrol, char *const *args, struct error *err)
{
    const char *name = scontrol_reservation_named(args);
    AUTO(reservation_list) list = {0}, made = {0};

    if (client_call(&scontrol->client, MSG_GET_RESERVATIONS, NULL, MSG_RESERVATIONS, &list, err) <
        0)
        return -1;
    vec_each (old, &list.all) {
        struct draft draft = {old, scontrol->view.now_ms, old->end_ms - old->start_ms};

        if (!str_equal(old->name, name))
            continue;
        if (read_terms(&draft, args, err) < 0)
            return -1;
        return client_call(&scontrol->client, MSG_RESERVE,
                           &(struct reservation_request){RESERVATION_REPLACE, *old},
                           MSG_RESERVATIONS, &made, err);
    }
    return error_set(err, ENOENT, "Requested reservation is invalid\nthere is no reservation '%s'",
                     name);
}

int scontrol_update_reservation(struct scontrol *scontrol, char *const *args)
{
    AUTO(error) err = {0};

    if (update(scontrol, args, &err) < 0)
        return scontrol_fail("Error updating the reservation: %s", err.text);
    puts("Reservation updated.");
    return 0;
}

int scontrol_delete_reservation(struct scontrol *scontrol, const char *name)
{
    struct reservation_request request = {RESERVATION_DELETE, {(char *)name}};
    AUTO(reservation_list) gone = {0};
    AUTO(error) err = {0};

    if (client_call(&scontrol->client, MSG_RESERVE, &request, MSG_RESERVATIONS, &gone, &err) < 0)
        return scontrol_fail("delete_reservation %s: %s", name ?: "", err.text);
    return 0;
}
