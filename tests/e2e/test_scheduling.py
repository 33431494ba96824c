"""Backfill, priority, limits, preemption and reservations, as users meet them."""
import re
import time
from datetime import datetime, timezone

import pytest

from harness import gate, needs_root, until

NODE = "SlurmdParameters=config_overrides\nNodeName=node1 CPUs=16 RealMemory=64000\n"
MAIN = "PartitionName=main Nodes=ALL Default=YES\n"


def start(cluster, conf=MAIN, gpus=8):
    cluster.up("--conf", cluster.write_conf(NODE + conf), "--simulate-gpus", gpus)
    return cluster


@pytest.fixture
def eight(stopped):
    return start(stopped)


def submit(cluster, options, ends_at="never", **more):
    return cluster.submit(*options.split(), "-o/dev/null", "--wrap",
                          "sleep 600" if ends_at == "never" else gate(ends_at), **more)


def running(cluster, options, *args, **more):
    job = submit(cluster, options, *args, **more)
    cluster.await_state(job, "RUNNING")
    return job


def waits(cluster, job, reason):
    until(lambda: cluster.show(job, "%T %r") != "PENDING None")
    assert cluster.show(job, "%T %r") == f"PENDING {reason}"
    return job


def refusal(cluster, options, **more):
    return cluster.run("sbatch", *options.split(), "--wrap=true", status=1, **more).stderr


def book(cluster, *lines):
    cluster.run("sacctmgr", "-i", input="\n".join(lines))


def scontrol(cluster, words, **options):
    return cluster.run("scontrol", *words.split(), **options)


def seconds_until(stamp):
    return datetime.fromisoformat(stamp).replace(tzinfo=timezone.utc).timestamp() - time.time()


def test_backfill_and_why(eight):
    busy = running(eight, "--gpus=6 -t 60")
    large = waits(eight, submit(eight, "--gpus=8 -t 60"), "Resources")
    short = submit(eight, "--gpus=1 -t 10")
    assert eight.show(short, "%T") == "RUNNING"  # by the time that sbatch has its answer
    waits(eight, submit(eight, "--gpus=1 -t 10:00:00"), "Priority")

    expected = eight.show(large, "%S")
    assert 3500 < seconds_until(expected) <= 3700
    assert eight.out("squeue", "--start", "-h", "-j", large).split()[5:] == [
        expected, "1", "node1", "(Resources)"]
    sheet = scontrol(eight, f"show job {large}").stdout
    assert f"StartTime={expected}" in sheet and "SchedNodeList=node1" in sheet
    why = eight.out("berth", "why", large)
    print(why)
    assert why.startswith(f"Job {large} is PENDING (Resources).")
    assert re.search(r"node1.* GPU", why) and f"It should start by {expected}" in why

    eight.run("scancel", busy, short)
    eight.await_state(large, "RUNNING")
    assert "neither" in eight.run("berth", "why", "nothing", status=1).stderr
    assert "Invalid job id" in eight.run("berth", "why", 999, status=1).stderr


def test_the_builtin_scheduler_keeps_the_order(stopped):
    start(stopped, "SchedulerType=sched/builtin\n" + MAIN)
    running(stopped, "--gpus=6 -t 60")
    submit(stopped, "--gpus=8 -t 60")
    waits(stopped, submit(stopped, "--gpus=1 -t 10"), "Priority")


def test_trials_shorter_limits_and_deadlines(eight):
    running(eight, "--gpus=6 -t 60")
    for command in ("sbatch", "--wrap=true"), ("srun", "true"), ("salloc", "true"):
        said = eight.run(command[0], "--test-only", "--gpus=4", command[1]).stderr
        match = re.fullmatch(rf"{command[0]}: Job \d+ to start at (\S+) using 1 processors on "
                             r"nodes node1 in partition main\n", said)
        assert 3500 < seconds_until(match[1]) <= 3700
    assert "allocation failure" in refusal(eight, "--test-only --gpus=9")
    assert len(eight.out("squeue", "-h").split("\n")) == 1

    submit(eight, "--gpus=8 -t 60")
    flexible = running(eight, "--gpus=1 -t 600 --time-min=10")
    assert eight.show(flexible, "%l") in ("58:00", "59:00", "1:00:00")
    assert "TimeMin=00:10:00" in scontrol(eight, f"show job {flexible}").stdout
    assert "--time-min" in refusal(eight, "-t 5 --time-min=10")

    late = submit(eight, "--gpus=8 -t 1 --deadline=now+1hour")
    scontrol(eight, f"update job {late} Deadline=now+61")
    until(lambda: eight.show(late, "%t %T") == "DL DEADLINE")
    assert eight.out("sacct", "-nXP", "-s", "DL", "-S", "now-1hour", "-E", "now", "-o", "jobid") \
        == str(late)


@needs_root
def test_with_no_configuration_a_sweep_does_not_bury_a_single_job(cluster):
    first = running(cluster, "--gpus=2", "go")
    submit(cluster, "--gpus=2 --array=1-1000")
    single = submit(cluster, "--gpus=2", user="nobody")
    assert cluster.out("sprio", "-h", "-S", "-Y", "-o", "%i %u").split("\n")[0] == \
        f"{single} nobody"
    shares = dict(line.split("|") for line in cluster.out(
        "sshare", "-anPU", "-o", "user,fairshare").split("\n"))
    assert float(shares["nobody"]) > float(shares["root"])
    (cluster.work / "go").touch()
    cluster.await_state(first, "COMPLETED")
    cluster.await_state(single, "RUNNING")


def test_factors(stopped):
    start(stopped, "PriorityWeightQOS=2000\nPriorityWeightPartition=10\n"
          "PriorityWeightTRES=gres/gpu=500\n" + MAIN +
          "PartitionName=dear Nodes=ALL PriorityJobFactor=2 TRESBillingWeights=CPU=1,Mem=0.25G,"
          "GRES/gpu=10")
    book(stopped, "add qos high priority=7", "add account a fairshare=3", "add account b",
         "add user root account=a,b")
    dear = running(stopped, "-p dear --gpus=8 --mem=8G")
    assert "billing=83," in stopped.out("squeue", "-hj", dear, "-O", "tres-alloc:99")
    plain = submit(stopped, "--gpus=4 --nice=5")
    high = submit(stopped, "--gpus=8 --qos=HIGH -p dear")
    assert stopped.out("sprio").split("\n") == [
        "          JOBID PARTITION   PRIORITY       SITE  PARTITION        QOS"
        "                 TRES",
        f"{plain:15} main             250          0          5          0         gres/gpu=250",
        f"{high:15} dear            2510          0         10       2000         gres/gpu=500"]
    assert stopped.out("sprio", "-hw").split() == ["Weights", "1", "10", "2000", "gres/gpu=500"]
    assert stopped.out("sprio", "-hj", plain, "-o", "%p %t %N") == "0.5000000 gres/gpu=0.50 5"
    assert "Priority=2510 " in scontrol(stopped, f"show job {high}").stdout
    assert stopped.out("sshare", "-nP", "-o", "account,user,rawshares,normshares").split("\n") == [
        "root|||0.000000", " a||3|0.750000", "  a|root|1|1.000000", " b||1|0.250000",
        "  b|root|1|1.000000"]

    def usage():
        return int(stopped.out("sshare", "-nPU", "-A", "a", "-o", "rawusage"))

    until(usage)
    stopped.run("scancel", plain, high, dear)
    stopped.await_state(dear, "CANCELLED")
    book(stopped, "modify account a set RawUsage=0")
    assert usage() == 0


@needs_root
def test_with_no_configuration_an_account_is_still_only_for_its_members(cluster):
    book(cluster, "add account lab")
    assert "you are not in 'lab'" in refusal(cluster, "-A lab", user="nobody")
    job = submit(cluster, "-H -A label", user="nobody")
    said = cluster.run("scontrol", "update", f"JobId={job}", "Account=lab", user="nobody", status=1)
    assert "you are not in 'lab'" in said.stderr and cluster.show(job, "%a") == "label"
    book(cluster, "add user nobody account=lab")
    assert cluster.show(submit(cluster, "-H -A lab", user="nobody"), "%a") == "lab"


def test_limits(stopped):
    start(stopped, "AccountingStorageEnforce=safe,qos\n" + MAIN)
    kind = stopped.out("sinfo", "-ho", "%G").split(":")[1]
    book(stopped, "add qos small MaxTRES=gres/gpu=1 flags=DenyOnLimit", "add qos other",
         "add account lab GrpTRES=gres/gpu=3", "add user root account=lab qos+=small")
    running(stopped, "--gpus=2 -t 60")
    assert stopped.out("squeue", "-h", "-q", "normal", "-o", "%a %q") == "lab normal"
    second = waits(stopped, submit(stopped, "--gpus=2 -t 60"), "AssocGrpGRES")
    why = stopped.out("berth", "why", second)
    assert all(word in why for word in ("GrpTRES", "lab", "3", "2")), why
    book(stopped, "modify account lab set GrpTRES=gres/gpu=-1")
    stopped.await_state(second, "RUNNING")

    assert "Invalid account" in refusal(stopped, "-A other")
    assert "Invalid qos" in refusal(stopped, "--qos=other")
    assert "MaxTRES" in refusal(stopped, "--qos=small --gpus=2")
    for change, undo, options, reason in [
        (f"qos normal set MaxTRESPerUser=gres/gpu:{kind}=4", f"MaxTRESPerUser=gres/gpu:{kind}=-1",
         "--gpus=1", "QOSMaxGRESPerUser"),
        ("user root set MaxJobs=2", "MaxJobs=-1", "", "AssocMaxJobsLimit"),
        ("qos normal set MaxWall=30", "MaxWall=-1", "-t 60", "QOSMaxWallDurationPerJobLimit"),
        ("account lab set GrpTRESMins=gres/gpu=300", "GrpTRESMins=gres/gpu=-1", "--gpus=2 -t 60",
         "AssocGrpGRESMinutes"),
    ]:
        book(stopped, f"modify {change}")
        stopped.run("scancel", waits(stopped, submit(stopped, options), reason))
        book(stopped, f"modify {change.partition(' set')[0]} set {undo}")
    book(stopped, "modify user root set MaxSubmitJobs=2")
    assert "MaxSubmitJobs" in refusal(stopped, "")


def test_partitions_choose_accounts_and_qos(stopped):
    start(stopped, "AccountingStorageEnforce=limits\n" + MAIN +
          "PartitionName=own Nodes=ALL AllowAccounts=Science DenyQos=low QOS=one GraceTime=10")
    book(stopped, "add qos low", "add qos one MaxJobs=1", "add account science,arts",
         "add account physics parent=science", "add user root account=arts,physics")
    sheet = scontrol(stopped, "show partition own").stdout
    assert all(word in sheet for word in ("AllowAccounts=science DenyQos=low", "QoS=one",
                                          "GraceTime=10"))
    assert "AllowAccounts" in refusal(stopped, "-p own")
    assert "DenyQos" in refusal(stopped, "-p own -A physics -q low")
    running(stopped, "-p own -A physics")
    job = waits(stopped, submit(stopped, "-p own -A physics"), "QOSMaxJobsPerUserLimit")
    scontrol(stopped, f"update job {job} Partition=main Account=arts QOS=low")
    stopped.await_state(job, "RUNNING")
    assert stopped.show(job, "%a %q") == "arts low"


def test_a_higher_tier_requeues_the_fewest(stopped):
    start(stopped, "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n" + MAIN +
          "PartitionName=urgent Nodes=ALL PriorityTier=2")
    small = [running(stopped, "--gpus=2") for _ in range(2)]
    big = running(stopped, "--gpus=4")
    until(lambda: stopped.out("sacct", "-nj", f"{big}.batch"))
    urgent = running(stopped, "-p urgent --gpus=4")
    assert [stopped.show(job, "%T") for job in (*small, big)] == ["RUNNING", "RUNNING", "PENDING"]
    stopped.run("scancel", urgent)
    stopped.await_state(big, "RUNNING")
    assert stopped.out("sacct", "-nXPD", "-j", big, "-o", "state").split() == [
        "PREEMPTED", "RUNNING"]
    assert stopped.out("sinfo", "-hp", "main", "-o", "%M") == "REQUEUE"


def test_a_qos_cancels_after_the_grace_time(stopped):
    start(stopped, "KillWait=0\nPreemptType=preempt/qos\nPreemptMode=CANCEL\n" + MAIN)
    book(stopped, "add qos high preempt=normal", "modify qos normal set GraceTime=1")
    victim = stopped.submit("--gpus=8", "--wrap", "trap '' TERM; echo >ready; " + gate("never"))
    stopped.await_file("ready")
    began = time.monotonic()
    running(stopped, "--gpus=1 -q high")
    assert time.monotonic() - began >= 1
    assert stopped.show(victim, "%t %T") == "PR PREEMPTED"


def test_a_maintenance_window(eight):
    assert scontrol(eight, "create reservation StartTime=now+1hour Duration=30 Users=root "
                    "Flags=MAINT Nodes=ALL").stdout == "Reservation created: root_1\n"
    running(eight, "-t 30")
    long = submit(eight, "-t 120")
    assert "Reserved for maintenance" in eight.show(long, "%r")
    assert 5300 < seconds_until(eight.show(long, "%S")) <= 5400
    assert "root_1, for maintenance" in eight.out("berth", "why", "node1")
    assert "nodes are busy" in scontrol(eight, "update res=root_1 start=now", status=1).stderr
    eight.run("scancel", "-t", "R")
    until(lambda: eight.node_state("node1") == "idle")
    scontrol(eight, "update ReservationName=root_1 StartTime=now Duration+=15")
    assert eight.node_state("node1") == "maint"
    assert re.fullmatch(r"RESV_NAME     STATE           START_TIME             END_TIME     "
                        r"DURATION  NODELIST\nroot_1       ACTIVE  \S+  \S+     00:45:00  node1",
                        eight.out("sinfo", "-T"))
    scontrol(eight, "delete ReservationName=root_1")
    eight.await_state(long, "RUNNING")
    assert scontrol(eight, "show res").stdout == "No reservations in the system\n"


@needs_root
def test_a_reservation_is_for_its_users(eight):
    create = "create reservation=course StartTime=now Duration=60 NodeCnt=1 Users=nobody"
    scontrol(eight, create, user="nobody", status=1)
    for words, message in [(" CoreCnt=2", "whole nodes"), (" Flags=FLEX", "FLEX is not supported"),
                           (" Users=no-such", "Invalid user"), (" Duration=x", "Invalid Duration")]:
        assert message in scontrol(eight, create + words, status=1).stderr
    scontrol(eight, create + " Flags=DAILY")
    eight.crash("controller")
    eight.up()
    assert eight.out("sinfo", "-ht", "resv", "-o", "%t %T") == "resv reserved"
    sheet = scontrol(eight, "-o show reservation course").stdout
    assert all(word in sheet for word in ("Duration=01:00:00 Nodes=node1 NodeCnt=1", "Flags=DAILY",
                                          "Users=nobody", "State=ACTIVE"))
    assert "Access denied" in refusal(eight, "--reservation=course", user="daemon")
    assert eight.out("srun", "--reservation=course", "printenv", "SLURM_JOB_RESERVATION",
                     user="nobody") == "course"
    outside = submit(eight, "-t 10", user="daemon")
    assert eight.show(outside, "%T") == "PENDING"
    scontrol(eight, "update reservation=course Users+=daemon")
    scontrol(eight, f"update job {outside} Reservation=course", user="daemon")
    eight.await_state(outside, "RUNNING")
    assert "in use" in scontrol(eight, "delete reservation course", status=1).stderr


@needs_root
def test_private_data(stopped):
    start(stopped, "PrivateData=jobs,users,usage,reservations\nPriorityWeightAge=1\n"
          "AccountingStorageEnforce=associations,limits\n" + MAIN)
    book(stopped, "add account a,b", "add user nobody account=a", "add user daemon account=b")
    scontrol(stopped, "create res=r StartTime=now+9days Duration=1 Nodes=ALL Users=daemon")
    theirs = running(stopped, "-t 5", user="daemon")
    own = running(stopped, "-t 5", user="nobody")
    assert "in no account" in refusal(stopped, "", user="bin")
    for words, seen in [("squeue -ho %i", [str(own)]), ("sacct -anXo jobid", [str(own)]),
                        ("sacctmgr -n show user format=user", ["nobody"]),
                        ("sshare -anU -o user", ["nobody"]),
                        ("sreport -n user top end=now format=login", ["nobody"]),
                        ("sinfo -T", "No reservations in the system".split())]:
        assert stopped.out(*words.split(), user="nobody").split() == seen
    stopped.run("berth", "why", theirs, user="nobody", status=1)

    def reported(user):
        return sorted(stopped.out(*"sreport -n user top end=now format=login".split(),
                                  user=user).split())

    conf = stopped.work.parent / "etc/slurm.conf"
    conf.write_text(conf.read_text().replace("jobs,users,usage", "usage"))
    scontrol(stopped, "reconfigure")
    assert reported("nobody") == ["nobody"] and reported("root") == ["daemon", "nobody"]
    assert len(stopped.out("sacct", "-anX", user="nobody").split("\n")) == 2

    book(stopped, "modify user daemon set MaxJobs=1")
    limited = stopped.submit("-t5", "--wrap", "true", user="daemon")
    assert "MaxJobs=1" in stopped.out("berth", "why", limited, user="daemon")
    assert "which one is private" in stopped.out("berth", "why", limited, user="nobody")
    long = stopped.submit("-t10-0", "--wrap", "true", user="nobody")
    assert "reserved for others (private)" in stopped.out("berth", "why", long, user="nobody")


def test_why_a_node_lacks_a_gpu(cluster):
    scontrol(cluster, "update NodeName=node1 Gpu=1 State=DRAIN Reason=hot")
    scontrol(cluster, "update NodeName=node1 State=DRAIN Reason=fans")
    why = cluster.out("berth", "why", "node1")
    print(why)
    assert why.startswith("Node node1 is drained.") and "fans" in why and "State=RESUME" in why
    assert re.search(r"GPU 1.* is not available: .*hot", why) and "0 of its 1 usable GPU." in why


def test_why_says_that_there_is_no_fence(stopped):
    stopped.up("--conf", stopped.write_conf(NODE, cgroup="ConstrainDevices=no"),
               "--simulate-gpus", 1)
    for subject in "node1", running(stopped, "--gpus=1"):
        assert "There is no fence on node1" in stopped.out("berth", "why", subject)


def test_reports(eight):
    book(eight, "add account science", "add account physics,chem parent=science",
         "add user root account=physics,chem")
    job = running(eight, "-A physics --gpus=6")
    eight.run("srun", "-A", "chem", "--gpus=2", "sleep", "0.6")
    scontrol(eight, f"requeuehold {job}")  # all of its use is now an earlier attempt's
    eight.await_state(job, "PENDING")

    def report(words):
        text = eight.out("sreport", "-nP", "-T", "gres/gpu", "-t", "seconds", *words.split(),
                         "start=now-1hour", "end=now")
        return [line.split("|")[1:] for line in text.split("\n")]

    lines = report("cluster AccountUtilizationByUser tree")
    assert [line[:2] for line in lines] == [
        ["root", ""], [" science", ""], ["  chem", ""], ["   chem", "root"], ["  physics", ""],
        ["   physics", "root"]]
    total, _, chem, _, physics, _ = (int(line[-1]) for line in lines)
    assert 1 <= chem < physics and abs(total - chem - physics) <= 1
    assert [line[2] for line in report("cluster UserUtilizationByAccount")] == ["physics", "chem"]
    assert report("user top group") == [["root", "root", "chem, physics", "gres/gpu", str(total)]]
    assert report("user top accounts=chem")[0][-1] == str(chem)
    [[_, allocated, _, _, idle, _, reported]] = report("cluster utilization")
    assert int(allocated) == total and abs(int(reported) - 8 * 3600) <= 8
    assert abs(int(idle) + total - int(reported)) <= 1
    yesterday = eight.out("sreport", "-t", "hours", "user", "top").split("\n")
    assert yesterday[1].endswith("T23:59:59 (86400 secs)")
    assert yesterday[2] == "Usage reported in CPU Hours" and len(yesterday) == 6
    assert "Not valid report" in eight.run("sreport", "job", "sizes", status=1).stderr
