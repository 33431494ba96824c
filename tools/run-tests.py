#!/usr/bin/python3
"""Run suites of tests against a build, and end with one line that counts them all.

A folder's test_*.c are cmocka programs, built into BUILD_DIR/tests; its test_*.py are pytest's.

usage: run-tests.py BUILD_DIR FOLDER...
"""
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

WORKERS = 6  # more than there are CPUs, since the tests mostly wait
UNIT_TIMEOUT_S = 120


def run_cmocka(program: Path) -> Counter[str]:
    result = subprocess.run(["timeout", str(UNIT_TIMEOUT_S), program], text=True, errors="replace",
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            env={**os.environ, "CMOCKA_MESSAGE_OUTPUT": "SUBUNIT"})
    verdicts = Counter(re.findall(r"^(success|failure|error|skip): ", result.stdout, re.M))
    counts = Counter(passed=verdicts["success"], failed=verdicts["failure"] + verdicts["error"],
                     skipped=verdicts["skip"])
    # A crash, a leak found at exit or a program with no tests has no verdict of its own.
    if not counts["failed"] and (result.returncode or not verdicts):
        counts["failed"] = 1
    if counts["failed"] or counts["skipped"]:
        print(re.sub(r"^test: .*\nsuccess: .*\n", "", result.stdout, flags=re.M), end="")
    print(f"{program.name}: {'FAILED' if counts['failed'] else 'ok'}", flush=True)
    return counts


def verdict_of(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def run_pytest(build: Path, folders: list[Path]) -> Counter[str]:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.xml")
        status = subprocess.call(
            [sys.executable, "-m", "pytest", "-q", f"-n{WORKERS}", f"--junitxml={report}",
             *map(str, folders)], env={**os.environ, "BERTH_BUILD": str(build.resolve())})
        if report.exists():
            counts.update(map(verdict_of, ElementTree.parse(report).iter("testcase")))
    if status and not counts["failed"]:
        counts["failed"] = 1
    return counts


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    build, *folders = map(Path, sys.argv[1:])
    total: Counter[str] = Counter()

    for folder in folders:
        if not any(folder.glob("test_*")):
            print(f"{folder} holds no tests")
            total["failed"] += 1
        for source in sorted(folder.glob("test_*.c")):
            total += run_cmocka(build / "tests" / source.stem)
    if with_python := [folder for folder in folders if any(folder.glob("test_*.py"))]:
        total += run_pytest(build, with_python)

    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
