"""Who a job runs as, and who can touch it."""
import os
import shutil
import stat
import sys
from pathlib import Path

import pytest

from harness import cgroups_of, gate, is_stopped, needs_root, until

pytestmark = needs_root


@pytest.fixture
def groups(stopped):
    """The daemons' /etc/group."""
    groups = stopped.work / "group"
    groups.write_text("root:x:0:\ndaemon:x:1:\nvideo:x:44:daemon\n")
    stopped.up_prefix = ("unshare", "--mount", "sh", "-c",
                         f'mount --bind {groups} /etc/group && exec "$@"', "sh")
    stopped.up()
    return groups


def test_a_job_runs_as_its_user_with_their_groups(stopped, groups):
    script = "id -un; id -G; echo $SLURM_JOB_USER; grep CapEff /proc/self/status"
    assert stopped.batch("--wrap", script, user="daemon").split() == [
        "daemon", "1", "44", "daemon", "CapEff:", 16 * "0"]
    assert (stopped.work / "slurm-1.out").owner() == "daemon"
    assert stopped.out("srun", "id", "-un", user="nobody") == "nobody"


def test_a_job_submitted_after_a_change_of_groups_has_the_new_ones(stopped, groups):
    for gid in range(50, 54):
        groups.write_text(f"daemon:x:1:\nvideo:x:{gid}:daemon\n")
        assert stopped.batch("--wrap", "id -G", user="daemon") == f"1 {gid}\n"


def test_a_script_has_the_group_that_its_prolog_gave(stopped, groups):
    prolog = stopped.work.parent / "prolog"
    prolog.write_text(f"#!/bin/sh\necho gift:x:5$SLURM_JOB_ID:daemon >{groups}\n")
    prolog.chmod(0o755)
    stopped.down()
    stopped.configure(f"PartitionName=main Nodes=ALL Default=YES\nProlog={prolog}")
    for job in 1, 2, 3:
        assert stopped.batch("--wrap", "id -G", user="daemon") == f"1 5{job}\n"


def test_sweeps_that_run_together_each_have_their_own_users_groups(stopped, groups):
    expected = {"daemon": "daemon 1 44\n", "bin": "bin 2\n"}
    jobs = {user: stopped.submit("-H", "--array=1-8", "--wrap", "echo $SLURM_JOB_USER $(id -G)",
                                 user=user) for user in expected}
    stopped.run("scontrol", "release", *jobs.values())
    until(lambda: not stopped.out("squeue", "-h"))
    for user, job in jobs.items():
        assert [path.read_text() for path in stopped.work.glob(f"slurm-{job}_*.out")] == 8 * [
            expected[user]]


@pytest.mark.parametrize("command", [["scancel", 1], ["scancel", "-s", "USR1", "-b", 1],
                                     ["scontrol", "hold", 2], ["scontrol", "release", 2],
                                     ["srun", "--jobid=1", "true"]])
def test_one_user_is_refused_on_anothers_job(cluster, command):
    cluster.submit("--wrap", f"echo >up; {gate('go')}", user="daemon")
    cluster.submit("-H", "--wrap", "true", user="daemon")
    cluster.await_file("up")
    result = cluster.run(*command, user="nobody", status=None)
    refusal = "Invalid user id" if command[0] == "scontrol" else "Access/permission denied"
    assert result.returncode != 0 and refusal in result.stderr
    assert cluster.out("squeue", "-h", "-S", "i", "-o", "%T %r", user="nobody").splitlines() == [
        "RUNNING None", "PENDING JobHeldUser"]


def test_an_admin_can_cancel_and_hold_and_the_owner_cannot_undo_the_hold(cluster):
    job = cluster.submit("-H", "--wrap", "true", user="daemon")
    cluster.run("scontrol", "hold", job)
    cluster.run("scontrol", "hold", job, user="daemon")
    assert "only an admin" in cluster.run("scontrol", "release", job, user="daemon",
                                          status=1).stderr
    cluster.run("scancel", job)
    assert cluster.out("sacct", "-nPX", "-j", job, "-o", "State") == "CANCELLED by 0"


def test_files_are_opened_with_the_users_rights(cluster):
    secret = cluster.work.parent / "secret"
    secret.write_text("root's\n")
    secret.chmod(0o600)
    for option in "-o", "-i":
        job = cluster.submit(option, secret, "--wrap", "cat", user="nobody")
        cluster.await_state(job, "FAILED")
        assert f"cannot open {secret}: Permission denied" in cluster.out("scontrol", "show", "job",
                                                                         job)
    cluster.await_state(cluster.submit("-o", "/dev/stderr", "--wrap", "echo forged", user="nobody"),
                        "COMPLETED")
    assert secret.read_text() == "root's\n"
    assert "forged" not in (cluster.dir / "log/agent.log").read_text()


def test_a_script_and_its_environment_are_private(cluster):
    cluster.submit("--wrap", f"echo $0 >path; {gate('go')}", user="daemon", env={"KEY": "hush"})
    script = cluster.await_file("path").strip()
    for path in script, script.replace("slurm_script", "plan.json"), cluster.dir / "state/berth.db":
        assert "Permission denied" in cluster.run("cat", path, user="nobody", status=1).stderr


def test_a_user_cannot_grow_their_script_in_the_spool(cluster):
    script = 'chmod u+w $0; echo >>$0; cp $0 copy && cmp $0 copy && echo copied'
    refused, denied, copied = cluster.batch("--wrap", script, user="nobody").splitlines()
    assert "not permitted" in refused and "Permission denied" in denied and copied == "copied"


def test_nobody_else_can_reach_a_steps_supervisor_or_its_files(cluster):
    cluster.submit("--wrap", f"echo >up; {gate('go')}", user="daemon")
    cluster.await_file("up")
    look = """for path; do [ -r $path ] && echo r ${path##*/}; [ -w $path ] && echo w ${path##*/}
              done; true"""
    paths = [cluster.dir, *cluster.dir.rglob("*")]
    public = {"r cluster", "r slurm.conf", "r controller.sock", "w controller.sock", "r dev",
              "r gpu0", "w gpu0", "r gpu1", "w gpu1"}
    assert cluster.dir / "spool/1.0.batch/control.sock" in paths
    for user, own in ("nobody", set()), ("daemon", {"r slurm_script"}):
        assert set(cluster.out("sh", "-c", look, "sh", *paths,
                               user=user).splitlines()) == public | own


def test_a_link_in_place_of_an_output_file_gives_no_more_rights(cluster):
    closed = cluster.work.parent / "closed"
    closed.mkdir(0o755)
    (closed / "kept").write_text("root's\n")
    cluster.run("ln", "-s", closed, closed / "kept", ".", user="nobody")
    for path in "kept", "closed/new", "closed/new/deeper":
        cluster.await_state(cluster.submit("-o", path, "--wrap", "echo x", user="nobody"), "FAILED")
    for pattern in "kept", "closed/%t":
        assert "Permission denied" in cluster.run("srun", "-o", pattern, "echo", "x", user="nobody",
                                                  status=None).stderr

    # The supervisor writes the notice of a job's end, and finds the file by its name again.
    job = cluster.submit("-o", "out", "--wrap", f"ln -sf kept out; echo >up; {gate('go')}",
                         user="nobody")
    cluster.await_file("up")
    cluster.run("scancel", job)
    cluster.await_state(job, "CANCELLED")
    assert {path.name: path.read_text() for path in closed.iterdir()} == {"kept": "root's\n"}


def test_a_users_variables_and_programs_never_meet_root(stopped):
    """The loader writes a file for each program that gets LD_DEBUG_OUTPUT, as whoever runs it."""
    hook = stopped.work.parent / "hook"
    hook.write_text(f"#!/bin/sh\nid -un >{stopped.work}/by.${{SLURM_SCRIPT_CONTEXT:-mail}}.$$\n")
    hook.chmod(0o755)
    keys = "Prolog", "Epilog", "TaskProlog", "TaskEpilog", "MailProg"
    stopped.configure("PartitionName=main Nodes=ALL Default=YES\n" +
                      "".join(f"{key}={hook}\n" for key in keys))
    stopped.batch("--mail-type=BEGIN", "--get-user-env", "--wrap",
                  f"srun --mpi=pmi2 --task-prolog={hook} --task-epilog={hook} true", user="nobody",
                  env={"LD_DEBUG": "statistics", "LD_DEBUG_OUTPUT": f"{stopped.work}/loader"})
    until(lambda: list(stopped.work.glob("by.mail.*")))
    assert {(path.name.split(".")[1], path.owner()) for path in stopped.work.glob("by.*")} == {
        ("prolog_slurmd", "root"), ("epilog_slurmd", "root"), ("mail", "root"),
        ("prolog_task", "nobody"), ("epilog_task", "nobody")}
    assert {path.owner() for path in stopped.work.glob("loader.*")} == {"nobody"}


def test_a_job_can_neither_leave_its_cgroups_nor_loosen_them(cluster):
    cluster.submit("--mem=200", "--wrap", f"echo $$ >pid; {gate('go')}", user="nobody")
    steps = [path for path in cgroups_of(cluster.await_file("pid").strip())
             if path.name.endswith("step_batch")]
    assert steps
    folders = [folder for step in steps for folder in (step, step.parent)]
    # Whoever can write event_control can only ask to be told of events.
    files = [entry.path for folder in folders for entry in os.scandir(folder)
             if entry.is_file() and entry.name != "cgroup.event_control"]
    assert cluster.out("sh", "-c", "for path; do [ ! -w $path ] || echo $path; done", "sh",
                       *folders, *files, user="nobody") == ""


def test_a_device_file_of_the_users_own_is_fenced_like_the_gpu(cluster):
    for index in 0, 1:
        number = (cluster.dir / f"dev/gpu{index}").stat().st_rdev
        os.mknod(cluster.work / f"mine{index}", stat.S_IFCHR | 0o600, number)
        shutil.chown(cluster.work / f"mine{index}", "nobody")
    result = cluster.run("srun", "--gpus=1", "cat", "mine0", "mine1", user="nobody", status=1)
    assert result.stderr.splitlines()[:2] == ["cat: mine0: No such device or address",
                                              "cat: mine1: Operation not permitted"]


WITH_A_KEY = """
import ctypes, os, sys
keys = ctypes.CDLL("libkeyutils.so.1")
if keys.keyctl_join_session_keyring(None) < 0 or keys.add_key(b"user", b"hush", b"x", 1, -3) < 0:
    sys.exit(77)
os.execvp(sys.argv[1], sys.argv[1:])
"""


def test_a_job_does_not_inherit_the_daemons_keys(stopped):
    stopped.up_prefix = sys.executable, "-c", WITH_A_KEY
    if stopped.run(*stopped.up_prefix, "true", status=None).returncode == 77:
        pytest.skip("keyrings are forbidden here")
    stopped.up()
    keys = stopped.batch("--wrap", "cat /proc/keys", user="nobody")
    assert " hush:" not in keys and " _uid.65534:" in keys


@pytest.mark.parametrize("kind", ["native", "v1-only"])
def test_its_owner_cannot_wake_a_suspended_job(stopped, kind):
    if kind == "v1-only":
        if not Path("/sys/fs/cgroup/unified/cgroup.procs").exists():
            pytest.skip("this machine has no hybrid cgroups to reduce to v1")
        stopped.up_prefix = ("unshare", "--mount", "sh", "-c",
                             'umount /sys/fs/cgroup/unified && exec "$@"', "sh")
    stopped.up()
    job = stopped.submit("--wrap", f"echo $$ >pid; {gate('go')}", user="nobody")
    pid = stopped.await_file("pid").strip()
    stopped.run("scontrol", "suspend", job)
    until(lambda: is_stopped(pid))
    stopped.run("sh", "-c", f"kill -CONT {pid}", user="nobody")
    until(lambda: is_stopped(pid))  # a signal makes the kernel count it again
    stopped.run("scontrol", "resume", job, user="nobody", status=1)
    stopped.run("scontrol", "resume", job)
    until(lambda: not is_stopped(pid))
    stopped.run("scontrol", "suspend", job)
    until(lambda: is_stopped(pid))
    stopped.run("scancel", job)
    stopped.await_state(job, "CANCELLED")


def ids_of(pid):
    """Every uid and gid of a process, and its capabilities."""
    rows = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return {int(word, 16) for key in ("Uid", "Gid", "Groups", "CapPrm")
            for word in rows[key].split() if key != "CapPrm" or int(word, 16)}


def test_the_controller_needs_no_root(stopped):
    stopped.dir.mkdir()
    shutil.chown(stopped.dir, "daemon")
    conf = stopped.write_conf("SlurmUser=daemon\nPartitionName=main Nodes=ALL Default=YES")
    place = "--dir", stopped.dir, "-f", conf
    slurmctld = "slurmctld", *place, "--listen", "none"
    stopped.up_options = "--conf", conf
    assert "warning" not in stopped.run(*slurmctld, user="daemon").stderr
    # Root's agent obeys the controller, so root has to name its user.
    assert "not a directory that you own" in stopped.run("slurmd", *place[:2], status=1).stderr
    stopped.run("slurmd", *place, "-N", "node1")
    assert stopped.batch("--wrap", "id -un; srun id -un", user="nobody") == "nobody\nnobody\n"
    stopped.run("scontrol", "reconfigure", user="daemon")
    stopped.run("scontrol", "reconfigure", user="nobody", status=1)
    stopped.run("cat", stopped.dir / "spool/format.json", user="daemon", status=1)

    stopped.crash("controller")
    assert "warning" not in stopped.up().stderr
    assert ids_of(stopped.pid("controller")) == {1} and 0 in ids_of(stopped.pid("agent"))
    stopped.crash("controller")
    stopped.run(*slurmctld, user="daemon")  # root has left nothing in its way
    assert stopped.out("srun", "id", "-un", user="bin") == "bin"


def test_the_systems_controller_runs_as_the_owner_of_its_directory(stopped):
    script = """
        mount -t tmpfs -o mode=755 none /run && mount -t tmpfs -o mode=755 none /var/lib || exit
        trap 'berth down >/dev/null' EXIT
        as() { id=$1; shift; setpriv --reuid=$id --regid=$id --clear-groups "$@"; }
        install -d -o daemon /var/lib/berth
        as 1 slurmctld -f $0 2>&1 | grep -o RuntimeDirectory
        slurmd -f $0 && as 1 slurmctld -f $0 --listen none && as 2 srun -Q id -un
        stat -c %U /run/berth/controller.sock /var/lib/berth/spool"""
    conf = stopped.write_conf("SlurmctldHost=localhost\nPartitionName=main Nodes=ALL Default=YES")
    assert stopped.out("unshare", "--mount", "sh", "-c", script, conf,
                       env={"SLURM_CONF": None}).split() == [
        "RuntimeDirectory", "bin", "daemon", "root"]
