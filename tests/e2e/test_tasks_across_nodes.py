"""Variables, binding, warnings, suspension and sstat for a job on three nodes."""
import pytest

from harness import gate, is_stopped, until

SHAPE = "-N3", "-n5", "-O"


@pytest.fixture
def three(cluster):
    for name in "node2", "node3":
        cluster.join(name, gpus=2)
    return cluster


def show(*names):
    return "echo " + " ".join(f"${{SLURM_{name}-unset}}" for name in names)


def test_each_knows_its_place(three):
    job = show("JOB_NODELIST", "NNODES", "NTASKS", "TASKS_PER_NODE", "STEP_NODELIST")
    task = show("PROCID", "NODEID", "LOCALID", "GTIDS", "NNODES", "JOB_NUM_NODES", "STEP_NODELIST")
    assert three.out("salloc", *SHAPE, "sh", "-c", job) == "node[1-3] 3 5 2(x2),1 unset"
    script = f"""{job}
        srun -N2 -n3 -r1 -m cyclic -o %N-%n sh -c '{task}'
        srun -N1 -n1 sh -c '{job}'
        srun -N1 -n1 --preserve-env sh -c '{job}'"""
    assert three.batch(*SHAPE, "--wrap", script).splitlines() == [
        "node[1-3] 3 5 2(x2),1 unset", "node[1-3] 1 1 1 node1", "node[1-3] 3 5 2(x2),1 node1"]
    assert sorted(three.await_file("node2-0").splitlines()) == ["0 0 0 0,2 2 3 node[2-3]",
                                                                "2 0 1 0,2 2 3 node[2-3]"]
    assert three.await_file("node3-1") == "1 1 0 1 2 3 node[2-3]\n"


def test_gpus_are_bound_by_the_place_on_the_node(three):
    lines = three.out("srun", "-O", "-N3", "-n6", "-m", "cyclic", "--gpus-per-task=1",
                      "sh", "-c", "echo $SLURM_PROCID $CUDA_VISIBLE_DEVICES")
    assert sorted(lines.splitlines()) == ["0 0", "1 0", "2 0", "3 1", "4 1", "5 1"]


def test_every_node_is_measured_suspended_and_warned(three):
    (three.work / "task").write_text(f"""
        trap 'echo warned $SLURM_PROCID; exit 0' USR1
        [ $SLURM_PROCID = 4 ] && head -c 8M /dev/zero >/dev/null
        echo $$ >pid$SLURM_PROCID; {gate('never')}""")
    job = three.submit(*SHAPE, "-t60", "--signal=USR1@120", "--wrap", "srun sh task")
    pids = [three.await_file(f"pid{rank}").strip() for rank in range(5)]
    figures = "NTasks,MaxDiskWriteNode,MaxDiskWriteTask"
    assert three.hosts["node2"].out("sstat", "-nP", "-o", figures, job) == "5|node3|4"

    for order, stopped in ("suspend", True), ("resume", False):
        three.run("scontrol", order, job)
        until(lambda: all(is_stopped(pid) == stopped for pid in pids))
    three.run("scontrol", "update", f"JobId={job}", "TimeLimit=2")
    three.await_state(job, "COMPLETED")
    assert {f"warned {rank}" for rank in range(5)} <= set(
        three.await_file(f"slurm-{job}.out").splitlines())
    assert three.out("sacct", "-nP", "-o", figures, "-j", f"{job}.0") == "5|node3|4"
