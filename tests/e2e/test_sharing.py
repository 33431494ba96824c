"""Who gets which GPU, or which part of one."""
import re

from harness import gate, needs_root, until
from nvidia import SAMPLES, minors_in

NODE = ("SlurmdParameters=config_overrides\nGresTypes=gpu,shard\n"
        "NodeName=node1 CPUs=8 RealMemory=800 Gres={}\nDefMemPerCPU=100\n")


def simulate(cluster, gres, partitions):
    cluster.up("--simulate-gpus", 2, "--conf", cluster.write_conf(NODE.format(gres) + partitions))


def hold(cluster, *options, until_file="go"):
    return cluster.submit(*options, "--wrap", gate(until_file))


def test_shares_fill_a_gpu_and_then_wait(stopped):
    simulate(stopped, "gpu:2,shard:8", "PartitionName=p Nodes=ALL Default=YES")
    whole, first = hold(stopped, "--gpus=1"), hold(stopped, "--gres=gpumem:6G", until_file="first")
    second, third = hold(stopped, "--gres=gpumem:6G"), hold(stopped, "--gres=gpumem:6G")
    assert [stopped.show(job, "%T") for job in (whole, first, second, third)] == [
        "RUNNING", "RUNNING", "RUNNING", "PENDING"]
    assert "gres/gpumem=6G" in stopped.out("sacct", "-nPX", "-j", first, "-o", "AllocTRES")
    used = stopped.out("sinfo", "-h", "-O", "GresUsed:200")
    assert "gpu:1(IDX:0)" in used and "gpumem:12G(IDX:1)" in used

    until(lambda: "GpuEnforcement=none" in stopped.out("scontrol", "show", "job", first))

    stopped.crash("controller")
    stopped.up()
    assert stopped.show(third, "%T") == "PENDING"
    (stopped.work / "first").touch()
    stopped.await_state(third, "RUNNING")
    stopped.await_state(hold(stopped, "--gres=shard:1"), "RUNNING")
    assert "shard:1(IDX:1)" in stopped.out("sinfo", "-h", "-O", "GresUsed:200")

    for gres, why in {"gpumem:17G": "has 16384 MiB on one at most", "mps:1": "not in GresTypes",
                      "shard:5": "has 4 on one at most"}.items():
        assert why in stopped.run("sbatch", f"--gres={gres}", "--wrap", ":", status=1).stderr


def test_later_shares_do_not_keep_a_whole_gpu_from_a_job(stopped):
    simulate(stopped, "gpu:2,shard:8", "PartitionName=p Nodes=ALL Default=YES")
    stopped.await_state(hold(stopped, "--gres=gpumem:2G", until_file="first"), "RUNNING")
    whole, later = hold(stopped, "--gpus=2"), hold(stopped, "--gres=gpumem:2G")
    (stopped.work / "first").touch()
    stopped.await_state(whole, "RUNNING")
    assert stopped.show(later, "%T") == "PENDING"


def test_steps_divide_their_jobs_share(stopped):
    simulate(stopped, "gpu:2,shard:8", "PartitionName=p Nodes=ALL Default=YES")
    output = stopped.batch("-n2", "--gres=shard:2", "--wrap", f"""
        srun -n1 printenv CUDA_VISIBLE_DEVICES SLURM_SHARDS_ON_NODE
        srun -n1 --gres=shard:1 printenv SLURM_SHARDS_ON_NODE
        printenv SLURM_SHARDS_ON_NODE
        srun -n1 --exact --gres=shard:1 sh -c 'touch a; {gate("b")}' &
        srun -n1 --exact --gres=gpumem:4G sh -c 'touch b; {gate("a")}'
        wait
        srun --gres=gpumem:9G true || echo refused""")
    assert output.startswith("0\n2\n1\n2\n") and output.endswith("refused\n")
    assert "its job has 8192 MiB on one at most" in output


@needs_root
def test_a_partition_implies_or_forbids_a_gpu(stopped):
    simulate(stopped, "gpu:2", "PartitionName=gpu Nodes=ALL DefaultGres=gpu:1\n"
                               "PartitionName=cpu Nodes=ALL MaxGres=gpu:0 OverSubscribe=EXCLUSIVE")
    device = next(stopped.dir.rglob("gpu0"))

    def opens(*options):
        said = stopped.run("srun", *options, "cat", device, status=1).stderr
        assert "No such device" in said or "not permitted" in said
        return "No such device" in said  # the fence let it through, to a file with no driver

    assert opens("-p", "gpu") and opens("-p", "gpu", "--gres=gpumem:1G")
    assert not opens("-p", "gpu", "--gres=none") and not opens("-p", "cpu")
    for gres in "gpu:1", "gpumem:1G":
        refusal = stopped.run("sbatch", "-pcpu", f"--gres={gres}", "--wrap", ":", status=1).stderr
        assert "the partition cpu has MaxGres=gpu:0" in refusal


@needs_root
def test_jobs_get_well_linked_gpus(host):
    lines = (SAMPLES / "v100-x8-nvlink.txt").read_text().splitlines()
    cluster = host.cluster
    host.make_files(*minors_in(*lines))
    host.become(*lines)
    cluster.configure(NODE.format("gpu:8") + "PartitionName=p Nodes=ALL Default=YES",
                      "AutoDetect=nvml")
    links = [re.search(r"nvlink=(\S+)", line)[1].split(",") for line in lines if "nvlink=" in line]

    def gpus_of(count):
        job = cluster.submit(f"--gpus={count}", "--wrap", f"echo $SLURM_JOB_GPUS; {gate('go')}")
        return cluster.await_file(f"slurm-{job}.out").strip().split(",")

    pairs = [gpus_of(2) for _ in range(4)]
    assert [links[int(a)].count(b) for a, b in pairs] == [2] * 4
    (cluster.work / "go").touch()
    until(lambda: not cluster.out("squeue", "-h"))
    four = gpus_of(4)
    assert len(four) == 4 and all(b in links[int(a)] for a in four for b in four if a != b)
