"""sstat, and the same figures in sacct once a step has ended."""
import os
import signal

import pytest

from harness import gate, needs_root, until

MIB = 1 << 20
# Rank 1 holds 64 MiB in a child, and rank 0 writes 8 MiB.
TASK = """
[ $SLURM_PROCID = 0 ] && head -c 8M /dev/zero >/dev/null
python3 -c "
import os, time
held = bytearray(b'x') * ($SLURM_PROCID * 64 << 20)
print(os.getpid(), file=open('up$SLURM_PROCID', 'w'), flush=True)
while not os.path.exists('go'): time.sleep(0.02)"
true"""
FIELDS = "MaxRSS,MaxRSSTask,MaxRSSNode,AveRSS,MaxVMSize,MaxDiskWrite,MaxDiskWriteTask,NTasks"


def check_figures(line):
    rss, rss_task, node, average, size, written, written_task, tasks = line.split("|")
    assert (rss_task, node, written_task, tasks) == ("1", "node1", "0", "2")
    assert 32 * MIB < int(average) < 64 * MIB < int(rss) <= int(size)
    assert 8 * MIB <= int(written) < 9 * MIB


@pytest.mark.parametrize("owner", [None, pytest.param("nobody", marks=needs_root)])
def test_each_task_is_measured_with_its_children(stopped, owner):
    """An ordinary user's cluster has no cgroup, and may read less of /proc."""
    cluster = stopped
    cluster.use_as(owner)
    cluster.up()
    (cluster.work / "task").write_text(TASK)
    job = cluster.submit("-O", "-n2", "--wrap", "srun sh task")
    pids = {cluster.await_file(f"up{rank}").strip() for rank in (0, 1)}
    check_figures(cluster.out("sstat", "-nP", "--noconvert", "-o", FIELDS, job))
    step, node, listed = cluster.out("sstat", "-nPi", "-j", job).split("|")
    assert (step, node) == (f"{job}.0", "node1") and pids < set(listed.split(","))
    assert cluster.out("sstat", "-nPa", "-o", "JobID", job).split() == [f"{job}.batch", f"{job}.0"]

    (cluster.work / "go").touch()
    cluster.await_state(job, "COMPLETED")
    check_figures(cluster.out("sacct", "-nP", "--noconvert", "-o", FIELDS, "-j", f"{job}.0"))
    assert f"No steps running for job {job}" in cluster.run("sstat", job).stderr


def test_cpu_time_counts_children_that_have_ended(cluster):
    burn = "python3 -c 'import time\nwhile time.process_time() < 1.05: pass'"
    job = cluster.submit("--array=4", "--wrap", f"{burn}; echo >up; {gate('go')}")
    cluster.await_file("up")
    assert cluster.out("sstat", "-nP", "-o", "JobID,AveCPU,MinCPU",
                       f"{job}_4") == f"{job}_4.batch|00:00:01|00:00:01"


def test_a_node_that_does_not_answer_is_named(cluster):
    job = cluster.submit("--wrap", f"echo >up; {gate('go')}")
    cluster.await_file("up")
    os.kill(cluster.pid("agent"), signal.SIGSTOP)
    try:
        assert "no answer from node1" in cluster.run("sstat", job, status=1).stderr
    finally:
        cluster.crash("agent")
    cluster.up()
    until(lambda: cluster.out("sstat", "-nP", "-o", "NTasks", job, status=None) == "1")


@needs_root
def test_only_the_owner_and_admins_may_ask(cluster):
    job = cluster.submit("--wrap", f"echo >up; {gate('go')}", user="nobody")
    cluster.await_file("up")
    for user in "nobody", "root":
        assert cluster.out("sstat", "-nP", "-o", "NTasks", job, user=user) == "1"
    refusal = cluster.run("sstat", "-n", job, user="daemon", status=1)
    assert not refusal.stdout and "Access/permission denied" in refusal.stderr
