"""A machine whose driver, device files and PCI bus a test controls. It needs root."""
import json
import os
import re
import stat
from pathlib import Path

from harness import until
from nvidia import gpu


class Host:
    """A cluster whose daemons see folders of the test's as /dev, /proc/driver and the PCI bus."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.dev, self.driver, self.bus, self.tools = folders = [
            cluster.work / name for name in ("dev", "driver", "bus", "tools")]
        for folder in folders:
            folder.mkdir()
        for name, minor in {"null": 3, "zero": 5, "urandom": 9}.items():
            self.mknod(name, 1, minor)
        cluster.env["FAKE_NVML"] = str(cluster.work / "scene")
        # A real nvidia-modprobe must not be found.
        self.modprobe("exit 1")
        cluster.env["PATH"] = f"{self.tools}:{cluster.env['PATH']}"
        cluster.up_prefix = ["unshare", "--mount", "sh", "-ec", f"""
            mount --bind {self.dev} /dev
            mount --bind {self.driver} /proc/driver
            mount --bind {self.bus} /sys/bus/pci/devices
            exec "$@" """, "sh"]

    def mknod(self, name, major, minor):
        (self.dev / name).parent.mkdir(exist_ok=True)
        os.mknod(self.dev / name, stat.S_IFCHR, os.makedev(major, minor))
        (self.dev / name).chmod(0o666)

    def make_files(self, *minors):
        for minor in minors:
            self.mknod(f"nvidia{minor}", 195, minor)

    def plug(self, pci, kind="0x030200"):
        (self.bus / pci).mkdir()
        (self.bus / pci / "vendor").write_text("0x10de\n")
        (self.bus / pci / "class").write_text(f"{kind}\n")

    def modprobe(self, script):
        (self.tools / "nvidia-modprobe").write_text(f"#!/bin/sh\n{script}\n")
        (self.tools / "nvidia-modprobe").chmod(0o755)

    def offer_mig(self, make_files=True):
        """Capabilities for the GPU with minor 1: 100 + GI for an instance, 200 + GI inside it."""
        (self.driver / "nvidia-caps").mkdir()
        (self.driver / "nvidia-caps/mig-minors").write_text("config 1\nmonitor 2\n" + "".join(
            f"gpu1/gi{gi}/access {100 + gi}\ngpu1/gi{gi}/ci0/access {200 + gi}\n"
            for gi in range(15)))
        for minor in [*range(100, 115), *range(200, 215)] if make_files else []:
            self.mknod(f"nvidia-caps/nvidia-cap{minor}", 240, minor)

    def become(self, *lines):
        (self.cluster.work / "next").write_text("\n".join(lines) + "\n")
        (self.cluster.work / "next").rename(self.cluster.work / "scene")

    def boot(self, *lines, files=None):
        self.make_files(*(range(len(lines)) if files is None else files))
        self.become(*lines)
        self.cluster.up()

    def restart_agent(self):
        self.cluster.crash("agent")
        self.cluster.up()

    def node(self):
        return self.cluster.out("scontrol", "show", "node", "node1")

    def problems(self):
        """Each unusable GPU's line, by index."""
        return {int(m[1]): m[0] for m in re.finditer(r"GPUIndex=(\d+) .*", self.node())}

    def await_problem(self, index, text, timeout=10):
        until(lambda: text in self.problems().get(index, ""), timeout)
        return self.problems()[index]

    def await_well(self, timeout=30):
        until(lambda: not self.problems(), timeout)

    def submit(self, gres, then=":"):
        return self.cluster.submit(f"--gres={gres}", "--wrap", then)

    def runs(self, gres):
        self.cluster.await_state(self.submit(gres), "COMPLETED")

    def probes(self):
        agent = self.cluster.pid("agent")
        children = Path(f"/proc/{agent}/task/{agent}/children").read_text().split()
        return [int(pid) for pid in children if "berth-probe" in command_of(pid)]

    def await_look(self, *lines):
        """Change the scene, and wait until the node has heard of it, by way of a spare GPU."""
        if not (self.dev / "nvidia9").exists():
            self.make_files(9)
        self.become(*lines, gpu(9, fabric="waiting"))
        until(lambda: "fabric" in self.node())
        self.become(*lines, gpu(9))
        until(lambda: "fabric" not in self.node())

    def survey(self):
        return json.loads(self.cluster.out(*self.cluster.up_prefix, "berth", "gpus", "--json"))


def command_of(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return ""
