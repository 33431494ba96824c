"""More nodes than one turn of the controller deals with, played by bench/fleet."""
import subprocess
from contextlib import contextmanager

from harness import BUILD, ROOT, TIMEOUT, until


@contextmanager
def fleet(head, nodes):
    """Gives a function that tells how many nodes are ready, and how many launches they have had."""
    def tally():
        process.stdin.write("?")
        process.stdin.flush()
        return tuple(map(int, process.stdout.readline().split()[:2]))

    token = head.token("--uses", nodes)
    with head.start(BUILD / "tests/berth-fleet", token, 1, nodes, stdin=subprocess.PIPE,
                    stderr=None) as process:
        yield tally
    assert process.returncode == 0


def test_every_node_gets_its_setup_and_its_part_of_a_wide_job(head):
    head.down()
    head.configure("GresTypes=gpu\nProlog=/bin/true\nNodeName=gpu[00001-00150] Gres=gpu:h100:8\n"
                   "PartitionName=main Nodes=gpu[00001-00150] Default=YES")
    with fleet(head, 150) as tally:
        until(lambda: tally() == (150, 0))
        head.run("scontrol", "reconfigure")
        head.run("sbatch", "--wait", "-N150", "--gpus-per-node=8", "--wrap=true")
        assert tally() == (150, 150 + 1)
        head.run("sbatch", "--wait", "--array=1-200", "--gres=gpu:1", "--wrap=true")
        assert tally() == (150, 150 + 1 + 2 * 200)
        assert head.out("sinfo", "-h", "-o", "%D %T %N") == "150 idle gpu[00001-00150]"


def test_a_host_for_which_the_controller_has_no_descriptor_is_refused(head):
    head.down()
    head.up_prefix = ("prlimit", "--nofile=64:200")
    head.configure("NodeName=gpu[00001-00105]\nPartitionName=main Nodes=ALL Default=YES")
    assert "only 200 files, which is enough for 100 hosts and not for 105" in head.log("controller")
    with fleet(head, 105) as tally:
        until(lambda: "enough for 100 hosts and not for 101" in head.log("controller"))
        until(lambda: tally() == (99, 0))  # beside the controller's own agent
        assert head.out("sinfo", "-h", "-r", "-o", "%D") == "100"


def test_the_benchmark_gets_to_its_last_row():
    result = subprocess.run([ROOT / "bench/scale.py", BUILD, "--nodes=5", "--seconds=0.1"],
                            stdout=subprocess.PIPE, text=True, timeout=TIMEOUT)
    assert "every node is back" in result.stdout.splitlines()[-1]
