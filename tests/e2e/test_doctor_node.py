"""`berth doctor` and `berth gpus --conf-lines` on a pretend machine, with a pretend Slurm."""
import os
import re
import shutil

import pytest

from doctor import A100S, TWO, Doctor, parse_conf_lines, site, with_change
from harness import needs_root
from nvidia import gpu, write_scene
from sysfs import Tree

pytestmark = needs_root

UNIT = "[Service]\nExecStart=/usr/sbin/slurmd -D\n"
WAITS = "[Service]\nExecStartPre=/usr/bin/berth gpus --wait=60\nDelegate=yes\n"
T4S = [gpu(0, cc=7.5), gpu(1, cc=7.5)]


class Node(Doctor):
    """A sound node n1 with two T4s, cgroup v2, no sshd, and Slurm 22.05 with its NVML plugin."""

    def __init__(self, cluster):
        super().__init__(cluster, "--node=n1")
        self.tree = Tree(cluster.work / "root")
        self.plugins = self.tree.top / "slurm/lib64/slurm"
        self.install("22.05.8")
        for plugin in "gres_gpu", "gpu_nvml", "cgroup_v2", "libslurmfull":
            self.tree.write(f"slurm/lib64/slurm/{plugin}.so", "")
        self.tree.write("systemd/slurmd.service", UNIT)
        self.tree.write("systemd/slurmd.service.d/gpus.conf", WAITS)
        self.tree.write("pam/other", "")
        self.env["PATH"] = f"{cluster.bin}:{self.tree.top}/slurm/sbin:/usr/bin:/bin"
        self.mount_cgroups("cgroup2")
        self.has(*T4S)

    def install(self, version):
        self.tree.write("slurm/sbin/slurmd", f'#!/bin/sh\n[ "$*" = -V ] && echo slurm {version}')
        (self.tree.top / "slurm/sbin/slurmd").chmod(0o755)

    def mount_cgroups(self, kind):
        self.prefix = [*self.tree.prefix(), "sh", "-ec", f"""
            mount --bind {self.tree.top}/pam /etc/pam.d
            mount -t tmpfs tmpfs /etc/systemd
            cp -r {self.tree.top}/systemd /etc/systemd/system
            mount -r -t {kind} none /sys/fs/cgroup
            exec "$@" """, "sh"]

    def has(self, *scene, files=None):
        self.env.update(write_scene(self.cluster.work / "scene", *scene))
        for path in self.tree.top.glob("dev/nvidia*"):
            path.unlink()
        for minor in range(len(scene)) if files is None else files:
            self.tree.nvidia_file(minor)

    def conf_lines(self, *options, status=0):
        return self.cluster.run(*self.prefix, "berth", "gpus", "--conf-lines", "--node=n1",
                                *options, env=self.env, status=status)


@pytest.fixture
def node(stopped):
    return Node(stopped)


@pytest.mark.parametrize("files", [
    site(), site("Gres=gpu:2 Boards=2"), site("Gres=gpu:a100:2", A100S),
    site("Gres=gpu:t4:2", "AutoDetect=nvml"),
    site("Gres=gpu:2 CPUs=16 RealMemory=99999999", SlurmdParameters="config_overrides"),
])
def test_a_sound_node_raises_no_alarm(node, files):
    assert node.write(files).findings() == []
    assert node.run().stdout.endswith(
        f"Judged for Slurm 22.05, on the node n1.\n{node.tree.top}/slurm/sbin/slurmd has its NVML "
        "plugin, and can load the library. `ldd` does not show either.\n")


@pytest.mark.parametrize("files, verdicts, fixed", [
    (site("Gres=gpu:2 RealMemory=99999999"), ["error real-memory-too-high"], r"RealMemory=\d+00\b"),
    (with_change(site(), "Sockets=2", "Boards=2 SocketsPerBoard=2"), ["error cpu-count-too-high"],
     "Boards=1 SocketsPerBoard=2 .* CPUs=16"),
    (site("Gres=gpu:t4:4", "AutoDetect=nvml"), ["error gpu-count-mismatch"], "Gres=gpu:t4:2"),
    (site("Gres=gpu:1", "AutoDetect=nvml"), ["warning gpus-unused"], "Gres=gpu:2"),
    (site("Gres=gpu:v100:2", "AutoDetect=nvml"), ["error type-mismatch"], "Gres=gpu:tesla_t4:2"),
    (site("Gres=gpu:turing:2", "AutoDetect=nvml"), ["error type-mismatch"], "gpu:tesla_t4:2"),
    (site("Gres=gpu:a100:2", f"AutoDetect=nvml\n{A100S}"), ["error type-mismatch"],
     "Type=tesla_t4 File=/dev/nvidia1"),
    (site(gres=f"AutoDetect=nvml\n{A100S}"), ["error type-mismatch"], "Name=gpu File=/dev/nvidia1"),
    (site("Gres=gpu:mine:2", "Name=gpu Type=mine File=/dev/nvidia0"), ["error gpu-count-mismatch"],
     "NodeName=n1 Name=gpu Type=mine File=/dev/nvidia1"),
    (site("Gres=gpu:4", "Name=gpu File=/dev/nvidia[0-3]"),
     ["error device-file-missing", "error gpu-count-mismatch"], "Gres=gpu:2"),
    (site(gres=None), ["error missing-gres-conf"], "NodeName=n1 Name=gpu File=/dev/nvidia1"),
    (site("", None, GresTypes=None), ["warning gpus-unused"], "GresTypes=gpu"),
    (site(cgroup="ConstrainDevices=yes\nCgroupPlugin=cgroup/v1"), ["error cgroup-unusable"],
     "CgroupPlugin=autodetect"),
])
def test_files_are_fitted_to_the_machine(node, files, verdicts, fixed):
    assert node.write(files).verdicts() == verdicts
    node.fix()
    assert node.findings() == []
    assert re.search(fixed, "".join(path.read_text() for path in node.dir.iterdir()))


def test_a_card_of_another_vendor_is_not_counted(node):
    node.tree.amd(9, 1)
    assert node.write(site()).findings() == []
    assert node.write(site("Gres=gpu:3", "AutoDetect=nvml")).verdicts() == [
        "error gpu-count-mismatch"]


def test_lines_that_other_nodes_share_are_left_alone(node):
    node.write(with_change(site("Gres=gpu:4", "AutoDetect=nvml"), "NodeName=n1", "NodeName=n[1-8]"))
    assert "Give n1 a NodeName= line" in node.only("error gpu-count-mismatch")["fix"]
    assert node.run("--fix").stdout == ""


def test_threads_are_translated_as_this_machine_numbers_them(node):
    node.write(site(gres=f"{TWO} Cores=8-15")).env["HWLOC_SYNTHETIC"] = "pack:2 core:4 pu:2"
    assert node.only("error cores-out-of-range")["fix"] == f"{TWO} Cores=4-7"


def test_a_host_that_no_line_names(node):
    node.write(site()).options = ["--node=n7"]
    assert "n7" in node.only("error unknown-node")["message"]
    node.options = []
    assert node.verdicts() == ["warning unknown-node"]
    node.has()
    assert node.verdicts() == ["note unknown-node"]


def test_the_installed_release_counts_unless_another_is_given(node):
    node.write(site(SelectType="select/cons_res")).install("24.05.1")
    assert node.verdicts() == ["error obsolete-key"]
    assert node.verdicts("--slurm-version=22.05") == ["warning select-type"]


def test_a_configless_nodes_cache_is_found_and_judged_by_its_slurm(node):
    node.write(site(FastSchedule=0))
    script = f"""for top in /etc/berth /etc/slurm /etc/slurm-llnl /usr/local/etc /run; do
                     [ ! -d $top ] || mount -t tmpfs tmpfs $top
                 done
                 mkdir /run/slurm; ln -s {node.dir} /run/slurm/conf; exec berth doctor --offline"""
    result = node.cluster.run(*node.prefix, "sh", "-ec", script, status=1,
                              env={**node.env, "SLURM_CONF": None})
    assert result.stdout.startswith("/run/slurm/conf/slurm.conf:7: error: Slurm has dropped")


def test_a_slurm_without_its_plugin_is_given_lines_instead(node):
    (node.plugins / "gpu_nvml.so").unlink()
    finding = node.write(site("Gres=gpu:t4:2", "AutoDetect=nvml")).only(
        "error autodetect-unavailable")
    assert "no gpu_nvml.so" in finding["message"] and "`ldd`" in finding["message"]
    node.fix()
    assert "Type=t4 File=/dev/nvidia1" in node.read("gres.conf")
    assert node.verdicts() == ["warning autodetect-unavailable"]


def test_the_library_must_be_there_by_the_name_that_slurm_asks_for(node):
    node.write(site(gres="AutoDetect=nvml"))
    (node.plugins / "libslurmfull.so").write_bytes(b"\0libnvidia-ml.so\0")
    assert "ln -s libnvidia-ml.so.1" in node.only("error autodetect-unavailable")["fix"]
    (node.plugins / "libslurmfull.so").write_bytes(b"\0libnvidia-ml.so\0libnvidia-ml.so.1\0")
    assert node.findings() == []


def test_a_driver_that_is_not_loaded_and_a_card_on_nouveau(node):
    node.write(site("Gres=gpu:1", "AutoDetect=nvml")).has("driver-not-loaded", files=[])
    node.tree.card("0000:01:00.0", driver="nouveau")
    messages = {each["code"]: each["message"] for each in node.findings()}
    assert sorted(messages) == ["autodetect-unavailable", "gpu-unusable"]
    assert "0000:01:00.0 is unusable: it is bound to the nouveau" in messages["gpu-unusable"]


def test_a_lost_gpu_is_named_and_not_written_out_of_the_files(node):
    node.write(site()).has(gpu(0), gpu(1, state="lost"))
    assert "fallen off the bus" in node.only("error gpu-unusable")["fix"]
    assert node.run("--fix").stdout == ""


def test_a_device_file_that_is_late(node):
    node.write(site()).has(*T4S, files=[0])
    assert "/dev/nvidia1 does not exist" in node.only("error boot-race")["message"]


@pytest.mark.parametrize("drop_in, verdicts", [
    ("", ["warning boot-race", "warning no-delegation"]),
    ("Delegate=yes\n#ExecStartPre=berth gpus --wait", ["warning boot-race"]),
    ("Delegate = yes\nExecStartPre=-/usr/bin/nvidia-smi", ["note boot-race"]),
    (f"{WAITS}ExecStartPre=\n", ["warning boot-race"]),
])
def test_the_unit_is_read_with_its_drop_ins(node, drop_in, verdicts):
    node.tree.write("systemd/slurmd.service.d/gpus.conf", drop_in)
    assert node.write(site()).verdicts() == verdicts


def test_cgroups_that_slurm_cannot_use(node):
    node.write(site()).install("21.08.5")
    assert "only cgroup v2" in node.only("error cgroup-unusable")["message"]
    node.mount_cgroups("tmpfs")
    assert "devices controller" in node.only("error cgroup-unusable")["message"]


def test_ssh_logins_are_followed_through_the_pam_stack(node):
    node.tree.write("pam/sshd", "@include common\n# account required pam_slurm_adopt.so")
    node.tree.write("pam/common", "session include sshd")
    assert "does not use pam_slurm_adopt" in node.write(site()).only(
        "warning ssh-unfenced")["message"]
    node.tree.write("pam/common", "-account required pam_slurm_adopt.so")
    assert "PrologFlags=Contain" in node.only("warning ssh-unfenced")["fix"]
    node.fix()
    assert node.findings() == []
    node.tree.write("pam/sshd", "account substack common\nsession optional pam_systemd.so")
    assert node.only("warning ssh-unfenced")["line"] == 2


def test_a_process_outside_every_job_is_named(node):
    node.write(site())
    shutil.copy("/bin/sh", stepd := node.cluster.work / "slurmstepd")
    with node.cluster.start(stepd, "-c", "sh -c 'echo $$; read line'; :", stdin=-1) as step:
        inside = int(step.stdout.readline())
        node.has(gpu(0, procs=f"{inside}:100"), gpu(1, procs=f"{os.getpid()}:100"))
        assert f"0000:02:00.0 is used outside every job, by process {os.getpid()} " in node.only(
            "warning gpu-outsider")["message"]


def test_files_that_are_not_in_the_order_of_the_bus(node):
    node.write(site()).has(gpu(0, minor=1), gpu(1, minor=0))
    assert "/dev/nvidia1 comes before /dev/nvidia0" in node.only("note gpu-order")["message"]


def test_amds_gpus_need_their_flag(node):
    node.write(site(gres="Name=gpu File=/dev/dri/renderD[129-130]")).has()
    for number in 1, 2:
        node.tree.amd(number, number)
    assert "Flags=amd_gpu_env" in node.only("warning vendor-variables")["fix"]
    node.fix()
    assert node.findings() == []
    assert node.conf_lines().stdout.count("Flags=amd_gpu_env\n") == 2


def adopt_conf_lines(node):
    assert node.write(parse_conf_lines(node.conf_lines().stdout)).findings() == []


def test_conf_lines_describe_the_machine(node):
    node.has(gpu(0, cpus="0-1,8-9", nvlink="1,1"),
             gpu(1, cpus="4-7,12-15", nvlink="0,0"), gpu(2, name="A2", cpus="0-15"))
    assert re.sub(r"RealMemory=\d+00 ", "", node.conf_lines().stdout) == """\
# slurm.conf
SelectType=select/cons_tres
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup,task/affinity
GresTypes=gpu
NodeName=n1 CPUs=16 Boards=1 SocketsPerBoard=2 CoresPerSocket=4 ThreadsPerCore=2 \
Gres=gpu:tesla_t4:2,gpu:a2:1

# gres.conf
NodeName=n1 Name=gpu Type=tesla_t4 File=/dev/nvidia0 Cores=0-3 Links=-1,2,0
NodeName=n1 Name=gpu Type=tesla_t4 File=/dev/nvidia1 Cores=4-7 Links=2,-1,0
NodeName=n1 Name=gpu Type=a2 File=/dev/nvidia2 Cores=0-7

# cgroup.conf
ConstrainCores=yes
ConstrainDevices=yes
"""
    adopt_conf_lines(node)


def test_mig_slices_get_lines_and_are_missed_by_a_gres_for_the_card(node):
    node.has(gpu(0, name="A100", mig="1g.5gb:7,3g.20gb:2"))
    node.tree.write("proc/driver/nvidia-caps/mig-minors", "".join(
        f"gpu0/gi{gi}/access {100 + gi}\ngpu0/gi{gi}/ci0/access {200 + gi}\n" for gi in (2, 7)))
    (node.tree.top / "dev/nvidia-caps").mkdir()
    for minor in 102, 107, 202, 207:
        node.tree.device_file(f"nvidia-caps/nvidia-cap{minor}", 240, minor)
    node.write(site("Gres=gpu:1g.5gb:1", "AutoDetect=nvml"))
    assert re.search(r"Gres=gpu:1g.5gb:1,gpu:\S*3g.20gb:1", node.only("warning gpus-unused")["fix"])
    adopt_conf_lines(node)
    assert ("MultipleFiles=/dev/nvidia0,/dev/nvidia-caps/nvidia-cap107,"
            "/dev/nvidia-caps/nvidia-cap207\n") in node.read("gres.conf")


def test_conf_lines_do_not_pass_over_a_gpu_in_silence(node):
    node.has(gpu(0), gpu(1, state="lost"))
    result = node.conf_lines(status=1)
    assert "Gres=gpu:tesla_t4:1\n" in result.stdout and "is left out" in result.stderr
    assert "takes only --node" in node.conf_lines("--json", status=1).stderr
