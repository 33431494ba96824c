#include "conf/source.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <sys/stat.h>

#include "base/str.h"
#include "conf/keys.h"
#include "conf/text_file.h"
#include "conf/words.h"
#include "model/bounds.h"

#define BLANKS " \t"

static void read_file(struct source *source, const char *path, struct origin named_at,
                      struct statements *statements);

/* A link to nowhere, or a file in a folder that is closed to us, is not missing but unreadable. */
static bool is_missing(const char *path)
{
    struct stat status;

    return lstat(path, &status) < 0 && (errno == ENOENT || errno == ENOTDIR);
}

static char *path_beside(const char *file, const char *name)
{
    if (*name == '/')
        return str_copy(name);
    return str_format("%.*s/%s", (int)(strrchr(file, '/') - file), file, name);
}

/* What follows `word` and any blanks around it, or NULL if `text` does not start so. */
static const char *after_word(const char *text, const char *word)
{
    text += strspn(text, BLANKS);
    if (strncasecmp(text, word, strlen(word)) != 0)
        return NULL;
    text += strlen(word);
    return text + strspn(text, BLANKS);
}

/* An Include's name with no quotes and with %c filled in, or NULL. */
static char *include_name(struct source *source, const char *written, struct origin at)
{
    AUTO(buf) name = {0};

    for (; *written; written++) {
        if (!str_after(written, "%c")) {
            buf_add(&name, written, *written != '"');
        } else if (source->cluster && name.length < CONF_MAX_BYTES) {
            buf_add_str(&name, source->cluster);
            written++;
        } else {
            report_error(source->report, at,
                         "%%c stands for the cluster's name, which is not set "
                         "yet; put ClusterName= above this line");
            return NULL;
        }
    }
    return buf_take(&name);
}

/* The folder's own name is not a pattern, even if it has a bracket in it. */
static char *pattern_beside(const char *file, const char *pattern)
{
    AUTO(buf) escaped = {0};

    for (; *file; file++)
        buf_printf(&escaped, "%s%c", strchr("*?[\\", *file) ? "\\" : "", *file);
    return path_beside(buf_text(&escaped), pattern);
}

/* Adds to the statement of the Include that is being read. */
static void note_include(struct source *source, const char *name, struct origin at)
{
    struct statement *statement = &source->includes.items[source->includes.count - 1];

    *vec_push(statement) = (struct pair){str_copy("Include"), str_copy(name), at};
}

static void include_matches(struct source *source, const char *name, struct origin at,
                            struct statements *statements)
{
    AUTO_FREE char *pattern = pattern_beside(at.file, name);
    glob_t matches = {0};

    /* Packages ship a plugstack.conf that includes an empty folder. */
    if (glob(pattern, 0, NULL, &matches) != 0 && !source->in_plugstack)
        report_warning(source->report, at, "no file matches %s", pattern);
    for (size_t i = 0; i < matches.gl_pathc && !source->in_plugstack; i++)
        note_include(source, matches.gl_pathv[i], at);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        read_file(source, matches.gl_pathv[i], at, statements);
    globfree(&matches);
}

/* A set of files that was copied elsewhere still names the folder that it came from. */
static void include_file(struct source *source, const char *name, struct origin at,
                         struct statements *statements)
{
    AUTO_FREE char *path = path_beside(at.file, name);
    AUTO_FREE char *other =
        path_beside(source->files.items[0], *name == '/' ? strrchr(name, '/') + 1 : name);
    bool has_moved = is_missing(path) && !is_missing(other);

    if (has_moved && *name == '/') {
        report_warning(source->report, at, "%s does not exist, so %s is read in its place", path,
                       other);
        report_tag(source->report, TOPIC_MOVED_FILE, NULL, strrchr(name, '/') + 1);
    }
    read_file(source, has_moved ? other : path, at, statements);
}

static void include(struct source *source, const char *written, struct origin at,
                    struct statements *statements)
{
    AUTO_FREE char *name = include_name(source, written, at);

    if (!name)
        return;
    if (!*name || *name == '=') {
        report_error(source->report, at, "Include takes a blank and a file; write Include FILE");
        return;
    }
    if (!source->in_plugstack) {
        *vec_push(&source->includes) = (struct statement){0};
        note_include(source, written, at);
    }
    if (source->in_plugstack || strpbrk(name, "*?["))
        include_matches(source, name, at, statements);
    else
        include_file(source, name, at, statements);
}

static void add_waiver(struct report *report, const char *name, struct origin at)
{
    const struct key *key = keys_find_anywhere(name);

    if (!key) {
        report_warning(report, at, "%s cannot be waived, as it is not a key; check its spelling",
                       name);
        return;
    }

    AUTO_FREE char *lower = word_lower(key->name);
    if (!strv_contains(&report->waivers, lower))
        strv_add(&report->waivers, lower);
}

/* `comment` is what follows a # that starts a line. */
static void read_waivers(struct report *report, const char *comment, struct origin at)
{
    const char *directive = after_word(comment, "berth:");
    const char *list = directive ? after_word(directive, "waive") : NULL;
    AUTO(strv) names = {0};

    if (!list)
        return;

    AUTO_FREE char *uncommented = str_copy_n(list, strcspn(list, "#"));
    strv_split(&names, uncommented, "," BLANKS);
    vec_each (name, &names)
        add_waiver(report, *name, at);
}

/* Adds what comes before the comment, less the blanks at its end. Tells whether it is continued. */
static bool add_content(struct buf *text, const char *line)
{
    size_t length = 0;
    bool is_continued = false;

    while (line[length] && line[length] != '#')
        length += line[length] == '\\' && line[length + 1] ? 2 : 1;
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    for (size_t i = 0; i < length; i++) {
        is_continued = line[i] == '\\' && i + 1 == length;
        if (line[i] == '\\' && !is_continued && strchr("#\\", line[i + 1]))
            i++;
        if (!is_continued)
            buf_add_char(text, line[i]);
    }
    return is_continued;
}

static void add_plugin(struct statements *statements, const struct joined_line *line)
{
    AUTO(strv) words = {0};

    strv_split(&words, buf_text(&line->text), BLANKS);
    if (words.count < 2)
        return;

    struct statement *statement = vec_push(statements);
    *vec_push(statement) =
        (struct pair){str_copy(words.items[0]), str_copy(words.items[1]), line->at};
}

static void finish_line(struct source *source, const struct joined_line *line,
                        struct statements *statements)
{
    const char *file = after_word(buf_text(&line->text), "include");
    size_t before = statements->count;

    if (file && (!*file || *file == '=' || isspace((unsigned char)file[-1]))) {
        include(source, file, line->at, statements);
        return;
    }
    if (source->in_plugstack) {
        add_plugin(statements, line);
        return;
    }
    statements_add(statements, line, source->report);
    if (statements->count > before) {
        const struct pair *cluster = statement_find(&statements->items[before], "ClusterName");

        if (cluster)
            str_move(&source->cluster, word_lower(cluster->value));
    }
}

/* Cuts a line off `text`. Files that were joined have a byte-order mark at the start of any. */
static const char *take_line(char **text)
{
    char *line = *text, *end = line + strcspn(line, "\r\n");

    *text = end + (*end != '\0') + (str_after(end, "\r\n") != NULL);
    *end = '\0';
    return str_after(line, "\ufeff") ?: line;
}

static void read_lines(struct source *source, const char *file, char *text,
                       struct statements *statements)
{
    struct origin at = {file};

    while (text && *text) {
        AUTO(joined_line) joined = {.at = {file, at.line + 1, source->lines + 1}};

        for (bool goes_on = true; goes_on && *text;) {
            const char *line = take_line(&text), *comment = after_word(line, "#");

            at = (struct origin){file, at.line + 1, ++source->lines};
            if (comment)
                read_waivers(source->report, comment, at);
            if ((goes_on = add_content(&joined.text, line)))
                *vec_push(&joined.breaks) = (int64_t)joined.text.length;
        }
        finish_line(source, &joined, statements);
    }
}

static int check_nesting(const struct source *source, const char *real, struct error *err)
{
    if (strv_contains(&source->open, real))
        return error_set(err, ELOOP, "includes itself; remove this Include");
    if (source->open.count == INCLUDE_DEPTH_MAX)
        return error_set(err, ELOOP, "is more than %d Include lines deep; flatten them",
                         INCLUDE_DEPTH_MAX);
    if (source->files.count == CONF_FILES_MAX)
        return error_set(err, E2BIG, "is one of more than %d files; join them", CONF_FILES_MAX);
    return 0;
}

static void read_file(struct source *source, const char *path, struct origin named_at,
                      struct statements *statements)
{
    AUTO_FREE char *real = realpath(path, NULL) ?: str_copy(path);
    AUTO(error) err = {0};
    AUTO(buf) text = {0};

    if (report_is_full(source->report))
        return;
    if (check_nesting(source, real, &err) < 0 ||
        text_file_read(&text, path, CONF_MAX_BYTES - source->bytes, &err) < 0) {
        report_error(source->report, named_at, "%s %s", named_at.line ? path : "the file",
                     err.text);
        if (named_at.line && is_missing(path))
            report_tag(source->report, TOPIC_MISSING_FILE, NULL, NULL);
        return;
    }
    source->bytes += text.length;
    strv_add(&source->files, path);
    strv_add(&source->open, real);
    read_lines(source, source->files.items[source->files.count - 1], text.data, statements);
    free(source->open.items[source->open.count - 1]);
    vec_remove(&source->open, source->open.count - 1);
}

void source_read(struct source *source, const char *path, struct statements *statements)
{
    read_file(source, path, (struct origin){path, .order = source->lines}, statements);
}

void source_read_beside(struct source *source, const char *name, struct statements *statements)
{
    AUTO_FREE char *path = source->files.count ? path_beside(source->files.items[0], name) : NULL;

    if (path && !is_missing(path))
        source_read(source, path, statements);
}

void source_read_plugstack(struct source *source, struct statements *statements)
{
    source->in_plugstack = true;
    source_read_beside(source, "plugstack.conf", statements);
    source->in_plugstack = false;
}

void source_done(struct source *source)
{
    strv_done(&source->files);
    strv_done(&source->open);
    statements_done(&source->includes);
    free(source->cluster);
}
