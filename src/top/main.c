/* berth-top RUN_DIR auto|list|map DELAY_MS [FILTER]: what `berth top` becomes. 0 prints it once. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/str.h"
#include "base/tell.h"
#include "top/panes.h"
#include "top/screen.h"

enum {
    USUAL_WIDTH = 80
};

static void print(struct lines lines)
{
    vec_each (line, &lines) {
        AUTO(buf) text = {0};

        vec_each (piece, line)
            buf_add_str(&text, piece->text);
        while (text.length && text.data[text.length - 1] == ' ')
            text.data[--text.length] = '\0';
        puts(buf_text(&text));
    }
    lines_done(&lines);
}

static void print_once(struct scene *scene, enum gpu_view view)
{
    struct winsize size = {0};

    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);

    int width = size.ws_col ?: USUAL_WIDTH;
    print(pane_summary(scene));
    putchar('\n');
    print((view == VIEW_MAP ? pane_gpu_map : pane_gpu_list)(scene, width));
    putchar('\n');
    print(pane_jobs(scene, width));
}

static int run(int argc, char **argv, struct error *err)
{
    int64_t delay_ms;

    if (argc < 4 || !str_to_int(argv[3], 0, INT32_MAX, &delay_ms))
        return error_set(err, EINVAL, "`berth top` starts this program");

    AUTO(scene) scene = {client_open(argv[1]), .filter = str_copy(argv[4])};
    enum gpu_view view = str_equal(argv[2], "map")    ? VIEW_MAP
                         : str_equal(argv[2], "list") ? VIEW_LIST
                                                      : VIEW_AUTO;
    scene_refresh(&scene);
    if (scene.trouble)
        return error_set(err, EIO, "%s", scene.trouble);
    if (delay_ms)
        return screen_run(&scene, view, delay_ms, err);
    print_once(&scene, view);
    return 0;
}

int main(int argc, char **argv)
{
    AUTO(error) err = {0};

    setlocale(LC_CTYPE, "");
    return run(argc, argv, &err) < 0 ? tell_failure(err.text) : 0;
}
