"""A cluster of node1 and node2, which each claim four CPUs."""
from harness import gate

CONF = """
SlurmdParameters=config_overrides
NodeName=node[1-2] CPUs=4
PartitionName=main Nodes=ALL Default=YES
"""


def start_pair(head, node2, conf=CONF, gpus=0):
    head.open_port()
    head.up("--conf", head.write_conf(conf), "--simulate-gpus", gpus)
    node2.join(head.token(), "--simulate-gpus", gpus)
    head.node2 = node2
    return head


def start_waiting(cluster, *options):
    """An srun with a task on each node that waits for the file `go`, and those tasks' pids."""
    srun = cluster.start("srun", "-N2", "-l", *options, "sh", "-c",
                         f"trap 'echo got USR1' USR1; echo $$; {gate('go')}")
    return srun, [int(line.split()[1]) for line in sorted(srun.stdout.readline() for _ in "12")]
