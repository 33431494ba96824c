/*
 * A stand-in for NVIDIA's MPS control program, written from its manual. With -f it is the daemon,
 * and without it passes one command from its input to the daemon.
 *
 * Its own command "connect PID" is how a client joins; the answer is "PERCENT MIB". The daemon
 * stands for its server too, and adds each command that changes anything to the file
 * $FAKE_MPS_JOURNAL.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/str.h"
#include "model/units.h"
#include "os/file.h"
#include "os/process.h"
#include "os/socket.h"

struct daemon {
    int64_t percent;
    int64_t mem_mib;
    struct ints clients;
    bool quits;
};

static void note(const char *line)
{
    const char *path = getenv("FAKE_MPS_JOURNAL");
    AUTO_CLOSE int fd = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644) : -1;

    dprintf(fd, "%d %s\n", getpid(), line);
}

static bool change(struct daemon *daemon, const char *line, int fd)
{
    const char *value;

    if ((value = str_after(line, "set_default_active_thread_percentage ")))
        return str_to_int(value, 1, 100, &daemon->percent);
    if ((value = str_after(line, "set_default_device_pinned_mem_limit 0 ")))
        return units_parse_mib(value, &daemon->mem_mib);
    if ((value = str_after(line, "connect "))) {
        dprintf(fd, "%" PRId64 " %" PRId64 "\n", daemon->percent, daemon->mem_mib);
        return str_to_int(value, 1, INT32_MAX, vec_push(&daemon->clients));
    }
    if (str_after(line, "terminate_client "))
        return dprintf(fd, "0\n") > 0;
    return daemon->quits = str_equal(line, "quit");
}

static void answer(struct daemon *daemon, const char *line, int fd)
{
    if (str_equal(line, "get_default_active_thread_percentage")) {
        dprintf(fd, "%" PRId64 ".0\n", daemon->percent);
    } else if (str_equal(line, "get_default_device_pinned_mem_limit 0")) {
        dprintf(fd, "%" PRId64 "M\n", daemon->mem_mib);
    } else if (str_equal(line, "get_server_list")) {
        if (daemon->clients.count)
            dprintf(fd, "%d\n", getpid());
    } else if (str_after(line, "get_client_list ")) {
        vec_each (client, &daemon->clients)
            if (process_is_alive(*client))
                dprintf(fd, "%" PRId64 "\n", *client);
    } else if (change(daemon, line, fd)) {
        note(line);
    } else {
        dprintf(fd, "Invalid command\n");
    }
}

static int serve(const char *path)
{
    AUTO_CLOSE int listener = socket_listen(path, 0666, NULL);
    AUTO_FREE char *start = str_format("start %s", getenv("CUDA_VISIBLE_DEVICES") ?: "");
    struct daemon daemon = {100};

    if (listener < 0 || fcntl(listener, F_SETFL, 0) < 0)
        return 1;
    signal(SIGPIPE, SIG_IGN); /* an asker may have given up */
    note(start);
    while (!daemon.quits) {
        AUTO_CLOSE int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        AUTO(buf) line = {0};

        if (file_read_fd(fd, 1024, &line, NULL) == 0 && line.length) {
            line.data[strcspn(line.data, "\n")] = '\0';
            answer(&daemon, line.data, fd);
        }
    }
    ints_done(&daemon.clients);
    return 0;
}

static int pass_on(const char *path)
{
    AUTO_CLOSE int fd = socket_connect(path, 1000, NULL);
    AUTO(buf) line = {0}, reply = {0};

    if (fd < 0) {
        puts("Cannot find MPS control daemon process");
        return 1;
    }
    file_read_fd(STDIN_FILENO, 1024, &line, NULL);
    file_write_all(fd, buf_text(&line), line.length);
    shutdown(fd, SHUT_WR);
    file_read_fd(fd, 1 << 16, &reply, NULL);
    fputs(buf_text(&reply), stdout);
    return 0;
}

int main(int argc, char **argv)
{
    const char *dir = getenv("CUDA_MPS_PIPE_DIRECTORY");
    AUTO_FREE char *path = str_format("%s/control", dir ?: "");

    if (!dir) /* the real one's default is in /tmp, where a real daemon may be */
        return 1;
    return argc > 1 && str_equal(argv[1], "-f") ? serve(path) : pass_on(path);
}
