"""The daemons under Slurm's names. tests/hosts has the DNS record."""
import os
import signal
import socket

import pytest

from harness import is_alive, until


@pytest.fixture
def site(stopped):
    """A cluster that has not been started, with the arguments that start its slurmctld."""
    stopped.open_port()
    conf = stopped.write_conf(f"""
        SlurmctldHost=localhost
        SlurmctldPidFile={stopped.work}/run/ctld.pid
        SlurmdPidFile={stopped.work}/run/%n.pid
        NodeName=node[1-2]
        NodeSet=quick Feature=fast
        PartitionName=main Nodes=node[1-2] Default=YES
        PartitionName=quick Nodes=quick""")
    stopped.conf = conf
    stopped.slurmctld = "slurmctld", "-f", conf, "--dir", stopped.dir, "--listen", stopped.listen
    return stopped


def with_token(site, name, *options):
    host = site.new_host(name)
    host.dir.mkdir()
    (host.dir / "token").touch(0o600)
    (host.dir / "token").write_text(site.token(*options) + "\n")
    return host


def test_they_fork_and_write_the_configured_pid_files(site):
    site.run(*site.slurmctld, "-vvv")
    site.run("slurmd", "--dir", site.dir, "-N", "node1")
    node2 = with_token(site, "node2", "--address", "127.0.0.1")  # where nothing listens
    node2.run("slurmd", "--dir", node2.dir, "-vN", "node2", "--conf-server", f"{site.listen},spare")
    assert {path.name: int(path.read_text()) for path in (site.work / "run").iterdir()} == {
        "ctld.pid": site.pid("controller"), "node1.pid": site.pid("agent"),
        "node2.pid": node2.pid("agent")}
    assert node2.out("sinfo", "-hp", "main", "-o", "%N %T") == "node[1-2] idle"
    assert f"already running in {site.dir}" in site.run(*site.slurmctld, status=1).stderr

    node2.run("scancel", 7, status=None)
    assert f"SIGNAL from user {os.geteuid()} on node2: " in site.log("controller")
    assert "SETUP from the controller" in node2.log("agent") and "debug" not in site.log("agent")
    for host in node2, site:
        host.down()
    assert not list((site.work / "run").iterdir())


def test_in_the_foreground_they_are_the_daemons(site):
    slurmd = site.start("slurmd", "-D", "-s", "-f", site.conf, "--dir", site.dir, "-N", "node1")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(site.work / "notify"))
        systemd.settimeout(60)
        slurmctld = site.start(*site.slurmctld, "--systemd",
                               env={"NOTIFY_SOCKET": str(site.work / "notify")})
        assert systemd.recv(100) == b"READY=1"
    assert site.out("srun", "-Q", "echo", "ran") == "ran"
    assert (slurmctld.pid, slurmd.pid) == (site.pid("controller"), site.pid("agent"))
    slurmctld.send_signal(signal.SIGHUP)
    until(lambda: "read again" in slurmctld.stderr.readline())
    for daemon in slurmctld, slurmd:
        daemon.terminate()
        assert "stopping" in daemon.communicate(timeout=60)[1] and daemon.returncode == 0


def test_a_dynamic_node_brings_its_own_line(site):
    def start(line, **options):
        return dyn.run("slurmd", "--dir", dyn.dir, "-N", "dyn", "--conf-server", site.listen, "-Z",
                       "--conf", line, **options)

    def shown():
        return site.out("sinfo", "-hp", "quick", "-o", "%N %f %w %c %m")

    site.run(*site.slurmctld)
    dyn = with_token(site, "dyn")
    for line, complaint in {"CPUs=many": "slurmd --conf: CPUs", "NodeName=x": "use -N",
                            "NodeAddr=x": "only slurm.conf can", "Colour=red": "Colour"}.items():
        assert complaint in start(line, status=1).stderr
    start("Feature=fast,ib Weight=7 CPUs=1 RealMemory=100")
    assert shown() == "dyn fast,ib 7 1 100"
    site.run("scontrol", "reconfigure")
    assert site.batch("-p", "quick", "-C", "ib", "--wrap", "echo $SLURMD_NODENAME") == "dyn\n"
    dyn.down()
    site.crash("controller")
    site.run(*site.slurmctld)
    assert shown() == "dyn fast,ib 7 1 100"


def test_slurmd_waits_for_a_controller_that_is_down(site):
    site.run(*site.slurmctld)
    node2 = with_token(site, "node2")
    site.down()
    slurmd = node2.start("slurmd", "-D", "--dir", node2.dir, "-N", "node2", "--conf-server",
                         site.listen)
    until(lambda: "does not answer; still trying" in slurmd.stderr.readline())
    site.run(*site.slurmctld)
    until(lambda: site.node_state("node2") == "idle")
    node2.down()
    assert slurmd.communicate(timeout=60) and not is_alive(slurmd.pid)


def test_what_slurmd_refuses(site):
    def error(*options):
        return node2.run("slurmd", "--dir", node2.dir, *options, status=1).stderr

    node2 = site.new_host("node2")
    assert f"there is no token in {node2.dir}/token" in error("--conf-server", site.listen)
    assert "-M is not supported" in error("-M")
    assert "-c is not supported" in site.run("slurmctld", "-c", status=1).stderr
    site.run(*site.slurmctld)
    path = site.work / "token"
    path.write_text(site.token("--names", "other"))
    os.chmod(path, 0o644)
    said = error("--token-file", path, "--conf-server", site.listen)
    assert "every user can read" in said and "is only for other" in said
    assert "is not HOST or HOST:PORT" in error("--token-file", path, "--conf-server", "a:b")
    assert "only for a node that is started with -Z" in error("--token-file", path, "--conf=CPUs=1")
