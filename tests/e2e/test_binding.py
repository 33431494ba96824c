"""Tasks bound to CPUs, GPUs and memory within their step's."""
import os
from pathlib import Path

import pytest

from harness import gate, needs_root, needs_two_cpus
from nvidia import gpu

CPUS = "sed -n 's/^Cpus_allowed_list:.//p' /proc/self/status"
GPUS = "echo $CUDA_VISIBLE_DEVICES"


def by_rank(cluster, *options, show=GPUS):
    lines = cluster.out("srun", "-l", *options, "sh", "-c", show).splitlines()
    return [line.partition(": ")[2] for line in sorted(lines)]


def test_gpus_are_bound_through_the_variables(stopped):
    stopped.up("--simulate-gpus", 4)
    for options, expected in {
        "-n2 --gpus=4": ["0,1,2,3"] * 2,
        "-n2 --gpus-per-task=2": ["0,1", "2,3"],
        "-n2 --gpus-per-task=2 --gpu-bind=none": ["0,1,2,3"] * 2,
        "--gpus=2 --ntasks-per-gpu=2": ["0", "0", "1", "1"],
        "-n3 --gpus=4 --gpu-bind=map_gpu:3,1": ["3", "1", "3"],
        "-n2 --gpus=4 --tres-bind=gres/gpu:mask:0x9,0x6": ["0,3", "1,2"],
    }.items():
        assert by_rank(stopped, "-O", *options.split()) == expected, options


def test_a_task_that_is_left_no_gpu_has_the_first_and_is_told(cluster):
    result = cluster.run("srun", "-O", "-n2", "--gpus=2", "--gpu-bind=verbose,map_gpu:1,5",
                         "sh", "-c", GPUS)
    assert sorted(result.stdout.split()) == ["0", "1"]
    assert "within the allocation for task 1. Binding to the first device" in result.stderr
    assert "gpu-bind: usable_gres=0x2; bit_alloc=0x3;" in result.stderr


@needs_root
def test_the_step_is_fenced_and_its_tasks_reach_each_others_gpus(host):
    host.boot(gpu(0), gpu(1), gpu(2))
    cluster = host.cluster
    cluster.submit("--gpus=1", "-O", "--wrap", f"echo $SLURM_JOB_GPUS >held; {gate('go')}")
    assert cluster.await_file("held") == "0\n"
    show = ("echo $CUDA_VISIBLE_DEVICES $SLURM_STEP_GPUS"
            " $(cat /dev/nvidia[012] 2>&1 | grep -o 'nvidia.: Operation not permitted')")
    denied = "nvidia0: Operation not permitted"
    assert by_rank(cluster, "-O", "-n2", "--gpus-per-task=1", show=show) == [
        f"0 1 {denied}", f"1 2 {denied}"]
    assert by_rank(cluster, "-O", "-n2", "--gpus=2", "--gpu-bind=map_gpu:1,0") == ["1", "0"]


def test_closest_follows_each_tasks_cpus_in_every_vendors_variable(stopped):
    for index in range(4):
        (stopped.work / f"gpu{index}").touch()
    stopped.configure("SlurmdParameters=config_overrides\nGresTypes=gpu\n"
                      "NodeName=node1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=1 Gres=gpu:4\n"
                      "PartitionName=main Nodes=node1 Default=YES",
                      f"AutoDetect=off\nName=gpu File={stopped.work}/gpu[0-1] Cores=2-3\n"
                      f"Name=gpu File={stopped.work}/gpu[2-3] Cores=0-1", "ConstrainDevices=no")
    step = ["--exclusive", "-n2", "--gpus=4", "--cpu-bind=cores"]
    show = "echo $CUDA_VISIBLE_DEVICES $ROCR_VISIBLE_DEVICES $ZE_AFFINITY_MASK $GPU_DEVICE_ORDINAL"
    assert by_rank(stopped, *step, "--gpu-bind=closest", show=show) == [
        "2,3 2,3 2,3 2,3", "0,1 0,1 0,1 0,1"]
    assert by_rank(stopped, *step, "--gpu-bind=single:1", "-m", "block:block") == ["2", "3"]


@needs_two_cpus
def test_cpus_are_bound_only_on_request(cluster):
    first, second = by_rank(cluster, "-n2", "--exclusive", "--cpu-bind=threads", show=CPUS)
    assert first != second and {int(first), int(second)} <= os.sched_getaffinity(0)
    assert len(set(by_rank(cluster, "-n2", show=CPUS))) == 1
    assert by_rank(cluster, "-n2", "--exclusive", f"--cpu-bind=map_cpu:{second},{first}",
                   show=CPUS) == [second, first]

    result = cluster.run("srun", "--exclusive", f"--cpu-bind=v,mask_cpu:{1 << int(first):x}",
                         "printenv", "SLURM_CPU_BIND_TYPE")
    assert result.stdout == "mask_cpu:\n"
    assert result.stderr.startswith("cpu-bind=MASK - node1, task  0  0 [")
    assert result.stderr.endswith(f"]: mask {1 << int(first):#x} set\n")


@needs_two_cpus
def test_task_affinity_binds_by_default(stopped):
    stopped.configure("TaskPlugin=task/affinity,task/cgroup")
    assert len(set(by_rank(stopped, "-n2", show=CPUS))) == 2
    assert len(set(by_rank(stopped, "-n2", "--cpu-bind=none", show=CPUS))) == 1
    inner = f"[ $SLURM_PROCID = 1 ] || srun --overlap -n1 -c2 {CPUS}"
    assert not by_rank(stopped, "-n2", show=inner)[0].isdigit(), "it took the outer step's masks"


def test_a_cpu_that_the_step_lacks_fails_the_step_and_spares_the_node(cluster):
    result = cluster.run("srun", "--cpu-bind=map_cpu:60000", "true", status=1)
    assert "CPU binding outside of job step allocation" in result.stderr
    assert "It takes quiet, verbose, none, threads" in cluster.run(
        "srun", "--cpu-bind=near", "true", status=1).stderr
    assert cluster.out("sinfo", "-h", "-o", "%T") in ("idle", "mixed", "completing")


@pytest.mark.skipif(not Path("/proc/self/numa_maps").exists(), reason="needs a kernel with NUMA")
def test_memory_is_bound_to_numa_nodes(cluster):
    policy = "awk 'NR == 1 { print $2 }' /proc/self/numa_maps"
    assert by_rank(cluster, show=policy) == ["default"]
    assert by_rank(cluster, "--mem-bind=local", show=policy)[0].startswith("bind:")
    assert by_rank(cluster, "--mem-bind=prefer,map_mem:0", show=policy) == ["prefer:0"]
    assert "cannot bind to the memory of NUMA node 999" in cluster.run(
        "srun", "--mem-bind=map_mem:999", "true", status=1).stderr
