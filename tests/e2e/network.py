"""Hosts in network namespaces of their own, on a switch that leads nowhere else. Needs root."""
import subprocess

SUBNET = "10.77.0"
RANDOM = 0xfffff038  # where a packet filter reads a random number
PASS, DROP = 0, 2


class Namespace:
    """A network, a host name and a table of mounts, which last until close()."""

    def __init__(self, name):
        self.holder = subprocess.Popen(
            ["unshare", "--net", "--uts", "--mount", "sh", "-ec",
             f"echo {name} >/proc/sys/kernel/hostname; ip link set lo up; echo; exec cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline(), "cannot make namespaces"
        # --wd with no folder would be the holder's.
        self.prefix = ("nsenter", f"--target={self.holder.pid}", "--net", "--uts", "--mount",
                       "--wd=.")

    def run(self, script):
        subprocess.run([*self.prefix, "sh", "-ec", script], check=True)

    def close(self):
        self.holder.communicate()


class Network:
    """`head` is the cluster, whose controller is on the host node1. It has not been started."""

    def __init__(self, cluster):
        self.head = cluster
        self.switch = Namespace("switch")
        self.switch.run("ip link add name switch type bridge; ip link set switch up")
        self.namespaces = []
        self.plug(cluster)
        cluster.listen = f"{cluster.address}:6817"

    def plug(self, host):
        host.namespace = Namespace(host.name)
        self.namespaces.append(host.namespace)
        host.prefix = host.namespace.prefix
        host.address = f"{SUBNET}.{len(self.namespaces)}"
        port = host.name
        self.switch.run(f"ip link add name {port} type veth peer name eth0 netns "
                        f"{host.namespace.holder.pid}; ip link set {port} master switch up;"
                        f"tc qdisc add dev {port} clsact")
        host.namespace.run(f"ip address add {host.address}/24 dev eth0; ip link set eth0 up")
        return host

    def new_host(self, name):
        """One that has not joined yet."""
        return self.plug(self.head.new_host(name))

    def join(self, name, gpus=0, role="compute"):
        host = self.new_host(name)
        host.join(self.head.token("--role", role), "--simulate-gpus", gpus)
        return host

    def name_hosts(self):
        """Let every host look up the others by name, as jobs' own programs do."""
        hosts = [self.head, *self.head.hosts.values()]
        table = self.head.work.parent / "hosts"
        table.write_text("127.0.0.1 localhost\n" +
                         "".join(f"{host.address} {host.name}\n" for host in hosts))
        for host in hosts:
            host.namespace.run(f"mount --bind {table} /etc/hosts")

    def drop_packets(self, host, share):
        """Lose this share of what goes to and from a host. Not every kernel has netem."""
        program = f"4,32 0 0 {RANDOM},37 0 1 {int(share * 0xffffffff)},6 0 0 {PASS},6 0 0 {DROP},"
        for way in "ingress", "egress":
            self.switch.run(f"tc filter replace dev {host.name} {way} pref 1 handle 1 "
                            f"bpf bytecode '{program}' direct-action")

    def cut(self, host):
        self.drop_packets(host, 1)

    def mend(self, host):
        self.drop_packets(host, 0)

    def close(self):
        for namespace in self.switch, *self.namespaces:
            namespace.close()
