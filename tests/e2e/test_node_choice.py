"""Which of three nodes a job or step gets, and how many tasks go on each."""
import pytest

from harness import gate
from pair import start_pair

CONF = """
SlurmdParameters=config_overrides
NodeName=node1 CPUs=4 Features=old
NodeName=node2 CPUs=4 Features=old Weight=2
NodeName=node3 CPUs=4 Features=new
PartitionName=main Nodes=ALL Default=YES
"""


@pytest.fixture(scope="module")
def three(shared_cluster):
    start_pair(shared_cluster, shared_cluster.new_host("node2"), CONF).join("node3")
    return shared_cluster


def layout(cluster, *options, within=()):
    """The nodes of a step, and its tasks on each."""
    show = "[ $SLURM_PROCID != 0 ] || echo $SLURM_STEP_NODELIST $SLURM_STEP_TASKS_PER_NODE"
    return cluster.out(*within, "srun", *options, "sh", "-c", show)


def test_prefer_stands_for_the_constraint_while_such_nodes_are_free(three):
    assert layout(three, "--prefer=new") == layout(three, "-Cold", "--prefer=new") == "node3 1"
    assert layout(three, "-N2", "-Cold", "--prefer=new") == "node[1-2] 1(x2)"
    job = three.submit("--exclusive", "--prefer=new", "--wrap", gate("go"))
    three.await_state(job, "RUNNING")
    assert three.out("squeue", "-hO", "Prefer,NodeList").split() == ["new", "node3"]
    assert layout(three, "--prefer=new") == "node1 1"
    (three.work / "go").touch()
    three.await_state(job, "COMPLETED")


def test_contiguous_leaves_no_gap(three):
    assert layout(three, "-N2") == "node[1,3] 1(x2)"
    assert layout(three, "-N2", "--contiguous") == "node[1-2] 1(x2)"
    assert layout(three, "-N2", "--contiguous", "-wnode3") == "node[2-3] 1(x2)"
    assert layout(three, "-N3", "--contiguous", "-wnode1,node3") == "node[1-3] 1(x3)"
    for options in ("-N2", "-xnode2"), ("-n5", "-xnode2"), ("-N2", "-wnode1,node3"):
        refusal = three.run("sbatch", "--contiguous", *options, "--wrap", "true", status=1)
        assert "configuration is not available" in refusal.stderr


def test_pack_fills_each_node_before_the_next(three):
    job = "salloc", "-N3", "-n12"
    assert layout(three, "-n5", within=job) == "node[1-3] 2(x2),1"
    assert layout(three, "-n5", "-mPack", within=job) == "node[1-2] 4,1"
    assert layout(three, "-n7", "-N3", "-mblock,Pack", within=job) == "node[1-3] 4,2,1"
    assert layout(three, "-n5", "-mNoPack", within=(*job, "-mPack")) == "node[1-3] 2(x2),1"


def test_with_no_count_of_tasks_a_steps_cpus_per_task_fill_its_nodes(three):
    job = "salloc", "-N3", "--exclusive"
    assert layout(three, within=job) == "node[1-3] 1(x3)"
    assert layout(three, "-c2", within=job) == "node[1-3] 2(x3)"
    assert layout(three, "-c1", "-N2", within=job) == "node[1-2] 4(x2)"
