"""Arrays, dependencies, requeue, suspension and updates, beyond what tests/oracle compares."""
import time

import pytest

from harness import gate, is_stopped, needs_root, until

NODES = "NodeName=node1 CPUs=4 RealMemory=1000\nSlurmdParameters=config_overrides\n" \
        "PartitionName=main Nodes=node1 Default=YES\n"
TASK = "$SLURM_ARRAY_TASK_ID"


@pytest.fixture
def cluster(stopped):
    stopped.configure(NODES)
    return stopped


def held(cluster, *options, **how):
    return cluster.submit("-H", *options, "--wrap", "true", **how)


def queue(cluster, format="%i %t"):
    return sorted(cluster.out("squeue", "-h", "-o", format).splitlines())


def touch(cluster, name):
    (cluster.work / name).touch()


def test_an_array_runs_each_task_once_across_a_crash(cluster):
    with cluster.start("sbatch", "-W", "-a", "0-22:2%3", "--wrap",
                       f"echo {TASK} >>ran; {gate('go')}; exit $(({TASK} == 4 ? 9 : 0))") as sbatch:
        try:
            until(lambda: len(cluster.await_file("ran").split()) == 3)
            cluster.crash("controller")
            cluster.up()
            assert queue(cluster, "%t") == ["PD", "R", "R", "R"]
            touch(cluster, "go")
            assert sbatch.wait(60) == 9
        finally:
            sbatch.kill()
    assert sorted(map(int, cluster.await_file("ran").split())) == list(range(0, 23, 2))


def test_max_array_size_bounds_the_indexes(cluster):
    assert "MaxArraySize" in cluster.run("sbatch", "-a", "1001", "--wrap", "true", status=1).stderr
    cluster.configure(NODES + "MaxArraySize=4000001\nMaxJobCount=5000000")
    job = held(cluster, "-a", "0-4000000")
    cluster.run("scancel", f"{job}_[1-3999990,3999995]")
    assert queue(cluster, "%K") == ["0,3999991-3999994,3999996-4000000"]
    cluster.configure(NODES + "MaxArraySize=0")
    cluster.run("sbatch", "-a", "0", "--wrap", "true", status=1)


def test_scancels_filters_pick_among_an_arrays_tasks(cluster):
    job = cluster.submit("-a", "0-9%2", "--wrap", gate("go"))
    until(lambda: queue(cluster, "%t") == ["PD", "R", "R"])
    cluster.run("scancel", "-t", "PD", f"{job}_[1-4],{job}_9")
    assert queue(cluster) == [f"{job}_0 R", f"{job}_1 R", f"{job}_[5-8%2] PD"]
    result = cluster.run("scancel", "-i", job, input="what\ny\nn\n")
    assert result.stdout.count("[y/n]?") == 4
    assert queue(cluster) == [f"{job}_0 R", f"{job}_1 R"]


def test_a_filter_cancels_waiting_jobs_before_they_can_start(cluster):
    cluster.await_state(cluster.submit("-c4", "--wrap", gate("go")), "RUNNING")
    waiting = [cluster.submit("--wrap", "true") for _ in range(8)]
    cluster.run("scancel", "--me")
    assert {cluster.show(job, "%T|%N") for job in waiting} == {"CANCELLED|"}


def test_a_chain_outlasts_the_controller(cluster):
    first = cluster.submit("--wrap", f"{gate('go')}; echo 1 >>order")
    second = cluster.submit("-d", f"afterok:{first}", "--wrap", "echo 2 >>order; false")
    third = cluster.submit("-d", f"afternotok:{second}", "--wrap", "echo 3 >>order")
    never = cluster.submit("-d", f"afterok:{second}", "--wrap", "echo 4 >>order")
    cluster.await_state(first, "RUNNING")
    cluster.crash("controller")
    touch(cluster, "go")
    cluster.up()
    cluster.await_state(third, "COMPLETED")
    assert cluster.await_file("order") == "1\n2\n3\n"
    assert cluster.show(never, "%T %r") == "PENDING DependencyNeverSatisfied"


def test_kill_invalid_depend_spares_a_job_that_says_no(cluster):
    cluster.configure(NODES + "DependencyParameters=kill_invalid_depend")
    first = held(cluster)
    killed, kept = (cluster.submit("-d", f"afterok:{first}", *options, "--wrap", "true")
                    for options in ([], ["--kill-on-invalid-dep=no"]))
    cluster.run("scancel", first)
    cluster.await_state(killed, "CANCELLED")
    assert cluster.show(kept, "%r") == "DependencyNeverSatisfied"


def test_a_requeued_job_starts_again_at_once_and_is_never_final(cluster):
    """As submitit does it: from within, and then it exits with 255."""
    job = cluster.submit("--wrap", f"""trap '' TERM
        if [ -z "$SLURM_RESTART_COUNT" ]; then
            {gate("go")}; scontrol requeue $SLURM_JOB_ID; date +%s.%N >left; exit 255
        fi
        date +%s.%N >back; {gate("end")}""")
    after = cluster.submit("-d", f"afterany:{job}", "--wrap", "true")
    cluster.await_state(job, "RUNNING")
    touch(cluster, "go")
    seen = set()
    while not (cluster.work / "back").exists():
        seen |= {cluster.show(job, "%T"), cluster.out("sacct", "-nPX", "-j", job, "-o", "State")}
        assert seen <= {"RUNNING", "COMPLETING", "REQUEUED", "PENDING"}
    assert float(cluster.await_file("back")) - float(cluster.await_file("left")) < 1
    assert cluster.show(after, "%r") == "Dependency"
    touch(cluster, "end")
    cluster.await_state(job, "COMPLETED")


def test_a_job_on_its_way_back_to_the_queue_can_be_cancelled_by_filter(cluster):
    job = cluster.submit("-J", "a", "--wrap", f"trap '' TERM; echo >>up; {gate('go')}")
    cluster.await_file("up")
    cluster.run("scontrol", "requeue", job)
    cluster.run("scancel", "-n", "a")
    touch(cluster, "go")
    cluster.await_state(job, "CANCELLED")
    assert cluster.await_file("up") == "\n"


def test_requeue_incomplete_leaves_tasks_that_have_ended(cluster):
    job = cluster.submit("-a", "0-1", "--wrap", f"[ {TASK} = 0 ] || {gate('go')}")
    cluster.await_state(f"{job}_0", "COMPLETED")
    cluster.await_state(f"{job}_1", "RUNNING")
    cluster.run("scontrol", "requeuehold", "Incomplete", job)
    cluster.await_state(f"{job}_1", "PENDING")
    assert cluster.show(f"{job}_0", "%T") == "COMPLETED"


def test_a_suspended_job_stands_still(cluster):
    job = cluster.submit("--wrap", f"echo $$ >pid; {gate('go')}")
    pid = int(cluster.await_file("pid"))
    cluster.run("scontrol", "suspend", "name=wrap")
    until(lambda: is_stopped(pid))
    touch(cluster, "go")
    assert cluster.show(job, "%T") == "SUSPENDED"
    cluster.run("scontrol", "resume", job)
    cluster.await_state(job, "COMPLETED")


def test_begin_is_kept_to(cluster):
    due = int(time.time()) + 2
    begin = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(due))
    assert int(cluster.batch("--begin", begin, "--wrap", "date +%s")) >= due


def test_each_key_of_update_reaches_the_job(cluster):
    job = held(cluster, "-t", 20, "--mem-per-cpu=1")
    for pairs, format, shown in [
        ("Account=a QOS=q WCKey=w JobName=n", "%a %q %w %j", "a q w n"),
        ("TimeLimit+=1:00:00", "%l", "1:20:00"),
        ("TimeLimit-=5", "%l", "1:15:00"),
        ("timel=unlimited", "%l", "UNLIMITED"),
        ("Nice", "%y", "100"),
        ("MinMemoryNode=10 NumTasks=2 CPUsPerTask=2", "%m %C", "10M 4"),
        ("NumCPUs=3 CPUsPerTask=1", "%C", "3"),
        ("ReqNodeList=node1 WorkDir=/tmp", "%n %Z", "node1 /tmp"),
        ("ReqNodeList=", "[%n]", "[]"),
    ]:
        cluster.run("scontrol", "update", "job", job, *pairs.split())
        assert cluster.show(job, format) == shown, pairs


def test_an_update_is_all_or_nothing(cluster):
    job = held(cluster, "-n2", "-t5")
    for pair, words in [
        ("NumTasks=99", "Requested node configuration is not available for job 1"),
        ("NumCPUs=1", "CPU count specification invalid for job 1"),
        ("TimeLimit-=5", "Requested time limit is invalid"),
        ("MailType=x", "scontrol: error: Invalid MailType value: x"),
        ("Requeue=maybe", "scontrol: error: Invalid Requeue value: maybe"),
        ("Licenses=x", "Update of this parameter is not supported: Licenses=x"),
    ]:
        result = cluster.run("scontrol", "update", f"job={job}", "name=b", pair, status=1)
        assert result.stderr.startswith(words), pair
    assert cluster.show(job, "%j %C %l") == "wrap 2 5:00"


def test_update_chooses_by_list_task_or_name(cluster):
    a, b, array = held(cluster, "-J", "x"), held(cluster, "-J", "x"), held(cluster, "-a", "1-4")
    cluster.run("scontrol", "update", "JobName=x", "Comment=named")
    cluster.run("scontrol", "update", f"JobId={b},{array}_[2,3]", "Comment=listed")
    jobs = [a, b, *(f"{array}_{task}" for task in range(1, 5))]
    assert [cluster.show(job, "%k") for job in jobs] == \
        ["named", "listed", "(null)", "listed", "listed", "(null)"]
    assert cluster.run("scontrol", "update", f"JobId={array}_9", "Comment=x", status=1) \
        .stderr.startswith(f"{array}_9: Invalid job id specified\n")


def test_a_step_follows_its_jobs_arbitrary_list(cluster):
    steps = "srun echo all; srun -n1 echo one; srun --ntasks-per-node=2 echo two"
    assert cluster.batch("-m", "arbitrary", "-w", "node1*3", "--wrap", steps).split() == \
        ["all", "all", "all", "one", "two", "two"]


def test_a_priority_of_zero_holds_and_another_releases(cluster):
    job = cluster.submit("-b", "now+1hour", "--wrap", "true")
    cluster.run("scontrol", "update", f"job={job}", "Priority=0")
    assert cluster.show(job, "%r %Q") == "JobHeldAdmin 0"
    cluster.run("scontrol", "update", f"job={job}", "Priority=55")
    assert cluster.show(job, "%r %Q") == "BeginTime 55"
    assert cluster.show(cluster.submit("--priority=0", "--wrap", "true"), "%r") == "JobHeldUser"


@needs_root
def test_only_its_owner_or_an_admin_gets_a_script(cluster):
    script = "#!/bin/sh\n# secret\n"
    roots = cluster.submit("-H", input=script)
    own = cluster.submit("-H", "-a", "1-3", input=script, user="nobody")
    for user in "nobody", None:
        assert cluster.run("scontrol", "write", "batch_script", f"{own}_2", "-",
                           user=user).stdout == script
    result = cluster.run("scontrol", "write", "batch_script", roots, user="nobody", status=1)
    assert result.stderr.startswith("job script retrieval failed: Access/permission denied")
    assert not list(cluster.work.iterdir())


def test_wait_job_returns_when_the_job_starts_or_ends(cluster):
    for action, status in ("scancel", 1), ("scontrol release", 0):
        job = cluster.submit("-H", "--wrap", gate("go"))
        with cluster.start("scontrol", "wait_job", job) as waiter:
            try:
                cluster.run(*action.split(), job)
                assert waiter.wait(60) == status
            finally:
                waiter.kill()
