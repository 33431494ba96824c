"""The commands on a cluster that files describe. The expected words are Slurm's for the like."""
import re

import pytest

from harness import gate, needs_root, until
from nvidia import gpu, uuid, write_scene

CONF = """
SlurmdParameters=config_overrides
GresTypes=gpu,bw,nic
NodeName=node1 CPUs=4 RealMemory=1000 MemSpecLimit=100 TmpDisk=2048 Weight=2 Features=a,b \
Gres=bw:4K,nic:ib:2
NodeName=x[1-400] Sockets=4 RealMemory=1000 Weight=5 Features=far Gres=gpu:2
PartitionName=main Nodes=node1 Default=YES
PartitionName=wide Nodes=ALL MaxTime=90 DefaultTime=5 State=DRAIN OverSubscribe=FORCE:2 \
AllowGroups=root PriorityTier=3 MinNodes=2 MaxNodes=4 MaxCPUsPerNode=3 DefMemPerCPU=10 \
MaxMemPerNode=500 DefCpuPerGPU=2 DefMemPerGPU=30 RootOnly=YES
PartitionName=secret Nodes=node1 Hidden=YES
"""


@pytest.fixture
def site(stopped):
    """node1 runs, with two simulated GPUs. The 400 others never register."""
    (stopped.work / "slurm.conf").write_text(CONF)
    stopped.up("--conf", stopped.work / "slurm.conf", "--simulate-gpus", 2)
    return stopped


def record(site, *args):
    return dict(word.split("=", 1) for word in site.out("scontrol", "-do", "show", *args).split()
                if "=" in word)


def update(site, nodes, *changes):
    site.run("scontrol", "update", f"NodeName={nodes}", *changes)


def test_a_node_through_its_states(site):
    def states():
        return record(site, "node", "node1")["State"], site.out("sinfo", "-hpmain", "-o%t %T %F %C")

    job = site.submit("--no-requeue", "--wrap", gate("go"))
    site.await_state(job, "RUNNING")
    update(site, "node1", "State=DRAIN", "Reason=new fans")
    assert states() == ("MIXED+DRAIN", "drng draining 1/0/0/1 1/0/3/4")
    assert re.search(r"\n   Reason=new fans \[\S+@[\dT:-]+\]\n",
                     site.out("scontrol", "show", "node", "node1"))
    (site.work / "go").touch()
    site.await_state(job, "COMPLETED")
    assert states() == ("IDLE+DRAIN", "drain drained 0/0/1/1 0/0/4/4")
    update(site, "node1", "State=UNDRAIN")
    assert states() == ("IDLE", "idle idle 0/1/0/1 0/4/0/4")
    update(site, "node1", "State=DOWN", "Reason=dead")
    assert states() == ("DOWN", "down down 0/0/1/1 0/0/4/4")
    site.crash("agent")
    until(lambda: states() == ("DOWN+NOT_RESPONDING", "down* down* 0/0/1/1 0/0/4/4"))
    update(site, "node1", "State=RESUME")
    assert states() == ("IDLE+NOT_RESPONDING", "idle* idle* 0/1/0/1 0/4/0/4")


def test_many_nodes(site):
    update(site, "x[1,5]", "State=DRAIN", "Reason=two")
    update(site, "x2", "State=DOWN", "Reason=one")
    assert site.out("sinfo", "-hp", "wide").split("\n") == [
        "wide      drain    1:30:00      2 drain* x[1,5]",
        "wide      drain    1:30:00      1  down* x2",
        "wide      drain    1:30:00    397   unk* x[3-4,6-400]",
        "wide      drain    1:30:00      1   idle node1"]
    assert site.out("sinfo", "-ahR", "-n", "x[1-2,5],node1", "-o", "%E %N") == "one x2\ntwo x[1,5]"
    assert site.out("sinfo", "-aht", "drained,idle", "-o", "%N") == "node1,x[1,5]"
    assert site.out("sinfo", "-ahNl", "-n", "x[10,9]").split("\n") == [
        f"{name:9}      1      wide    unknown* 4       4:1:1   1000        0      5      far "
        "Not responding: it h" for name in ("x9", "x10")]
    assert record(site, "node", "x3").items() >= {
        "State": "UNKNOWN+NOT_RESPONDING", "Gres": "gpu:2", "GresUsed": "gpu:0",
        "CfgTRES": "cpu=4,mem=1000M,billing=4,gres/gpu=2"}.items()


def test_a_nodes_resources(site):
    job = site.submit("--gres=gpu:1,nic:1", "--wrap", gate("go"))
    site.await_state(job, "RUNNING")
    update(site, "node1", "Gpu=1", "State=DRAIN", "Reason=hot")
    gres = "gres/gpu=1,gres/gpu:simulated=1,gres/nic=1,gres/nic:ib=1"
    assert record(site, "node", "node1").items() >= {
        "AvailableFeatures": "a,b", "Weight": "2", "TmpDisk": "2048", "MemSpecLimit": "100",
        "Gres": "gpu:simulated:1,bw:4K,nic:ib:2", "GresDrain": "gpu:simulated:1(IDX:1)",
        "GresUsed": "gpu:simulated:1(IDX:0),bw:0,nic:ib:1", "AllocTRES": f"cpu=1,{gres}"}.items()
    assert record(site, "job", job).items() >= {
        "ReqTRES": "cpu=1,node=1,billing=1,gres/gpu=1,gres/nic=1",
        "AllocTRES": f"cpu=1,node=1,billing=1,{gres}",
        "JOB_GRES": "gpu:simulated:1,nic:ib:1"}.items()

    update(site, "node1", "Features=c", "Weight=7", "Gres=bw:5")
    until(lambda: site.out("sinfo", "-hpmain", "-o%f %w %G") == "c 7 gpu:simulated:1,nic:ib:2,bw:5")


def test_what_the_files_and_the_hardware_disagree_on(stopped):
    def show(gres):
        conf.write_text(f"NodeName=node1 Gres={gres}\n")
        stopped.run("scontrol", "reconfigure")
        return stopped.out("scontrol", "show", "node")

    conf = stopped.work / "slurm.conf"
    conf.write_text("")
    stopped.env.update(write_scene(stopped.work / "scene", gpu(0), gpu(1)))
    stopped.up("--conf", conf)
    text = show("gpu:h100:2")
    assert "\n   Gres=gpu:h100:0\n" in text and ",gres/gpu=0,gres/gpu:h100=0\n" in text
    assert re.search(r"\n   GPUIndex=1 .* GPUProblem=type mismatch", text)
    text = show("gpu:1")
    assert f" GPUUUID={uuid(1)} GPULeftOut=" in text
    assert f"\n   Note={conf}:1: RealMemory=99999999 is more" in show("gpu:2 RealMemory=99999999")


def test_a_gpu_that_only_a_file_speaks_of(stopped):
    (stopped.work / "slurm.conf").write_text("NodeName=node1 Gres=gpu:1\n")
    (stopped.work / "gres.conf").write_text(f"Name=gpu File={stopped.work}/card\n")
    (stopped.work / "card").touch()
    stopped.up("--conf", stopped.work / "slurm.conf")
    text = stopped.out("scontrol", "show", "node")
    assert "\n   Gres=gpu:1\n" in text and f" GPUFile={stopped.work}/card GPUUnverified=" in text


def test_a_partitions_fields(site):
    assert site.out("scontrol", "show", "partition", "wide").split("\n   ")[:-1] == [
        "PartitionName=wide",
        "AllowGroups=root AllowAccounts=ALL AllowQos=ALL",
        "AllocNodes=ALL Default=NO QoS=N/A",
        "DefaultTime=00:05:00 DisableRootJobs=NO ExclusiveUser=NO GraceTime=0 Hidden=NO",
        "MaxNodes=4 MaxTime=01:30:00 MinNodes=2 LLN=NO MaxCPUsPerNode=3",
        "Nodes=node1,x[1-400]",
        "PriorityJobFactor=1 PriorityTier=3 RootOnly=YES ReqResv=NO OverSubscribe=FORCE:2",
        "OverTimeLimit=NONE PreemptMode=OFF",
        "State=DRAIN TotalCPUs=1604 TotalNodes=401 SelectTypeParameters=NONE",
        "JobDefaults=DefCpuPerGPU=2,DefMemPerGPU=30",
        "DefMemPerCPU=10 MaxMemPerNode=500"]
    assert site.out("sinfo", "-hpwide", "-o%s %r %h %g %L %B %p") == "2-4 yes FORCE:2 root 5:00 3 3"


def test_a_job_shows_what_it_asked_for(site):
    job = site.submit("-C", "a&b", "--tmp=2G", "-s", "-G2", "--wrap", gate("go"),
                      env={"SBATCH_CPUS_PER_GPU": "2", "SBATCH_MEM_PER_GPU": "100"})
    site.await_state(job, "RUNNING")
    assert record(site, "job", job).items() >= {
        "Features": "a&b", "MinTmpDiskNode": "2G", "OverSubscribe": "YES", "NumCPUs": "4",
        "CpusPerTres": "gres/gpu:2", "MemPerTres": "gres/gpu:100", "Mem": "200"}.items()
    assert site.out("squeue", "-hO", "Feature: ,MinTmpDisk: ,OverSubscribe: ,cpus-per-tres: ,"
                    "mem-per-tres:") == "a&b 2G YES gres/gpu:2 gres/gpu:100"


def test_a_flag_replaces_its_rival_from_a_variable(site):
    job = site.submit("-H", "-c3", "--mem=50", "--wrap", "true",
                      env={"SBATCH_CPUS_PER_GPU": "2", "SBATCH_MEM_PER_GPU": "100"})
    assert site.show(job, "%C %m") == "3 50M"


def test_srun_is_not_misled_by_what_its_job_exports(site):
    script = ("echo $SLURM_CPUS_PER_GPU $SLURM_MEM_PER_GPU;"
              "srun -n1 -c1 --gres=none --mem=10 echo step")
    assert site.batch("-G1", "--cpus-per-gpu=2", "--mem-per-gpu=100", "--wrap", script) == (
        "2 100\nstep\n")
    assert site.out("srun", "-Ca", "-G1", "--cpus-per-gpu=3", "printenv",
                    "SLURM_CPUS_ON_NODE") == "3"


def test_requests_that_are_refused(site):
    for options, status, message in [
        ("-G1 --mem=1 --mem-per-gpu=1", 1, "--mem, --mem-per-cpu, and --mem-per-gpu are mutually"),
        ("-G1 -c1 --cpus-per-gpu=1", 1, "--cpus-per-gpu is mutually exclusive with --cpus-per-t"),
        ("--mem-per-gpu=1", 1, "Requested mem_per_tres=gres/gpu:1 but did not request any GPU."),
        ("--cpus-per-gpu=1 --gres=nic", 1, "Requested cpus_per_tres=gres/gpu:1 but did not"),
        ("--cpus-per-gpu=0", 1, 'Invalid numeric value "0" for --cpus-per-gpu.'),
        ("--mem-per-gpu=x", 255, "Invalid --mem-per-gpu specification"),
        ("--tmp=x", 255, "Invalid --tmp specification"),
        ("--tmp=3G", 1, "Requested node configuration is not available"),
        ("-C far", 1, "Requested node configuration is not available"),
        ("-C nosuch", 1, "Invalid feature specification"),
    ]:
        assert message in site.run("sbatch", *options.split(), "--wrap=true", status=status).stderr


@needs_root
def test_hidden_partitions(site):
    def seen(*argv):
        return site.out(*argv, user="nobody").split()

    job = site.submit("-H", "-p", "secret", "--wrap", "true")
    assert seen("sinfo", "-ho%R") == ["main"]
    assert seen("sinfo", "-aho%R") == site.out("sinfo", "-ho%R").split() == [
        "main", "wide", "secret"]
    assert seen("squeue", "-ho%i") == []
    assert seen("squeue", "-aho%i") == seen("squeue", "-ho%i", "-j", job) == [str(job)]
    assert "PartitionName=secret" not in seen("scontrol", "show", "partitions")
    assert "PartitionName=secret" in seen("scontrol", "-a", "show", "partitions")
