/* `sacctmgr load`: a file that Slurm's sacctmgr or this one has dumped. All of it counts, or none.
 */
#include <errno.h>

#include "base/str.h"
#include "cli/sacctmgr/settings.h"
#include "cli/say.h"
#include "client/names.h"
#include "conf/words.h"
#include "os/file.h"

#define BLANKS " \t\r"

struct loading {
    const char *path;
    const char *text;
    const char *cluster; /* to take the file's for, or NULL */
    bool clean;          /* drop the accounts and users that are not in the file */
};

struct reading {
    struct edit *edit;
    const struct loading *loading;
    char *parent;
    int rows;
};

/* Slurm does not quote the colon of a typed resource, nor do people those of a time. */
static bool is_separator(const char *field, const char *colon)
{
    const char *word = colon;

    while (word > field && !strchr("=,", word[-1]))
        word--;
    return strncasecmp(word, "gres/", strlen("gres/")) != 0 &&
           colon[1 + strcspn(colon + 1, "=:")] == '=';
}

static int split_fields(struct strv *fields, const char *text, struct error *err)
{
    const char *field = text;
    char quote = '\0';

    for (const char *at = text;; at++) {
        if (*at == quote && quote)
            quote = '\0';
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        if (*at && (quote || *at != ':' || (at[1] && !is_separator(field, at))))
            continue;
        if (at > field)
            strv_addf(fields, "%.*s", (int)(at - field), field);
        if (!*at)
            return quote ? error_set(err, EINVAL, "a %c is not closed", quote) : 0;
        field = at + 1;
    }
}

static int read_cluster(struct reading *reading, const char *name, const struct terms *settings,
                        struct error *err)
{
    struct edit *edit = reading->edit;
    struct entry root = edit_account(edit, ROOT_ACCOUNT);

    if (!word_is(reading->loading->cluster ?: name, edit->holding.cluster))
        return error_set(err, EINVAL, "this is for the cluster %s; to load it here, add Cluster=%s",
                         reading->loading->cluster ?: name, edit->holding.cluster);
    return settings_apply(edit, ENTITY_CLUSTER, &root, settings, err);
}

static int read_user(struct reading *reading, const char *name, const struct terms *settings,
                     struct error *err)
{
    struct edit *edit = reading->edit;
    int64_t uid = names_find_uid(name);

    if (uid < 0) {
        strv_addf(&edit->warnings, "%s is left out of %s, as this host has no such user", name,
                  reading->parent);
        return 0;
    }

    struct entry entry = edit_user(edit, name, uid, reading->parent);
    return settings_apply(edit, ENTITY_USER, &entry, settings, err);
}

static int read_row(struct reading *reading, const char *kind, const char *name,
                    struct terms *settings, struct error *err)
{
    struct edit *edit = reading->edit;
    AUTO_FREE char *lower = word_lower(name);
    struct entry entry;

    if (word_is(kind, "Cluster") || word_is(kind, "Machine"))
        return read_cluster(reading, name, settings, err);
    if (word_is(kind, "User"))
        return read_user(reading, name, settings, err);
    if (word_is(kind, "QOS")) {
        entry = edit_qos(edit, lower);
        return settings_apply(edit, ENTITY_QOS, &entry, settings, err);
    }
    if (word_is(kind, "Account") || word_is(kind, "Project")) {
        *vec_push(settings) = (struct term){str_copy("Parent"), .value = str_copy(reading->parent)};
        entry = edit_account(edit, lower);
        return settings_apply(edit, ENTITY_ACCOUNT, &entry, settings, err);
    }
    if (!word_is(kind, "Parent"))
        return error_set(err, EINVAL, "a line starts with QOS, Cluster, Parent, Account or User");
    if (!book_account(&edit->holding.book, lower))
        return error_set(err, ENOENT, "no earlier line has the account %s", lower);
    str_set(&reading->parent, lower);
    return 0;
}

static int read_line(struct reading *reading, char *line, struct error *err)
{
    AUTO(strv) fields = {0};
    AUTO(terms) name = {0}, settings = {0};

    line += strspn(line, BLANKS);
    for (size_t end = strlen(line); end && strchr(BLANKS, line[end - 1]); end--)
        line[end - 1] = '\0';
    if (!*line || *line == '#')
        return 0;

    AUTO_FREE char *kind = str_copy_n(line, strcspn(line, BLANKS "-"));
    const char *rest = line + strlen(kind);
    if (split_fields(&fields, rest + strspn(rest, BLANKS "-"), err) < 0)
        return -1;
    if (!fields.count)
        return error_set(err, EINVAL, "write a line as KIND - 'NAME':KEY=VALUE:...");

    AUTO_FREE char *pair = str_format("Name=%s", fields.items[0]);
    terms_add(&name, pair);
    for (size_t i = 1; i < fields.count; i++)
        terms_add(&settings, fields.items[i]);
    reading->rows++;
    return read_row(reading, kind, name.items->value, &settings, err);
}

/* Older dumps have no QOS, so those stay. */
static void clean(struct book *book)
{
    AUTO(book) old = TAKE(*book);

    *book = book_default();
    book->version = old.version;
    qos_done(book->qos.items);
    book->qos.count = 0;
    vec_each (qos, &old.qos)
        *vec_push(&book->qos) = TAKE(*qos);
}

static int read_lines(struct reading *reading, struct error *err)
{
    AUTO_FREE char *text = str_copy(reading->loading->text);
    char *rest = text;

    for (int number = 1; rest; number++)
        if (read_line(reading, strsep(&rest, "\n"), err) < 0)
            return error_wrap(err, "%s:%d", reading->loading->path, number);
    if (book_check(&reading->edit->holding.book, err) == 0)
        return 0;
    if (strstr(err->text, "no QOS"))
        return error_hint(
            err, "A dump of an older Slurm does not define them; `sacctmgr add qos` first.");
    return -1;
}

static int load_all(struct edit *edit, const void *order, struct error *err)
{
    const struct loading *loading = order;
    struct reading reading = {edit, loading, str_copy(ROOT_ACCOUNT)};
    const struct book *book = &edit->holding.book;

    if (loading->clean)
        clean(&edit->holding.book);

    int result = read_lines(&reading, err);
    if (reading.rows)
        buf_printf(&edit->summary,
                   "For cluster %s, which then has %zu associations, %zu users and %zu QOS\n",
                   edit->holding.cluster, book->associations.count, book->users.count,
                   book->qos.count);
    free(reading.parent);
    return result;
}

int sacctmgr_load(struct sacctmgr *sacctmgr, char *const *args)
{
    struct loading loading = {0};
    AUTO(terms) terms = {0};
    AUTO(error) err = {0};

    for (; *args; args++)
        terms_add(&terms, *args);
    vec_each (term, &terms) {
        if (!*term->value && word_is(term->key, "clean"))
            loading.clean = true;
        else if (*term->value && term_is(term, "Cluster", 3))
            loading.cluster = term->value;
        else if (!*term->value || term_is(term, "File", 1))
            loading.path = *term->value ? term->value : term->key;
        else
            return say_error("Unknown option: %s", term->key);
    }
    if (!loading.path)
        return say_error("No filename given, specify one with File=PATH");

    AUTO_FREE char *text = file_read(loading.path, &err);
    if (!text)
        return say_error("%s", err.text);
    loading.text = text;
    return edit_run(sacctmgr, load_all, &loading, "Nothing new added.");
}
