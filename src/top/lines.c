#include "top/lines.h"

#include <string.h>
#include <wchar.h>

#include "base/buf.h"
#include "base/str.h"

const char *line_glyph(const char *fancy, const char *plain)
{
    return MB_CUR_MAX > 1 ? fancy : plain;
}

/* As much as fits in `width`, with `?` for what this locale cannot show. */
static struct piece piece_of(enum tone tone, const char *text, int width)
{
    AUTO_FREE char *printable = str_printable(text);
    struct buf kept = {0};
    int used = 0;

    for (const char *at = printable; *at;) {
        wchar_t wide = 0;
        ssize_t length = (ssize_t)mbrtowc(&wide, at, MB_CUR_MAX, &(mbstate_t){0});
        int columns = length > 0 ? wcwidth(wide) : -1;

        if (used + abs(columns) > width)
            break;
        buf_add(&kept, columns < 0 ? "?" : at, columns < 0 ? 1 : (size_t)length);
        used += abs(columns);
        at += MAX(length, 1);
    }
    return (struct piece){tone, buf_take(&kept), used};
}

int line_measure(const char *text)
{
    struct piece piece = piece_of(TONE_PLAIN, text ?: "", INT32_MAX);

    free(piece.text);
    return piece.width;
}

static void append(struct line *line, struct piece piece)
{
    *vec_push(line) = piece;
    line->width += piece.width;
}

static void pad(struct line *line, int width)
{
    append(line, (struct piece){TONE_PLAIN, str_format("%*s", width, ""), width});
}

void line_add(struct line *line, enum tone tone, const char *format, ...)
{
    AUTO_FREE char *text = STR_FORMAT_ARGS(format);

    append(line, piece_of(tone, text, INT32_MAX));
}

void line_add_cell(struct line *line, enum tone tone, int width, const char *format, ...)
{
    AUTO_FREE char *text = STR_FORMAT_ARGS(format);
    bool is_cut = line_measure(text) > abs(width);
    struct piece piece = piece_of(tone, text, abs(width) - is_cut);
    int spare = abs(width) - is_cut - piece.width;

    pad(line, width < 0 ? spare : 0);
    append(line, piece);
    if (is_cut)
        line_add(line, tone, "%s", line_glyph("…", "+"));
    pad(line, width < 0 ? 1 : spare + 1);
}

void line_cut(struct line *line, int width)
{
    AUTO(line) whole = TAKE(*line);

    vec_each (piece, &whole) {
        bool is_last = line->width + piece->width > width;

        append(line, piece_of(piece->tone, piece->text, width - line->width));
        if (is_last)
            return;
    }
}

void line_done(struct line *line)
{
    vec_each (piece, line)
        free(piece->text);
    vec_free(line);
}

void lines_done(struct lines *lines)
{
    vec_each (line, lines)
        line_done(line);
    vec_free(lines);
}
