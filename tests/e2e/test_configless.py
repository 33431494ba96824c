"""A joined host has no files of its own, and its commands work through its agent."""
import os
import signal

import pytest

from harness import gate, needs_root, until

NO_CONTACT = "Unable to contact slurm controller"
USER = "nobody" if os.geteuid() == 0 else None


@pytest.fixture
def personal(stopped):
    """A cluster of an ordinary user's, who may therefore submit from a login host."""
    stopped.use_as(USER)
    stopped.open_port()
    stopped.up("--simulate-gpus", 1)
    return stopped


def test_the_files_arrive_on_joining_and_on_each_reload(stopped):
    stopped.open_port()
    stopped.configure("ClusterName=lab\nKillWait=7\nAuthInfo=hush\nNodeName=node[1-2]")
    hosts = stopped.join("node2"), stopped.join("login1", role="login")
    for wait in 7, 9:
        stopped.configure(f"ClusterName=lab\nKillWait={wait}\nAuthInfo=hush\nNodeName=node[1-2]")
        for host in hosts:
            shown = host.out("sh", "-ec", 'eval "$(berth env --dir "$0")"; scontrol show config;'
                             'cat "$SLURM_CONF"', host.dir, env={"SLURM_CONF": None})
            assert f"KillWait={wait}\n" in shown and f"= {wait} sec\n" in shown
            assert "hush" not in shown
    assert stopped.out("sinfo", "-h", "-o", "%N %T") == "node[1-2] idle"


def test_a_node_is_checked_against_its_line(stopped):
    stopped.open_port()
    stopped.configure("NodeName=node1\nNodeName=big NodeHostname=rack7 NodeAddr=127.0.0.7 CPUs=1 "
                      "RealMemory=99999999 Features=ib")
    host = stopped.new_host("rack7")
    welcome = host.join(stopped.token()).stdout
    assert "Node: big, with 1 CPU " in welcome and "RealMemory=99999999 is more" in welcome
    assert stopped.out("sinfo", "-hn", "big", "-o", "%T %o %f") == "idle 127.0.0.7 ib"
    assert (host.dir / "address").read_text() == "127.0.0.7\n"
    assert "slurm.conf:2 names big" in stopped.run(
        "scontrol", "delete", "NodeName=big", status=1).stderr
    assert "No NodeName= line names it" in stopped.new_host("extra").join(stopped.token()).stdout


def test_a_reload_can_give_a_joined_host_a_line_and_a_new_name(stopped):
    stopped.open_port()
    stopped.configure("NodeName=node1")
    host = stopped.join("rack7", gpus=1)
    job = stopped.submit("--gpus=1", "--wrap", f"echo >up; {gate('go')}")
    stopped.await_file("up")
    stopped.configure("NodeName=node1\nNodeName=gpu1 NodeHostname=rack7")
    until(lambda: stopped.out("sinfo", "-h", "-o", "%N", "-t", "mixed,allocated") == "gpu1")
    stopped.crash("controller")
    host.crash("agent")
    stopped.up()
    host.up()
    (stopped.work / "go").touch()
    stopped.await_state(job, "COMPLETED")
    assert stopped.out("sinfo", "-h", "-o", "%N %T") == "gpu1,node1 idle"


def test_long_waits_and_large_requests_go_through_the_agent(personal):
    login = personal.join("login1", role="login")
    script = f"#!/bin/sh\n{gate('go')}; exit 3\n#" + "\udcff" * (1 << 20)
    (personal.work / "script").write_text(script, errors="surrogateescape")
    sbatch = login.start("sbatch", "--wait", "script")
    until(lambda: login.out("squeue", "-h", "-o", "%T") == "RUNNING")
    personal.crash("controller")
    personal.up()
    login.crash("agent")
    login.up()
    (personal.work / "go").touch()
    assert sbatch.wait(60) == 3
    assert login.out("sacct", "-nXPo", "State") == "FAILED"


def test_a_command_that_goes_away_is_passed_on_but_an_agent_that_does_is_not(personal):
    login = personal.join("login1", role="login")
    personal.submit("--gpus=1", "--wrap", gate("go"))
    srun = login.start("srun", "--gpus=1", "true")
    until(lambda: personal.out("squeue", "-h", "-t", "pending", "-o", "%i") == "2")
    srun.send_signal(signal.SIGKILL)
    srun.communicate()
    until(lambda: personal.show(2, "%T") == "CANCELLED")

    srun = login.start("srun", "--gpus=1", "echo", "ran")
    until(lambda: personal.out("squeue", "-h", "-t", "pending", "-o", "%i") == "3")
    login.crash("agent")
    login.up()
    (personal.work / "go").touch()
    assert srun.communicate(timeout=60)[0] == "ran\n"


def test_with_the_controller_away(head):
    node2 = head.join("node2")
    head.down()
    error = node2.run("squeue", status=1).stderr
    assert NO_CONTACT in error and f"the controller at {head.listen} has closed" in error
    head.up()
    assert node2.out("scontrol", "ping").endswith(" is UP")
    node2.down()
    assert NO_CONTACT in node2.run("squeue", status=1).stderr


@needs_root
def test_a_user_is_who_the_joined_hosts_kernel_says(head):
    login = head.join("login1", role="login")
    assert login.batch("--wrap", "id -un", user="nobody") == "nobody\n"
