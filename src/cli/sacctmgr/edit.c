#include "cli/sacctmgr/edit.h"

#include <errno.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/sacctmgr/warnings.h"
#include "cli/say.h"

enum {
    TRIES_MAX = 100
};

static void edit_done(struct edit *edit)
{
    book_done(&edit->holding.book);
    buf_done(&edit->summary);
    vec_each (reset, &edit->resets)
        usage_reset_done(reset);
    vec_free(&edit->resets);
    bitmap_done(&edit->reliances);
    strv_done(&edit->limited);
    strv_done(&edit->warnings);
}

struct entry edit_account(struct edit *edit, const char *name)
{
    struct book *book = &edit->holding.book;
    struct association *account = book_account(book, name);

    if (!account) {
        account = vec_push(&book->associations);
        *account =
            (struct association){str_copy(name), .parent = str_copy(ROOT_ACCOUNT), .shares = 1};
    }
    return (struct entry){&edit->holding, NULL, account->account, account, account};
}

struct entry edit_user(struct edit *edit, const char *name, int64_t uid, const char *account)
{
    struct book *book = &edit->holding.book;
    struct user *user = book_user(book, uid);
    struct association *association = book_association(book, account, uid);

    if (!user) {
        user = vec_push(&book->users);
        *user = (struct user){str_copy(name), uid};
    }
    if (!association) {
        association = vec_push(&book->associations);
        *association =
            (struct association){str_copy(account), str_copy(user->name), uid, .shares = 1};
    }
    user->default_account = user->default_account ?: str_copy(account);
    return (struct entry){
        &edit->holding, NULL, user->name, association, book_account(book, account), user};
}

struct entry edit_qos(struct edit *edit, const char *name)
{
    struct qos *qos = book_qos(&edit->holding.book, name);

    if (!qos) {
        qos = vec_push(&edit->holding.book.qos);
        *qos = (struct qos){str_copy(name), .usage_percent = 100};
    }
    return (struct entry){&edit->holding, NULL, qos->name, .qos = qos};
}

void edit_note(struct edit *edit, const struct entry *entry)
{
    const struct association *association = entry->association;

    if (association && association->user)
        buf_printf(&edit->summary, "  C = %-10s A = %-20s U = %s\n", edit->holding.cluster,
                   association->account, association->user);
    else
        buf_printf(&edit->summary, "  %s\n", entry->name);
}

static bool user_agrees(void)
{
    AUTO_FREE char *answer = NULL;
    size_t capacity = 0;

    fputs("Would you like to commit changes?\n(N/y): ", stdout);
    fflush(stdout);
    if (getline(&answer, &capacity, stdin) < 0) {
        putchar('\n');
        say("there was no answer; -i commits without asking");
        return false;
    }
    return *answer == 'y' || *answer == 'Y';
}

static int commit(struct sacctmgr *sacctmgr, const struct edit *edit, struct error *err)
{
    if (client_call(&sacctmgr->client, MSG_PUT_BOOK, &edit->holding.book, MSG_OK, NULL, err) < 0)
        return -1;
    vec_each (reset, &edit->resets)
        if (client_call(&sacctmgr->client, MSG_RESET_USAGE, reset, MSG_OK, NULL, err) < 0)
            return -1;
    return 0;
}

static int prepare(struct sacctmgr *sacctmgr, struct edit *edit, edit_fn *change, const void *order,
                   struct error *err)
{
    if (sacctmgr_load_book(sacctmgr, &edit->holding, err) < 0 || change(edit, order, err) < 0)
        return -1;
    return book_check(&edit->holding.book, err);
}

int edit_run(struct sacctmgr *sacctmgr, edit_fn *change, const void *order, const char *nothing)
{
    AUTO_FREE char *agreed = NULL;

    for (int tries = 1;; tries++) {
        AUTO(edit) edit = {0};
        AUTO(error) err = {0};

        if (prepare(sacctmgr, &edit, change, order, &err) < 0)
            return say_error("%s", err.text);
        if (!edit.summary.length) {
            printf(" %s\n", nothing);
            return 1;
        }
        if (!sacctmgr->immediate && !str_equal(agreed, edit.summary.data)) {
            fputs(edit.summary.data, stdout);
            if (!user_agrees()) {
                puts(" Changes Discarded");
                return 1;
            }
            str_set(&agreed, edit.summary.data);
        }
        if (commit(sacctmgr, &edit, &err) == 0) {
            if (sacctmgr->immediate && !sacctmgr->quiet)
                fputs(edit.summary.data, stdout);
            warnings_print(&sacctmgr->client, &edit);
            return 0;
        }
        if (err.code != EAGAIN || tries == TRIES_MAX)
            return say_error("%s", err.text);
    }
}
