"""Real sites' files, which are other people's and so lie outside the project."""
import json

import pytest

from conf_files import SAVINGS, Reading, read, read_saved
from harness import ROOT

SITES = sorted(path.parent for path in ROOT.parent.glob("shared/sites/*/expected.json"))

pytestmark = pytest.mark.parametrize(
    "site", [pytest.param(site, id=site.name) for site in SITES]
    or [pytest.param(None, marks=pytest.mark.skip(reason="../shared/sites is absent"))])


def test_it_has_its_expected_totals(site):
    reading = Reading(site / "slurm.conf")
    gpus = sum(spec.get("count", 0) for node in reading.nodes.values()
               for spec in node.get("gres", []) if spec["name"] == "gpu")
    assert reading.errors == []
    assert {"nodes": len(reading.nodes), "gpus": gpus, "partitions": list(reading.partitions)} \
        == json.loads((site / "expected.json").read_text())


def test_it_means_the_same_however_it_is_saved(site, tmp_path):
    expected = Reading(site / "slurm.conf").meaning()
    for saving in SAVINGS:
        reading = read_saved(tmp_path, site, saving)
        assert (saving, reading.errors, reading.meaning()) == (saving, [], expected)


def test_its_public_text_means_the_same(site, tmp_path):
    original = Reading(site / "slurm.conf")
    others = {path.stem: path.read_bytes() for path in site.glob("*.conf")}
    copy = read(tmp_path, **{**others, "slurm": original.config["text"]})
    assert (copy.errors, copy.meaning()) == ([], original.meaning())
