"""sacct. The expected tables are those of Slurm for the same jobs."""
import os
import re

from harness import gate, needs_root, until


def rows(cluster, fields, *options, **more):
    return cluster.out("sacct", "-nP", "-o", fields, *options, **more).splitlines()


def test_steps_and_exit_codes(cluster):
    job = cluster.submit("-J", "acct", "--gres=gpu:1", "--mem=1G",
                         "--wrap", "srun true; srun sh -c 'exit 3'; exit 4")
    cluster.await_state(job, "FAILED")
    assert cluster.out("sacct").split("\n") == [
        "JobID           JobName  Partition    Account  AllocCPUS      State ExitCode ",
        "------------ ---------- ---------- ---------- ---------- ---------- -------- ",
        f"{job:<12}       acct       main                     1     FAILED      4:0 ",
        f"{f'{job}.batch':12}      batch                                1     FAILED      4:0 ",
        f"{f'{job}.0':12}       true                                1  COMPLETED      0:0 ",
        f"{f'{job}.1':12}         sh                                1     FAILED      3:0 ",
    ]
    assert rows(cluster, "JobID", "-j", f"{job}.1", "-j", f"999,{job}.batch") == [
        f"{job}.batch", f"{job}.1"]
    assert rows(cluster, "AllocTRES,ReqTRES,DerivedExitCode,NodeList,WorkDir", "-X") == [
        "billing=1,cpu=1,gres/gpu:simulated=1,gres/gpu=1,mem=1G,node=1|"
        f"billing=1,cpu=1,gres/gpu=1,mem=1G,node=1|3:0|node1|{cluster.work}"]

    whole, batch, *_ = rows(cluster, "UID,NTasks,MaxRSS,TotalCPU", "--noconvert")
    assert re.fullmatch(rf"{os.getuid()}\|\|\|\d\d:\d\d\.\d{{3}}", whole)
    assert re.fullmatch(r"\|1\|\d+\|[\d:.]+", batch)


def test_formats(cluster):
    job = cluster.submit("-J", "a-rather-long-name", "-t", 5, "--mem=1500", "--wrap", "kill -9 $$")
    cluster.await_state(job, "FAILED")

    def table(*options, **more):
        return cluster.out("sacct", "-X", *options, **more).split("\n")

    assert table("-o", "JobName,State%12,ExitCode", "-o", "time%-10") == [
        "   JobName        State ExitCode Timelimit  ",
        "---------- ------------ -------- ---------- ",
        "a-rather-+       FAILED      0:9 00:05:00   "]
    assert table("-np", "--job", job, "--format=jobidraw,state") == [f"{job}|FAILED|"]
    assert table("-bP", "--delimiter", "\x1f") == [
        "JobID\x1fState\x1fExitCode", f"{job}\x1fFAILED\x1f0:9"]
    assert table("-nP", "--units", "G", env={"SACCT_FORMAT": "ReqMem"}) == ["1.46G"]

    fields = cluster.out("sacct", "-e").split()
    assert table("-P", "-o", ",".join(fields))[0].split("|") == fields


def test_jobs_that_never_ran(cluster):
    job = cluster.submit("-H", "--wrap", "true")
    fields = "State,Reason,Start,Elapsed,NodeList,AllocTRES,Timelimit"
    assert rows(cluster, fields) == []
    assert rows(cluster, fields, "-j", job) == [
        "PENDING|JobHeldUser|Unknown|00:00:00|None assigned||Partition_Limit"]
    cluster.run("scancel", job)
    assert rows(cluster, "State,Start", "-j", job) == [f"CANCELLED by {os.getuid()}|None"]


def test_only_the_steps_of_a_cancelled_job_show_the_signal(cluster):
    job = cluster.submit("--wrap", "echo >up; exec sleep 600")
    cluster.await_file("up")
    cluster.run("scancel", job)
    cluster.await_state(job, "CANCELLED")
    assert rows(cluster, "State,ExitCode", "-j", job) == [
        f"CANCELLED by {os.getuid()}|0:0", "CANCELLED|0:15"]


def test_a_failure_to_start_is_explained(cluster):
    job = cluster.submit("-o", "/dev/null/out", "--wrap", "true")
    cluster.await_state(job, "FAILED")
    assert "/dev/null/out" in rows(cluster, "Failure", "-X")[0]


def test_filters(cluster):
    cluster.await_state(cluster.submit("-J", "a", "--wrap", "false"), "FAILED")
    cluster.await_state(cluster.submit("-J", "b", "--wrap", gate("go")), "RUNNING")

    def names(*options):
        return "".join(rows(cluster, "JobName", "-X", *options))

    hour = ("-S", "now-1hour", "-E", "now")
    assert names(*hour) == names(*hour, "-r", "main") == names(*hour, "-s", "R") == "ab"
    assert names(*hour, "--name", "a,x") == names(*hour, "-s", "failed,TO") == "a"
    assert names("-s", "RUNNING") == "b"
    assert names("-s", "F") == names("-r", "other") == names("-S", "now-2days", "-E", "now-1day") \
        == ""


@needs_root
def test_users_see_their_own_jobs_by_default(cluster):
    mine = cluster.submit("--wrap", "true")
    cluster.submit("--wrap", "true", user="nobody")

    def users(*options, user=None):
        return rows(cluster, "User", "-X", "-S", "now-1hour", *options, user=user)

    assert users() == users("-a", user="nobody") == ["root", "nobody"]
    assert users(user="nobody") == users("-u", "nobody") == ["nobody"]
    assert users("-j", mine, user="nobody") == ["root"]


def test_refusals(stopped):
    for options, message in [
        ("", "Unable to contact slurm controller"),
        ("-o NoSuch", 'Invalid field requested: "NoSuch"'),
        ("-j x", "Bad job/step specified: x"),
        ("-s bad", "unrecognized job state value 'bad'"),
        ("-u no-such-user", "Invalid user id: no-such-user"),
        ("-S soon", "Invalid time specification: soon"),
        ("-S 2020-01-02 -E 2020-01-01",
         "Start time (2020-01-02T00:00:00) requested is after end time (2020-01-01T00:00:00)."),
        ("--units x", "Invalid unit type 'x'"),
        ("-c", "--completion is not supported by this version of Berth"),
    ]:
        result = stopped.run("sacct", *options.split(), status=1)
        assert result.stderr.startswith(f"sacct: error: {message}") and not result.stdout


def test_arrays(cluster):
    array = cluster.submit("-a", "1-4%1", "--wrap", f"[ $SLURM_ARRAY_TASK_ID = 1 ] || {gate('go')}")
    cluster.await_state(f"{array}_2", "RUNNING")

    def ids(*options):
        return [id.removeprefix(f"{array}_") for id in rows(cluster, "JobID", *options)]

    assert ids("-j", array) == ["1", "1.batch", "2", "2.batch", "[3-4%1]"]
    assert ids("-X", "--array", "-j", array) == ["1", "2", "3", "4"]
    assert ids("-j", f"{array}_2.batch,{array}_4") == ["2.batch", "4"]
    assert ids("-X", "-j", *rows(cluster, "JobIDRaw", "-X", "-j", f"{array}_1")) == ["1"]


def test_a_requeued_job_never_looks_finished(cluster):
    job = cluster.submit("--wrap", f"""
        [ -e up ] && exit
        trap '{gate("go")}; exit 1' TERM; echo >up; while :; do sleep 0.02; done""")
    cluster.await_file("up")
    cluster.run("scontrol", "requeuehold", job)
    assert rows(cluster, "State", "-X", "-j", job) == ["REQUEUED"]
    (cluster.work / "go").touch()
    cluster.await_state(job, "PENDING")
    assert rows(cluster, "JobID,State") == [f"{job}|PENDING"]
    cluster.run("scontrol", "release", job)
    cluster.await_state(job, "COMPLETED")

    latest = [f"{job}|COMPLETED|1|node1", f"{job}.batch|COMPLETED||node1"]
    earlier = [f"{job}|REQUEUED|0|node1", f"{job}.batch|CANCELLED||node1"]
    fields = "JobID,State,Restarts,NodeList"
    assert rows(cluster, fields) == latest
    assert rows(cluster, fields, "-D") == earlier + latest
    assert rows(cluster, fields, "-s", "RQ", "-j", job) == earlier


def test_a_suspended_job(cluster):
    job = cluster.submit("--wrap", gate("go"))
    cluster.await_state(job, "RUNNING")
    cluster.run("scontrol", "suspend", job)
    elapsed = rows(cluster, "ElapsedRaw")
    until(lambda: rows(cluster, "Suspended", "-X") >= ["00:00:01"])
    assert rows(cluster, "ElapsedRaw") == elapsed
    assert rows(cluster, "State", "-s", "S") == ["SUSPENDED", "SUSPENDED"]
    assert cluster.out("squeue", "-h", "-o", "%t") == "S"
    assert f" SecsPreSuspend={elapsed[0]} " in cluster.out("scontrol", "show", "job", job)
    cluster.run("scontrol", "resume", job)


def test_times_can_be_cut_to_the_window(cluster):
    cluster.await_state(cluster.submit("--wrap", gate("go")), "RUNNING")
    window = ("-S", "2099-01-01T10:00", "-E", "2099-01-01T10:30")
    assert rows(cluster, "Start,End,Elapsed", "-T", *window) == 2 * [
        "2099-01-01T10:00:00|2099-01-01T10:30:00|00:30:00"]
    assert rows(cluster, "End", *window) == 2 * ["Unknown"]


def test_more_filters(cluster):
    cluster.await_state(cluster.submit("-J", "a", "-t", 5, "--wrap", "true"), "COMPLETED")
    cluster.await_state(cluster.submit("-J", "b", "-t", 30, "-A", "lab", "--qos=high", "--wckey=k",
                                       "--wrap", "true"), "COMPLETED")
    held = cluster.submit("-J", "c", "-H", "--wrap", "true")

    def names(*options):
        return "".join(rows(cluster, "JobName", "-X", "-j", f"1,2,{held}", *options))

    assert names("-g", os.getgid()) == names("-M", "all") == "abc"
    assert names("-N", "node[1-2]") == names("-i", "1-2") == names("-k", 1, "-K", 30) == "ab"
    assert names("--name", "A") == names("-k", 5) == "a"
    assert names("-A", "LAB") == names("-q", "high") == names("-W", "k") == "b"
    assert names("-R", "JobHeldUser") == "c"
    assert names("-g", 54321) == names("-M", "other") == names("-I", "1K") == names("-C", "x") == ""
