#include "cli/submit/exports.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/env.h"
#include "base/str.h"
#include "model/job.h"
#include "os/file.h"

static bool is_word(const char *item, const char *word)
{
    return strcasecmp(item, word) == 0;
}

/* A comma between quotes belongs to its value. As in Slurm, so do the quotes. */
static struct strv split_list(const char *list)
{
    struct strv items = {0};
    AUTO(buf) item = {0};
    int quote = 0;

    for (const char *c = list;; c++) {
        if (*c && (*c != ',' || quote)) {
            if (*c == quote || (!quote && strchr("'\"", *c) && strchr(c + 1, *c)))
                quote = quote ? 0 : (unsigned char)*c;
            buf_add_char(&item, *c);
        } else if (item.length) {
            *vec_push(&items) = buf_take(&item);
        }
        if (!*c)
            return items;
    }
}

static bool has_word(const struct strv *items, const char *word)
{
    vec_each (item, items)
        if (is_word(*item, word))
            return true;
    return false;
}

struct strv exports_select(char *const *ours, const char *list, bool is_batch)
{
    AUTO(strv) items = split_list(list ?: "ALL"), all = {0};
    bool takes_all = has_word(&items, "ALL");
    struct strv env = {0};

    strv_add_all(&all, ours);
    vec_each (entry, &all)
        if (takes_all || str_after(*entry, "SLURM"))
            strv_add(&env, *entry);
    vec_each (item, &items) {
        if (!strchr(*item, '='))
            env_set(&env, *item, env_get(&all, *item));
        else if (takes_all && !is_batch) /* what srun's caller has set wins */
            env_offer(&env, *item);
        else if (**item != '=')
            env_apply(&env, *item);
    }
    return env;
}

bool exports_need_login(const char *list)
{
    return list && !is_word(list, "ALL") && !is_word(list, "NIL");
}

int exports_read_file(struct strv *env, const char *name, struct error *err)
{
    int64_t number;
    AUTO_CLOSE int fd = str_to_int(name, STDERR_FILENO + 1, INT32_MAX, &number)
                            ? fcntl((int)number, F_DUPFD_CLOEXEC, 0)
                            : open(name, O_RDONLY | O_CLOEXEC);
    AUTO(buf) bytes = {0};

    if (fd < 0)
        return error_sys(err, "Could not open user environment file %s", name);
    if (file_read_fd(fd, PAYLOAD_MAX_BYTES, &bytes, err) < 0)
        return error_wrap(err, "cannot read the environment file %s", name);
    env_unpack(env, bytes.data, bytes.length);
    return 0;
}
