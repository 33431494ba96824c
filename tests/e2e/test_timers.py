"""--signal, changes of the time limit, and suspension, as a job's processes meet them."""
import time

from harness import gate, is_alive, is_stopped, until

LOOP = "while :; do sleep 0.02; done"


def listener(name):
    """A shell command that notes in the file `name` when each USR1 comes."""
    return f"trap 'date +%s.%N >>{name}' USR1; echo >{name}.up; {LOOP}"


def start_listeners(cluster, *options):
    (cluster.work / "task").write_text(listener("task.log"))
    return cluster.submit(*options, "--wrap", f"srun sh task & {listener('script.log')}")


def test_the_warning_reaches_the_tasks_on_time_with_no_daemon(cluster):
    before = time.time()
    start_listeners(cluster, "-t1", "--signal=USR1@57")
    cluster.await_file("task.log.up")
    after = time.time()
    cluster.crash("controller", "agent")
    assert before + 3 <= float(cluster.await_file("task.log")) < after + 4
    assert not (cluster.work / "script.log").exists()


def test_a_new_limit_moves_the_scripts_warning(cluster):
    job = start_listeners(cluster, "-t60", "--signal=B:USR1@120")
    cluster.await_file("task.log.up")
    cluster.await_file("script.log.up")
    cluster.run("scontrol", "update", f"JobId={job}", "TimeLimit=2")
    cluster.await_file("script.log")
    cluster.run("scontrol", "update", f"JobId={job}", "TimeLimit=30")
    cluster.run("scontrol", "update", f"JobId={job}", "TimeLimit=2")
    until(lambda: len(cluster.await_file("script.log").split()) == 2)
    assert not (cluster.work / "task.log").exists()


def test_suspension_stops_every_process_and_can_be_undone_or_cancelled(cluster):
    (cluster.work / "task").write_text("setsid sleep 600 & echo $$ $! $1 >pids; wait")
    job = cluster.submit("--wrap", f"trap 'echo TERM; exit' TERM; srun sh task $$ & {gate('go')}")
    pids = cluster.await_file("pids").split()
    for order, stopped in ("suspend", True), ("resume", False), ("suspend", True):
        cluster.run("scontrol", order, job)
        until(lambda: all(is_stopped(pid) == stopped for pid in pids))
    cluster.run("scancel", job)
    cluster.await_state(job, "CANCELLED", timeout=15)
    assert not any(map(is_alive, pids))
    assert "TERM\n" in cluster.await_file(f"slurm-{job}.out")


def test_a_requeued_job_is_told_why_it_ends(cluster):
    script = '[ "$SLURM_RESTART_COUNT" ] || { scontrol requeue $SLURM_JOB_ID; sleep 600; }'
    job = cluster.submit("--open-mode=append", "--wrap", script)
    cluster.await_state(job, "COMPLETED")
    assert " DUE TO JOB REQUEUE ***\n" in cluster.await_file(f"slurm-{job}.out")
