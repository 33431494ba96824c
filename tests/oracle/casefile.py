"""The files of cases. docs/development.md describes their form."""
import re
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
FILES = sorted(HERE.glob("cases/*.txt"))
FLAGS = {"alone", "admin", "unprivileged", "unordered"}


@dataclass
class Case:
    topic: str
    name: str
    flags: list[str]
    script: str
    slurm: str | None  # None until it has been recorded
    differences: list[str] = field(default_factory=list)  # each a reason, and then its edits

    @property
    def id(self):
        return f"{self.topic}/{self.name}"

    def arrange(self, output):
        return "\n".join(sorted(output.splitlines())) if "unordered" in self.flags else output

    @property
    def berth(self):
        """What Berth has to print: Slurm's output, with the stated differences."""
        assert self.slurm is not None, f"{self.id} has not been recorded; run `make record-oracle`"
        lines = self.slurm.splitlines()
        for difference in self.differences:
            for edit in difference.splitlines()[1:]:
                edited = apply(edit, lines)
                assert edited != lines, f"{self.id}: '{edit}' changes nothing in Slurm's output"
                lines = edited
        return self.arrange("\n".join(lines))

    def __str__(self):
        parts = [" ".join(["===", self.name, *self.flags]), self.script]
        if self.slurm is not None:
            parts += ["--- slurm", self.slurm]
        parts += [f"--- berth: {difference}" for difference in self.differences]
        return "\n".join(parts) + "\n"


def apply(edit, lines):
    if edit.startswith("+ "):
        return [*lines, edit[2:]]
    if edit.startswith("- "):
        return [line for line in lines if line != edit[2:]]
    old, new = edit.split(" => ")
    return [line.replace(old, new) for line in lines]


def parse(topic, text):
    title, _, body = text.partition("\n")
    name, *flags = title.split()
    assert FLAGS >= set(flags), f"{topic}/{name}: the flags are {sorted(FLAGS)}"
    body, *differences = re.split(r"\n--- berth: (?=\S)", body.rstrip("\n"))
    script, recorded, slurm = body.partition("\n--- slurm\n")
    return Case(topic, name, flags, script, slurm if recorded else None, differences)


class CaseFile:
    def __init__(self, path):
        self.path = path
        self.preface, *texts = re.split(r"^=== ", path.read_text(), flags=re.M)
        self.cases = [parse(path.stem, text) for text in texts]

    def save(self):
        self.path.write_text(self.preface + "\n".join(map(str, self.cases)))
