#include "top/screen.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/str.h"
#include "client/pace.h"
#include "os/clock.h"
#include "top/panes.h"

#define HINTS "q quit   m map or list   / filter   Tab other pane   arrows, PgUp, PgDn scroll"

enum {
    ESCAPE = 27,
    ESCAPE_DELAY_MS = 50,
    RUBOUT = 127,
    PATIENCE_MS = 3000, /* with the controller, since no key is heard meanwhile */
    RETRY_MS = 1000,
    PANE_ROWS_MIN = 4,
};

struct pane {
    struct lines lines;
    int top;    /* the first line under the heading that is shown, from 0 */
    int height; /* with the heading */
};

struct screen {
    struct scene *scene;
    enum gpu_view view;
    bool shows_map;
    struct pane gpus;
    struct pane jobs;
    struct pane *active;
    bool is_typing;
    struct buf typed;
    struct pace pace;
    int64_t due_ms; /* of the next refresh */
};

static void screen_done(struct screen *screen)
{
    lines_done(&screen->gpus.lines);
    lines_done(&screen->jobs.lines);
    buf_done(&screen->typed);
}

static const struct {
    short colour;
    attr_t attributes;
} looks[TONE_COUNT] = {
    [TONE_PLAIN] = {-1},          [TONE_FAINT] = {-1, A_DIM},  [TONE_STRONG] = {-1, A_BOLD},
    [TONE_FREE] = {COLOR_GREEN},  [TONE_WHOLE] = {COLOR_CYAN}, [TONE_SHARED] = {COLOR_MAGENTA},
    [TONE_IDLE] = {COLOR_YELLOW}, [TONE_FAULT] = {COLOR_RED},
};

static void set_up_terminal(void)
{
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    if (*(getenv("NO_COLOR") ?: "") || start_color() == ERR || use_default_colors() == ERR)
        return;
    for (enum tone tone = TONE_PLAIN + 1; tone < TONE_COUNT; tone++)
        init_pair((short)tone, looks[tone].colour, -1);
}

static void draw_line(int row, struct line *line, attr_t more)
{
    if (move(row, 0) == ERR)
        return;
    line_cut(line, COLS);
    vec_each (piece, line) {
        attrset(COLOR_PAIR(piece->tone) | looks[piece->tone].attributes | more);
        addstr(piece->text);
    }
}

static void draw_pane(const struct screen *screen, struct pane *pane, int row)
{
    int count = (int)pane->lines.count - 1, room = MAX(pane->height - 1, 0);
    struct line *heading = &pane->lines.items[0];

    pane->top = MAX(MIN(pane->top, count - room), 0);

    AUTO_FREE char *place = room && count > room
                                ? str_format(" %d-%d/%d", pane->top + 1, pane->top + room, count)
                                : NULL;
    line_add(heading, TONE_PLAIN, "%*s", COLS, "");
    line_cut(heading, COLS - line_measure(place));
    line_add(heading, TONE_PLAIN, "%s", place ?: "");
    draw_line(row, heading, pane == screen->active ? A_REVERSE : A_UNDERLINE);
    for (int i = 0; i < MIN(room, count); i++)
        draw_line(row + 1 + i, &pane->lines.items[1 + pane->top + i],
                  screen->scene->trouble ? A_DIM : A_NORMAL);
}

static void draw_footer(const struct screen *screen)
{
    const char *trouble = screen->scene->trouble;
    AUTO(line) line = {0};

    if (screen->is_typing)
        line_add(&line, TONE_STRONG, "Node, type, state, user or job: %s_",
                 buf_text(&screen->typed));
    else if (trouble)
        line_add(&line, TONE_FAULT, "%.*s", (int)strcspn(trouble, "\n"), trouble);
    else
        line_add(&line, TONE_FAINT, HINTS);
    draw_line(LINES - 1, &line, A_NORMAL);
}

static bool list_is_long(struct scene *scene)
{
    int count = 0;

    vec_each (node, &scene->board.nodes) {
        count += !node->gpus.count && scene_shows_node(scene, node);
        vec_each (gpu, &node->gpus)
            count += scene_shows_gpu(scene, node, gpu);
    }
    return count > 2 * LINES;
}

static void lay_out(struct screen *screen)
{
    screen->shows_map =
        screen->view == VIEW_MAP || (screen->view == VIEW_AUTO && list_is_long(screen->scene));
    lines_done(&screen->gpus.lines);
    lines_done(&screen->jobs.lines);
    screen->gpus.lines = (screen->shows_map ? pane_gpu_map : pane_gpu_list)(screen->scene, COLS);
    screen->jobs.lines = pane_jobs(screen->scene, COLS);
}

/* The active pane may have two thirds of the rows, and each gets what the other does not need. */
static void share_rows(struct screen *screen, int rows)
{
    struct pane *active = screen->active;
    struct pane *other = active == &screen->gpus ? &screen->jobs : &screen->gpus;
    int kept = MIN((int)other->lines.count, MAX(rows / 3, MIN(PANE_ROWS_MIN, rows / 2)));

    active->height = MAX(MIN((int)active->lines.count, rows - kept), 1);
    other->height = MAX(MIN((int)other->lines.count, rows - active->height), 1);
}

static void draw(struct screen *screen)
{
    AUTO(lines) summary = pane_summary(screen->scene);
    int row = 0;

    lay_out(screen);
    erase();
    vec_each (line, &summary)
        draw_line(row++, line, screen->scene->trouble ? A_DIM : A_NORMAL);
    share_rows(screen, LINES - row - 2); /* less the line between the panes, and the footer */
    draw_pane(screen, &screen->gpus, row);
    draw_pane(screen, &screen->jobs, row + screen->gpus.height + 1);
    draw_footer(screen);
    refresh();
}

static void set_filter(struct screen *screen, const char *text)
{
    str_set(&screen->scene->filter, *text ? text : NULL);
    buf_done(&screen->typed);
    screen->is_typing = false;
    screen->gpus.top = screen->jobs.top = 0;
    screen->due_ms = clock_steady_ms();
}

/* A character may have several bytes. */
static void rub_out(struct buf *typed)
{
    for (bool is_inside = true; is_inside && typed->length;) {
        is_inside = MB_CUR_MAX > 1 && (typed->data[typed->length - 1] & 0xc0) == 0x80;
        typed->data[--typed->length] = '\0';
    }
}

static void type(struct screen *screen, int key)
{
    struct buf *typed = &screen->typed;

    if (key == '\n' || key == KEY_ENTER)
        set_filter(screen, buf_text(typed));
    else if (key == KEY_BACKSPACE || key == RUBOUT || key == '\b')
        rub_out(typed);
    else if (key >= ' ' && key < KEY_MIN)
        buf_add_char(typed, (char)key);
}

/* In lines; draw_pane() keeps the result in range. */
static int scroll_of(const struct pane *pane, int key)
{
    switch (key) {
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_PPAGE:
        return 1 - pane->height;
    case KEY_NPAGE:
    case ' ':
        return pane->height - 1;
    case KEY_HOME:
    case 'g':
        return -pane->top;
    case KEY_END:
    case 'G':
        return (int)pane->lines.count;
    default:
        return 0;
    }
}

/* Returns false to quit. */
static bool obey(struct screen *screen, int key)
{
    if (key == ESCAPE) {
        set_filter(screen, "");
    } else if (screen->is_typing) {
        type(screen, key);
    } else if (key == 'q') {
        return false;
    } else if (key == '/') {
        screen->is_typing = true;
    } else if (key == '\t') {
        screen->active = screen->active == &screen->gpus ? &screen->jobs : &screen->gpus;
    } else if (key == 'm') {
        screen->view = screen->shows_map ? VIEW_LIST : VIEW_MAP;
        screen->gpus.top = 0;
    } else {
        screen->active->top += scroll_of(screen->active, key);
    }
    return true;
}

/* Takes the keys that come before the next refresh is due. Returns false to quit. */
static bool listen_to_keys(struct screen *screen)
{
    struct pollfd keys = {STDIN_FILENO, POLLIN};

    poll(&keys, 1, clock_until(screen->due_ms));
    if (keys.revents & (POLLHUP | POLLERR))
        return false;
    for (int key; (key = getch()) != ERR;)
        if (!obey(screen, key))
            return false;
    return true;
}

static void refresh_scene(struct screen *screen, int64_t delay_ms)
{
    int64_t began_ms = clock_steady_ms();

    scene_refresh(screen->scene);

    int64_t rest_ms =
        screen->scene->trouble ? RETRY_MS : pace_rest_ms(&screen->pace, began_ms, delay_ms);
    screen->due_ms = clock_steady_ms() + rest_ms;
}

int screen_run(struct scene *scene, enum gpu_view view, int64_t delay_ms, struct error *err)
{
    AUTO(screen) screen = {scene, view, .due_ms = clock_steady_ms() + delay_ms};
    SCREEN *terminal = newterm(NULL, stdout, stdin);

    if (!terminal)
        return error_set(err, ENOTSUP,
                         "the terminal type '%s' is not known\nSet TERM, or use --once.",
                         getenv("TERM") ?: "");
    screen.active = &screen.gpus;
    scene->client.patience_ms = PATIENCE_MS;
    set_up_terminal();
    do {
        if (!clock_until(screen.due_ms))
            refresh_scene(&screen, delay_ms);
        draw(&screen);
    } while (listen_to_keys(&screen));
    endwin();
    delscreen(terminal);
    return 0;
}
