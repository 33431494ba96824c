"""An allreduce by each way of launching it. Launchers listen everywhere, hence the namespaces."""
import subprocess
from pathlib import Path

import pytest

from pair import CONF, start_pair

WAYS = {
    "openmpi-mpirun": ["mpirun.openmpi", "--bind-to", "none"],
    "openmpi-pmix": ["srun", "--mpi=pmix"],
    "mpich-hydra": ["mpiexec.mpich"],
    "mpich-pmi2": ["srun", "--mpi=pmi2"],
}
ENV = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # Over UCX's TCP, MPICH 4.0 often hangs in MPI_Finalize, under its own launcher too.
    "UCX_TLS": "self,sm",
    "UCX_LOG_LEVEL": "error",
}


@pytest.fixture(scope="module")
def programs(bin_dir):
    for library in "openmpi", "mpich":
        subprocess.run([f"mpicc.{library}", "-o", bin_dir / f"sum-{library}",
                        Path(__file__).with_name("sum.c")], check=True)


@pytest.fixture
def login(network, programs):
    """A login host of a cluster with two nodes."""
    head = start_pair(network.head, network.new_host("node2"), CONF, gpus=2)
    # Open MPI names its files by host, user and job, which tests side by side have in common.
    head.env.update(ENV, OMPI_MCA_btl_vader_backing_directory=str(head.work),
                    OMPI_MCA_orte_tmpdir_base=str(head.work))
    host = network.join("login1", role="login")
    network.name_hosts()
    return host


def command(way):
    """No count of ranks is given to the launcher: it must take that from the job."""
    return [*WAYS[way], f"sum-{way.split('-')[0]}"]


def launch(login, way, *options, arguments=(), **more):
    return login.run("salloc", "-Q", *options, *command(way), *arguments, user="nobody", **more)


def expected(nodes, gpus):
    return [f"rank {rank}/4 sum 6 gpus {gpus} on node{node} with {nodes.count(node)}"
            for rank, node in enumerate(nodes)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("options, nodes", [
    (["-N1", "-n4", "--gpus=2"], "1111"),
    (["-N2", "--ntasks-per-node=2", "--gpus-per-node=2"], "1122"),
], ids=["one-node", "two-nodes"])
def test_allreduce(login, way, options, nodes):
    assert sorted(launch(login, way, *options).stdout.splitlines()) == expected(nodes, 2)


@pytest.mark.parametrize("way", WAYS)
def test_allreduce_in_a_batch_job(login, way):
    output = login.batch("-N2", "--ntasks-per-node=2", "--gpus-per-node=2", "--wrap",
                         " ".join(command(way)), user="nobody")
    assert sorted(output.splitlines()) == expected("1122", 2)


@pytest.mark.parametrize("way", ["openmpi-pmix", "mpich-pmi2"])
def test_ranks_know_their_neighbours_when_dealt_out_in_turn(login, way):
    result = launch(login, way, "-N2", "-n4", env={"SLURM_DISTRIBUTION": "cyclic"})
    assert sorted(result.stdout.splitlines()) == expected("1212", 0)


def test_pmix_fetches_what_was_not_collected(login):
    """With no fence, two ranks on one node can fail to find each other, under mpirun too."""
    env = {"OMPI_MCA_pmix_base_collect_data": "0", "OMPI_MCA_pmix_base_async_modex": "1"}
    result = launch(login, "openmpi-pmix", "-N2", "-n2", env=env)
    assert sorted(result.stdout.splitlines()) == [
        "rank 0/2 sum 1 gpus 0 on node1 with 1", "rank 1/2 sum 1 gpus 0 on node2 with 1"]


@pytest.mark.parametrize("way, how, why", [
    ("mpich-pmi2", "abort", "exit code 5"),
    ("openmpi-pmix", "abort", "exit code 5"),
    ("openmpi-pmix", "crash", "it failed before MPI_Finalize"),
])
def test_one_rank_ends_the_step(login, way, how, why):
    result = launch(login, way, "-N2", "-n2", arguments=[how], status=None)
    assert result.returncode and f"node2: task 1 aborts the step: {why}" in result.stderr


def test_a_real_pmi2_client(login):
    script = Path(__file__).with_name("pmi2-client").read_text()
    output = login.out("srun", "-N2", "-n2", "--mpi=pmi2", "/usr/bin/python3", "-c", script,
                       user="nobody")
    assert sorted(output.splitlines()) == [
        f"{rank} 2 1.0 (vector,(0,2,1)) from;{1 - rank} here" for rank in (0, 1)]
