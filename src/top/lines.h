/* Lines of coloured text, which know nothing of the terminal but how wide a character is. */
#pragma once

#include "base/vec.h"

enum tone {
    TONE_PLAIN,
    TONE_FAINT,
    TONE_STRONG,
    TONE_FREE,
    TONE_WHOLE,
    TONE_SHARED,
    TONE_IDLE,
    TONE_FAULT,
    TONE_COUNT,
};

struct piece {
    enum tone tone;
    char *text;
    int width; /* in columns */
};

struct line {
    VEC_OF(struct piece);
    int width;
};

struct lines {
    VEC_OF(struct line);
};

/* `fancy` where the locale has such characters, or else `plain`. */
const char *line_glyph(const char *fancy, const char *plain);
/* Of text as line_add() would show it. */
int line_measure(const char *text);

/* Each makes the text printable. */
void line_add(struct line *line, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
/* Cut or padded to `width`, which if negative aligns it to the right. A blank follows. */
void line_add_cell(struct line *line, enum tone tone, int width, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Drops what is beyond `width`. */
void line_cut(struct line *line, int width);

void line_done(struct line *line);
void lines_done(struct lines *lines);
