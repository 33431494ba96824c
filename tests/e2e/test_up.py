"""`berth up`, `down` and `env`, and how commands find a cluster."""
import os
import shutil
import signal

import pytest

from harness import ROOT, gate, is_alive, needs_root, needs_two_cpus, until
from nvidia import gpu

ORDINARY_USER = "nobody" if os.geteuid() == 0 else None


def test_up_says_what_it_found_and_its_advice_works(stopped):
    welcome = stopped.up("--simulate-gpus", 3).stdout
    assert "Node: node1, with " in welcome and "GPUs: 3 of type simulated" in welcome
    advice = welcome.split("Next:\n")[1].split("\n\n")[0]
    stopped.run("sh", "-ec", advice, env={"SLURM_CONF": None, "PATH": "/usr/bin:/bin"})
    assert stopped.await_file("slurm-1.out") == "hello from job 1\n"


def test_a_machine_with_no_gpu_runs_jobs(stopped):
    assert "GPUs: none" in stopped.up().stdout
    assert stopped.out("srun", "echo", "ran") == "ran"
    assert "`berth gpus` says why" in stopped.run("srun", "--gpus=1", "true", status=1).stderr


def test_up_starts_only_what_is_missing(cluster):
    controller, agent = cluster.pid("controller"), cluster.pid("agent")
    assert "already running" in cluster.up().stdout
    cluster.crash("agent")
    cluster.up()
    assert cluster.pid("controller") == controller and cluster.pid("agent") != agent


def test_down_stops_the_daemons_and_not_the_jobs(cluster):
    daemons = cluster.pid("controller"), cluster.pid("agent")
    cluster.submit("--wrap", f"echo >up; {gate('go')}; echo >done")
    cluster.await_file("up")
    assert "has stopped" in cluster.down().stdout
    until(lambda: not any(map(is_alive, daemons)))
    assert "not running" in cluster.down().stdout
    error = cluster.run("squeue", status=1).stderr
    assert "Unable to contact slurm controller" in error and "berth up" in error
    (cluster.work / "go").touch()
    cluster.await_file("done")


@pytest.mark.parametrize("stop", ["interrupt", "down"])
def test_in_the_foreground(stopped, stop):
    up = stopped.start("berth", "up", "--dir", stopped.dir)
    until(lambda: "Ctrl-C stops" in up.stdout.readline())
    assert stopped.out("srun", "echo", "ran") == "ran"
    up.send_signal(signal.SIGHUP)
    until(lambda: "read again" in (stopped.dir / "log/controller.log").read_text())
    daemons = stopped.pid("controller"), stopped.pid("agent")
    up.send_signal(signal.SIGINT) if stop == "interrupt" else stopped.down()
    assert up.wait(60) == 0 and not any(map(is_alive, daemons))


def test_a_long_directory_name_with_blanks_and_quotes(stopped):
    stopped.dir = stopped.dir / ("it's a " + "long " * 40)
    stopped.up()
    assert stopped.out("sh", "-c", 'eval "$(berth env --dir "$0")"; srun echo ran', stopped.dir,
                       env={"SLURM_CONF": None}) == "ran"
    stopped.env["SLURM_CONF"] = str(stopped.dir / "slurm.conf")


def test_someone_elses_slurm_conf_is_not_overwritten(stopped):
    conf = stopped.work / "slurm.conf"
    conf.write_text("ClusterName=mine\n")
    error = stopped.run("berth", "up", "--detach", "--dir", stopped.work, status=1).stderr
    assert "was not written by Berth" in error and conf.read_text() == "ClusterName=mine\n"


@needs_two_cpus
def test_without_root_there_is_no_fence_and_gpus_are_hidden(stopped):
    stopped.use_as(ORDINARY_USER)
    welcome = stopped.up("--simulate-gpus", 2).stdout
    assert "for you alone" in welcome and "Fence: none (Berth was started without root)" in welcome
    assert "no fence" in (stopped.dir / "log/agent.log").read_text()
    show = "echo [${CUDA_VISIBLE_DEVICES-unset}] $(grep Cpus_allowed_list /proc/self/status)"
    for name in "ab":
        stopped.submit("-o", name, "--gpus=1", "--wrap", f"{show}; {gate('go')}")
    a, b = (stopped.await_file(name).split() for name in "ab")
    assert (a[0], b[0]) == ("[0]", "[1]") and a[2].isdigit() and a[2] != b[2]
    (stopped.work / "go").touch()
    assert stopped.out("srun", "-Q", "sh", "-c", show).startswith("[] ")


@needs_root
def test_a_personal_cluster_runs_only_its_owners_jobs(stopped):
    stopped.use_as("nobody")
    stopped.up()
    assert "only the jobs of its owner" in stopped.run("srun", "true", user="root", status=1).stderr
    assert "another user's own" in stopped.run("squeue", user="daemon", status=1).stderr


@needs_root
def test_commands_try_the_users_own_cluster_and_then_the_systems(stopped):
    home = stopped.work / "home"
    home.mkdir()
    shutil.chown(home, "nobody")
    script = f"""
        mount -t tmpfs -o mode=755 tmpfs /run; mount -t tmpfs -o mode=755 tmpfs /var/lib
        user() {{ setpriv --reuid=65534 --regid=65534 --clear-groups env HOME={home} "$@"; }}
        trap 'user berth down >&2; berth down >&2' EXIT
        berth up --detach --node system >&2; ls -d /run/berth/slurm.conf /var/lib/berth/state
        user sinfo -hN -o %N
        user berth up --detach --node personal >&2; ls -d {home}/.local/state/berth/state
        user sinfo -hN -o %N
        user SLURM_CONF=/etc/slurm/slurm.conf sinfo -hN -o %N
        user SLURM_CONF=/run/berth/slurm.conf sinfo -hN -o %N
        user SLURM_CONF={home}/slurm.conf sinfo 2>&1 | grep -o 'Unable to contact'
        user berth down >&2; user sinfo -hN -o %N
    """
    output = stopped.out("unshare", "--mount", "sh", "-ec", script, env={"SLURM_CONF": None})
    assert output.splitlines() == [
        "/run/berth/slurm.conf", "/var/lib/berth/state", "system",
        f"{home}/.local/state/berth/state", "personal", "personal", "system", "Unable to contact",
        "system"]


@pytest.mark.parametrize("option, complaint", [("--simulate-gpus=many", "a number from 0 to 64"),
                                               ("--node=a b", "letters, digits"),
                                               ("--dir=/dev/null/x", "Not a directory"),
                                               ("now", "does not take 'now'")])
def test_bad_options(stopped, option, complaint):
    assert complaint in stopped.run("berth", "up", "--dir", stopped.dir, option, status=1).stderr


def check_demo(output):
    assert "PENDING" in output and output.count("COMPLETED") == 4 and "has stopped" in output


@needs_root
def test_make_demo(stopped):
    # -o: the build is the one under test, and other tests are copying it.
    output = stopped.out("make", "-C", ROOT, "-o", "all", "demo", env={"BERTH_BIN": stopped.bin})
    check_demo(output)
    assert "gpu0: allowed  gpu1: denied" in output and "gpu0: denied  gpu1: allowed" in output
    assert "gpu0: denied  gpu1: denied" in output


def test_the_demo_without_root_says_that_there_is_no_fence(stopped):
    demo = shutil.copy(ROOT / "tools/demo", stopped.work)
    output = stopped.out(demo, env={"BERTH_BIN": stopped.bin}, user=ORDINARY_USER)
    check_demo(output)
    assert "There is no fence" in output


def test_several_at_once_start_one_cluster(stopped):
    ups = [stopped.start("berth", "up", "--detach", "--dir", stopped.dir) for _ in range(4)]
    said = [up.communicate(timeout=60)[0].split(" in ")[0] for up in ups]
    assert sorted(said) == 3 * ["Berth is already running"] + ["Berth is running"]
    assert stopped.out("srun", "echo", "ran") == "ran"


def test_it_starts_afresh_beside_what_was_left_in_its_run_directory(cluster):
    cluster.down()
    for name in "state", "spool", "log":
        shutil.rmtree(cluster.dir / name)
    cluster.up()
    assert cluster.submit("--hold", "--wrap", "true") == 1


def test_a_directory_with_other_uses_is_left_alone(stopped):
    (stopped.work / "log").mkdir(0o755)
    (stopped.work / "log/mine").touch()
    error = stopped.run("berth", "up", "--detach", "--dir", stopped.work, status=1).stderr
    assert "log holds files that are not Berth's" in error
    assert [path.name for path in stopped.work.iterdir()] == ["log"]


@needs_root
def test_the_demo_uses_real_gpus(host):
    host.make_files(0)
    host.become(gpu(0))
    cluster = host.cluster
    output = cluster.out(*cluster.up_prefix, ROOT / "tools/demo", env={"BERTH_BIN": cluster.bin})
    check_demo(output)
    assert "simulated" not in output and output.count("nvidia0: allowed") == 3
    assert "(unset)  nvidia0: denied" in output
