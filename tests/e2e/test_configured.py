"""Clusters that run from a slurm.conf: reloading, partitions, node states and hooks."""
import re

import pytest

from harness import gate, is_alive, needs_root, until

NODE = ("SlurmdParameters=config_overrides\nKillWait=1\n"
        "NodeName=node1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 Gres=gpu:2\n")
COUNTED = "Name=gpu Count=2 Flags=CountOnly"


def configure(cluster, text="", cgroup=""):
    return cluster.configure(NODE + text, COUNTED, cgroup)


def granted(cluster, *options):
    """The CPUs and memory that a job gets."""
    job = cluster.submit(*options, "--wrap", "true")
    cluster.await_state(job, "COMPLETED")
    tres = cluster.out("sacct", "-nPX", "--noconvert", "-j", job, "-o", "AllocTRES")
    return " ".join(re.findall(r"\b(?:cpu|mem|gres/gpu)=\w+", tres))


def hold_resources(cluster, *options):
    job = cluster.submit(*options, "--wrap", gate("go"))
    return cluster.show(job, "%T %r")


def refusal(cluster, *options, **more):
    return cluster.run("sbatch", *options, "--wrap", "true", status=1, **more).stderr


def script(cluster, name, text):
    path = cluster.work / name
    path.write_text(f"#!/bin/sh\ncd {cluster.work}\n{text}\n")
    path.chmod(0o755)
    return path


def test_every_error_is_reported_and_nothing_starts(stopped):
    path = stopped.write_conf("KillWiat=3\nNodeName=node1 CPUs=many\nJobSubmitPlugins=lua")
    error = stopped.run("berth", "up", "--detach", "--dir", stopped.dir, "--conf", path,
                        status=1).stderr
    assert all(f"{path}:{line}: " in error for line in (1, 2, 3))
    assert "KillWait" in error and "#berth: waive JobSubmitPlugins" in error
    assert "not running" in stopped.down().stdout


def test_a_reload_is_all_or_nothing(stopped):
    configure(stopped, "PartitionName=old Nodes=ALL Default=YES")
    running = stopped.submit("--wrap", gate("go"))
    waiting = stopped.submit("-H", "--wrap", "true")
    new = "PartitionName=new Nodes=ALL Default=YES\nMinJobAge=77\n"
    stopped.write_conf(NODE + new, "Name=gpu Cuont=2")
    error = stopped.run("scontrol", "reconfigure", status=1).stderr
    assert "gres.conf:1: " in error and "Nothing was changed" in error
    assert stopped.out("sinfo", "-h", "-o", "%P") == "old*"
    assert "MinJobAge=77" not in (stopped.dir / "slurm.conf").read_text()

    configure(stopped, new)
    assert stopped.out("sinfo", "-h", "-o", "%P") == "new*"
    assert "MinJobAge=77" in (stopped.dir / "slurm.conf").read_text()
    stopped.run("scontrol", "release", waiting)
    assert stopped.show(waiting, "%T %r") == "PENDING PartitionConfig"
    (stopped.work / "go").touch()
    stopped.await_state(running, "COMPLETED")


@needs_root
def test_only_an_admin_reloads_or_changes_a_node(stopped):
    configure(stopped, "SlurmUser=daemon")
    for words in ["reconfigure"], ["update", "NodeName=node1", "Weight=3"]:
        assert "Invalid user id" in stopped.run("scontrol", *words, user="nobody", status=1).stderr
        stopped.run("scontrol", *words, user="daemon")


def test_the_configuration_can_live_in_the_clusters_directory(stopped):
    stopped.dir.mkdir()
    (stopped.dir / "slurm.conf").write_text("ClusterName=mine # kept\n")
    stopped.up("--conf", stopped.dir / "slurm.conf")
    assert stopped.out("srun", "printenv", "SLURM_CLUSTER_NAME") == "mine"
    assert (stopped.dir / "slurm.conf").read_text() == "ClusterName=mine # kept\n"


def test_a_running_cluster_takes_on_a_configuration_that_renames_its_node(stopped):
    stopped.up()
    job = stopped.submit("--wrap", f"echo >up; {gate('go')}")
    stopped.await_file("up")
    stopped.down()
    stopped.configure("NodeName=gpu1 NodeHostname=node1\nNodeName=gpu2")
    assert stopped.out("sinfo", "-hN", "-o", "%N").split() == ["gpu1", "gpu2"]
    assert stopped.show(job, "%T %N") == "RUNNING gpu1"
    (stopped.work / "go").touch()
    stopped.await_state(job, "COMPLETED")


@pytest.mark.parametrize("text, options, expected", [
    ("", [], "cpu=2"),
    ("SelectTypeParameters=CR_CPU", ["-c3"], "cpu=3"),
    ("SelectTypeParameters=CR_Core", ["-c3"], "cpu=4"),
    ("SelectTypeParameters=CR_Core,CR_ONE_TASK_PER_CORE", ["-n3"], "cpu=6"),
    ("SelectTypeParameters=CR_Socket", [], "cpu=4"),
    ("SelectType=select/linear", [], "cpu=8 gres/gpu=2"),
    ("PartitionName=p Nodes=ALL Default=YES OverSubscribe=EXCLUSIVE", [], "cpu=8 gres/gpu=2"),
    ("SelectTypeParameters=CR_Core_Memory", [], "cpu=2 mem=8000M"),
    ("DefMemPerCPU=100", [], "cpu=2 mem=200M"),
    ("DefMemPerNode=300", [], "cpu=2 mem=300M"),
    ("DefMemPerCPU=100\nPartitionName=p Nodes=ALL Default=YES DefMemPerNode=300", [],
     "cpu=2 mem=300M"),
    ("DefMemPerCPU=100\nDefMemPerGPU=500\nDefCpuPerGPU=3", ["--gpus=2"],
     "cpu=6 gres/gpu=2 mem=1000M"),
    ("DefCpuPerGPU=4", ["--gpus=1", "-c2"], "cpu=2 gres/gpu=1"),
    ("MaxMemPerCPU=100", ["--mem=400"], "cpu=4 mem=400M"),
    ("SelectTypeParameters=CR_Core_Memory\nMaxMemPerNode=500", [], "cpu=2 mem=500M"),
])
def test_what_a_job_is_given(stopped, text, options, expected):
    configure(stopped, text)
    assert granted(stopped, *options) == expected


def test_memory_is_reserved_only_where_it_is_scheduled(stopped):
    stopped.configure("SlurmdParameters=config_overrides\nSelectTypeParameters=CR_CPU_Memory\n"
                      "NodeName=node1 CPUs=8 RealMemory=1000 MemSpecLimit=200")
    assert "asks for 900 MiB of memory, but node1 has 800" in refusal(stopped, "--mem=900")
    assert [hold_resources(stopped, "--mem=500") for _ in "ab"] == [
        "RUNNING None", "PENDING Resources"]
    configure(stopped, "SelectTypeParameters=CR_CPU")
    assert [hold_resources(stopped, "--mem=8000") for _ in "ab"] == 2 * ["RUNNING None"]


def test_oversubscription_shares_cpus_and_never_gpus(stopped):
    configure(stopped, "PartitionName=p Nodes=ALL Default=YES OverSubscribe=FORCE:2")
    assert hold_resources(stopped, "-c8", "--gpus=2") == "RUNNING None"
    assert hold_resources(stopped, "-c4") == "RUNNING None"
    assert hold_resources(stopped, "-c4") == "RUNNING None"
    assert hold_resources(stopped) == "PENDING Resources"


def test_time_limits_of_a_partition(stopped):
    partition = "PartitionName=p Nodes=ALL Default=YES MaxTime=60 DefaultTime=10\n"
    configure(stopped, partition)
    assert stopped.show(stopped.submit("-H", "--wrap", "true"), "%l") == "10:00"
    assert hold_resources(stopped, "-t61") == "PENDING PartitionTimeLimit"
    assert hold_resources(stopped, "-t0") == "PENDING PartitionTimeLimit"
    assert hold_resources(stopped, "-t60") == "RUNNING None"
    configure(stopped, partition + "EnforcePartLimits=ALL")
    assert refusal(stopped, "-t61") == (
        "sbatch: error: Batch job submission failed: Requested time limit is invalid (missing or "
        "exceeds some limit)\nsbatch: error: the partition p allows at most 60 minutes\n")


def test_partition_states_and_limits(stopped):
    configure(stopped, "PartitionName=down Nodes=ALL State=DOWN\n"
              "PartitionName=drain Nodes=ALL State=DRAIN\n"
              "PartitionName=small Nodes=ALL MaxCPUsPerNode=4 MaxMemPerNode=100\n"
              "NodeName=far CPUs=64\nPartitionName=far Nodes=far")
    assert "choose one with -p: down, drain, small, far" in refusal(stopped)
    assert "Required partition not available" in refusal(stopped, "-pdrain")
    assert "MaxCPUsPerNode=4" in refusal(stopped, "-psmall", "-c6")
    assert "MaxMemPerNode is 100" in refusal(stopped, "-psmall", "--mem=101")
    assert "1 GPU, but far has none" in refusal(stopped, "-pfar", "--gpus=1")
    assert hold_resources(stopped, "-pfar", "-c64") == "PENDING ReqNodeNotAvail"
    assert hold_resources(stopped, "-pdown") == "PENDING PartitionDown"
    assert hold_resources(stopped, "-psmall", "-c4") == "RUNNING None"
    assert hold_resources(stopped, "-psmall") == "PENDING Resources"


def test_a_higher_tier_goes_first(stopped):
    configure(stopped, "PartitionName=low Nodes=ALL\nPartitionName=high Nodes=ALL PriorityTier=5")
    hold_resources(stopped, "-plow", "--gpus=2")
    for name in "low", "high":
        last = stopped.submit("-p", name, "--gpus=2", "--wrap", f"echo {name} >>order")
    (stopped.work / "go").touch()
    stopped.await_state(last - 1, "COMPLETED")
    assert stopped.await_file("order") == "high\nlow\n"


@needs_root
def test_who_may_use_a_partition(stopped):
    configure(stopped, "PartitionName=lab Nodes=ALL AllowGroups=daemon,nosuchgroup\n"
              "PartitionName=admin Nodes=ALL RootOnly=YES\n"
              "PartitionName=users Nodes=ALL DisableRootJobs=YES")
    assert "User's group not permitted" in refusal(stopped, "-plab", user="nobody")
    stopped.submit("-plab", "--wrap", "true", user="daemon")
    stopped.run("setpriv", "--reuid=65534", "--regid=65534", "--groups=daemon", "sbatch", "-plab",
                "--wrap", "true")
    assert "RootOnly" in refusal(stopped, "-padmin", user="nobody")
    assert "DisableRootJobs" in refusal(stopped, "-pusers")


def test_job_ids_and_counts(stopped):
    configure(stopped, "FirstJobId=500\nMaxJobCount=2\nMinJobAge=1")
    assert [stopped.submit("-H", "--wrap", "true") for _ in "ab"] == [500, 501]
    assert "MaxJobCount" in refusal(stopped)
    stopped.run("scancel", 500)
    until(lambda: stopped.out("squeue", "-h", "-t", "all", "-o", "%i") == "501")
    assert stopped.out("sacct", "-nPX", "-j", 500, "-o", "State").startswith("CANCELLED")
    assert stopped.submit("-H", "--wrap", "true") == 502


def test_a_drained_node_finishes_its_jobs_and_a_down_node_requeues_them(stopped):
    configure(stopped)
    running = stopped.submit("--wrap", f"echo $$ >pid; {gate('go')}")
    pid = int(stopped.await_file("pid"))
    stopped.run("scontrol", "update", "NodeName=node1", "State=DRAIN", "Reason=new fan")
    stopped.down()
    assert "It takes no jobs (new fan)" in stopped.up().stdout
    assert hold_resources(stopped) == "PENDING ReqNodeNotAvail" and is_alive(pid)
    stopped.run("scontrol", "update", "NodeName=node1", "State=DOWN", "Reason=now")
    stopped.await_state(running, "PENDING")
    assert not is_alive(pid)
    stopped.down()
    assert "It takes no jobs (now)" in stopped.up().stdout
    stopped.run("scontrol", "update", "NodeName=node1", "State=RESUME")
    stopped.await_state(running, "RUNNING")


@pytest.mark.parametrize("policy, state", [(0, "down"), (1, "idle"), (2, "idle")])
def test_return_to_service(stopped, policy, state):
    configure(stopped, f"SlurmdTimeout=1\nReturnToService={policy}")
    stopped.crash("agent")
    until(lambda: "is down: Not responding" in (stopped.dir / "log/controller.log").read_text())
    stopped.up()
    assert stopped.out("sinfo", "-h", "-o", "%T") == state


def test_prolog_and_epilog_surround_the_job_and_hold_its_gpus(stopped):
    log = "echo $SLURM_SCRIPT_CONTEXT $SLURM_JOB_ID $SLURM_JOB_GPUS ${MINE-clean} >>log"
    prolog = script(stopped, "prolog", log)
    epilog = script(stopped, "epilog", f"{log}; echo $SLURM_JOB_EXIT_CODE2 >>log; {gate('go')}")
    configure(stopped, f"Prolog={prolog}\nEpilog={epilog}")
    stopped.run("srun", "--gpus=2", "sh", "-c", "echo job >>log; exit 3", env={"MINE": "x"},
                status=3)
    until(lambda: stopped.await_file("log").count("\n") == 4)
    stopped.crash("controller", "agent")
    stopped.up()
    assert stopped.show(1, "%T") == "COMPLETING"
    assert stopped.await_file("log").splitlines() == [
        "prolog_slurmd 1 0,1 clean", "job", "epilog_slurmd 1 0,1 clean", "3:0"]
    assert hold_resources(stopped, "--gpus=1") == "PENDING Resources"
    (stopped.work / "go").touch()
    stopped.await_state(2, "COMPLETED")
    assert stopped.out("sacct", "-nP", "-j", 1, "-o", "JobID,State").split() == [
        "1|FAILED", "1.0|FAILED"]


@pytest.mark.parametrize("text, cause", [("exit 4", "exited with 4"),
                                         (gate("never"), "after PrologEpilogTimeout")])
def test_a_failed_prolog_drains_the_node_and_holds_the_job(stopped, text, cause):
    prolog = script(stopped, "prolog", f"[ -e fixed ] || {{ {text}; }}")
    configure(stopped, f"Prolog={prolog}\nPrologEpilogTimeout=2")
    job = stopped.submit("--wrap", "echo >ran")
    until(lambda: stopped.show(job, "%T %r") == "PENDING JobHeldUser")
    assert re.fullmatch(f"drained Prolog error in job 1: .*prolog .*{cause}",
                        stopped.out("sinfo", "-h", "-o", "%T %E"))
    assert not (stopped.work / "ran").exists()
    (stopped.work / "fixed").touch()
    stopped.run("scontrol", "update", "NodeName=node1", "State=RESUME")
    stopped.run("scontrol", "release", job)
    stopped.await_state(job, "COMPLETED")


def test_a_failed_epilog_drains_the_node_and_spares_the_job(stopped):
    configure(stopped, "Epilog=/no/such/epilog")
    stopped.batch("--wrap", "true")
    assert "Epilog error in job 1: cannot start /no/such/epilog" in stopped.out("sinfo", "-ho%E")


def test_a_job_can_be_cancelled_in_its_prolog(stopped):
    configure(stopped, f"Prolog={script(stopped, 'prolog', 'echo >up; ' + gate('never'))}")
    job = stopped.submit("--wrap", "echo >ran")
    stopped.await_file("up")
    stopped.run("scancel", job)
    stopped.await_state(job, "CANCELLED")
    assert stopped.out("sinfo", "-ho%T") == "idle" and not (stopped.work / "ran").exists()


def test_task_prolog_and_epilog(stopped):
    prolog = script(stopped, "prolog", "echo export NEW=task $SLURM_PROCID; echo unset OLD; "
                    "echo print hello; [ ! -e broken ]")
    epilog = script(stopped, "epilog", "echo $SLURM_PROCID >>ended")
    configure(stopped, f"TaskProlog={prolog}\nTaskEpilog={epilog}")
    output = stopped.out("srun", "-n2", "sh", "-c", "echo $NEW ${OLD-gone}", env={"OLD": "1"})
    assert sorted(output.splitlines()) == ["hello", "hello", "task 0 gone", "task 1 gone"]
    assert sorted(stopped.await_file("ended").split()) == ["0", "1"]
    (stopped.work / "broken").touch()
    assert "TaskProlog failed status=1" in stopped.run("srun", "true", status=1).stderr


def test_a_health_check_runs_at_the_start_and_then_regularly_and_can_drain(stopped):
    check = script(stopped, "check", "echo >>runs; [ ! -e sick ] || "
                   "scontrol update NodeName=$SLURMD_NODENAME State=DRAIN Reason=sick")
    configure(stopped, f"HealthCheckProgram={check}\nHealthCheckInterval=1")
    stopped.await_file("runs")
    (stopped.work / "sick").touch()
    until(lambda: stopped.out("sinfo", "-h", "-o", "%T %E") == "drained sick")


@needs_root
def test_cgroup_conf_loosens_confinement(stopped):
    hog = "head -c 100M /dev/zero | tail -c 100M >/dev/null; nproc"
    configure(stopped, "SelectTypeParameters=CR_CPU", "AllowedRAMSpace=400")
    assert stopped.batch("--mem=64M", "--wrap", hog) == "1\n"
    configure(stopped, "SelectTypeParameters=CR_CPU", "ConstrainRAMSpace=no\nConstrainCores=no")
    assert stopped.batch("--mem=8M", "--wrap", hog) == stopped.run("nproc").stdout
    configure(stopped)
    stopped.batch("--mem=64M", "--wrap", hog, state="OUT_OF_MEMORY")


def test_limits_that_are_not_propagated(stopped):
    configure(stopped, "PropagateResourceLimitsExcept=NOFILE")
    files, core = stopped.out("sh", "-c", "ulimit -Sn 99; ulimit -Sc 0; "
                              "srun sh -c 'ulimit -Sn; ulimit -Sc'").split()
    assert files != "99" and core == "0"


def test_limits_count_what_rounding_up_to_cores_adds(stopped):
    configure(stopped, "PartitionName=cpus Nodes=ALL MaxCPUsPerNode=3\n"
              "PartitionName=memory Nodes=ALL MaxMemPerNode=1000")
    assert "comes to 4 CPUs" in refusal(stopped, "-pcpus", "-c3")
    assert "comes to 1200 MiB" in refusal(stopped, "-pmemory", "-c3", "--mem-per-cpu=300")


def test_a_step_counts_per_gpu_by_the_gpus_that_it_inherits(stopped):
    configure(stopped, "SelectTypeParameters=CR_CPU")
    assert stopped.batch("--gpus=2", "-n8", "--wrap",
                         "srun -n1 --cpus-per-gpu=3 printenv SLURM_CPUS_ON_NODE") == "6\n"
