"""The installed units under real systemd, on pure cgroup v2."""
import os
import shutil
import subprocess

from harness import BUILD, ROOT
from machine import boot, install, make_root, needs_systemd

CONF = """PartitionName=main Nodes=ALL Default=YES
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=16"""
DROP_IN = "[Service]\nEnvironment=LD_LIBRARY_PATH=/nvml FAKE_NVML=/scene\nWatchdogSec=20"
UNITS = {
    "basic.target": "[Unit]",
    "sysinit.target": "[Unit]\nWants=systemd-journald.service\nAfter=systemd-journald.service",
    "multi-user.target": "[Unit]",
    "test.service.d/booted.conf": "[Unit]\nWants=multi-user.target\nAfter=multi-user.target",
    "berth-agent.service.d/test.conf": DROP_IN,
    "berth-controller.service.d/test.conf": DROP_IN,
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")


def add_systemd(root):
    units = root / "etc/systemd/system"
    for program in "/bin/systemctl", "/bin/journalctl", "/lib/systemd/systemd-journald":
        install(root, program)
    for name in "service", "socket":
        shutil.copy(f"/lib/systemd/system/systemd-journald.{name}", units)
    for name, text in UNITS.items():
        write(units / name, text)
    write(root / "etc/machine-id", "1" * 32)


@needs_systemd
def test_boot_late_gpus_restarts_reloads_and_the_watchdog(tmp_path):
    root = tmp_path / "root"
    make_root(root)
    add_systemd(root)
    subprocess.run(["cmake", "--install", BUILD, "--prefix", "/usr/local"], check=True,
                   env={**os.environ, "DESTDIR": root}, stdout=subprocess.DEVNULL)
    subprocess.run(["systemctl", "-q", f"--root={root}", "enable", "berth-controller",
                    "berth-agent"], check=True)
    write(root / "etc/passwd", "root:x:0:0::/:/bin/sh\nberth:x:99:99::/:/bin/false")
    write(root / "etc/berth/slurm.conf", CONF)
    (root / "var/lib/berth").mkdir(parents=True)
    write(root / "etc/systemd/system/berth-controller.service.d/owner.conf",
          "[Service]\nExecStartPre=/bin/chown berth /var/lib/berth")  # as the packages leave it
    install(root, ROOT / "tests/vm/units-scenario", "/units-scenario")

    assert boot(root, None, "/units-scenario") == [
        "units: active active active",
        "controller's user: berth",
        "with no device files: ran",
        "GPU job: PENDING",
        "after a restart: RUNNING, a step ran",
        "berth-jobs is not restarted",
        "berth_jobs_running 1",
        "reloaded: main more",
        "a bad file fails the reload",
        "restarts by the watchdog: agent 1, controller 0",
        "/system.slice/berth-jobs.service/JOB/step_batch",
        f"{64 << 20} bytes, 1 denied",
        "starting with /etc/berth/slurm.conf and 0 jobs; the last id is 0"]
