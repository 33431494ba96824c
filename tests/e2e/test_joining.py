"""Tokens, keys and joining, with several agents on this host over loopback."""
import re
import shutil
import socket
import sqlite3

from harness import PORT, gate, loopback_address, until


def nodes(head):
    return head.out("sinfo", "-hN", "-o", "%N %T").splitlines()


def registry(head):
    """The rows of `berth token --list` as lists of words: for hosts by name, and for tokens."""
    hosts, tokens = ([line.split() for line in table.splitlines()[1:]]
                     for table in head.out("berth", "token", "--list").split("\n\n"))
    return {row[0]: row[1:3] for row in hosts}, tokens


def check_refused(head, host, token, why, logged=None):
    """The user is told why, and so are both logs."""
    assert why in host.join(*filter(None, [token]), status=1).stderr
    assert why in host.log("agent")
    until(lambda: (logged or why) in head.log("controller"))


def test_several_agents_on_one_host(head):
    node2 = head.new_host("node2")
    welcome = node2.join(head.token(), "--simulate-gpus", 1).stdout
    assert "Node: node2, with " in welcome and "GPUs: 1 of type simulated" in welcome
    node3 = head.join("node3")
    for host in head, node2, node3:
        assert nodes(host) == ["node1 idle", "node2 idle", "node3 idle"]
    assert head.batch("--gpus=1", "--wrap", "echo $SLURMD_NODENAME $SLURM_CONF") == \
        f"node2 {node2.dir}/slurm.conf\n"
    assert registry(head)[0] == {"node2": ["compute", "good"], "node3": ["compute", "good"]}
    address = head.listen.split(":")[0]
    assert head.out("sinfo", "-hN", "-o", "%o").split() == 3 * [address]
    assert {(host.dir / "address").read_text() for host in (head, node2)} == {f"{address}\n"}


def test_a_host_keeps_its_key_and_needs_no_token_again(head):
    token = head.token()
    node2 = head.new_host("node2")
    node2.join(token)
    head.crash("controller")
    node2.crash("agent")
    head.up()
    node2.join()
    assert "already running" in node2.join().stdout
    node2.down()
    node2.join(token)
    node2.down()
    node2.run("berth", "up", "--detach", "--dir", node2.dir)
    assert not (node2.dir / "controller.pid").exists()
    assert nodes(node2) == ["node1 idle", "node2 idle"]
    assert (node2.dir / "state/membership.json").stat().st_mode & 0o077 == 0
    assert token.split(":")[-1] not in "".join(
        sqlite3.connect(head.dir / "state/berth.db").iterdump())


def test_a_token_outlasts_a_crash_and_is_then_spent(head):
    token = head.token("--uses", 2)
    for name in "node2", "node3":
        head.crash("controller")
        head.up()
        head.new_host(name).join(token)
    check_refused(head, head.new_host("node4"), token, "is spent")
    assert [row[2:3] + row[4:] for row in registry(head)[1]] == [["spent", "2/2", "any"]]
    assert "node4" not in head.out("sinfo")


def test_an_expired_and_a_revoked_token(head):
    expired, revoked = head.token("--expires", "1s"), head.token()
    head.run("berth", "token", "--revoke", registry(head)[1][1][0])
    until(lambda: [row[2] for row in registry(head)[1]] == ["expired", "revoked"])
    node2 = head.new_host("node2")
    check_refused(head, node2, expired, "is expired")
    check_refused(head, node2, revoked, "is revoked")
    node2.join(head.token())


def test_wrong_tokens(head):
    def altered(part):
        parts = token.split(":")
        parts[part] = parts[part][:20] + "01"[parts[part][20] == "0"] + parts[part][21:]
        return ":".join(parts)

    token, node2 = head.token(), head.new_host("node2")
    check_refused(head, node2, altered(-1), "the token is not one of its own",
                  "its key is neither a host's nor a token's")
    check_refused(head, node2, altered(-2), "does not have the controller's key",
                  "it has the wrong key for this controller")
    for text in token[:-1], "berth1:", "hello", token.replace(f":{PORT}:", ":0:"):
        assert "not a join token" in node2.join(text, status=1).stderr
    assert "needs a token" in node2.join(status=1).stderr
    assert nodes(head) == ["node1 idle"]


def test_a_revoked_key(head):
    node2 = head.join("node2")
    head.run("berth", "token", "--revoke", "node2")
    until(lambda: "the key of node2 has been revoked" in node2.log("agent"))
    assert head.node_state("node2") == "idle*"
    assert registry(head)[0] == {"node2": ["compute", "revoked"]}
    assert "run `berth down` and join again" in node2.join(head.token(), status=1).stderr
    node2.down()
    head.crash("controller")
    head.up()
    check_refused(head, node2, None, "the key of node2 has been revoked")
    node2.join(head.token())
    assert head.node_state("node2") == "idle"


def test_a_token_cannot_replace_a_live_nodes_key(head):
    node2 = head.join("node2", gpus=1)
    token = head.token()
    for name in "node1", "node2":
        check_refused(head, head.new_host(name, f"other-{name}"), token, f"{name} is live")
    job = head.submit("--gpus=1", "--wrap", f"echo >up; {gate('go')}")
    head.await_file("up")
    node2.crash("agent")
    until(lambda: head.node_state("node2").endswith("*"))
    other = head.hosts["other-node2"]
    assert "node2 is live" in other.join(token, status=1).stderr
    node2.join()
    (head.work / "go").touch()
    head.await_state(job, "COMPLETED")

    node2.down()
    until(lambda: head.node_state("node2") == "idle*")
    other.join(token)
    assert "does not know this host's key" in node2.join(status=1).stderr


def test_a_token_cannot_take_the_controllers_node_before_its_agent_is_back(head):
    token = head.token()
    head.down()
    head.run("slurmctld", "--dir", head.dir)
    check_refused(head, head.new_host("node1", "other"), token, "node1 is live")


def test_a_reusable_token_for_diskless_nodes(head):
    token = head.token("--names", "gpu[1-2],cpu*", "--uses", "unlimited", "--expires", "never")
    check_refused(head, head.new_host("gpu3"), token, "only for gpu[1-2],cpu*, and not for gpu3")
    head.new_host("cpu17").join(token)
    gpu1 = head.new_host("gpu1")
    for boot in range(2):
        gpu1.join(token)
        gpu1.down()
        shutil.rmtree(gpu1.dir)
        until(lambda: head.node_state("gpu1") == "idle*")
    head.run("berth", "token", "--revoke", "gpu1")
    check_refused(head, gpu1, token, "gpu1 has been revoked since the token was made")
    assert registry(head)[1][0][1:] == ["compute", "good", "never", "3", "gpu[1-2],cpu*"]


def test_a_copied_spool_takes_nothing_from_its_node(head):
    node2, node3 = head.join("node2"), head.new_host("node3")
    (node3.dir / "spool").mkdir(parents=True)
    shutil.copy(node2.dir / "spool/format.json", node3.dir / "spool")
    check_refused(head, node3, head.token(), "the spool of node3 is that of node2")
    assert nodes(head) == ["node1 idle", "node2 idle"]


def test_a_copied_key_waits_until_its_holder_has_gone(head):
    node2, copy = head.join("node2"), head.new_host("node2", "copy")
    shutil.copytree(node2.dir / "state", copy.dir / "state")
    (copy.dir / "log").mkdir()
    (copy.dir / "log/agent.log").touch()
    join = copy.start("berth", "join", "--detach", "--dir", copy.dir)
    until(lambda: "another agent is still connected as node2" in copy.log("agent"))
    assert nodes(node2) == ["node1 idle", "node2 idle"]
    node2.down()
    assert "Node: node2" in join.communicate(timeout=60)[0]


def test_deleting_a_node(head):
    def delete(names, status=1):
        return head.run("scontrol", "delete", f"NodeName={names}", status=status).stderr

    node2 = head.join("node2", gpus=1)
    job = head.submit("--gpus=1", "--wrap", gate("go"))
    head.await_state(job, "RUNNING")
    assert "node2 has jobs" in delete("node2")
    (head.work / "go").touch()
    head.await_state(job, "COMPLETED")
    assert "there is no node 'node3'" in delete("node[2-3]")
    assert "would come straight back" in delete("node1")
    delete("node2", 0)
    until(lambda: "has been revoked" in node2.log("agent"))
    head.crash("controller")
    head.up()
    assert nodes(head) == ["node1 idle"]


def test_a_directory_is_either_a_controllers_or_a_joined_hosts(head):
    node2 = head.join("node2")
    assert "holds a controller's state" in head.run(
        "berth", "join", head.token(), "--dir", head.dir, status=1).stderr
    assert "controller is elsewhere" in node2.run(
        "berth", "up", "--dir", node2.dir, "--listen", "none", status=1).stderr
    node2.down()
    assert "becoming node9 takes a new token" in node2.join("--node", "node9", status=1).stderr


def test_in_the_foreground_the_token_is_not_left_in_view(head):
    token, node2 = head.token(), head.new_host("node2")
    join = node2.start("berth", "join", token, "--dir", node2.dir, "--simulate-gpus=1")
    until(lambda: "Ctrl-C stops" in join.stdout.readline())
    for pid in join.pid, node2.pid("agent"):
        assert token not in open(f"/proc/{pid}/cmdline").read()
    assert "berth1" not in head.batch("--gpus=1", "--wrap", "env")
    join.terminate()
    assert join.wait(60) == 0


def test_a_port_is_opened_only_when_asked_for(cluster):
    assert "no port for other hosts" in cluster.run("berth", "token", status=1).stderr
    assert not (cluster.dir / "address").exists()
    cluster.down()
    with socket.create_server((loopback_address(), PORT)) as taken:
        error = cluster.run("berth", "up", "--detach", "--dir", cluster.dir, "--listen",
                            "%s:%d" % taken.getsockname(), status=1).stderr
    assert "Address already in use" in error and "a port that is free" in error


def test_the_port_is_remembered(head):
    head.down()
    up = head.run("berth", "up", "--detach", "--dir", head.dir)
    assert f"--listen {head.listen}, as before" in up.stderr and "`berth token`" in up.stdout
    assert re.fullmatch(f"berth1:{head.listen}(:[0-9a-f]{{64}}){{2}}", head.token())
    assert head.token("--address", "head.example").startswith(f"berth1:head.example:{PORT}:")


def test_bad_options(head):
    for options, complaint in {
        "token --role=admin": "compute or login",
        "token --expires=5": "such as 90s",
        "token --uses=0": "from 1 up",
        "token --uses=unlimited": "Add --names",
        "token --expires=never": "Add --names",
        "token --names=a*b": "neither a node's name nor the start of one",
        "token --names=a[": "brackets",
        "token --address=a/b": "neither a host's name nor an address",
        "token --revoke=nobody": "no host or token is called 'nobody'",
        "token --list --uses=2": "go neither with",
        "join a b": "does not take 'b'",
        "join --token-file=/dev/null": "must hold a join token",
        "up --listen=127.0.0.1": "takes ADDR:PORT",
        "up --listen=127.0.0.1:65536": "takes ADDR:PORT",
    }.items():
        assert complaint in head.run("berth", *options.split(), "--dir", head.dir, status=1).stderr
    assert registry(head) == ({}, [])
