"""sdiag's counts. Its times are only checked to be there: speed is for the benchmarks."""
import re

from harness import needs_root

CONF = """SlurmdParameters=config_overrides
NodeName=node1 CPUs=4 RealMemory=1000
PartitionName=main Nodes=ALL Default=YES
PrivateData=jobs"""


def figures(cluster, **options):
    """By section and label."""
    found, section = {}, ""
    for line in cluster.out("sdiag", **options).split("\n"):
        if match := re.fullmatch(r"(\t?)([^:]+): +(\d+)", line):
            found[f"{section}/{match[2]}" if match[1] else match[2]] = int(match[3])
        elif line[:1].isalpha():
            section = line.split()[0]
    return found


def test_counts(stopped):
    stopped.configure(CONF)
    stopped.batch("--wrap", "true")
    stopped.batch("--wrap", "false", state="FAILED")
    stopped.submit("-c3", "-t10", "--wrap", "sleep 600")
    stopped.submit("-c4", "-t10", "--array=1-5", "--wrap", "true")
    stopped.await_state(stopped.submit("-t1", "--wrap", "sleep 600"), "RUNNING")
    stopped.run("scancel", stopped.submit("-H", "--array=1-3", "--wrap", "true"))

    seen = figures(stopped)
    assert [seen[f"Jobs {what}"] for what in
            "submitted started completed canceled failed pending running".split()] == \
        [12, 4, 1, 3, 1, 5, 2]
    assert seen["Backfilling/Total backfilled jobs (since last stats cycle start)"] == 1
    for section in "Event", "Commit":
        assert 0 < seen[f"{section}/Mean"] <= seen[f"{section}/Max"]
    assert seen["Main/Total cycles"] > 0 and seen["Main/Max cycle"] > 0
    assert re.search(r"\tSUBMIT +count:6 ", stopped.out("sdiag"))

    assert stopped.out("sdiag", "-r") == "Reset scheduling statistics"
    seen = figures(stopped)
    assert (seen["Jobs submitted"], seen["Jobs pending"]) == (0, 5)
    assert seen["Backfilling/Total backfilled jobs (since last stats cycle start)"] == 0
    assert seen["Backfilling/Total backfilled jobs (since last slurm start)"] == 1


@needs_root
def test_an_ordinary_user(stopped):
    stopped.configure(CONF)
    assert "AdminLevel=Operator" in stopped.run("sdiag", "-r", user="nobody", status=1).stderr

    def users(**options):
        return re.findall(r"\t(\w+) +\(", stopped.out("sdiag", "-i", **options).split("by user")[1])

    assert users() == ["root", "nobody"]
    assert users(user="nobody") == ["nobody"]
