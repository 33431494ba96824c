"""The power is cut with jobs running: every process is gone, and the kernel has a new boot id."""
import os
import signal
import uuid
from contextlib import suppress

from harness import cgroups_of, gate, is_alive, until
from machine import ROOMY


def test_batch_jobs_run_again_once_and_the_rest_are_told(stopped, machine):
    conf = stopped.write_conf(ROOMY, cgroup="CgroupPlugin=disabled")
    stopped.up("--conf", conf, "--simulate-gpus", 2)
    script = f'[ "$SLURM_RESTART_COUNT" ] && exit; echo $PPID $$ >$SLURM_JOB_ID; {gate("never")}'
    again, once = (stopped.submit("--gpus=1", requeue, "--wrap", script)
                   for requeue in ("--requeue", "--no-requeue"))
    queued = stopped.submit("--gpus=2", "--wrap", "echo ran >>queued")
    srun = stopped.start("srun", "sh", "-c", script)
    pids = [int(pid) for job in (again, once, queued + 1)
            for pid in stopped.await_file(str(job)).split()]
    cgroups = {group for pid in pids for group in cgroups_of(pid)} - set(cgroups_of(os.getpid()))
    srun.send_signal(signal.SIGSTOP)
    stopped.crash("controller", "agent")
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    srun.kill(), srun.communicate()
    until(lambda: not any(map(is_alive, pids)))
    boot_id = stopped.work / "boot_id"
    boot_id.write_text(f"{uuid.uuid4()}\n")
    machine.run("mount", "--bind", boot_id, "/proc/sys/kernel/random/boot_id")

    stopped.up()
    for job in again, queued:
        stopped.await_state(job, "COMPLETED")
    for job in once, queued + 1:
        stopped.await_state(job, "NODE_FAIL")
        assert "its node restarted" in stopped.out("berth", "why", job)
    assert stopped.out("sacct", "-nPXDj", again, "-o", "State") == "NODE_FAIL\nCOMPLETED"
    assert f"job {again} is requeued: its node restarted" in stopped.log("controller")
    assert stopped.await_file("queued") == "ran\n"
    until(lambda: not any(stopped.dir.glob("spool/*/plan.json")))
    assert stopped.node_state("node1") == "idle"
    for group in cgroups:  # a real reboot leaves none
        with suppress(OSError):
            group.rmdir()
            if "job_" in group.parent.name:
                group.parent.rmdir()
