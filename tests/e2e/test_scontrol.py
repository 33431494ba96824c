"""scontrol. The expected words are those of Slurm for the same jobs and nodes."""
import re

from harness import gate, needs_root, until
from nvidia import gpu, uuid, write_scene


def record(cluster, *args):
    """The Key=value words of one record."""
    line, = cluster.out("scontrol", "-o", *args).split("\n")
    return dict(word.split("=", 1) for word in line.split() if "=" in word)


def test_show_a_running_job(cluster):
    first = cluster.submit("--gres=gpu:1", "-J", "show", "-t", 5, "-o", "log-%j", "--mem=100",
                           "--wrap", gate("go"))
    cluster.await_state(first, "RUNNING")
    text = cluster.run("scontrol", "show", "job", first).stdout
    assert text.startswith(f"JobId={first} JobName=show\n   UserId=")
    assert text.endswith("\n   TresPerNode=gres/gpu:1\n   \n\n")
    assert record(cluster, "show", "job", first).items() >= {
        "JobState": "RUNNING", "Reason": "None", "ExitCode": "0:0", "TimeLimit": "00:05:00",
        "Partition": "main", "NodeList": "node1", "BatchHost": "node1", "NumCPUs": "1",
        "ReqTRES": "cpu=1,mem=100M,node=1,billing=1,gres/gpu=1",
        "AllocTRES": "cpu=1,mem=100M,node=1,billing=1,gres/gpu=1,gres/gpu:simulated=1",
        "MinMemoryNode": "100M", "WorkDir": str(cluster.work),
        "StdOut": f"{cluster.work}/log-{first}"}.items()
    assert "GRES=" not in text
    assert re.search(r"\n   JOB_GRES=gpu:simulated:1\n"
                     r"     Nodes=node1 CPU_IDs=\d+ Mem=100 GRES=gpu:simulated:1\(IDX:0\)\n",
                     cluster.out("scontrol", "show", "jobid", "-dd", first))


def test_show_jobs_that_do_not_run(cluster):
    assert cluster.out("scontrol", "show", "job") == "No jobs in the system"
    waiting = cluster.submit("-H", "--gpus=2", "--mem-per-cpu=1G", "--wrap", "true")
    assert record(cluster, "SHO", f"j={waiting}").items() >= {
        "Priority": "0", "Reason": "JobHeldUser", "StartTime": "Unknown", "NodeList": "",
        "TimeLimit": "UNLIMITED", "AllocTRES": "(null)", "MinMemoryCPU": "1G",
        "TresPerJob": "gres/gpu:2"}.items()

    failed = cluster.submit("-o", "/dev/null/out", "--wrap", "true")
    cluster.await_state(failed, "FAILED")
    text = cluster.out("scontrol", "show", "job", failed)
    assert re.search(r"\n   Failure=.*/dev/null/out", text)
    assert len(cluster.out("scontrol", "-o", "show", "jobs").split("\n")) == 2


def test_show_node_and_partition(cluster):
    cpus = cluster.out("sinfo", "-ho", "%c")
    cluster.await_state(cluster.submit("-c", cpus, "--gpus=1", "--wrap", gate("go")), "RUNNING")
    gpus = "gres/gpu=2,gres/gpu:simulated=2"

    node = record(cluster, "-d", "show", "node", "node1")
    assert node.items() >= {
        "NodeName": "node1", "State": "ALLOCATED", "CPUAlloc": cpus, "Partitions": "main",
        "Gres": "gpu:simulated:2", "GresUsed": "gpu:simulated:1(IDX:0)",
        "AllocTRES": f"cpu={cpus},gres/gpu=1,gres/gpu:simulated=1"}.items()
    assert re.fullmatch(rf"cpu={cpus},mem=[\d.]+[MGT],billing={cpus},{gpus}", node["CfgTRES"])
    assert (node["Fence"] == "none") == ("FenceProblem" in node)

    partition = record(cluster, "show", "part")
    assert partition.items() >= {"PartitionName": "main", "Default": "YES", "Nodes": "node1",
                                 "TotalCPUs": cpus, "TotalNodes": "1"}.items()
    assert partition["TRES"].endswith(f",node=1,billing={cpus},{gpus}") and all(partition.values())

    assert cluster.out("scontrol", "show", "node", "x", status=1) == "Node x not found"
    assert cluster.out("scontrol", "show", "part", "x", status=1) == "Partition x not found"


def test_show_a_gpu_that_no_job_can_have(stopped):
    stopped.env.update(write_scene(stopped.work / "scene", gpu(7, fail="nvmlDeviceGetName:16")))
    stopped.up()
    text = stopped.out("scontrol", "show", "node")
    assert "\n   Gres=gpu:0\n" in text
    assert re.search(rf"\n   GPUIndex=0 GPUBusId=0000:08:00.0 GPUUUID={uuid(7)} "
                     r"GPUProblem=.*GPU requires reset", text)


def test_show_a_node_whose_agent_is_away(cluster):
    cluster.crash("agent")
    until(lambda: record(cluster, "show", "node")["State"] == "IDLE+NOT_RESPONDING")
    assert re.search(r"\n   Reason=.+ \[root@[\dT:-]+\]\n", cluster.out("scontrol", "show", "node"))


def test_reconfigure_and_show_config(stopped):
    conf = stopped.work / "slurm.conf"
    conf.write_text("KillWait=7\n")
    stopped.up("--conf", conf)
    text = stopped.out("scontrol", "show", "config")
    assert text.startswith("Configuration data as of ") and text.endswith(" is UP")
    assert "\nKillWait                = 7 sec\n" in text

    conf.write_text("KillWait=8\nNodeName=other Gres=fpga:1\n")
    assert f"scontrol: warning: {conf}:2: " in stopped.run("scontrol", "reconf").stderr
    conf.write_text("KillWait=soon\n")
    errors = stopped.run("scontrol", "reconfigure", status=1).stderr
    assert f"{conf}:1: " in errors and "\nNothing was changed" in errors
    assert "\nKillWait                = 8 sec\n" in stopped.out("scontrol", "show", "config")
    conf.write_text("")


def test_drain_one_gpu(cluster):
    cluster.run("scontrol", "update", "node=node1", "GPU=0", "s=drain", 'r="runs hot"')
    assert "GPUProblem=drained by an admin: runs hot\n" in cluster.out("scontrol", "show", "node")
    assert cluster.out("sinfo", "-ho", "%t %G") == "idle gpu:simulated:1"
    assert cluster.out("sinfo", "-Rho", "%N %t %E") == \
        "node1 idle 1 of 2 GPUs is out: drained by an admin: runs hot"
    cluster.run("scontrol", "update", "NodeName=node[1]", "Gpu=0", "State=RESUME")
    assert cluster.out("sinfo", "-ho", "%G") == "gpu:simulated:2"
    assert cluster.out("sinfo", "-Rh") == ""


def test_hold_and_release(cluster):
    first = cluster.submit("--gpus=2", "--wrap", gate("go"))
    a, b = (cluster.submit("--gpus=1", "--wrap", "true") for _ in range(2))
    cluster.run("scontrol", "hold", a)
    cluster.run("scontrol", "uhold", f"jobid={b}")
    (cluster.work / "go").touch()
    cluster.await_state(first, "COMPLETED")
    assert cluster.show(f"{a},{b}", "%t %r").split("\n") == ["PD JobHeldAdmin", "PD JobHeldUser"]

    errors = cluster.run("scontrol", "rel", f"999,{a}", first, b, status=1).stderr.split("\n")
    assert "Invalid job id specified for job 999" in errors
    assert f"Job has already finished for job {first}" in errors
    cluster.await_state(a, "COMPLETED")
    cluster.await_state(b, "COMPLETED")


@needs_root
def test_another_user_cannot_release_a_job(cluster):
    job = cluster.submit("-H", "--wrap", "true")
    assert cluster.run("scontrol", "release", job, user="nobody", status=1).stderr.startswith(
        f"Invalid user id for job {job}\n")
    assert cluster.show(job, "%r") == "JobHeldUser"


def test_ping(cluster):
    assert re.fullmatch(r"Slurmctld\(primary\) at \S+ is UP", cluster.out("scontrol", "ping"))
    cluster.down()
    assert cluster.out("scontrol", "ping", status=1).endswith(" is DOWN")


def test_words_that_need_no_cluster(stopped):
    assert stopped.out("scontrol", "version") == "slurm 24.11.0"
    assert stopped.out("scontrol", "show", "hostname", "b,a") == "b\na"
    assert stopped.out("scontrol", "show", "hostnames", env={"SLURM_JOB_NODELIST": "n1"}) == "n1"
    assert stopped.out("scontrol", "show", "hostnames", "n[09-10],x") == "n09\nn10\nx"
    assert stopped.out("scontrol", "show", "hostlist", "b,a2,a1,a3") == "b,a[2,1,3]"
    (stopped.work / "hosts").write_text("b\na2\na1\n")
    assert stopped.out("scontrol", "show", "hostlistsorted", stopped.work / "hosts") == "a[1-2],b"


def test_commands_can_come_from_standard_input(cluster):
    job = cluster.submit("-H", "--wrap", "true")
    lines = f"update job {job} Comment='a b'\n\nnosuch\nshow job\nshow job\nquit\nrelease {job}\n"
    result = cluster.run("scontrol", input=lines, status=1)
    assert result.stdout.count("Comment=a b") == 2 and result.stderr == "invalid keyword: nosuch\n"
    assert cluster.show(job, "%r") == "JobHeldUser"


def test_refusals(cluster):
    for words, message in [
        ("show job 999", "slurm_load_jobs error: Invalid job id specified"),
        ("show job x", "scontrol_print_job error: Invalid job id specified"),
        ("sh job", "invalid keyword: sh"),
        ("show x", "invalid entity:x for keyword:show "),
        ("relase 1", "invalid keyword: relase\nDid you mean release?\n"),
        ("show ndoes=n1", "invalid entity:ndoes=n1 for keyword:show \nDid you mean nodes?\n"),
        ("hold", "too few arguments for keyword:hold"),
        ("hold x", "Invalid job id specified for job x"),
        ("show job 1 2", "too many arguments for keyword:show"),
        ("takeo", "scontrol: error: 'takeover' is not supported by this version of Berth"),
        ("show lic", "scontrol: error: 'show licenses' is not supported by this version of Berth"),
        ("show hostnames n[1-", "scontrol: error: "),
        ("update", "too few arguments for update keyword"),
        ("update x=1", "No valid entity in update command"),
        ("update job=1", "No changes specified"),
        ("update step=1.0", "scontrol: error: 'update StepId' is not supported"),
        ("update node=node1", "No changes specified"),
        ("update node=node1 x", "scontrol: error: Invalid input: x  Request aborted"),
        ("update node=node1 Comment=x", "Update of this parameter is not supported: Comment=x"),
        ("update node=node1 state=future", "Invalid input: state=future"),
        ("update node=node1 state=fail", "You must specify a reason when DOWNING or DRAINING"),
        ("update node=node1 weight=x", "scontrol: error: Weight value (x) is not a valid number"),
        ("update node=node1 gres=gpu::1", "Invalid input: Gres=gpu::1"),
        ("update node=node1 gpu=7 state=resume", "slurm_update error: Invalid GPU specified"),
        ("update node=x state=resume", "slurm_update error: Invalid node name specified"),
    ]:
        result = cluster.run("scontrol", *words.split(), status=1)
        assert result.stderr.startswith(message) and not result.stdout
