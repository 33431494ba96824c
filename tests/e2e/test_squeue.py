"""squeue. The expected tables are those of Slurm for the same jobs."""
import getpass
import re

from harness import gate, needs_root, until

USER = getpass.getuser()


def held(cluster, *options):
    return cluster.submit("-H", *options, "--wrap", "true")


def test_the_usual_tables(cluster):
    running = cluster.submit("-J", "a-rather-long-name", "-t", 90, "--wrap", gate("go"))
    waiting = held(cluster)
    cluster.await_state(running, "RUNNING")

    def table(*options):
        return re.sub(r" 0:\d\d", " 0:00", cluster.out("squeue", *options)).split("\n")

    assert table() == [
        "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)",
        f"{waiting:18}      main     wrap {USER:>8.8} PD       0:00      1 (JobHeldUser)",
        f"{running:18}      main a-rather {USER:>8.8}  R       0:00      1 node1",
    ]
    date, *rest = table("-l", "-t", "r")
    assert re.fullmatch(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d \d{4}", date)
    assert [line.split() for line in rest] == [
        "JOBID PARTITION NAME USER STATE TIME TIME_LIMI NODES NODELIST(REASON)".split(),
        f"{running} main a-rather {USER:.8} RUNNING 0:00 1:30:00 1 node1".split(),
    ]


def test_formats(cluster):
    job = held(cluster, "-J", "fmt", "--gres=gpu:2", "--mem=1536", "-t", 90)

    def show(*options, **more):
        return cluster.out("squeue", "-j", job, *options, **more).split("\n")

    assert show("-o", "%.6j|%6j|%.2j|%t|%T|%D|%C|%m|%l|%M|%N|%R|%B|%b|%S") == [
        "  NAME|NAME  |NA|ST|STATE|NODES|CPUS|MIN_MEMORY|TIME_LIMIT|TIME|NODELIST|"
        "NODELIST(REASON)|EXEC_HOST|TRES_PER_NODE|START_TIME",
        "   fmt|fmt   |fm|PD|PENDING|1|1|1.50G|1:30:00|0:00||(JobHeldUser)|n/a|gres/gpu:2|N/A",
    ]
    assert show("--noconvert", "-O", "Name:\x1f,minmemory:\x1f,Comment:\x1f,") == [
        "NAME\x1fMIN_MEMORY\x1fCOMMENT\x1f", "fmt\x1f1536M\x1f(null)\x1f"]
    assert show("-hO", "tres-alloc:,StdOut:") == [
        f"cpu=1,mem=1.50G,node=1,billing=1,gres/gpu=2{cluster.work}/slurm-{job}.out"]
    assert [line.count("|") for line in show("-o", "%all")] == [51, 51]
    assert show("-h", env={"SQUEUE_FORMAT": "%j"}) == ["fmt"]
    assert show("-hO", "State:", env={"SQUEUE_FORMAT": "%j"}) == ["PENDING"]

    unknown = cluster.run("squeue", "-hO", "NoSuch:|,Name:")
    assert unknown.stdout == "|fmt\n"
    assert unknown.stderr == "squeue: error: Invalid job format specification: NoSuch\n"


def test_a_name_cannot_forge_a_line(cluster):
    job = held(cluster, "-J", "a\n9 RUNNING\x1b[0m")
    assert cluster.show(job, "%j\t%T") == "a?9 RUNNING?[0m\tPENDING"


def test_filters_and_order(cluster):
    failed = cluster.submit("-J", "c", "--wrap", "exit 3")
    running = cluster.submit("-J", "b", "--wrap", gate("go"))
    waiting = held(cluster, "-J", "a")
    cluster.await_state(failed, "FAILED")
    cluster.await_state(running, "RUNNING")

    def names(*options, **more):
        return "".join(cluster.out("squeue", "-h", "-o", "%j", *options, **more).split())

    assert names() == names("--me", "-a", "-r", "-p", "main") == "ab"
    assert names("-t", "all") == "cab"
    assert names("-t", "all", "-S", "-j") == names("-t", "all", "--sort=i") == "cba"
    assert names("--states=PD,CF,RF,RH,RQ,SE") == "a"
    assert names(env={"SQUEUE_STATES": "f,Running"}) == "cb"
    assert names("--job", f"{waiting},{failed},999") == "a"
    assert names("-n", "B,x") == names("-w", "node1") == "b"
    assert names("-t", "S") == names("-p", "other") == names("-j", failed) == ""
    assert cluster.show(failed, "%R") == "(NonZeroExitCode)"


@needs_root
def test_users(cluster):
    held(cluster)
    theirs = cluster.submit("-H", "--wrap", "true", user="nobody")
    assert cluster.out("squeue", "-hu", "nobody", "-o", "%i %u") == f"{theirs} nobody"
    assert cluster.out("squeue", "-h", "--me", "-o", "%i", user="nobody") == str(theirs)

    unknown = cluster.run("squeue", "-hu", "no-such-user")
    assert (unknown.stdout, unknown.stderr) == ("", "squeue: error: Invalid user: no-such-user\n")


def test_steps(cluster):
    job = cluster.submit("--wrap", f"srun true; srun -J second -t5 sh -c 'echo >up; {gate('go')}'")
    cluster.await_file("up")
    assert cluster.out("squeue", "-s", "-o", "%i %j %N %l").split("\n") == [
        "STEPID NAME NODELIST TIME_LIMIT",
        f"{job}.1 second node1 5:00",
        f"{job}.batch batch node1 UNLIMITED"]
    assert cluster.out("squeue", "-h", "-s", f"{job}.1", "-o", "%i") == f"{job}.1"
    (cluster.work / "go").touch()
    until(lambda: not cluster.out("squeue", "-hs"))


def test_refusals(cluster):
    for options, message in [
        ("-j 999", "slurm_load_jobs error: Invalid job id specified"),
        ("-j x", "squeue: error: Invalid job id: x"),
        ("-t bad", "squeue: error: Invalid job state specified: bad"),
        ("-w nosuch", "squeue: error: Invalid node name nosuch"),
        ("-S ?", "squeue: error: Invalid sort specification: ?"),
        ("-o %i -O Name", "squeue: error: -O (--Format) is incompatible with -o (--format)"),
        ("12", "squeue: error: Unrecognized option: 12"),
        ("--nosuch", "squeue: unrecognized option '--nosuch'"),
        ("--yaml", "squeue: error: --yaml is not supported by this version of Berth"),
    ]:
        result = cluster.run("squeue", *options.split(), status=1)
        assert (result.stdout, result.stderr.split("\n")[0]) == ("", message)


def test_an_outage_is_reported_as_tools_expect(stopped):
    assert stopped.run("squeue", "-h", "-j", 1, status=1).stderr.startswith(
        "slurm_load_jobs error: Unable to contact slurm controller")


def test_an_arrays_waiting_tasks_share_a_line(cluster):
    array = cluster.submit("-a", "0-9%1", "--wrap", gate("go"))
    cluster.await_state(f"{array}_0", "RUNNING")

    def ids(*options, **more):
        return cluster.out("squeue", "-h", "-o", "%i", *options, **more).split()

    assert ids() == [f"{array}_[1-9%1]", f"{array}_0"]
    assert ids("-r", "-S", "i") == [f"{array}_{task}" for task in range(10)]
    assert ids("-j", f"{array}_[2-3,7],{array}_5") == [f"{array}_[2-3,5,7%1]"]
    assert cluster.show(f"{array}_4", "%i %F %K %A") == f"{array}_4 {array} 4 {array}"
    assert ids("-j", f"{array}_77") == []

    cluster.run("scontrol", "hold", f"{array}_4")
    assert sorted(ids("-t", "PD")) == [f"{array}_4", f"{array}_[1-3,5-9%1]"]
    assert ids("-t", "PD", "-S", "i", env={"SLURM_BITSTR_LEN": "7"})[1] == f"{array}_[1-3...%1]"
    cluster.run("scontrol", "hold", array)
    assert ids("-t", "PD") == [f"{array}_[1-9%1]"]
    assert sorted(ids("-t", "PD", "--array-unique")) == [f"{array}_4", f"{array}_[1-3,5-9%1]"]


def test_a_job_in_several_partitions(stopped):
    stopped.configure("NodeName=node1\nPartitionName=a Nodes=ALL Default=YES State=DOWN\n"
                      "PartitionName=b Nodes=ALL PriorityTier=5 State=DOWN")
    first, both = (stopped.submit("-p", names, "--wrap", "true") for names in ("a", "a,b"))

    def lines(*options):
        return stopped.out("squeue", "-h", "-o", "%i %P", *options).splitlines()

    assert lines("-p", "b") == [f"{both} a,b"]
    assert lines("-P", "-S", "-p") == [f"{both} b", f"{first} a", f"{both} a"]
    assert lines("-P", "-p", "b") == [f"{both} b"]


def test_it_can_repeat_itself(cluster):
    name = cluster.out("scontrol", "show", "config").split("ClusterName")[1].split()[1]
    job = held(cluster)
    with cluster.start("squeue", "-i1", "-M", "all", "-o", "%i") as squeue:
        lines = [squeue.stdout.readline() for _ in range(10)]
        squeue.kill()
    assert lines[1:5] == lines[6:] == [f"CLUSTER: {name}\n", "JOBID\n", f"{job}\n", "\n"]
    assert lines[0] != lines[5]
    assert cluster.run("squeue", "-M", "other", status=1).stderr.startswith(
        "squeue: error: No cluster 'other' known by database.\n")
