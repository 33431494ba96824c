"""The #SBATCH lines of real GPU jobs, which are other people's and so lie outside the project."""
import re

import pytest

from harness import ROOT

HEADERS = sorted(ROOT.parent.glob("shared/headers/*.sh"))
NODES = "NodeName=big[01-36] Sockets=4 CoresPerSocket=72 ThreadsPerCore=1 RealMemory=1000000"
# What a header can name, and a cluster can lack.
WANTS = {
    "partition": r"(?:-p |--partition=)(\S+)",
    "feature": r"(?:-C |--constraint=)(\S+)",
    "type": r"(?:--gres=gpu:|--gpus-per-\w+=)([A-Za-z]\w*):",
    "reservation": r"--reservation=(\S+)",
    "plug-in": r"(--image|--module|--environment)=",
}

pytestmark = pytest.mark.parametrize(
    "header", [pytest.param(header, id=header.stem) for header in HEADERS]
    or [pytest.param(None, marks=pytest.mark.skip(reason="../shared/headers is absent"))])


def wanted(text, *kinds):
    return [name for kind in kinds for name in re.findall(f"#SBATCH {WANTS[kind]}", text)]


@pytest.fixture(scope="module")
def site(shared_cluster):
    shared_cluster.up("--listen", "none", "--conf", shared_cluster.write_conf(NODES))
    return shared_cluster


def configure(cluster, partitions=(), features=(), types=()):
    """Describe nodes enough for the largest header. None of them is ever up."""
    gres = ":".join(["gpu", *types, "8"])
    lines = [f"{NODES} Gres={gres} Features={','.join(['any', *features])}",
             "GresTypes=gpu", "PartitionName=usual Nodes=ALL Default=YES",
             *(f"PartitionName={name} Nodes=ALL" for name in partitions)]
    cluster.configure("\n".join(lines))


def submit(cluster, text):
    return cluster.run("sbatch", "--hold", input=text, status=None)


def assert_refused_for(result, names):
    assert result.returncode != 0 and any(name in result.stderr for name in names), result


def test_a_refusal_names_what_the_cluster_lacks(site, header):
    configure(site)
    text = header.read_text()
    result = submit(site, text)
    if lacking := wanted(text, *WANTS):
        assert_refused_for(result, lacking)
    else:
        assert result.returncode == 0, result


def test_a_cluster_that_has_it_all_accepts_it(site, header):
    text = header.read_text()
    configure(site, *(wanted(text, kind) for kind in ("partition", "feature", "type")))
    for kind in "plug-in", "reservation":
        if lacking := wanted(text, kind):
            assert_refused_for(submit(site, text), lacking)
            text = re.sub(f"#SBATCH {WANTS[kind]}.*", "", text)
    result = submit(site, text)
    assert result.returncode == 0, result
