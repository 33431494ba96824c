#!/usr/bin/python3
"""Fail if the scheduler or the core can reach I/O, a clock or randomness.

It follows references as the linker would: from every object of the pure libraries, through the
objects of the lower ones that they pull in. Whatever is left must be on an allow-list.

usage: check-purity.py LIBRARY_DIR
"""
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

PURE = ["libsched.a", "libcore.a"]
LOWER = ["libmodel.a", "libbase.a"]

ALLOWED = set("""
    calloc free malloc realloc reallocarray
    bcmp memchr memcmp memcpy memmove mempcpy memset
    strcasecmp strcasestr strchr
    strchrnul strcmp strcspn strerror strlen strncasecmp strncmp strnlen strpbrk
    strrchr strverscmp strsep strspn strstr strtol strtoll strtoul
    strtoull tolower toupper
    asprintf snprintf vasprintf vsnprintf
    bsearch qsort qsort_r
    exp2 expm1
    abort __assert_fail __stack_chk_fail __stack_chk_guard
    __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __errno_location
    _GLOBAL_OFFSET_TABLE_ _Unwind_Resume __gcc_personality_v0 __popcountdi2
""".split())

# The allocator writes one line before it aborts, and nothing can depend on that. Its object also
# holds fd_close_at(), which is why it may refer to close() and nobody may refer to that function.
EXCUSED = {"libbase.a(mem.c.o)": {"fputs", "fwrite", "stderr", "close"}}
FORBIDDEN = {"fd_close_at"}


def plain_name(symbol: str) -> str:
    """Without the decoration that glibc's headers add, as in __memcpy_chk or __isoc23_strtol."""
    return re.sub(r"^__(?:isoc\d+_(\w+)|(\w+)_chk)$", lambda m: m[1] or m[2], symbol)


class Objects:
    """Who defines each symbol, and what each object needs. Objects are named LIBRARY(MEMBER)."""

    def __init__(self, folder: Path) -> None:
        self.definer: dict[str, str] = {}
        self.needs: defaultdict[str, set[str]] = defaultdict(set)
        table = subprocess.check_output(["nm", "-APg", *PURE, *LOWER], cwd=folder, text=True)
        for library, member, symbol, kind in re.findall(r"^(\S+)\[(.+)\]: (\S+) (\S)", table, re.M):
            name = f"{library}({member})"
            needs = self.needs[name]
            if kind in "Uwv":
                needs.add(symbol)
            else:
                self.definer[symbol] = name


def faults(objects: Objects) -> Iterator[str]:
    chains = [[name] for name in objects.needs if name.partition("(")[0] in PURE]
    seen = {chain[0] for chain in chains}
    for chain in chains:  # it grows as objects are pulled in
        user = chain[-1]
        for symbol in sorted(objects.needs[user] - EXCUSED.get(user, set())):
            definer = None if symbol in FORBIDDEN else objects.definer.get(symbol)
            if definer and definer not in seen:
                seen.add(definer)
                chains.append([*chain, definer])
            elif not definer and plain_name(symbol) not in ALLOWED:
                yield f"{' -> '.join(chain)} refers to {symbol}, which is not known to be pure"


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    found = list(faults(Objects(Path(sys.argv[1]))))
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
