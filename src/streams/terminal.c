#include "streams/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>

bool terminal_describe(int fd, struct terminal *terminal)
{
    struct termios modes;

    if (tcgetattr(fd, &modes) < 0)
        return false;
    *terminal =
        (struct terminal){terminal_size_of(fd), modes.c_iflag, modes.c_oflag, modes.c_lflag};
    for (size_t i = 0; i < NCCS; i++)
        *vec_push(&terminal->keys) = modes.c_cc[i];
    return true;
}

struct terminal_size terminal_size_of(int fd)
{
    struct winsize window = {0};

    ioctl(fd, TIOCGWINSZ, &window);
    return (struct terminal_size){window.ws_row, window.ws_col};
}

void terminal_resize(int fd, const struct terminal_size *size)
{
    ioctl(fd, TIOCSWINSZ, &(struct winsize){(uint16_t)size->rows, (uint16_t)size->columns});
}

static void imitate(struct termios *modes, const struct terminal *model)
{
    modes->c_iflag = (tcflag_t)model->input_modes;
    modes->c_oflag = (tcflag_t)model->output_modes;
    modes->c_lflag = (tcflag_t)model->local_modes;
    for (size_t i = 0; i < MIN(model->keys.count, NCCS); i++)
        modes->c_cc[i] = (cc_t)model->keys.items[i];
}

int terminal_open(int ends[2], const struct terminal *model, struct error *err)
{
    int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    AUTO_CLOSE int master = posix_openpt(flags);
    AUTO_CLOSE int slave =
        master < 0 || unlockpt(master) < 0 ? -1 : ioctl(master, TIOCGPTPEER, flags);
    struct termios modes;

    if (slave < 0 || tcgetattr(slave, &modes) < 0)
        return error_sys(err, "cannot open a pseudo-terminal");
    if (model) {
        imitate(&modes, model);
        terminal_resize(master, &model->size);
    } else {
        modes.c_oflag &= ~(tcflag_t)OPOST;
    }
    tcsetattr(slave, TCSANOW, &modes);
    ends[0] = fd_take(&master);
    ends[1] = fd_take(&slave);
    return 0;
}

void terminal_make_raw(int fd, struct termios *before)
{
    tcgetattr(fd, before);

    struct termios raw = *before;
    cfmakeraw(&raw);
    tcsetattr(fd, TCSANOW, &raw);
}

void terminal_process_output(int fd, bool wanted)
{
    struct termios modes;

    if (tcgetattr(fd, &modes) < 0)
        return;
    modes.c_oflag = wanted ? modes.c_oflag | OPOST : modes.c_oflag & ~(tcflag_t)OPOST;
    tcsetattr(fd, TCSANOW, &modes);
}

void terminal_restore(int fd, const struct termios *before)
{
    tcsetattr(fd, TCSANOW, before);
}
