"""A command on a pseudo-terminal of its own, as a user would have it."""
import fcntl
import os
import pty
import re
import select
import struct
import termios

from harness import TIMEOUT, until


class Terminal:
    def __init__(self, host, *argv, **options):
        self.master, self.slave = pty.openpty()
        self.unread = ""
        self.resize(24, 80)
        self.modes = termios.tcgetattr(self.slave)
        self.process = host.start("setsid", "--ctty", *argv, stdin=self.slave, stdout=self.slave,
                                  stderr=self.slave, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master), os.close(self.slave)

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, pattern):
        """Read up to the first match, and return it."""
        while not (match := re.search(pattern, self.unread)):
            assert select.select([self.master], [], [], TIMEOUT)[0], (pattern, self.unread)
            self.unread += os.read(self.master, 4096).decode(errors="replace")
        self.unread = self.unread[match.end():]
        return match

    def is_as_it_was(self):
        return termios.tcgetattr(self.slave) == self.modes


class Screen:
    """A command in a tmux of its own, which tells what a user would see."""

    def __init__(self, cluster):
        self.cluster = cluster

    def tmux(self, *words, **options):
        return self.cluster.out("tmux", "-u", "-f", "/dev/null", "-S", self.cluster.work / "tmux",
                                *words, env={"LC_ALL": "C.UTF-8"}, **options)

    def start(self, command):
        self.tmux("new-session", "-d", "-x80", "-y24", f"{command}; echo status $?; sleep 600")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def shows(self, pattern):
        """Wait for that. The screen can be half drawn, so there is no checking it afterwards."""
        seen = [""]

        def look():
            seen[0] = self.tmux("capture-pane", "-p")
            return re.search(pattern, seen[0], re.M)

        try:
            until(look)
        finally:
            print(seen[0])
