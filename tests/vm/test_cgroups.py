"""The confinement scenario on kinds of cgroup that this machine may not have, under emulation."""
from confinement import V1, V2, expected
from machine import DEVICES, boot, make_root, needs_systemd

MOUNTS = "mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev\n"
MOUNT_V2 = MOUNTS + "mount -t cgroup2 v2 /sys/fs/cgroup\n"
MOUNT_V1 = MOUNTS + """mount -t tmpfs v1 /sys/fs/cgroup
for name in devices freezer cpuset memory; do
    mkdir /sys/fs/cgroup/$name; mount -t cgroup -o $name v1 /sys/fs/cgroup/$name
done
"""
# As in a login session, the shell shares the cgroup that Berth is started in.
SHARE_A_CGROUP = """echo +cpuset +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/session; echo 0 >/sys/fs/cgroup/session/cgroup.procs
"""


def run(tmp_path, init, script):
    make_root(tmp_path / "root")
    return boot(tmp_path / "root", init, DEVICES + script)


def test_pure_v2(tmp_path):
    assert run(tmp_path, MOUNT_V2, "/scenario") == expected(*V2)


def test_pure_v1(tmp_path):
    assert run(tmp_path, MOUNT_V1, "/scenario") == expected(*V1)


@needs_systemd
def test_from_a_shell_under_systemd(tmp_path):
    assert run(tmp_path, None, "/scenario") == expected(*V2)


def test_a_shared_cgroup_with_no_systemd_has_the_fence_and_says_what_it_lacks(tmp_path):
    script = """berth up --detach --dir cluster | grep -E 'Fence|Memory'
                SLURM_CONF=cluster/slurm.conf srun cat /dev/nvidia0 2>&1 | head -1"""
    assert run(tmp_path, MOUNT_V2 + SHARE_A_CGROUP, script) == [
        "  Fence: cgroup v2 BPF device filter, so a job can open only its own GPUs",
        "  Memory limits: none, so --mem only reserves (other processes share the cgroup "
        "/sys/fs/cgroup/session; start Berth alone in a cgroup)",
        "cat: can't open '/dev/nvidia0': Operation not permitted"]
