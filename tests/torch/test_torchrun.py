"""The usual script for PyTorch on several nodes."""
from pair import start_pair

JOB = """#!/bin/sh
#SBATCH --nodes=2 --ntasks-per-node=1 --cpus-per-task=2
first=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
srun /usr/bin/python3 -m torch.distributed.run --nnodes="$SLURM_NNODES" --nproc_per_node=2 \\
    --rdzv_id="$SLURM_JOB_ID" --rdzv_backend=c10d --rdzv_endpoint="$first:29500" \\
    --log_dir=logs --redirects=1 --tee=1 train.py
"""
TRAIN = """
import socket, torch, torch.distributed as ranks
ranks.init_process_group("gloo")
total = torch.tensor(ranks.get_rank())
ranks.all_reduce(total)
print(f"sum {total.item()} of {ranks.get_world_size()} on {socket.gethostname()}")
"""


def test_a_rendezvous_on_two_nodes(network):
    head = start_pair(network.head, network.new_host("node2"))
    network.name_hosts()
    (head.work / "train.py").write_text(TRAIN)
    head.run("sbatch", "--wait", "-o", "out", input=JOB, timeout=300, status=None)
    output = (head.work / "out").read_text()
    assert sorted(line[line.index("sum "):] for line in output.splitlines() if "sum " in line) == [
        f"sum 6 of 4 on node{node}" for node in "1122"], output
    head.await_state(1, "COMPLETED")
