"""Joining, with each host in a network namespace of its own."""
import sys
from pathlib import Path

from harness import until
from nvidia import gpu, private_dev, write_scene


def test_a_gpu_node_and_a_cpu_only_node_share_one_gres_conf(network):
    head = network.head
    head.configure("NodeName=node1\nNodeName=cpu1\nNodeName=gpu1 Gres=gpu:kepler:1\n"
                   "PartitionName=main Nodes=ALL Default=YES", gres="AutoDetect=nvml")
    cpu1, gpu1 = network.new_host("cpu1"), network.new_host("gpu1")
    gpu1.env.update(write_scene(head.work / "scene", gpu(0, name='"Tesla K80"', cc="3.7")))
    gpu1.up_prefix = private_dev([0])
    cpu1.env["LD_LIBRARY_PATH"] = None  # it has no driver at all
    for host in cpu1, gpu1:
        host.run(*host.up_prefix, "berth", "join", head.token(), "--detach", "--dir", host.dir)

    assert cpu1.out("sinfo", "-hN", "-o", "%N %T %G %o").splitlines() == [
        f"cpu1 idle (null) {cpu1.address}", f"gpu1 idle gpu:kepler:1 {gpu1.address}",
        f"node1 idle (null) {head.address}"]
    assert head.batch("--gres=gpu:kepler:1", "--wrap", "hostname; echo $CUDA_VISIBLE_DEVICES") == \
        "gpu1\n0\n"
    assert sorted(head.out("srun", "-N3", "hostname").split()) == ["cpu1", "gpu1", "node1"]
    assert gpu1.out("scontrol", "ping") == "Slurmctld(primary) at node1 is UP"


def test_srun_on_a_login_host_and_in_a_job_spans_the_nodes(network):
    network.head.up()
    network.join("node2")
    login = network.join("login1", role="login")
    assert sorted(login.out("srun", "-N2", "hostname", user="nobody").split()) == ["node1", "node2"]
    network.join("node3")
    output = login.batch("-N2", "-x", "node1", "--wrap", "srun hostname | sort", user="nobody")
    assert output == "node2\nnode3\n"


def open_ports(host):
    return [line.split()[3] for line in host.out("ss", "-Hltn").splitlines()]


def test_other_nodes_in_the_configuration_open_the_port(network):
    head = network.head
    head.listen = "auto"
    head.configure("SlurmctldPort=7001\nNodeName=node1")
    assert open_ports(head) == []
    head.configure("SlurmctldPort=7001\nNodeName=node[1-2]")
    assert open_ports(head) == ["*:7001"]
    assert head.token().startswith(f"berth1:{head.address}:7001:")
    node2 = network.join("node2")
    assert open_ports(node2) == []
    assert head.out("sinfo", "-hN", "-o", "%T %o").splitlines() == [
        f"idle {head.address}", f"idle {node2.address}"]


def test_a_controller_with_two_networks_learns_which_is_the_clusters(network):
    head = network.head
    head.namespace.run("ip address add 10.99.0.1/32 dev lo")
    head.listen = "*:6817"
    head.up()
    assert head.out("sinfo", "-h", "-o", "%o") == "10.99.0.1"
    network.new_host("node2").join(head.token("--address", head.address))
    until(lambda: head.out("sinfo", "-hn", "node1", "-o", "%o") == head.address)
    assert (head.dir / "address").read_text() == f"{head.address}\n"
    assert head.token().startswith(f"berth1:{head.address}:6817:")


def test_ipv6(network):
    head, node2 = network.head, network.new_host("node2")
    for host, address in (head, "fd00::1"), (node2, "fd00::2"):
        host.namespace.run(f"ip address add {address}/64 dev eth0 nodad")
    head.listen = "[fd00::1]:6817"
    head.up()
    node2.join(head.token())
    assert node2.out("sinfo", "-hN", "-o", "%o").split() == ["fd00::1", "fd00::2"]
    assert sorted(head.out("srun", "-N2", "hostname").split()) == ["node1", "node2"]


def test_slurmd_finds_the_controller_through_dns(network):
    head, node2 = network.head, network.new_host("node2")
    head.up()
    files = {"resolv.conf": "nameserver 127.0.0.1\nsearch lab.test\n",
             "hosts": f"{head.address} head.lab.test\n"}
    for name, text in files.items():
        (head.work / name).write_text(text)
        node2.namespace.run(f"mount --bind {head.work / name} /etc/{name}")
    token = head.work / "token"
    token.write_text(head.token("--address", "10.77.0.200"))  # which no host has

    resolver = node2.start(sys.executable, Path(__file__).with_name("resolver.py"),
                           "_slurmctld._tcp.lab.test", "20:6817:spare.lab.test",
                           "10:6817:head.lab.test")
    try:
        assert resolver.stdout.readline() == "ready\n"
        node2.run("slurmd", "--dir", node2.dir, "--token-file", token)
    finally:
        resolver.kill()
        resolver.communicate()
    until(lambda: head.node_state("node2") == "idle")
    assert "the controller at head.lab.test:6817" in node2.log("agent")


def test_joining_a_controller_that_is_out_of_reach(network):
    head, node2 = network.head, network.new_host("node2")
    head.up()
    token = head.token()
    network.cut(node2)
    error = node2.join(token, status=1).stderr
    assert f"the controller at {head.listen} does not answer" in error and "firewall" in error
    network.mend(node2)
    node2.join(token)


def test_the_systems_own_directories(network):
    head, node2 = network.head, network.new_host("node2")
    conf = head.write_conf(f"SlurmctldHost=node1({head.address})\nNodeName=node[1-2]")
    for host in head, node2:
        host.namespace.run("for dir in /run /var/lib; do mount -t tmpfs -o mode=755 no $dir; done")
        host.env["SLURM_CONF"] = None
    try:
        head.run("slurmctld", env={"SLURM_CONF": str(conf)})
        head.run("slurmd", "-f", conf)
        node2.run("berth", "join", head.out("berth", "token"), "--detach")
        assert head.out("cat", "/var/run/slurmctld.pid", "/var/run/slurmd.pid") == \
            head.out("cat", "/run/berth/controller.pid", "/run/berth/agent.pid")
        assert head.out("srun", "-w", "node2", "squeue", "-ho", "%N", user="nobody") == "node2"
    finally:
        for host in head, node2:
            host.run("berth", "down")
