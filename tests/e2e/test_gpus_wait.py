"""`berth gpus --wait` on machines that come up step by step."""
import json
import os
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import needs_root, until
from nvidia import gpu, uuid, write_scene
from sysfs import Tree

pytestmark = needs_root


class Machine:
    """A node called n1, whose driver is not loaded and which has no configuration."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.tree = Tree(cluster.work / "tree")
        self.scene = cluster.work / "scene"
        self.env = write_scene(self.scene, "driver-not-loaded")

    def driver(self, *lines):
        write_scene(self.scene.with_suffix(".new"), *lines)
        self.scene.with_suffix(".new").rename(self.scene)

    def configure(self, gres, *gres_conf, more=""):
        conf = self.cluster.work / "slurm.conf"
        conf.write_text(f"ClusterName=c\nSlurmctldHost=localhost\nGresTypes=gpu\n{more}\n"
                        f"NodeName=n1 Gres={gres}\nNodeName=cpu1\nPartitionName=p Nodes=ALL\n")
        conf.with_name("gres.conf").write_text("".join(f"{line}\n" for line in gres_conf))
        self.env["SLURM_CONF"] = str(conf)

    def command(self, *options):
        return [*self.tree.prefix(), "berth", "gpus", "--node=n1", *options]

    def run(self, *options, status=0):
        return self.cluster.run(*self.command(*options), env=self.env, status=status)

    @contextmanager
    def waiting(self):
        with self.cluster.start(*self.command("--wait=50"), env=self.env) as process:
            try:
                yield process
            finally:
                process.kill()


@pytest.fixture
def machine(stopped):
    return Machine(stopped)


def await_count(process, count):
    assert any(line.startswith(f"berth: waiting for {count} GPU") for line in process.stderr)


def assert_ends_soon(process, output):
    """Within the promised 2 s, and as much again for a busy machine."""
    assert process.wait(4) == 0
    assert process.stdout.read() == f"{output}\n"


def test_a_machine_that_expects_none_does_not_wait(machine):
    machine.tree.card("0000:01:00.0", driver="vfio-pci")
    result = machine.run("--wait")
    assert result.stdout == "No GPU is expected.\n" and "waiting" not in result.stderr


def test_a_cpu_node_does_not_wait_for_other_nodes_gpus(machine):
    machine.configure("gpu:2", "AutoDetect=nvml")
    assert machine.run("--wait", "--node=cpu1").stdout == "No GPU is expected.\n"


@pytest.mark.parametrize("expected_by", ["bus", "gres", "files"])
def test_it_waits_for_the_driver_and_then_for_each_file(machine, expected_by):
    if expected_by == "bus":
        machine.tree.card("0000:01:00.0")
        machine.tree.card("0000:02:00.0")
    elif expected_by == "gres":
        machine.configure("gpu:t4:2", "AutoDetect=nvml")
    else:
        machine.configure("gpu:2", "Name=gpu File=/dev/nvidia[0-1]")
    with machine.waiting() as process:
        await_count(process, 2)
        machine.driver(gpu(0), gpu(1))
        machine.tree.nvidia_file(1)
        await_count(process, 1)
        assert process.poll() is None
        machine.tree.nvidia_file(0)
        assert_ends_soon(process, "2 GPUs are ready.")


def test_it_has_the_files_made_even_with_autodetect_off(machine, stopped):
    helper = stopped.work / "nvidia-modprobe"
    helper.write_text('#!/bin/sh\n[ "$1" != -c ] || mknod /dev/nvidia$2 c 195 $2\n')
    helper.chmod(0o755)
    machine.env["PATH"] = f"{stopped.work}:{stopped.env['PATH']}"
    machine.configure("gpu:2", "AutoDetect=off", "Name=gpu File=/dev/nvidia[0-1]")
    machine.driver(gpu(0), gpu(1))
    assert machine.run("--wait=30").stdout == "2 GPUs are ready.\n"
    assert (machine.tree.top / "dev/nvidia1").is_char_device()


def test_it_waits_for_the_nvswitch_fabric(machine):
    machine.tree.nvidia_file(0)
    machine.driver(gpu(0, fabric="waiting"))
    assert "NVSwitch fabric" in machine.run("--wait=0", status=1).stderr
    with machine.waiting() as process:
        await_count(process, 1)
        machine.driver(gpu(0, fabric="ok"))
        assert_ends_soon(process, "1 GPU is ready.")


def test_it_waits_for_a_file_that_only_gres_conf_knows(machine):
    machine.configure("gpu:1", "Name=gpu File=/dev/accel0")
    with machine.waiting() as process:
        await_count(process, 1)
        machine.tree.device_file("accel0", 261, 0)
        assert_ends_soon(process, "1 GPU is ready.")


def test_it_waits_for_an_amd_gpu(machine):
    machine.configure("gpu:gfx90a:1", "AutoDetect=rsmi")
    with machine.waiting() as process:
        await_count(process, 1)
        machine.tree.amd(0x11, 1)
        assert_ends_soon(process, "1 GPU is ready.")


def test_a_probe_that_dies_is_replaced(machine):
    machine.driver(gpu(0))
    with machine.waiting() as process:
        await_count(process, 1)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        probe = children.read_text().strip()
        os.kill(int(probe), signal.SIGKILL)
        until(lambda: set(children.read_text().split()) - {probe})
        machine.tree.nvidia_file(0)
        assert_ends_soon(process, "1 GPU is ready.")


def test_at_the_deadline_each_missing_gpu_is_named_once_with_its_step(machine):
    machine.configure("gpu:6", "AutoDetect=nvml")
    machine.driver(gpu(0), gpu(1))
    machine.tree.nvidia_file(0)
    machine.tree.nvidia("0000:03:00.0", 2, uuid(2))
    machine.tree.card("0000:04:00.0", driver="nouveau")
    machine.tree.card("0000:05:00.0")
    began = time.monotonic()
    lines = machine.run("--wait=2", status=1).stderr.splitlines()
    assert 2 <= time.monotonic() - began < 10
    causes = [line.removeprefix("berth: error: ") for line in lines if "error: GPU " in line]
    assert causes[:4] == [
        f"GPU 1 (0000:02:00.0, /dev/nvidia1, {uuid(1)}): cannot find its device file /dev/nvidia1: "
        "No such file or directory",
        f"GPU 2 (0000:03:00.0, /dev/nvidia2, {uuid(2)}): it is bound to NVIDIA's driver, "
        "which has not reported it yet",
        "GPU 3 (0000:04:00.0): it is bound to the nouveau driver, not to NVIDIA's",
        "GPU 4 (0000:05:00.0): it is on the PCI bus, but no driver is bound to it"]
    assert len(causes) == 5 and causes[4].startswith("GPU 5: ")


def test_a_gpu_on_the_bus_is_expected_whatever_the_files_say(machine):
    machine.configure("gpu:1", "AutoDetect=nvml")
    machine.driver(gpu(0))
    machine.tree.nvidia_file(0)
    machine.tree.card("0000:02:00.0")
    assert "(0000:02:00.0): it is on the PCI bus" in machine.run("--wait=0", status=1).stderr


@pytest.mark.parametrize("line, cause", [
    ("driver-not-loaded", "modprobe nvidia"), ("version-mismatch", "Reboot"),
    ("hang", "the probe has not answered")])
def test_the_drivers_trouble_is_told(machine, line, cause):
    machine.configure("gpu:1", "AutoDetect=nvml")
    machine.driver(line)
    complaint = machine.run("--wait=2" if line == "hang" else "--wait=0", status=1).stderr
    assert "GPU 0: " in complaint and cause in complaint


def test_json_is_what_was_last_seen(machine):
    machine.driver(gpu(0))
    (late,) = json.loads(machine.run("--wait=0", "--json", status=1).stdout)["gpus"]
    machine.tree.nvidia_file(0)
    (ready,) = json.loads(machine.run("--wait", "--json").stdout)["gpus"]
    assert late["problem"] and ready == {**late, "problem": None}


def test_keys_that_berth_does_not_support_do_not_matter(machine):
    machine.configure("gpu:1", "Name=gpu File=/dev/zero", more="JobSubmitPlugins=lua")
    conf, machine.env["SLURM_CONF"] = machine.env["SLURM_CONF"], "/nowhere/slurm.conf"
    assert machine.run("--wait", "--conf", conf).stdout == "1 GPU is ready.\n"


def test_an_error_in_the_files_is_told_at_once(machine):
    machine.configure("gpu:1", "Name=gpu Flie=/dev/zero")
    assert "gres.conf:1: " in machine.run("--wait", status=1).stderr


@pytest.mark.parametrize("options, complaint", [
    (["--conf=/nowhere/slurm.conf"], "/nowhere/slurm.conf"), (["--node=n2"], "has no node 'n2'"),
    (["--wait=-1"], "whole seconds"), (["60"], "--wait=SECONDS")])
def test_bad_command_lines(machine, options, complaint):
    machine.configure("gpu:1")
    assert complaint in machine.run("--wait", *options, status=1).stderr
