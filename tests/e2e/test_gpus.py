"""`berth gpus` and the probe, against the NVML stand-in."""
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, is_alive, needs_root, until
from nvidia import SAMPLES, gpu, minors_in, needs_no, private_dev, uuid, write_scene

# Two sockets of 20 cores. A core's threads are N and N + 40, as on Intel's servers.
TWO_SOCKETS = {"HWLOC_SYNTHETIC": "pack:2 core:20 pu:2(indexes=2*40:1*2)"}
CUBE_MESH = (SAMPLES / "v100-x8-nvlink.txt").read_text()


def gpus(cluster, *lines, options=("--json",), dev=None, env=(), status=0):
    """Run `berth gpus` on the machine that the lines describe, with its device files if root."""
    env = {**write_scene(cluster.work / "scene", *lines), **dict(env)}
    prefix = dev or (private_dev(minors_in(*lines)) if os.geteuid() == 0 else [])
    output = cluster.out(*prefix, "berth", "gpus", *options, env=env, status=status)
    return json.loads(output) if options else output


def column(survey, key):
    return [gpu[key] for gpu in survey["gpus"]]


def build_library(cluster, source):
    """Make a libnvidia-ml.so.1 from C text, and return the variable that selects it."""
    subprocess.run(["cc", "-shared", "-fPIC", "-o", cluster.work / "libnvidia-ml.so.1", "-xc", "-"],
                   input=source, text=True, check=True)
    return {"LD_LIBRARY_PATH": str(cluster.work)}


def required_calls(*besides):
    """C text that defines the calls without which the probe refuses a library."""
    rows = (line.split() for line in (ROOT / "src/gpu/nvml_api.h").read_text().splitlines())
    names = [row[0][2:-1] for row in rows if row[1:2] == ["true,"]]
    return "".join(f"int {name}(void) {{ return 3; }}\n" for name in names if name not in besides)


def probe_messages(cluster, *prefix, env=None):
    """What the probe says on its channel, as (type, body) pairs."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        cluster.run(*prefix, "sh", "-c", "exec berth-probe 3<&0", stdin=theirs, env=env)
        theirs.close()
        stream = ours.makefile("rb")
        while header := stream.read(4):
            message = json.loads(stream.read(*struct.unpack(">I", header)))
            yield message["type"], message["body"]


def child_of(process):
    return int(until(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text))


@needs_root
def test_the_json_has_everything_about_a_gpu(stopped):
    survey = gpus(stopped, CUBE_MESH, env=TWO_SOCKETS)
    assert {**survey, "gpus": len(survey["gpus"])} == {
        "library": str(stopped.bin.parent / "nvml/libnvidia-ml.so.1"),
        "driver": "535.183.01",
        "problem": None,
        "gpus": 8,
    }
    assert survey["gpus"][4] == {
        "index": 4,
        "uuid": "GPU-2b3e24f2-d011-565f-a026-32dd86e92173",
        "name": "Tesla V100-SXM2-32GB",
        "type": "tesla_v100-sxm2-32gb",
        "vendor": "nvidia",
        "architecture": "volta",
        "mig_profile": None,
        "pci": "0000:85:00.0",
        "file": "/dev/nvidia6",
        "major": 195,
        "minor": 6,
        "more_files": [],
        "memory_mib": 32768,
        "cpus": [*range(20, 40), *range(60, 80)],
        "links": [{"gpu": 0, "count": 2}, {"gpu": 5, "count": 1}, {"gpu": 6, "count": 1},
                  {"gpu": 7, "count": 2}],
        "switch_links": 0,
        "problem": None,
    }


@needs_root
def test_the_tables(stopped):
    output = gpus(stopped, gpu(0, minor=1, cpus="0-19,40-59", nvlink="1,1,off,switch"),
                  gpu(1, minor=0, nvlink="0,0"), gpu(2, state="lost"), options=(), env=TWO_SOCKETS)
    assert output == f"""\
GPU  TYPE      MEMORY     UUID
0    tesla_t4  15360 MiB  {uuid(0)}
1    tesla_t4  15360 MiB  {uuid(1)}
2!   -         -          -

GPU  PCI           FILE          NEAR CPUS   LINKS
0    0000:01:00.0  /dev/nvidia1  0-19,40-59  gpu1*2 switch*1
1    0000:02:00.0  /dev/nvidia0  -           gpu0*2
2!   -             -             -           -

GPU  VENDOR  ARCHITECTURE  MIG PROFILE
0-1  nvidia  volta         -
2!   nvidia  -             -

GPU 2 is unusable: cannot reach it: GPU is lost (NVML error 15)
  It has fallen off the bus. Look for an Xid in `dmesg`, and reboot.

Library: {stopped.bin.parent}/nvml/libnvidia-ml.so.1
Driver:  525.105.17"""


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir()))
def test_the_tables_fit_80_columns(stopped, sample):
    output = gpus(stopped, (SAMPLES / sample).read_text(), options=(), env=TWO_SOCKETS)
    what, where, *_ = output.split("\n\n")
    assert max(map(len, f"{what}\n{where}".splitlines())) <= 80


def test_gpus_are_in_pci_order_whatever_their_minors_and_nvml_indexes(stopped):
    survey = gpus(stopped, gpu(0, pci="10000:01:00.0", minor=1, nvlink="2,2"),
                  gpu(1, pci="c000:0a:00.0", minor=0), gpu(2, pci="0000:b1:00.0", nvlink="0,0"))
    assert column(survey, "pci") == ["0000:b1:00.0", "c000:0a:00.0", "10000:01:00.0"]
    assert column(survey, "uuid") == [uuid(2), uuid(1), uuid(0)]
    assert column(survey, "file") == ["/dev/nvidia2", "/dev/nvidia0", "/dev/nvidia1"]
    assert column(survey, "links") == [[{"gpu": 2, "count": 2}], [], [{"gpu": 0, "count": 2}]]


@pytest.mark.parametrize("failure", [{}, {"fail": "nvmlDeviceGetNvLinkRemoteDeviceType:3"}])
def test_links_to_switches_are_counted(stopped, failure):
    survey = gpus(stopped, gpu(0, nvlink=",".join(["switch"] * 18), **failure))
    assert (column(survey, "switch_links"), column(survey, "links")) == ([18], [[]])


@needs_root
@pytest.mark.parametrize("state, cause", [
    ("lost", "GPU is lost"), ("unknown", "NVML error 999"), ("hang", "did not answer within")])
def test_a_bad_gpu_keeps_its_place_and_hides_no_other(stopped, state, cause):
    survey = gpus(stopped, gpu(0), gpu(1, state=state), gpu(2))
    first, bad, last = survey["gpus"]
    assert column(survey, "uuid") == [uuid(0), None, uuid(2)]
    assert survey["problem"] is first["problem"] is last["problem"] is None
    assert cause in bad["problem"] and "dmesg" in bad["problem"]
    assert bad.keys() == first.keys() and bad["minor"] is None


def test_a_call_that_fails_is_the_problem_and_the_rest_is_still_read(stopped):
    (found,) = gpus(stopped, gpu(7, fail="nvmlDeviceGetUUID:16"))["gpus"]
    assert found["problem"].startswith("cannot read its UUID: GPU requires reset")
    assert "--gpu-reset" in found["problem"]
    assert (found["uuid"], found["pci"], found["minor"]) == (None, "0000:08:00.0", 7)


@needs_root
def test_unsupported_optional_calls_are_no_problem(stopped):
    calls = ("nvmlDeviceGetMemoryInfo", "nvmlDeviceGetCpuAffinity", "nvmlDeviceGetNvLinkState")
    failures = ",".join(f"{call}:3" for call in calls)
    (found,) = gpus(stopped, gpu(0, cpus="0", nvlink="switch", fail=failures))["gpus"]
    assert found["problem"] is found["memory_mib"] is None
    assert (found["cpus"], found["switch_links"]) == ([], 0)


@needs_root
def test_device_files(stopped):
    dev = private_dev([0], then="mkdir /dev/nvidia2; mknod /dev/nvidia3 c 240 9")
    survey = gpus(stopped, gpu(0), gpu(1), gpu(2), gpu(3), dev=dev)
    good, missing, folder, unusual = column(survey, "problem")
    assert good is unusual is None
    assert "/dev/nvidia1: No such file" in missing and "nvidia-modprobe -c 1" in missing
    assert "/dev/nvidia2 is not a character device" in folder
    assert column(survey, "major") == [195, 195, 195, 240]
    assert column(survey, "minor") == [0, 1, 2, 9]


@pytest.mark.parametrize("line, cause, fix", [
    ("driver-not-loaded", "Driver Not Loaded", "modprobe nvidia"),
    ("version-mismatch", "version mismatch", "Reboot"),
    ("driver 570.86.15", "reports no GPU", "lspci"),
])
def test_a_library_that_finds_nothing_is_normal(stopped, line, cause, fix):
    survey = gpus(stopped, line)
    assert survey["gpus"] == [] and survey["library"].endswith("/nvml/libnvidia-ml.so.1")
    assert cause in survey["problem"] and fix in survey["problem"]
    text = gpus(stopped, line, options=())
    assert text.startswith("No GPU found: ") and cause in text and survey["library"] in text


@needs_no("libnvidia-ml.so.1")
def test_no_library_is_normal(stopped):
    survey = gpus(stopped, env={"LD_LIBRARY_PATH": None})
    problem = survey.pop("problem")
    assert survey == {"library": None, "driver": None, "gpus": []}
    assert problem.startswith("cannot load libnvidia-ml.so.1") and "LD_LIBRARY_PATH" in problem


def test_a_library_that_lacks_a_call(stopped):
    env = build_library(stopped, required_calls("nvmlDeviceGetPciInfo_v3"))
    assert "has no nvmlDeviceGetPciInfo_v3" in gpus(stopped, env=env)["problem"]


def test_the_toolkits_stub_is_recognised_and_its_banner_is_not_shown(stopped):
    env = build_library(stopped, required_calls("nvmlInit_v2", "nvmlErrorString") + """
        #include <stdio.h>
        const char *nvmlErrorString(int code) { return "WARNING: this is a stub library"; }
        int nvmlInit_v2(void) { puts(nvmlErrorString(9)); return 9; }""")
    survey = gpus(stopped, env=env)
    assert "is the CUDA toolkit's stub" in survey["problem"]
    assert "WARNING" not in survey["problem"]


def test_the_library_is_named_by_its_real_path(stopped):
    real = stopped.work / os.fsdecode(b"libnvidia-ml.so.\xff")
    shutil.copy(stopped.bin.parent / "nvml/libnvidia-ml.so.1", real)
    (stopped.work / "libnvidia-ml.so.1").symlink_to(real)
    survey = gpus(stopped, gpu(0), env={"LD_LIBRARY_PATH": str(stopped.work)})
    assert survey["library"] == f"{stopped.work}/libnvidia-ml.so.?"


def test_a_library_that_ends_the_probe_is_reported(stopped):
    env = build_library(stopped, required_calls("nvmlInit_v2") + """
        #include <unistd.h>
        int nvmlInit_v2(void) { _exit(write(2, "last words", 10)); }""")
    problem = gpus(stopped, env=env, status=1)["problem"]
    assert problem == "the probe ended without an answer\nlast words"


def test_a_stuck_probe_is_killed_and_reported(stopped):
    env = write_scene(stopped.work / "scene", "hang", gpu(0))
    with stopped.start("berth", "gpus", "--json", env=env) as client:
        probe = child_of(client)
        out, err = client.communicate(timeout=30)
    assert client.returncode == 1
    assert "did not answer within 10 s" in json.loads(out)["problem"] and "nvidia-smi" in err
    until(lambda: not is_alive(probe))


def test_a_stuck_probe_ends_with_its_client(stopped):
    env = write_scene(stopped.work / "scene", "hang")
    with stopped.start("berth", "gpus", env=env) as client:
        probe = child_of(client)
        until(lambda: "libnvidia-ml" in Path(f"/proc/{probe}/maps").read_text())
        client.send_signal(signal.SIGKILL)
    until(lambda: not is_alive(probe))


def test_the_probe_numbers_cpus_in_topology_order(stopped):
    env = {**write_scene(stopped.work / "scene", gpu(0, cpus="20-39,60-79")), **TWO_SOCKETS}
    (first, machine), (second, survey) = probe_messages(stopped, env=env)
    assert (first, second) == ("MACHINE", "GPU_SURVEY")
    assert (machine["sockets"], machine["cores"], machine["cpus"]) == (2, 40, 80)
    assert machine["os_cpus"][:4] == [0, 40, 1, 41]
    assert survey["gpus"][0]["cpus"] == "40-79"


def test_the_probe_counts_only_the_cpus_that_it_may_use(stopped):
    allowed = sorted(os.sched_getaffinity(0))
    assert sorted(dict(probe_messages(stopped))["MACHINE"]["os_cpus"]) == allowed
    machine = dict(probe_messages(stopped, "taskset", "-c", allowed[-1]))["MACHINE"]
    assert machine["os_cpus"] == allowed[-1:]
    assert machine["cpus"] == machine["cores"] == machine["sockets"] == 1
    assert 0 < machine["mem_mib"] << 20 <= os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")


def test_the_probe_run_by_hand_points_to_berth_gpus(stopped):
    assert "`berth gpus`" in stopped.run("berth-probe", status=2).stderr


@pytest.mark.parametrize("word, complaint", [
    ("--wait=soon", "whole seconds"), ("--xml", "unrecognized"), ("0", "takes no argument")])
def test_bad_command_lines(stopped, word, complaint):
    assert complaint in stopped.run("berth", "gpus", word, status=1).stderr
