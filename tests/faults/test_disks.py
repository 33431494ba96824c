"""Disks that are full or cannot be written."""
import os
import re
import signal

from harness import gate, is_alive, until
from machine import ROOMY, await_cause, failing_writes, full


def submit_large(cluster):
    return cluster.run("sbatch", "-H", "--parsable", status=None,
                       input=f"#!/bin/sh\n#{os.urandom(1 << 19).hex()}\n")


def queue(cluster):
    return cluster.out("squeue", "-hS", "i", "-o", "%i %T").splitlines()


def test_on_a_full_state_disk_only_new_jobs_are_refused(stopped, machine):
    disk = machine.add_disk(stopped.dir / "state", 32)
    stopped.up("--simulate-gpus", 1)
    hog = stopped.submit("--gpus=1", "--wrap", gate("never"))
    waiter = stopped.submit("--gpus=1", "--wrap", "true")
    with full(disk):
        refusal = until(lambda: submit_large(stopped).stderr)
        assert "disk is full" in refusal and "No space left on device" in refusal
        assert "No space left on device" in stopped.log("controller")
        stopped.run("scancel", hog)
        stopped.await_state(waiter, "COMPLETED")
        assert stopped.out("sacct", "-nPXj", waiter, "-o", "State") == "COMPLETED"
    until(lambda: submit_large(stopped).returncode == 0)


def test_on_a_full_state_disk_commits_go_on_while_the_database_need_not_grow(stopped, machine):
    disk = machine.add_disk(stopped.dir / "state", 32)
    stopped.up()
    job = stopped.submit("-H", "--wrap", "true")
    for comment in 8000 * "a", 8000 * "b":
        stopped.run("scontrol", "update", "job", job, f"Comment={comment}")
    stopped.down()
    stopped.up()
    with full(disk):  # these write more than the reserve to the log
        stopped.run("sh", "-ec", f"""for i in $(seq 1200); do
            scontrol update job {job} Comment=$(printf %08000d $i); done""")
    assert "cannot commit" not in stopped.log("controller")


def test_past_the_reserve_what_is_told_is_what_is_on_disk(stopped, machine):
    disk = machine.add_disk(stopped.dir / "state", 32)
    stopped.up()
    kept = stopped.submit("-H", "--wrap", "true")
    log = disk / "berth.db-wal"
    os.truncate(log, log.stat().st_size)  # which gives up the blocks past its end
    with full(disk):
        for command in ["sbatch", "--wrap", "true"], ["scancel", kept]:
            assert "database or disk is full" in stopped.run(*command, status=1).stderr
        assert queue(stopped) == [f"{kept} PENDING"]
    until(lambda: stopped.run("scontrol", "release", kept, status=None).returncode == 0)
    stopped.await_state(kept, "COMPLETED")
    assert stopped.out("sacct", "-nPX", "-o", "JobID") == str(kept)


def test_while_no_commit_works_questions_are_answered_and_jobs_go_on(stopped):
    stopped.configure(ROOMY)
    stepper = stopped.submit("--wrap", f"echo >up; {gate('step')}; srun echo stepped")
    waiting = stopped.start("sbatch", "-W", "--wrap", f"echo >up2; {gate('end')}; exit 7")
    stopped.await_file("up"), stopped.await_file("up2")
    follower = stopped.submit("--dependency=afterany:2", "--wrap", "echo once >>ran")
    before = queue(stopped)
    with failing_writes(stopped):
        (stopped.work / "end").touch()
        until(lambda: "cannot commit" in stopped.log("controller"))
        for command in ["sbatch", "--wrap", "true"], ["scancel", stepper]:
            assert "File too large" in stopped.run(*command, status=1).stderr
        assert queue(stopped) == before == ["1 RUNNING", "2 RUNNING", "3 PENDING"]
        assert stopped.out("sacct", "-nPXj2", "-o", "State") == "RUNNING"
        assert stopped.node_state("node1") == "draining"
        assert "cannot save its state" in stopped.out("sinfo", "-ho", "%E")
        (stopped.work / "step").touch()
        until(lambda: "File too large" in (stopped.work / "slurm-1.out").read_text())
        assert waiting.poll() is None and not (stopped.work / "ran").exists()
    assert waiting.wait(60) == 7
    for job in stepper, follower:
        stopped.await_state(job, "COMPLETED")
    assert stopped.await_file("slurm-1.out").endswith("stepped\n")
    assert stopped.await_file("ran") == "once\n"
    assert stopped.submit("--wrap", "true") == follower + 1
    assert "commits work again" in stopped.log("controller")


def test_a_request_whose_commit_fails_has_not_happened(cluster):
    job = cluster.submit("--wrap", f"echo >up; {gate('go')}")
    cluster.await_file("up")
    for command in ["scancel", job], ["sbatch", "--wrap", "echo >ran"]:
        with failing_writes(cluster):
            assert "Nothing was changed" in cluster.run(*command, status=1).stderr
        until(lambda: cluster.out("sinfo", "-ho", "%E") == "none")
        assert queue(cluster) == [f"{job} RUNNING"]
    (cluster.work / "go").touch()
    cluster.await_state(job, "COMPLETED")
    assert not (cluster.work / "ran").exists()


def test_other_hosts_sit_an_outage_out(head):
    node = head.join("node2")
    job = head.submit("-w", "node2", "--wrap", f"echo >up; {gate('go')}")
    head.await_file("up")
    with failing_writes(head):
        assert "File too large" in node.run("scancel", job, status=1).stderr
        node.crash("agent")
        (head.work / "go").touch()
        starting = node.start("berth", "join", "--detach", "--dir", node.dir)
        until(lambda: node.run("squeue", "-ho", "%T", status=None).stdout == "RUNNING\n")
    starting.communicate(timeout=60)
    head.await_state(job, "COMPLETED")
    assert head.out("srun", "-w", "node2", "printenv", "SLURMD_NODENAME") == "node2"


def test_a_read_only_state_directory_is_refused_and_its_jobs_go_on(stopped, machine):
    state = stopped.dir / "state"
    machine.add_disk(state, 32)
    stopped.up()
    job = stopped.submit("--wrap", f"echo $PPID >supervisor; {gate('go')}")
    supervisor = int(stopped.await_file("supervisor"))
    stopped.down()
    machine.run("mount", "-o", "remount,ro", state)
    try:
        result = stopped.run(*machine.prefix, "berth", "up", "--detach", "--dir", stopped.dir,
                             status=1)
        for text in result.stderr, stopped.log("controller"):
            assert f"cannot write to {state}: Read-only file system" in text
        (stopped.work / "go").touch()
        until(lambda: not is_alive(supervisor))
    finally:
        machine.run("mount", "-o", "remount,rw", state)
    stopped.up()
    stopped.await_state(job, "COMPLETED")


def test_a_full_spool_loses_no_result_and_fails_no_job(stopped, machine):
    disk = machine.add_disk(stopped.dir / "spool", 4)
    stopped.configure(ROOMY)
    ending = stopped.submit("--wrap", f"echo >up; {gate('go')}; exit 3")
    stopped.await_file("up")
    with full(disk):
        new = stopped.submit("--wrap", "true")
        until(lambda: "No space left on device" in stopped.out("sinfo", "-ho", "%E"))
        stopped.await_state(new, "PENDING")
        (stopped.work / "go").touch()
        await_cause(stopped, ending, "it has ended, but cannot write")
        assert "end.json: No space left on device" in stopped.log("agent")
    stopped.await_state(ending, "FAILED")
    assert stopped.out("sacct", "-nPXj", ending, "-o", "ExitCode") == "3:0"
    stopped.await_state(new, "COMPLETED")


def test_a_node_comes_back_once_its_spool_has_room_for_the_script(stopped, machine):
    disk = machine.add_disk(stopped.dir / "spool", 4)
    stopped.up()
    (disk / "filler").write_bytes(bytes(5 << 19))  # which leaves room for the plan alone
    job = stopped.submit(input=f"#!/bin/sh\n#{'x' * (1 << 20)}\n")
    until(lambda: "slurm_script: No space left" in stopped.out("sinfo", "-ho", "%E"))
    (disk / "filler").unlink()
    stopped.await_state(job, "COMPLETED")


def test_room_in_the_spool_does_not_undo_an_admins_drain(stopped, machine):
    disk = machine.add_disk(stopped.dir / "spool", 4)
    stopped.up()
    with full(disk):
        job = stopped.submit("--wrap", "true")
        until(lambda: "No space left on device" in stopped.out("sinfo", "-ho", "%E"))
        stopped.run("scontrol", "update", "NodeName=node1", "State=DRAIN", "Reason=new disk")
    until(lambda: "for new steps again" in stopped.log("agent"))
    stopped.run("scontrol", "reconfigure")  # which waits for the node's next word
    assert (stopped.out("sinfo", "-ho", "%E"), stopped.show(job, "%T")) == ("new disk", "PENDING")


def test_a_full_log_disk_stops_nothing_and_the_gap_is_marked(stopped, machine):
    disk = machine.add_disk(stopped.dir / "log", 1)
    stopped.up()
    log = disk / "controller.log"
    os.truncate(log, 0)
    with full(disk):
        stopped.run("scontrol", "reconfigure")
        assert stopped.batch("--wrap", "echo fine") == "fine\n"
    os.kill(stopped.pid("controller"), signal.SIGHUP)
    until(lambda: "read again" in log.read_text())
    assert re.search(r"\d lines? could not be written here: No space left", log.read_text())


def test_a_full_output_disk_is_the_jobs_affair_alone(stopped, machine):
    folder = stopped.work / "results"
    disk = machine.add_disk(folder, 1)
    stopped.up()
    with full(disk):
        job = stopped.submit("-o", folder / "out", "-e", "err", "--wrap", "/bin/echo result")
        stopped.await_state(job, "FAILED")
        assert "No space left on device" in stopped.await_file("err")
        result = stopped.run(*machine.prefix, "srun", "-o", folder / "out", "echo", status=None)
        assert "No space left on device" in result.stderr

        machine.run("mount", "-o", "remount,nr_inodes=3", folder)
        job = stopped.submit("-o", folder / "another", "--wrap", "true")
        stopped.await_state(job, "FAILED")
        assert "another: No space left on device" in stopped.out("berth", "why", job)
        assert stopped.batch("--wrap", "echo fine") == "fine\n"


def test_a_spool_that_cannot_run_programs_is_named_at_the_start(stopped, machine):
    spool = stopped.dir / "spool"
    machine.add_disk(spool, 8)
    assert "noexec" not in stopped.up().stderr
    machine.run("mount", "-o", "remount,noexec", spool)
    assert f"{spool} is mounted noexec" in stopped.up().stderr
    job = stopped.submit("--wrap", "true")
    stopped.await_state(job, "FAILED")
    assert "noexec" in stopped.out("scontrol", "show", "job", job)
