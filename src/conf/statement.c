#include "conf/statement.h"

#include "base/str.h"
#include "conf/keys.h"
#include "conf/words.h"

#define BLANKS " \t\f\v"

/* What word processors and web pages put in place of what was typed. */
static const struct lookalike {
    const char *utf8, *name, *plain;
} lookalikes[] = {
    {"\u00a0", "a no-break space", "a blank"},
    {"\u202f", "a no-break space", "a blank"},
    {"\u3000", "a full-width space", "a blank"},
    {"\u200b", "a zero-width space", "nothing"},
    {"\ufeff", "a byte-order mark", "nothing"},
    {"\u2018", "a curly quote", "\""},
    {"\u2019", "a curly quote", "\""},
    {"\u201c", "a curly quote", "\""},
    {"\u201d", "a curly quote", "\""},
    {"\u2013", "a dash", "-"},
    {"\u2014", "a dash", "-"},
    {"\u2212", "a minus sign", "-"},
    {"\uff0c", "a full-width comma", ","},
    {0},
};

struct scanner {
    const struct joined_line *line;
    const char *next;
    size_t breaks_passed;
    struct report *report;
};

static const char *after_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static struct origin origin_of_next(struct scanner *scanner)
{
    const struct joined_line *line = scanner->line;
    struct origin at = line->at;

    while (scanner->breaks_passed < line->breaks.count &&
           line->breaks.items[scanner->breaks_passed] <= scanner->next - line->text.data)
        scanner->breaks_passed++;
    at.line += (int64_t)scanner->breaks_passed;
    at.order += (int64_t)scanner->breaks_passed;
    return at;
}

/* Takes text up to one of `ends`. NULL if it holds a lookalike. */
static char *take_plain(struct scanner *scanner, const char *ends, struct origin at)
{
    AUTO_FREE char *text = str_copy_n(scanner->next, strcspn(scanner->next, ends));

    for (const struct lookalike *odd = lookalikes; odd->utf8; odd++) {
        if (strstr(text, odd->utf8)) {
            report_error(scanner->report, at, "the line has %s (%s); type %s in its place",
                         odd->name, odd->utf8, odd->plain);
            return NULL;
        }
    }
    scanner->next += strlen(text);
    return TAKE(text);
}

/* Tells "Features= Weight=3" from "MpiParams = ports=1-9". */
static bool starts_pair(const char *text)
{
    AUTO_FREE char *word = str_copy_n(text, strcspn(text, "=" BLANKS));

    return *after_blanks(text + strlen(word)) == '=' && keys_find_anywhere(word);
}

static char *take_value(struct scanner *scanner, const struct pair *pair)
{
    const char *start = after_blanks(scanner->next);

    if (start != scanner->next && starts_pair(start))
        return str_copy("");
    scanner->next = start;
    if (*start != '"' && *start != '\'')
        return take_plain(scanner, BLANKS, pair->at);

    const char *close = strchr(start + 1, *start);
    if (!close) {
        report_error(scanner->report, pair->at,
                     "the quote after %s= is never closed; close it, and write any # in it as \\#",
                     pair->key);
        return NULL;
    }
    scanner->next = close + 1;
    return str_copy_n(start + 1, (size_t)(close - start - 1));
}

static bool take_pair(struct scanner *scanner, struct statement *statement)
{
    struct origin at = origin_of_next(scanner);
    AUTO_FREE char *key = take_plain(scanner, "=" BLANKS, at);

    if (!key)
        return false;
    scanner->next = after_blanks(scanner->next);
    if (!*key) {
        report_error(scanner->report, at, "an = has no key before it; write Key=value");
        return false;
    }
    if (*scanner->next++ != '=') {
        report_error(scanner->report, at, "'%s' is not of the form Key=value; %s", key,
                     statement->count ? "remove the blank before it, or put the value in quotes"
                                      : "add the = and a value, or start a comment with #");
        return false;
    }

    struct pair pair = {key, .at = at};
    if (!(pair.value = take_value(scanner, &pair)))
        return false;
    *vec_push(statement) = (struct pair){TAKE(key), pair.value, at};
    return true;
}

void statements_add(struct statements *statements, const struct joined_line *line,
                    struct report *report)
{
    struct scanner scanner = {line, buf_text(&line->text), .report = report};
    struct statement statement = {0};

    while (*(scanner.next = after_blanks(scanner.next)))
        if (!take_pair(&scanner, &statement))
            break;
    if (statement.count)
        *vec_push(statements) = statement;
}

const struct pair *statement_find(const struct statement *statement, const char *key)
{
    const struct pair *last = NULL;

    vec_each (pair, statement)
        if (word_is(pair->key, key))
            last = pair;
    return last;
}

const struct pair *statements_find(const struct statements *statements, const char *key)
{
    const struct pair *last = NULL;

    vec_each (statement, statements)
        last = statement_find(statement, key) ?: last;
    return last;
}

char *pair_format(const char *key, const char *value)
{
    bool is_bare = *value && *value != '\'' && *value != '"' && !strpbrk(value, BLANKS);
    const char *quote = is_bare ? "" : strchr(value, '"') ? "'" : "\"";
    struct buf text = {0};

    buf_printf(&text, "%s=%s", key, quote);
    for (; *value; value++) {
        if (*value == '#' || *value == '\\')
            buf_add_char(&text, '\\');
        buf_add_char(&text, *value);
    }
    buf_add_str(&text, quote);
    return buf_take(&text);
}

void statements_done(struct statements *statements)
{
    vec_each (statement, statements) {
        vec_each (pair, statement) {
            free(pair->key);
            free(pair->value);
        }
        vec_free(statement);
    }
    vec_free(statements);
}

void joined_line_done(struct joined_line *line)
{
    buf_done(&line->text);
    ints_done(&line->breaks);
}
