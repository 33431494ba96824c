"""A small virtual machine, which has Berth in /berth and the NVML stand-in in /nvml."""
import platform
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from confinement import SCENARIO, TWO_GPUS
from harness import BUILD
from nvidia import write_scene

SYSTEMD = ["/lib/systemd/systemd", "/usr/bin/systemd-run"]
SET_UP = """export PATH=/berth:/bin:/usr/bin LD_LIBRARY_PATH=/nvml FAKE_NVML=/scene
cd /work
"""
DEVICES = "mknod /dev/nvidia0 c 195 0; mknod /dev/nvidia1 c 195 1; mknod /dev/nvidiactl c 195 255\n"
UNIT = """[Unit]
DefaultDependencies=no
[Service]
ExecStart=/test
StandardOutput=tty
TTYPath=/dev/console
"""


needs_systemd = pytest.mark.skipif(not all(Path(path).exists() for path in SYSTEMD),
                                   reason="needs systemd")


def kernel():
    """Debian's cloud kernel, unpacked but not installed."""
    kept = BUILD / "vm/vmlinuz"
    if kept.exists():
        return kept
    if platform.machine() != "x86_64" or not shutil.which("apt-get"):
        pytest.skip(f"needs Debian on x86-64 to fetch a kernel, or one at {kept}")
    fetch = """package=$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/ *Depends: //p')
               apt-get -qq download $package"""
    kept.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
        subprocess.run(f"({fetch}) || (apt-get -qq update && {fetch}) && "
                       "dpkg-deb --fsys-tarfile *.deb | tar -x --wildcards './boot/vmlinuz-*'",
                       shell=True, cwd=scratch, check=True)
        return next(Path(scratch).glob("boot/vmlinuz-*")).replace(kept)


def install(root, source, target=None):
    """Copy a program into the machine, with the libraries that it needs."""
    needed = subprocess.run(["ldd", source], capture_output=True, text=True).stdout
    libraries = [(path, path) for path in re.findall(r"(/\S+) \(0x", needed)]
    for path, place in [(source, target or source), *libraries]:
        copy = root / str(place).lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def make_root(root):
    for name in "dev", "proc", "sys", "tmp", "run", "work", "etc/systemd/system":
        (root / name).mkdir(parents=True)
    install(root, shutil.which("busybox"), "/bin/busybox")
    for name in subprocess.check_output(["busybox", "--list"], text=True).split():
        if name != "busybox":
            (root / "bin" / name).symlink_to("busybox")
    for program in (BUILD / "bin").iterdir():
        install(root, program, f"/berth/{program.name}")
    install(root, BUILD / "tests/nvml/libnvidia-ml.so.1", "/nvml/libnvidia-ml.so.1")
    install(root, SCENARIO, "/scenario")
    write_scene(root / "scene", *TWO_GPUS)
    (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\n")


def boot(root, init, script):
    """Run `script` under `init`, or else systemd, and return the lines that it prints."""
    write_script(root / "test", f"{SET_UP}echo; echo BEGIN; ({script}) 2>&1; echo END; poweroff -f")
    if init:
        write_script(root / "init", f"{init}exec /test")
    else:
        for program in SYSTEMD + list(map(str, Path("/lib/systemd").glob("systemd-executor"))):
            install(root, program)
        (root / "init").symlink_to(SYSTEMD[0])
        shutil.copy("/etc/os-release", root / "etc")
        (root / "etc/systemd/system/test.service").write_text(UNIT)
    subprocess.run("find . | cpio -o -H newc --quiet >../initrd", shell=True, cwd=root, check=True)
    console = subprocess.run(
        ["qemu-system-x86_64", "-accel", "tcg", "-m", "768", "-smp", "2", "-nodefaults", "-nic",
         "none", "-display", "none", "-serial", "stdio", "-no-reboot", "-kernel", kernel(),
         "-initrd", root.parent / "initrd", "-append", "console=ttyS0 loglevel=1 panic=-1 "
         "systemd.unit=test.service systemd.show_status=0 systemd.log_level=crit"],
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900).stdout
    printed = re.search(r"^BEGIN\n(.*)^END$", console, re.M | re.S)
    assert printed, console
    return printed[1].splitlines()
