"""A real cluster on the NVML stand-in, with users whom only `berth web` knows by name."""
from contextlib import contextmanager
from pathlib import Path

from harness import until
from nvidia import gpu, uuid
from web import serving

USERS = {name: 52000 + n for n, name in enumerate("amara bruno chen dana emil farah".split())}
MEM_MIB = 81920


class Lab:
    """`nodes` gives each node's name and how many GPUs it has."""

    def __init__(self, host, nodes, idle_s):
        self.cluster = cluster = host.cluster
        self.nodes, self.work = nodes, cluster.work
        host.make_files(*range(max(nodes.values())))
        conf = cluster.write_conf("\n".join([
            f"ClusterName=lab\nGresTypes=gpu\nGpuIdleTimeout={idle_s}",
            "SlurmdParameters=config_overrides\nDefMemPerCPU=8192\nDefCpuPerGPU=4",
            *(f"NodeName={name} CPUs=64 RealMemory=524288 Gres=gpu:h100:{gpus}"
              for name, gpus in nodes.items()),
            "PartitionName=main Nodes=ALL Default=YES"]), "AutoDetect=nvml")
        cluster.name, *others = nodes
        for name in nodes:
            self.report(name, {})
        cluster.env["FAKE_NVML"] = str(self.work / f"{cluster.name}.scene")
        if others:
            cluster.open_port()
        cluster.up("--conf", conf)
        for name in others:
            node = cluster.new_host(name)
            node.env["FAKE_NVML"] = str(self.work / f"{name}.scene")
            node.join(cluster.token())

    def report(self, node, doings):
        """Set what the node's GPUs are doing: the stand-in's keys, by index."""
        first = 100 * list(self.nodes).index(node)
        lines = [gpu(index, name='"NVIDIA H100"', uuid=uuid(first + index), mem=MEM_MIB,
                     **{"temp": 31, "power": 68, **doings.get(index, {})})
                 for index in range(self.nodes[node])]
        (self.work / "next").write_text("\n".join(lines) + "\n")
        (self.work / "next").rename(self.work / f"{node}.scene")

    def submit(self, user, name, *options):
        return int(self.cluster.out(
            "setpriv", f"--reuid={USERS[user]}", f"--regid={USERS[user]}", "--clear-groups",
            "sbatch", "--parsable", "-J", name, *options,
            "--wrap", "echo $$ >$SLURM_JOB_ID.pid; exec sleep 3600"))

    def pid(self, job):
        return int(self.cluster.await_file(f"{job}.pid"))

    @contextmanager
    def serving(self):
        passwd = self.work / "passwd"
        passwd.write_text(Path("/etc/passwd").read_text() + "".join(
            f"{name}:x:{uid}:{uid}::/:/bin/sh\n" for name, uid in USERS.items()))
        with serving(self.cluster, "unshare", "--mount", "sh", "-ec",
                     f'mount --bind {passwd} /etc/passwd; exec "$@"', "sh") as web:
            until(lambda: web.get("board")["sums"]["gpus"] == sum(self.nodes.values()))
            yield web
