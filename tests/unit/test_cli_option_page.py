"""docs/job-options.md says what the table does, and the table has all that Slurm's manuals have."""
import gzip
import re
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, ROOT, TIMEOUT

COMMANDS = ["sbatch", "srun", "salloc"]
BUILT_IN = {"-h", "--help", "--usage", "-V", "--version"}


def page():
    return subprocess.check_output([BUILD / "tests/job-options"], text=True, timeout=TIMEOUT)


def rows_of(command):
    rows = [line.replace("\\|", "").split("|")[1:-1] for line in page().splitlines()]
    return [row for row in rows if row and {"all", command} & set(row[1].split())]


def names_in(text):
    return set(re.findall(r"(?<![\w-])(-\w\b|--[\w-]+)", text))


def manual_section(command, section):
    path = Path(f"/usr/share/man/man1/{command}.1.gz")
    if not path.exists():
        pytest.skip("Slurm's manual is not installed")
    text = gzip.decompress(path.read_bytes()).decode()
    return re.sub(r"\\f[BIRP]|\\(?=-)", "", text.split(f'.SH "{section}"')[1].split("\n.SH")[0])


def test_the_page_of_options_is_up_to_date():
    assert (ROOT / "docs/job-options.md").read_text() == page(), \
        "run: build/tests/job-options > docs/job-options.md"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_in_slurms_manual_has_a_verdict(command):
    known = [names_in(row[0]) for row in rows_of(command)] + [BUILT_IN]
    heads = re.findall(r"^\.TP.*\n(-[-\w, ]+)", manual_section(command, "OPTIONS"), re.M)
    assert len(heads) > 80
    assert [head for head in heads if not any(names_in(head) <= names for names in known)] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_variable_that_stands_for_an_option_is_known(command):
    known = set(re.findall(r"\w+", " ".join(row[3] for row in rows_of(command))))
    section = manual_section(command, "INPUT ENVIRONMENT VARIABLES")
    variables = set(re.findall(r"^\.TP.*\n(\w+).*\nSame as", section, re.M))
    assert len(variables) > 30
    assert variables - known == set()
