"""`berth gpus` on machines of every vendor, with pretend trees in place of the kernel's."""
import json

import pytest

from harness import needs_root
from nvidia import gpu, needs_no, uuid, write_scene
from sysfs import Tree

pytestmark = needs_root
NO_LIBRARY = {"LD_LIBRARY_PATH": None}


@pytest.fixture
def tree(stopped):
    return Tree(stopped.work / "tree")


def found(cluster, tree, *keys, autodetect=None, env=None):
    """These keys of each GPU."""
    options = ["--json"]
    if autodetect:
        (cluster.work / "slurm.conf").write_text("ClusterName=c\nSlurmctldHost=localhost\n"
                                                 "NodeName=n1\nPartitionName=p Nodes=ALL\n")
        (cluster.work / "gres.conf").write_text(f"AutoDetect={autodetect}\n")
        options += ["--conf", "slurm.conf", "--node", "n1"]
    survey = json.loads(cluster.out(*tree.prefix(), "berth", "gpus", *options, env=env))
    return [tuple(each[key] for key in keys) for each in survey["gpus"]]


def test_the_tables_show_every_vendor(stopped, tree):
    tree.intel("0000:00:02.0", 0, "0x4680")
    tree.amd(0x21, 1, peers=[2], product_name="AMD Instinct MI210", local_cpulist="0-1")
    tree.amd(0x11, 2, peers=[1], product_name="AMD Instinct MI210", local_cpulist="2-3")
    tree.intel("0000:31:00.0", 3, "0x56a0")
    tree.card("0000:01:00.0", driver="nouveau")
    env = {"HWLOC_SYNTHETIC": "pack:2 core:2 pu:1"}
    assert stopped.out(*tree.prefix(), "berth", "gpus", env=env).startswith("""\
GPU  TYPE                MEMORY     UUID
0!   -                   -          -
1    amd_instinct_mi210  65536 MiB  GPU-0000000000000002
2    amd_instinct_mi210  65536 MiB  GPU-0000000000000001
3    intel_arc_a770      -          PCI-0000:31:00.0

GPU  PCI           FILE                 NEAR CPUS  LINKS
0!   0000:01:00.0  -                    -          -
1    0000:11:00.0  /dev/dri/renderD130  2-3        gpu2
2    0000:21:00.0  /dev/dri/renderD129  0-1        gpu1
3    0000:31:00.0  /dev/dri/renderD131  -          -

GPU  VENDOR  ARCHITECTURE  MIG PROFILE
0!   nvidia  -             -
1-2  amd     gfx90a        -
3    intel   -             -

GPU 0 is unusable: it is bound to the nouveau driver""")


def test_mig_slices_are_shown_with_their_profiles(stopped, tree):
    tree.nvidia_file(0)
    tree.write("proc/driver/nvidia-caps/mig-minors", "\n".join(
        f"gpu0/gi{gi}/access {gi}0\ngpu0/gi{gi}/ci0/access {gi}1" for gi in (2, 7, 8)))
    (tree.top / "dev/nvidia-caps").mkdir()
    for minor in 20, 21, 70, 71, 80, 81:
        tree.device_file(f"nvidia-caps/nvidia-cap{minor}", 237, minor)
    env = write_scene(stopped.work / "scene", gpu(0, cc="8.0", mig="3g.20gb:2,1g.5gb:7,1g.5gb:8"))
    assert """
GPU  VENDOR  ARCHITECTURE  MIG PROFILE
0    nvidia  ampere        3g.20gb
1-2  nvidia  ampere        1g.5gb
""" in stopped.out(*tree.prefix(), "berth", "gpus", env=env)
    assert found(stopped, tree, "mig_profile", "file", "more_files", env=env)[0] == (
        "3g.20gb", "/dev/nvidia0", [f"/dev/nvidia-caps/nvidia-cap{minor}" for minor in (20, 21)])


def test_the_json_has_an_amd_gpus_files(stopped, tree):
    tree.amd(0x11, 1)
    assert found(stopped, tree, "vendor", "architecture", "major", "minor", "more_files",
                 "problem") == [("amd", "gfx90a", 226, 129, ["/dev/dri/card1"], None)]


@pytest.mark.parametrize("autodetect, buses", [
    ("full", [1, 3, 5]), ("off", [1, 3, 5]), ("nvml", [1]), ("nvidia", [1]), ("rsmi", [3, 4]),
    ("oneapi", [0, 5])])
def test_autodetect_chooses_the_source(stopped, tree, autodetect, buses):
    tree.intel("0000:00:02.0", 0, "0x4680")
    tree.nvidia("0000:01:00.0", 0, uuid(0))
    tree.nvidia_file(0)
    tree.amd(3, 1)
    tree.amd(4, 2, version=110003)
    tree.intel("0000:05:00.0", 3, "0x0bd5")
    env = write_scene(stopped.work / "scene", gpu(0))
    gpus = found(stopped, tree, "pci", "problem", autodetect=autodetect, env=env)
    assert [(int(pci[5:7]), problem) for pci, problem in gpus] == [(bus, None) for bus in buses]


@needs_no("libnvidia-ml.so.1")
def test_without_the_library_procfs_finds_nvidias_gpus(stopped, tree):
    tree.nvidia("0000:01:00.0", 1, uuid(0))
    tree.nvidia_file(1)
    assert found(stopped, tree, "uuid", "type", "file", "problem", env=NO_LIBRARY) == [
        (uuid(0), "tesla_t4", "/dev/nvidia1", None)]


def test_the_bus_gives_a_lost_gpu_its_address(stopped, tree):
    for number in range(2):
        tree.nvidia(f"0000:0{number + 1}:00.0", number, uuid(number))
        tree.nvidia_file(number)
    env = write_scene(stopped.work / "scene", gpu(0, state="lost"), gpu(1))
    (lost, cause), well = found(stopped, tree, "pci", "problem", env=env)
    assert lost == "0000:01:00.0" and "GPU is lost" in cause
    assert well == ("0000:02:00.0", None)
