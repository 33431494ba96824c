"""Whom a compute node and a login host may speak for."""
import pytest

from harness import gate, needs_root, until

pytestmark = needs_root

ADMINS_COMMANDS = [
    "scontrol reconfigure",
    "scontrol update NodeName=node1 State=DRAIN Reason=x",
    "scontrol update NodeName=node[1-2] State=DRAIN Reason=x",
    "scontrol update NodeName=node2 Features=fast",
    "scontrol delete NodeName=node2",
    "berth token",
    "berth token --list",
    "berth token --revoke node2",
    "sbatch --wrap true",
    "srun true",
]


@pytest.fixture
def site(stopped):
    """A job chooses its node by feature. `bin` is an admin."""
    stopped.open_port()
    stopped.up("--conf", stopped.write_conf(
        "SlurmUser=bin\nSlurmdParameters=config_overrides\n"
        "NodeName=node1 CPUs=4 Features=one\nNodeName=node2 CPUs=4 Features=two"))
    return stopped


def running(site, feature, user, *options):
    job = site.submit("-C", feature, "-o", "/dev/null", *options, "--wrap", gate("go"), user=user)
    site.await_state(job, "RUNNING")
    return job


def refusal(host, *argv, **options):
    result = host.run(*argv, status=None, **options)
    assert "Access/permission denied" in result.stderr or "Invalid user id" in result.stderr, result
    return result.stderr


@pytest.mark.parametrize("role", ["compute", "login"])
def test_no_joined_host_has_an_admins_powers(site, role):
    host = site.join("node2", role=role)
    job = running(site, "one", "nobody")
    for user in "root", "bin":
        for command in *ADMINS_COMMANDS, f"scancel {job}", f"scontrol hold {job}":
            refusal(host, *command.split(), user=user)
        assert host.out("squeue", "-h", "-o", "%i %T", user=user) == f"{job} RUNNING"
    assert site.out("sinfo", "-hR", "-t", "drain") == ""


def test_a_login_host_speaks_for_any_ordinary_user_and_runs_nothing(site):
    login = site.join("login1", role="login")
    job = running(login, "one", "nobody")
    refusal(login, "scancel", job, user="daemon")
    login.run("scancel", job, user="nobody")
    login.await_state(job, "CANCELLED")
    assert "its group" in refusal(login, "setpriv", "--reuid=65534", "sbatch", "--wrap", "true")
    refusal(login, "scontrol", "update", "NodeName=login1", "State=DRAIN", "Reason=x")
    assert "login1" not in site.out("sinfo", "-a")


def test_a_compute_node_speaks_only_for_users_who_have_a_job_on_it(site):
    node2 = site.join("node2")
    elsewhere = running(site, "one", "nobody")
    for command in "sbatch --wrap true", f"scancel {elsewhere}", f"srun --jobid={elsewhere} true":
        assert "user 65534 has none" in refusal(node2, *command.split(), user="nobody")

    here = running(site, "two", "nobody")
    assert node2.batch("--wrap", "id -un", user="nobody") == "nobody\n"
    refusal(node2, "sbatch", "--wrap", "true", user="daemon")
    node2.run("scancel", elsewhere, here, user="nobody")
    until(lambda: not site.out("squeue", "-h"))
    refusal(node2, "sbatch", "--wrap", "true", user="nobody")


def test_a_compute_node_cannot_choose_a_users_group(site):
    node2 = site.join("node2")
    here = running(site, "two", "nobody")
    job = node2.out("setpriv", "--reuid=65534", "sbatch", "--parsable", "--wrap", "true")
    assert site.show(job, "%G") == site.show(here, "%G") != "0"


def test_nor_a_users_other_groups(stopped):
    stopped.open_port()
    stopped.configure("NodeName=node1\nNodeName=node2 Features=two\n"
                      "PartitionName=main Nodes=ALL Default=YES\n"
                      "PartitionName=lab Nodes=ALL AllowGroups=daemon")
    node2, login = stopped.join("node2"), stopped.join("login1", role="login")
    running(stopped, "two", "nobody")
    command = "setpriv --reuid=65534 --regid=65534 --groups=daemon sbatch -Hp lab --wrap true"
    login.run(*command.split())
    assert "group not permitted" in node2.run(*command.split(), status=1).stderr


def test_a_login_hosts_word_on_a_group_is_checked_on_the_node(site):
    login = site.join("login1", role="login")

    def group_of_job(host, uid, gid):
        result = host.run("setpriv", f"--reuid={uid}", f"--regid={gid}", "--clear-groups",
                          "srun", "-Q", "-w", "node1", "id", "-g", status=None)
        assert result.returncode == 0 or f"in the group {gid}, which" in result.stderr, result
        return result.stdout.strip()

    assert group_of_job(login, 65534, 65534) == "65534"
    assert group_of_job(login, 54321, 54321) == "54321"  # neither is known, so nothing is gained
    assert group_of_job(login, 65534, 6) == group_of_job(login, 54321, 6) == ""
    assert group_of_job(site, 65534, 6) == "6"  # here the kernel has said so
    assert site.node_state("node1") != "drained"


def test_roots_job_can_run_steps_and_requeue_itself(site):
    site.configure("PrivateData=jobs\nNodeName=node1\nNodeName=node2 Features=two")
    site.join("node2")
    output = site.batch("-C", "two", "--open-mode=append", "--wrap", f"""
        srun printenv SLURMD_NODENAME
        scontrol write batch_script $SLURM_JOB_ID - | head -n 1
        [ "$SLURM_RESTART_COUNT" ] || {{ scontrol requeue $SLURM_JOB_ID && {gate('never')}; }}""")
    assert output.count("node2\n#!/bin/sh\n") == 2


def test_a_compute_node_speaks_for_the_jobs_on_it_whoever_owns_them(site):
    node2 = site.join("node2")
    assert site.batch("-C", "two", "--wrap", "srun id -un") == "root\n"
    roots, users = running(site, "two", "root"), running(site, "two", "daemon")
    others = running(site, "one", "root")
    refusal(node2, "scancel", others)
    refusal(node2, "srun", f"--jobid={others}", "true")
    refusal(node2, "sbatch", "--wrap", "true")
    node2.run("scancel", roots, users)
    for job in roots, users:
        site.await_state(job, "CANCELLED")
    assert site.show(others, "%T") == "RUNNING"


def test_a_compute_node_can_drain_itself_but_not_overrule_an_admin(site):
    def update(host, *changes):
        return host.run("scontrol", "update", "NodeName=node2", *changes)

    node2 = site.join("node2", gpus=1)
    refusal(node2, "scontrol", "update", "NodeName=node2", "State=DRAIN", "Reason=x", user="nobody")
    update(node2, "State=DRAIN", "Reason=sick")
    assert site.node_state("node2") == "drained"
    site.crash("controller")
    site.up()
    update(node2, "State=RESUME")
    until(lambda: site.node_state("node2") == "idle")

    update(site, "State=DRAIN", "Reason=suspect")
    update(site, "Gpu=0", "State=DRAIN", "Reason=hot")
    for changes in ["State=RESUME"], ["State=DRAIN", "Reason=mine"], ["Gpu=0", "State=RESUME"]:
        assert "cannot overrule" in refusal(node2, "scontrol", "update", "NodeName=node2", *changes)
    assert site.out("sinfo", "-hR", "-o", "%E") == "suspect"


def test_private_data_is_shown_only_to_those_whom_a_host_can_vouch_for(stopped):
    stopped.open_port()
    stopped.configure("PrivateData=jobs\nNodeName=node1 Features=one")
    node2, login = stopped.join("node2"), stopped.join("login1", role="login")
    job = running(stopped, "one", "nobody")
    for command in "squeue -ho %i", "sacct -nXPo JobID":
        assert login.out(*command.split(), user="nobody") == str(job)
        for host, user in (node2, "nobody"), (node2, "root"), (login, "root"):
            assert host.out(*command.split(), user=user) == ""
    assert node2.out("sinfo", "-h", "-o", "%N") == "node[1-2]"
