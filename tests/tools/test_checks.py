"""The checks behind `make lint` and `make test` pass what is right, and fail what is not."""
import shutil
import subprocess
from pathlib import Path

import pytest

TOOLS = Path(__file__).resolve().parents[2] / "tools"


def run(*argv, **options):
    return subprocess.run(argv, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          **options)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def compile_c(output, source, *flags):
    output.parent.mkdir(exist_ok=True)
    subprocess.run(["cc", "-O2", "-x", "c", "-", "-o", output, *flags], input=source, text=True,
                   check=True)
    return output


# ---- Layers

LAYERS = """\
layer(base)
layer(model base)
layer(proto model
  PkgConfig::jansson)
layer(cli proto)
# layer(base cli)
program(berth cli)
"""


def check_layers(top, file, text, *link_flags, layers=LAYERS):
    write(top / "src/CMakeLists.txt", layers)
    write(top / "src" / file, text)
    client = compile_c(top / "berth", "int main(void) { return 0; }", *link_flags)
    return run(TOOLS / "check-layers.py", top / "src", client)


def test_a_layer_may_include_what_its_layers_use(tmp_path):
    headers = ["<stdio.h>", "<sys/stat.h>", "<jansson.h>", '"base/mem.h"', '"cli/say.h"']
    result = check_layers(tmp_path, "cli/a/b.c", "".join(f"#include {h}\n" for h in headers))
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("file, header, complaint", [
    ("base/a.c", '"model/job.h"', "base/a.c:2: model/job.h: base may not use model"),
    ("base/a.h", "<cli/say.h>", "base may not use cli"),
    ("model/a.c", "<jansson.h>", "model may not use PkgConfig::jansson"),
    ("cli/a.c", "<hwloc/linux.h>", "cli may not use PkgConfig::hwloc"),
    ("cli/a.c", "<curl/curl.h>", "of no library"),
    ("base/a.c", '"base/../cli/say.h"', "from the top"),
    ("extra/a.c", "<stdio.h>", "has no layer(...) line"),
])
def test_an_include_out_of_bounds_fails(tmp_path, file, header, complaint):
    result = check_layers(tmp_path, file, f"\n# include {header}\n")
    assert result.returncode == 1 and complaint in result.stdout


def test_no_layer_may_use_a_program(tmp_path):
    result = check_layers(tmp_path, "base/a.c", "", layers=LAYERS + "layer(agent cli)\n")
    assert result.returncode == 1 and "agent uses cli, which is a program" in result.stdout


def test_the_client_may_link_no_further_library(tmp_path):
    result = check_layers(tmp_path, "base/a.c", "", "-Wl,--no-as-needed", "-lm")
    assert result.returncode == 1 and "links libm.so" in result.stdout


# ---- Purity

HEADERS = "".join(f"#include <{name}.h>\n" for name in "stdio stdlib string time unistd".split())
LOWER = {
    "base": {
        "mem": 'void die(void) { fputs("oom", stderr); } void fd_close_at(int *f) { close(*f); }',
        "log": "void log_line(char *text) { puts(text); }",
    },
    "model": {"job": "void log_line(char *); void job_show(char *text) { log_line(text); }"},
}


def check_purity(folder, core, sched="int place;"):
    for library, members in {**LOWER, "core": {"a": core}, "sched": {"b": sched}}.items():
        objects = [compile_c(folder / f"{name}.c.o", HEADERS + source, "-c")
                   for name, source in members.items()]
        subprocess.run(["ar", "rc", folder / f"lib{library}.a", *objects], check=True)
    return run(TOOLS / "check-purity.py", folder)


def test_the_core_may_use_memory_and_strings(tmp_path):
    result = check_purity(tmp_path, "void die(); void *f(char *s) "
                                    "{ die(); return malloc(strlen(s)); }")
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("code, complaint", [
    ("long f(void) { return time(0); }", "libcore.a(a.c.o) refers to time"),
    ("int f(void) { return rand(); }", "refers to rand"),
    ("void f(char *s) { fputs(s, stderr); }", "refers to stderr"),
    ("void fd_close_at(int *); void f(int *p) { fd_close_at(p); }", "refers to fd_close_at"),
    ("void job_show(char *); void f(void) { job_show(0); }",
     "libcore.a(a.c.o) -> libmodel.a(job.c.o) -> libbase.a(log.c.o) refers to puts"),
])
def test_an_impure_core_fails(tmp_path, code, complaint):
    result = check_purity(tmp_path, code)
    assert result.returncode == 1 and complaint in result.stdout


def test_an_impure_scheduler_fails(tmp_path):
    result = check_purity(tmp_path, "int core;", sched="int f(void) { return getpid(); }")
    assert result.returncode == 1 and "libsched.a(b.c.o) refers to getpid" in result.stdout


# ---- Counting tests

CMOCKA = """
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
static void good(void **state) {}
static void other(void **state) { %s; }
int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(good), cmocka_unit_test(other)};
    return cmocka_run_group_tests(tests, NULL, NULL) + %d;
}
"""


def run_tests(top):
    result = run(TOOLS / "run-tests.py", "build", "suite", cwd=top)
    return result.returncode, result.stdout.splitlines()[-1]


def add_cmocka(top, body, exit_status=0):
    source = write(top / "suite/test_unit.c", CMOCKA % (body, exit_status))
    (top / "build").mkdir()
    compile_c(top / "build/tests/test_unit", source.read_text(), "-lcmocka")


@pytest.mark.parametrize("body, exit_status, expected", [
    ("", 0, (0, "2 passed, 0 failed")),
    ("skip()", 0, (0, "1 passed, 0 failed, 1 skipped")),
    ("fail()", 0, (1, "1 passed, 1 failed")),
    ("", 1, (1, "2 passed, 1 failed")),
])
def test_unit_tests_are_counted(tmp_path, body, exit_status, expected):
    add_cmocka(tmp_path, body, exit_status)
    assert run_tests(tmp_path) == expected


def test_both_kinds_of_test_are_added_up(tmp_path):
    add_cmocka(tmp_path, "")
    write(tmp_path / "suite/test_it.py", "import pytest\n"
          "def test_a(): pass\ndef test_b(): assert 0\ndef test_c(): pytest.skip()\n")
    assert run_tests(tmp_path) == (1, "3 passed, 1 failed, 1 skipped")


def test_a_suite_with_no_tests_fails(tmp_path):
    assert run_tests(tmp_path) == (1, "0 passed, 1 failed")


# ---- Installing packages


@pytest.fixture
def machine(tmp_path):
    """A PATH with the basic tools, a stand-in for sudo, and no package manager or clang-format."""
    for name in "env grep id paste sh sort".split():
        (tmp_path / name).symlink_to(shutil.which(name))
    add_program(tmp_path, "sudo", 'exec "$@"')
    return tmp_path


def add_program(machine, name, script):
    write(machine / name, f"#!/bin/sh\n{script}\n").chmod(0o755)


def install(machine, group="format"):
    return run(TOOLS / "install-packages", group, env={"PATH": str(machine)})


@pytest.mark.parametrize("manager, package",
                         [("apt-get", "clang-format"), ("dnf", "clang-tools-extra")])
def test_what_is_missing_is_installed_once(machine, manager, package):
    add_program(machine, manager, f'echo "$*" >>{machine}/log; '
                                  f"{shutil.which('ln')} -sf sh {machine}/clang-format")
    first, second = install(machine), install(machine)
    assert (first.returncode, first.stdout) == (0, f"Installing with {manager}: {package}\n")
    assert (second.returncode, second.stdout) == (0, "")
    assert (machine / "log").read_text().count(f" {package}\n") == 1


def test_a_failed_install_gives_the_command(machine):
    add_program(machine, "dnf", "exit 1")
    result = install(machine)
    assert result.returncode == 1 and "dnf install -q -y clang-tools-extra" in result.stdout


def test_with_no_package_manager_the_packages_are_named(machine):
    result = install(machine)
    assert result.returncode == 1 and "what Debian calls: clang-format" in result.stdout


def test_an_unknown_group_fails(machine):
    result = install(machine, "nosuch")
    assert result.returncode == 1 and "no group 'nosuch'" in result.stdout
