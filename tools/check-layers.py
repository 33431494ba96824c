#!/usr/bin/python3
"""Hold every #include to the layer(...) lines of CMakeLists.txt, and the client to its libraries.

usage: check-layers.py SOURCE_DIR CLIENT
"""
from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# By a header's first component: the target that a layer must use to include it.
LIBRARIES = {
    "curses": "PkgConfig::ncursesw",
    "hwloc": "PkgConfig::hwloc",
    "jansson": "PkgConfig::jansson",
    "microhttpd": "PkgConfig::libmicrohttpd",
    "resolv": "resolv",
    "pmix": "pmix_header",
    "pmix_server": "pmix_header",
    "sqlite3": "PkgConfig::sqlite3",
    "uv": "PkgConfig::libuv",
    "zmq": "PkgConfig::libzmq",
}
# The compiler's, the C library's and the kernel's, which every layer may include.
SYSTEM = set("""
    arpa asm assert ctype dirent dlfcn elf endian errno fcntl float fnmatch ftw getopt glob grp
    ifaddrs inttypes libgen limits link linux locale malloc math mntent net netdb netinet paths poll
    pthread pty pwd regex sanitizer sched search setjmp signal spawn stdalign stdarg stdatomic
    stdbool stddef stdint stdio stdlib stdnoreturn string strings sys syslog termios time unistd
    utmp wchar wctype
""".split())
# Each further library is paid for at the start of every command.
CLIENT_LIBRARIES = re.compile(r"(libc|libjansson|ld-linux.*|ld64)\.so\.\d+")

Layers = dict[str, list[str]]


def reach(layers: Layers, layer: str) -> set[str]:
    """The layer itself, what its line lists, and what those use."""
    found: set[str] = set()
    waiting = [layer]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting += layers.get(name, [])
    return found


def include_fault(layers: Layers, layer: str, header: str) -> str | None:
    top = header.split("/")[0].removesuffix(".h")
    if ".." in header.split("/"):
        return "write its path from the top of the sources"
    if top in layers and "/" in header:
        needed = top
    elif top in LIBRARIES:
        needed = LIBRARIES[top]
    elif top in SYSTEM:
        return None
    else:
        return f"it is of no layer, and of no library that {Path(__file__).name} knows"
    return None if needed in reach(layers, layer) else f"{layer} may not use {needed}"


def source_faults(top: Path) -> Iterator[str]:
    rules = re.sub(r"#.*", "", (top / "CMakeLists.txt").read_text())
    layers = {words[0]: words[1:]
              for words in map(str.split, re.findall(r"^layer\(([^)]+)\)", rules, re.M))}
    for program in re.findall(r"^program\(\S+\s+(\w+)", rules, re.M):
        for layer in (name for name, uses in layers.items() if program in uses):
            yield f"{top}/CMakeLists.txt: {layer} uses {program}, which is a program"

    for path in sorted(top.rglob("*.[ch]")):
        layer = path.relative_to(top).parts[0]
        if layer not in layers:
            yield f"{path}: its folder has no layer(...) line"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            include = re.match(r'\s*#\s*include\s*[<"]([^>"]+)', line)
            if include and (fault := include_fault(layers, layer, include[1])):
                yield f"{path}:{number}: {include[1]}: {fault}"


def client_faults(client: str) -> Iterator[str]:
    dynamic = subprocess.check_output(["readelf", "--dynamic", client], text=True)
    for library in re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic):
        if not CLIENT_LIBRARIES.fullmatch(library):
            yield f"{client}: links {library}; the client may link only libc and jansson"


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    faults = [*source_faults(Path(sys.argv[1])), *client_faults(sys.argv[2])]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
