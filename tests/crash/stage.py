"""Two hosts with GPUs, and what is left on them when they are idle."""
import json
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from harness import until
from nvidia import gpu, private_dev, write_scene

GPUS = 3
CONF = f"""
SlurmdParameters=config_overrides
GresTypes=gpu
DefMemPerCPU=200
NodeName=node[1-2] CPUs=4 RealMemory=2000 Gres=gpu:{GPUS}
PartitionName=main Nodes=ALL Default=YES
"""


def start_hosts(network, more_conf):
    head = network.head
    head.env.update(write_scene(head.work.parent / "scene", *map(gpu, range(GPUS))))
    head.up_prefix = private_dev(range(GPUS))
    head.up("--conf", head.write_conf(CONF + more_conf, gres="AutoDetect=nvml"))
    head.node2 = network.new_host("node2")
    head.node2.join(head.token())


def cgroups_of(host):
    spool_id = json.loads((host.dir / "spool/format.json").read_text())["id"]
    return [f"{folder}/{name}" for folder, names, _ in os.walk("/sys/fs/cgroup") for name in names
            if name.startswith(f"berth-{spool_id[:8]}-")]


def role_of(process):
    """A nursery is a berth-supervisor that has no step's name yet."""
    program, *arguments = (process / "cmdline").read_text(errors="replace").split("\0")
    return "nursery" if arguments[:1] and arguments[0].endswith(" ") else Path(program).name


def roles_in(cluster):
    """Of all that run one of its programs, or are in its jobs' directory."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if ((process / "exe").readlink().parent == cluster.bin or
                    (process / "cwd").readlink() == cluster.work):
                yield role_of(process)


def leftovers(cluster):
    """What an idle cluster has beyond its daemons."""
    hosts = [cluster, *cluster.hosts.values()]
    daemons = Counter(["berth-controller", *len(hosts) * ["berth-agent", "berth-probe", "nursery"]])
    return [*(Counter(roles_in(cluster)) - daemons).elements(),
            *(cgroup for host in hosts for cgroup in cgroups_of(host)),
            *(str(step) for host in hosts for step in host.dir.glob("spool/*.*.*"))]


def lasting_leftovers(cluster):
    with suppress(AssertionError):
        until(lambda: not leftovers(cluster))
    return leftovers(cluster)
