"""What a job can reach: GPUs, CPUs, memory, time, and nothing after its end."""
import sys
from pathlib import Path

import pytest

from confinement import HYBRID, SCENARIO, TWO_GPUS, V1, V2, expected
from harness import cgroups_of, gate, is_alive, needs_root, needs_two_cpus, until
from nvidia import gpu, private_dev, write_scene

HAS_V1 = Path("/sys/fs/cgroup/devices/devices.deny").exists()
IS_HYBRID = Path("/sys/fs/cgroup/unified/cgroup.procs").exists()
HOG = f"{sys.executable} -c 'bytearray(400 << 20)'"
TRY_DEVICES = """for device in {}; do
    case $(LC_ALL=C cat $device 2>&1) in *permitted) echo denied ;; *address) echo open ;; esac
done"""


@needs_root
@needs_two_cpus
@pytest.mark.parametrize("kind", ["native", "v1-only"])
def test_every_kind_of_confinement(stopped, kind):
    if kind == "v1-only" and not IS_HYBRID:
        pytest.skip("this machine has no hybrid cgroups to reduce to v1; `make test-vm` covers it")
    means = V1 if kind == "v1-only" else HYBRID if IS_HYBRID else V1 if HAS_V1 else V2
    prefix = private_dev([0, 1], then="umount /sys/fs/cgroup/unified" if kind == "v1-only" else ":")
    stopped.env.update(write_scene(stopped.work.parent / "scene", *TWO_GPUS))
    stopped.dir = stopped.work / "cluster"
    stopped.env["SLURM_CONF"] = str(stopped.dir / "slurm.conf")
    assert stopped.out(*prefix, SCENARIO).splitlines() == expected(*means)


@needs_root
def test_a_gpu_that_appears_after_a_job_started_is_fenced_too(stopped):
    stopped.env.update(write_scene(stopped.work / "scene", gpu(0)))
    stopped.up_prefix = private_dev([0, 7])
    stopped.up()
    script = TRY_DEVICES.format("/dev/nvidia0 /dev/nvidia7")
    assert stopped.batch("--gpus=1", "--wrap", script) == "open\ndenied\n"


@needs_root
def test_simulated_gpus_are_fenced_for_other_users(cluster):
    script = TRY_DEVICES.format(cluster.dir / "dev/gpu?")
    assert cluster.batch("--gpus=simulated:1", "--wrap", script, user="nobody") == "open\ndenied\n"
    assert cluster.batch("--wrap", script, user="nobody") == "denied\ndenied\n"


@needs_root
def test_a_cgroup_that_an_earlier_attempt_left_is_not_used_again(cluster):
    script = f"echo $$ >pid; {gate('go')}; {TRY_DEVICES.format(cluster.dir / 'dev/gpu?')}"
    job = cluster.submit("--gpus=1", "--wrap", script)
    groups = [each for each in cgroups_of(int(cluster.await_file("pid"))) if "step_" in each.name]
    (cluster.work / "pid").unlink()
    cluster.run("scontrol", "requeuehold", job)
    cluster.await_state(job, "PENDING")
    for group in groups:
        (group / "left").mkdir(parents=True)
    cluster.run("scontrol", "update", f"JobId={job}", "StartTime=now")
    cluster.run("scontrol", "release", job)
    cluster.await_file("pid")
    assert groups and not any((group / "left").exists() for group in groups)
    (cluster.work / "go").touch()
    cluster.await_state(job, "COMPLETED")
    assert cluster.await_file(f"slurm-{job}.out").endswith("open\ndenied\n")


@needs_root
@needs_two_cpus
def test_steps_side_by_side_are_fenced_from_each_other(cluster):
    look = cluster.work / "look"
    look.write_text(f"(echo $CUDA_VISIBLE_DEVICES $SLURM_STEP_GPUS; "
                    f"{TRY_DEVICES.format(cluster.dir / 'dev/gpu?')}) | xargs >$1; {gate('$2')}")
    cluster.batch("-n2", "--gpus=2", "--wrap", f"srun --exact -n1 --gpus=1 sh look a b & "
                  f"{gate('a')}; srun --exact -n1 --gpus=1 sh look b a; wait")
    assert cluster.await_file("a") == "0 0 open denied\n"
    assert cluster.await_file("b") == "0 1 denied open\n"


@needs_root
def test_without_cgroups_root_is_told_and_gpus_are_hidden(stopped):
    stopped.up_prefix = private_dev([], then="mount -t tmpfs tmpfs /sys/fs/cgroup")
    assert "Fence: none (no v2 cgroup is mounted)" in stopped.up("--simulate-gpus", 1).stdout
    assert stopped.batch("--wrap", "echo [${CUDA_VISIBLE_DEVICES-unset}]") == "[]\n"


@needs_root
def test_a_job_over_its_memory_ends_out_of_memory(cluster):
    job = cluster.submit("--mem=64M", "--wrap", HOG)
    cluster.await_state(job, "OUT_OF_MEMORY")
    output = cluster.await_file(f"slurm-{job}.out")
    assert f"Detected 1 oom_kill event in StepId={job}.batch" in output
    assert "Its limit is 64 MiB" in output
    assert cluster.out("sacct", "-nPX", "-j", job, "-o", "State,ExitCode") == "OUT_OF_MEMORY|0:125"


@needs_root
def test_a_step_is_held_to_its_jobs_memory(cluster):
    assert "Out Of Memory" in cluster.batch("--mem=64M", "--wrap", f"srun {HOG}",
                                            state="OUT_OF_MEMORY")
    assert "Out Of Memory" in cluster.run("srun", "--mem=64M", "sh", "-c", HOG, status=1).stderr


@needs_two_cpus
def test_a_job_that_asks_for_no_memory_has_no_limit_and_reserves_none(cluster):
    whole = cluster.submit("--mem=0", "--wrap", gate("go"))
    cluster.await_state(whole, "RUNNING")
    assert cluster.batch("--wrap", HOG) == ""
    assert cluster.show(cluster.submit("--mem=1M", "--wrap", "true"), "%T") == "PENDING"


@needs_root
@needs_two_cpus
def test_jobs_cannot_leave_their_own_cpus(cluster):
    widen = "import os; os.sched_setaffinity(0, range(1024)); print(*os.sched_getaffinity(0))"
    for name in "ab":
        cluster.submit("-o", name, "--wrap", f"{sys.executable} -c '{widen}'; {gate('go')}")
    a, b = (cluster.await_file(name).split() for name in "ab")
    assert len(a) == len(b) == 1 and a != b


@pytest.mark.parametrize("owner", [None, pytest.param("nobody", marks=needs_root)])
def test_no_process_outlives_its_job(stopped, owner):
    stopped.use_as(owner)
    stopped.up()
    daemon = "setsid sh -c 'trap \"\" TERM HUP; sleep 999 & echo $! >pid' >/dev/null 2>&1"
    stopped.batch("--wrap", daemon)
    assert not is_alive(int(stopped.await_file("pid")))


def test_cancelling_gives_children_time_after_the_script_has_died(cluster):
    child = f"trap '{gate('go')}; echo saved >state; exit' TERM; echo >up; {gate('never')}"
    job = cluster.submit("--wrap", f'sh -c "{child}"; true')
    cluster.await_file("up")
    cluster.run("scancel", job)
    cluster.await_state(job, "COMPLETING")
    (cluster.work / "go").touch()
    cluster.await_state(job, "CANCELLED")
    assert cluster.await_file("state") == "saved\n"


@pytest.mark.slow_clock
def test_a_time_limit_sends_term_then_kill_with_both_daemons_down(cluster):
    job = cluster.submit("-t", "1", "--wrap", "trap 'date +%s >term' TERM; echo $$ >pid; "
                         "while :; do date +%s >>beats; sleep 0.2; done")
    pid = int(cluster.await_file("pid"))
    cluster.down()
    until(lambda: not is_alive(pid), timeout=200)
    cluster.up()
    cluster.await_state(job, "TIMEOUT")
    first, *_, last = map(int, cluster.await_file("beats").split())
    term = int(cluster.await_file("term"))
    assert term - first >= 50 and last - term >= 20
    assert f"*** JOB {job} ON node1 CANCELLED AT" in cluster.await_file(f"slurm-{job}.out")
    assert "DUE TO TIME LIMIT" in cluster.await_file(f"slurm-{job}.out")
    # As in Slurm, the signal is the script's and not the job's.
    assert cluster.out("sacct", "-nP", "-j", job, "-o", "JobID,ExitCode").split() == [
        "1|0:0", "1.batch|0:9"]


def test_a_job_inherits_nothing_from_the_daemons(stopped):
    stopped.up_prefix = ("env", "SECRET=daemon", "sh", "-c",
                         'ulimit -Sc 7; umask 077; trap "" USR1; exec "$@" 9</dev/null', "sh")
    stopped.up()
    script = ("echo ${SECRET-none} $(ulimit -Sn) $(ulimit -Sc) $(umask); ls /proc/self/fd | xargs; "
              "exec grep -E '^Sig(Blk|Ign)' /proc/self/status")
    stopped.run("sh", "-c", 'ulimit -Sn 200; ulimit -Sc 0; umask 027; sbatch -W -o out --wrap "$0"',
                script)
    assert stopped.await_file("out").split() == [
        "none", "200", "0", "0027", *"0123", "SigBlk:", 16 * "0", "SigIgn:", 16 * "0"]
    assert (stopped.work / "out").stat().st_mode & 0o777 == 0o640


def test_a_job_from_inside_a_job_drops_the_outer_requests(cluster):
    inner = "echo ${SLURM_NTASKS-none} ${SLURM_GPUS-none} [$CUDA_VISIBLE_DEVICES]; srun echo step"
    (cluster.work / "inner").write_text(f"#!/bin/sh\n{inner}\n")
    job = int(cluster.batch("-n1", "--gpus=1", "--wrap", "sbatch --parsable inner"))
    cluster.await_state(job, "COMPLETED")
    assert cluster.await_file(f"slurm-{job}.out") == "none none []\nstep\n"
