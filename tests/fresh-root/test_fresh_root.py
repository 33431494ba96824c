"""Berth in a Debian that has nothing but make and git. It tests the last commit, and takes long."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, ROOT, needs_root

pytestmark = needs_root

# With pivot_root, since a chroot may not make user namespaces.
ENTER = """mount --bind "$0" "$0" && cd "$0"
for folder in proc sys dev; do mount --rbind "/$folder" "$folder"; done
mkdir -p old && pivot_root . old && umount -l /old && cd /root
exec sh -ec "$1"
"""


def own_mirror():
    """Where this machine's apt gets Debian from, and which release."""
    lines = subprocess.check_output(
        ["apt-get", "indextargets", "--format", "$(CODENAME) $(REPO_URI)", "Label: Debian",
         "Identifier: Packages"], text=True)
    return min(lines.splitlines(), key=len).split()


@pytest.fixture
def root():
    release, mirror = own_mirror()
    path = Path(tempfile.mkdtemp(prefix="berth-root-", dir="/var/tmp"))
    path.chmod(0o755)
    try:
        subprocess.run(["debootstrap", "--variant=minbase", "--include=make,git", release, path,
                        mirror], check=True, stdout=subprocess.DEVNULL)
        shutil.copy("/etc/hosts", path / "etc")
        shutil.copy(ROOT / "tests/install/gpu-job", path / "root")
        yield path
    finally:
        subprocess.run(["rm", "-rf", "--one-file-system", path], check=True)


def inside(root, script):
    """The script's last line of output."""
    env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root",
           **{name: value for name, value in os.environ.items() if name.endswith("_proxy")}}
    result = subprocess.run(["unshare", "--mount", "sh", "-ec", ENTER, root, script], env=env,
                            text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    assert result.returncode == 0, result.stdout
    return result.stdout.rstrip().rpartition("\n")[2]


def test_the_packages_install_with_apt_and_leave_the_state(root):
    for package in BUILD.glob("berth*.deb"):
        shutil.copy(package, root / "tmp")
    inside(root, "apt-get update -qq; apt-get install -qq -y --no-install-recommends /tmp/*.deb")
    assert inside(root, """berth up --detach --simulate-gpus 1
                           trap 'berth down >/dev/null' EXIT
                           cd /tmp; runuser -u nobody -- srun --gres=gpu:1 id -un""") == "nobody"
    assert inside(root, "apt-get purge -qq -y berth berth-slurm; "
                        "stat -c %U /var/lib/berth/state/berth.db") == "berth"
    assert not list(root.glob("usr/*/berth*")) and not (root / "usr/bin/sbatch").is_symlink()


def test_from_source(root):
    subprocess.run(["git", "clone", "-q", "--bare", ROOT, root / "srv/berth.git"], check=True)
    inside(root, "git clone -q file:///srv/berth.git /var/tmp/berth; cd /var/tmp/berth; make demo")
    assert " passed, 0 failed" in inside(root, "cd /var/tmp/berth; make test")
    inside(root, "make -C /var/tmp/berth install PREFIX=/opt/berth; rm -r /var/tmp/berth")
    assert inside(root, "cd /var/tmp; ~/gpu-job /opt/berth/bin/berth") == "COMPLETED with 1 GPU"
