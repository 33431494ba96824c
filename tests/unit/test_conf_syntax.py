"""How the files may be written and saved, and what is said when they are not right."""
import os
import resource

import pytest

from conf_files import SAVINGS, Reading, read, read_saved
from harness import ROOT

SAMPLE = ROOT / "tests/conf/sample"


@pytest.mark.parametrize("saving", SAVINGS)
def test_the_sample_means_the_same_however_it_is_saved(tmp_path, saving):
    reading = read_saved(tmp_path, SAMPLE, saving)
    assert reading.findings == []
    assert list(reading.nodes) == ["gpu01", "gpu02", "gpu03", "gpu04", "big"]
    assert reading.nodes["gpu04"]["gres"] == [{"name": "gpu", "type": "a100", "count": 4},
                                              {"name": "shard", "count": 32}]
    assert reading.nodes["big"]["reason"] == "new memory"
    assert reading.partitions["train"]["max_time_min"] == 2880
    assert reading.gres_lines[2]["files"] == ["/dev/nvidia2", "/dev/nvidia3"]
    assert reading.settings["cgroup"] == {"free_swap": True, "ram_percent": 110}
    assert reading.meaning() == Reading(SAMPLE / "slurm.conf").meaning()


@pytest.mark.parametrize("encoding, name", [
    ("utf-16", "UTF-16"), ("utf-16-le", "UTF-16"), ("utf-16-be", "UTF-16"), ("utf-32", "UTF-32")])
def test_a_wide_encoding_is_named(tmp_path, encoding, name):
    assert read(tmp_path, "KillWait=1\n", gres="Name=gpu\n".encode(encoding)).findings == [
        f"gres.conf: the file is saved as {name}; save it as plain text in UTF-8"]


@pytest.mark.parametrize("written, reason", [
    ('Reason="a  b" # c', "a  b"),
    ("Reason='say \"no\"'", 'say "no"'),
    (r'Reason="ticket \#7"', "ticket #7"),
    (r"Reason=a\\", "a\\"),
    ("Reason=a\\\nb", "ab"),
    ("Weight=2 \\  # why\n Reason=a", "a"),
    ("Reason= a=b", "a=b"),
    ("Reason= Weight=2", None),
    ('Reason="Lüfter – “neu”"', "Lüfter – “neu”"),
    ("Reason=a \\", "a"),
])
def test_quotes_escapes_and_comments(tmp_path, written, reason):
    reading = read(tmp_path, f"NodeName=n {written}")
    assert reading.findings == []
    assert reading.nodes["n"].get("reason") == reason
    assert read(tmp_path, reading.config["text"]).nodes["n"].get("reason") == reason


@pytest.mark.parametrize("text, error", [
    ("KilWait=3", "1: unknown key KilWait; did you mean KillWait?"),
    ("Colour=red", "1: unknown key Colour; remove it (the nearest valid key is"),
    ("NodeNmae=n CPUs=2", "1: unknown key NodeNmae; did you mean NodeName?"),
    ("NodeName=n \\\n CPUs=2 \\\n RealMem=4", "3: unknown key RealMem; did you mean RealMemory?"),
    ("NodeName=n\nCPUs=2", "2: CPUs does not belong here; it goes on a line of slurm.conf that "
                           "starts with NodeName="),
    ("ConstrainCores=yes", "1: ConstrainCores does not belong here; it goes on its own line of "
                           "cgroup.conf"),
    ("NodeName=a \\\nNodeName=b", "2: NodeName= comes twice in one line"),
    ("KillWait 30", "1: 'KillWait' is not of the form Key=value; add the ="),
    ("; a comment", "start a comment with #"),
    ("NodeName=a, b", "1: 'b' is not of the form Key=value; remove the blank before it"),
    ("=3", "1: an = has no key before it"),
    ('NodeName=n Reason="see #7"', "1: the quote after Reason= is never closed"),
    ('NodeName="n CPUs=2"', "1: the value of NodeName= takes in another key"),
    ("NodeName=n\u00a0CPUs=2", "1: the line has a no-break space"),
    ("NodeName=n Features=“a”", "1: the line has a curly quote"),
    ("NodeName=n[1–3]", "1: the line has a dash"),
    ("KillWait=30s", "1: KillWait=30s is not valid; write a whole number of seconds"),
    ("KillWait=-1", "KillWait=-1 is not valid"),
    ("KillWait=99999999999999999999", "is not valid"),
    ("ReturnToService=3", "write 0, 1 or 2"),
    ("ClusterName=lab;", "write one word"),
    ("Prolog=prolog.sh", "write an absolute path"),
    ("DisableRootJobs=maybe", "write YES or NO"),
    ("SelectType=select/cons_tress", "did you mean select/cons_tres?"),
    ("SelectTypeParameters=CR_Core_Memroy", "did you mean CR_Core_Memory?"),
    ("SelectTypeParameters=CR_Core,CR_CPU", "write one of CR_CPU, CR_Core and CR_Socket"),
    ("NodeName=", "1: NodeName= is empty"),
    ("NodeName=ALL", "'ALL' cannot be a node's name"),
    ("NodeName=a/b", "'a/b' cannot be a node's name"),
    ("NodeName=n[1-3", "its brackets do not match"),
    ("NodeName=a[0-99999]b[0-99999]", "more than 131072 names"),
    ("NodeName=n[1-5]\nNodeName=n[3-9]", "2: node n3 is already defined at slurm.conf:1"),
    ("NodeName=n[1-3] NodeAddr=a,b", "NodeAddr= has 2 names for 3 nodes"),
    ("NodeName=DEFAULT NodeAddr=a", "cannot have a default"),
    ("NodeName=n CPUs=0", "write a number from 1 to 65535"),
    ("NodeName=n Sockets=65535 CoresPerSocket=65535 ThreadsPerCore=65535 Boards=65535",
     "make more than 65535 CPUs"),
    ("NodeName=n RealMemory=64,000", "write a whole number of MiB"),
    ("NodeName=n RealMemory=64k", "write a whole number of MiB"),
    ("NodeName=n RealMemory=8 MemSpecLimit=8", "leaves jobs nothing of RealMemory=8"),
    ("NodeName=n State=UP", "write UNKNOWN, IDLE, DOWN"),
    *((f"NodeName=n Gres={gres}", "write NAME[:TYPE][:no_consume][:COUNT]")
      for gres in ("gpu:", ":2", "gpu::2", "gpu:a:b", "gpu:a:2:3", "gpu:-1", "gpu:1.5", "gpu:2;")),
    ("NodeName=n1\nPartitionName=p Nodes=n[1-3]", "2: Nodes= names n[2-3], which no line defines"),
    ("DownNodes=x", "1: DownNodes= names x, which no line defines"),
    ("NodeName=n\nNodeSet=n Nodes=n", "2: n is already a node or a NodeSet"),
    ("PartitionName=p\nPartitionName=p", "2: partition p is already defined at slurm.conf:1"),
    ("PartitionName=a,b", "cannot be a partition's name"),
    ("PartitionName=p MaxTime=2h", "write minutes, HH:MM:SS"),
    ("PartitionName=p OverSubscribe=NO:2", "write NO, EXCLUSIVE, YES[:COUNT] or FORCE[:COUNT]"),
    ("PartitionName=p MinNodes=3 MaxNodes=2", "MinNodes=3 is above MaxNodes=2"),
    ("Include", "write Include FILE"),
    ("Include=a.conf", "write Include FILE"),
    ("Include absent.conf", "1: absent.conf cannot be opened: No such file or directory"),
    ("Include .", "is a directory"),
    ("Include slurm.conf", "1: slurm.conf includes itself"),
    ("Include %c.conf", "put ClusterName= above this line"),
    ("KillWait=1\n\0", "the file is saved as binary data"),
    ("{\\rtf1 KillWait=1}", "the file is saved as rich text"),
])
def test_a_mistake_in_slurm_conf_is_one_error(tmp_path, text, error):
    [found] = read(tmp_path, text).findings
    assert found.startswith("slurm.conf:") and error in found
    assert read(tmp_path, text).errors == [found]


@pytest.mark.parametrize("text, error", [
    ("Name=gpu Fiel=/dev/a", "unknown key Fiel; did you mean File?"),
    ("Type=a100 File=/dev/a", "the line names no resource"),
    ("AutoDetect=nvlm", "did you mean nvml?"),
    ("Name=gpu Type=a100, File=/dev/a", "write one name, with no punctuation"),
    ("Name=gpu File=nvidia0", "absolute paths"),
    ("Name=gpu File=/dev/nvidia[0-2000]", "up to 1024"),
    ("Name=gpu File=/dev/a MultipleFiles=/dev/b", "exclude each other"),
    ("Name=gpu File=/dev/a[0-3] Count=2", "Count=2 does not agree with the files, which make 4"),
    ("Name=gpu File=/dev/a[0-1] Links=-1,0", "Links= describes one device"),
    ("Name=gpu Links=x", "such as -1,2,0,0"),
    ("Name=gpu Cores=3-1", "such as 0-15,32-47"),
    ("Name=gpu Count=9999999P", "may end in K, M, G, T or P"),
    ("Name=gpu Flags=CountOnyl", "did you mean CountOnly?"),
    ("NodeName= Name=gpu", "NodeName= is empty"),
])
def test_a_mistake_in_gres_conf_is_one_error(tmp_path, text, error):
    reading = read(tmp_path, "KillWait=1", gres=text)
    [found] = reading.errors
    assert found.startswith("gres.conf:1: ") and error in found
    assert reading.gres_lines == []


def test_reading_goes_on_after_errors_and_reports_them_in_order(tmp_path):
    reading = read(tmp_path, "PartitionName=p Nodes=n MaxTime=x\nInclude more.conf\nKillWait=x\n"
                   "MinJobAge=7", more="NodeName=n CPUs=x Weight=4", cgroup="ConstrainCore=no")
    assert [error.split(": ")[0] for error in reading.errors] == [
        "slurm.conf:1", "more.conf:1", "slurm.conf:3", "cgroup.conf:1"]
    assert reading.settings["min_job_age_ms"] == 7000
    assert reading.nodes["n"]["weight"] == 4
    assert reading.partitions["p"]["nodes"] == ["n"]


def test_include_takes_relative_names_wildcards_and_the_cluster(tmp_path):
    reading = read(tmp_path, 'ClusterName=Lab\ninclude "d/[ab].conf" # both\nINCLUDE\t%c.conf\n',
                   **{"d/b": "NodeName=b\nInclude top.conf", "d/a": "NodeName=a\nInclude c.conf",
                      "d/c": "NodeName=c", "top": "NodeName=t", "lab": "\n\nNodeName=l"})
    assert reading.findings == []
    assert [(name, node["where"]) for name, node in reading.nodes.items()] == [
        ("a", "d/a.conf:1"), ("c", "d/c.conf:1"), ("b", "d/b.conf:1"), ("t", "top.conf:1"),
        ("l", "lab.conf:3")]


def test_a_copied_set_of_files_finds_its_includes(tmp_path):
    reading = read(tmp_path, f"Include {tmp_path}/gone/nodes.conf", nodes="NodeName=n")
    assert list(reading.nodes) == ["n"]
    assert reading.findings == [
        "slurm.conf:1: gone/nodes.conf does not exist, so nodes.conf is read in its place"]


def test_includes_are_bounded(tmp_path):
    chain = {f"f{i}": f"Include f{i + 1}.conf" for i in range(20)}
    assert read(tmp_path, "Include f0.conf", **chain).errors == [
        "f14.conf:1: f15.conf is more than 16 Include lines deep; flatten them"]

    fan = {f"f{i}": f"Include f{i + 1}.conf\n" * 10 for i in range(10)}
    assert "more than 16384 files" in read(tmp_path, "Include f0.conf", **fan, f10="").errors[0]

    [error] = read(tmp_path, "Include big.conf\n" * 2, big="#" * (9 << 20)).errors
    assert error.startswith("slurm.conf:2: big.conf makes the configuration too large")


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "gres.conf")
    assert read(tmp_path, "KillWait=1").errors == [
        "gres.conf: the file is not a regular file; name a file"]


def test_a_flood_of_errors_is_cut_short(tmp_path):
    errors = read(tmp_path, "nonsense=1\n" * 5000).errors
    assert len(errors) == 1001 and "too many errors" in errors[-1]


def test_short_lines_cannot_take_all_memory(tmp_path):
    [error] = read(tmp_path, f"NodeName=n[1-100000] Reason={'x' * 100000}").errors
    assert "take more than 512 MiB" in error


def test_loading_takes_time_in_proportion_to_the_nodes(tmp_path):
    def cpu_seconds(count):
        names = [f"n{i}" for i in range(count)]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        reading = read(
            tmp_path, "".join(f"NodeName={name} CPUs=8 Gres=gpu:1\n" for name in names)
            + f"PartitionName=p Nodes={','.join(names)}\n",
            gres="".join(f"NodeName={name} Name=gpu File=/dev/nvidia0\n" for name in names))
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert reading.findings == [] and reading.partitions["p"]["nodes"] == names
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    assert cpu_seconds(20000) < 30 * cpu_seconds(2000)
