"""Configuration files, as the parser sees them through tests/conf/conf-dump."""
import json
import re
import subprocess

from harness import BUILD, TIMEOUT


class Reading:
    """Fields that are zero are absent, and paths are relative to the files' folder."""

    def __init__(self, path):
        output = subprocess.check_output([BUILD / "tests/conf-dump", path], text=True,
                                         timeout=TIMEOUT)
        dump = json.loads(output.replace(f"{path.parent}/", ""))
        self.config = dump["config"]
        self.errors, self.unsupported = dump["errors"], dump["unsupported"]
        self.warnings = dump["warnings"]
        self.findings = self.errors + self.unsupported + self.warnings
        self.settings = self.config["settings"]
        self.nodes = {node["name"]: node for node in self.config.get("nodes", [])}
        self.partitions = {part["name"]: part for part in self.config["partitions"]}
        self.gres_lines = self.config.get("gres_lines", [])
        self.listing = dict(line.split("=", 1) for line in self.config["listing"])

    def meaning(self):
        """All that does not depend on how the files are spelt."""
        def without_where(records):
            return [{**record, "where": None} for record in records]
        return [self.settings, *map(without_where, (self.nodes.values(), self.partitions.values(),
                                                    self.gres_lines))]


def read(folder, slurm, **others):
    """Write slurm.conf, and NAME.conf for each further argument, and read them."""
    for name, content in {"slurm": slurm, **others}.items():
        path = folder / f"{name}.conf"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Reading(folder / "slurm.conf")


def key_page():
    return subprocess.check_output([BUILD / "tests/conf-keys"], text=True)


def key_tables():
    """{heading: {key: (verdict, notes)}}"""
    return {section.partition("\n")[0]:
            {key: tuple(rest)
             for key, *rest in re.findall(r"^\| `(\w+)` \| (.+?) \| (.+) \|$", section, re.M)}
            for section in key_page().split("\n## ")[1:]}


def each_line(change):
    """Changes the lines that hold settings, and leaves comments and Include lines alone."""
    return lambda text: re.sub(r"(?im)^(?![ \t]*include)[^#\n]+", lambda m: change(m[0]), text)


def each_key(change):
    return each_line(lambda line: re.sub(r"(?<![^\s])\w+=", lambda m: change(m[0]), line))


# The ways in which people and their editors save the same text.
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "no-last-newline": lambda text: text.rstrip("\n"),
    "blanks-at-both-ends": lambda text: "  " + text.replace("\n", " \t\n\t"),
    "latin-1-comment": lambda text: b"# caf\xe9\n" + text.encode(),
    "tabs": each_line(lambda line: re.sub(r" +(?=\w+=)", "\t", line)),
    "continued": each_line(lambda line: re.sub(r"(?<=\S) +(?=\w+=)", " \\\\\n  ", line)),
    "upper-case-keys": each_key(str.upper),
    "lower-case-keys": each_key(str.lower),
    "blanks-around-equals": each_key(lambda key: key[:-1] + " = "),
    "quoted": each_line(lambda line: re.sub(r'(?<![^\s])(\w+)=([^\s"]+)', r'\1="\2"', line)),
}


def read_saved(folder, original, saving):
    """Read a copy of the original folder's files, each saved in that way."""
    return read(folder, **{path.stem: SAVINGS[saving](path.read_text())
                           for path in original.glob("*.conf")})
