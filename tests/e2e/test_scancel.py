"""scancel. Exit statuses, and the first line of each message, are Slurm's."""
import resource

import pytest

import bounds
from harness import gate, needs_root, until

# Notes each signal in `log` under the name $1. It is ready once the file $1 has a line.
LISTENER = """\
for signal in USR1 USR2; do trap "echo $1 $signal >>log" $signal; done
echo >$1
while :; do sleep 0.02; done
"""


def held(cluster, *options, **how):
    return cluster.submit("-H", *options, "--wrap", "true", **how)


def running(cluster, *options, trap=""):
    job = cluster.submit(*options, "--wrap", f"{trap}\necho >up$SLURM_JOB_ID; {gate('go')}")
    cluster.await_file(f"up{job}")
    return job


def live(cluster):
    return sorted(map(int, cluster.out("squeue", "-h", "-t", "PD,R", "-o", "%i").split()))


def listening(cluster):
    """A job whose batch shell and step both note their signals."""
    (cluster.work / "listen").write_text(LISTENER)
    job = cluster.submit("--wrap", "srun sh listen step & exec sh listen shell")
    cluster.await_file("step")
    cluster.await_file("shell")
    return job


def heard(cluster, count):
    until(lambda: len(cluster.await_file("log").splitlines()) >= count)
    return sorted(cluster.await_file("log").splitlines())


def test_cancelling_sends_term(cluster):
    job = running(cluster, trap="trap 'echo got TERM; exit' TERM")
    result = cluster.run("scancel", job)
    assert result.stdout + result.stderr == ""
    cluster.await_state(job, "CANCELLED")
    assert "got TERM" in cluster.await_file(f"slurm-{job}.out")


def test_ids_are_separated_by_blanks_or_commas(cluster):
    a, b, c, spared = (held(cluster) for _ in range(4))
    result = cluster.run("scancel", f"{a},{b}", c, "-v")
    assert result.stderr == "".join(f"scancel: Terminating job {job}\n" for job in (a, b, c))
    assert live(cluster) == [spared]


def test_a_signal_reaches_the_steps_or_the_shell(cluster):
    job = listening(cluster)
    cluster.run("scancel", job, "--signal", "SIGUSR1")
    cluster.run("scancel", "-b", "-s", "usr2", job)
    assert heard(cluster, 2) == ["shell USR2", "step USR1"]
    assert cluster.show(job, "%T") == "RUNNING"


def test_full_reaches_the_shell_and_its_children(cluster):
    (cluster.work / "listen").write_text(LISTENER)
    job = cluster.submit("--wrap", "sh listen child & exec sh listen shell")
    cluster.await_file("child")
    cluster.await_file("shell")
    cluster.run("scancel", "-b", "-s", "USR2", job)
    cluster.run("scancel", "-f", "-s", "USR1", job)
    assert heard(cluster, 3) == ["child USR1", "shell USR1", "shell USR2"]


def test_one_step_can_be_signalled_or_cancelled(cluster):
    job = listening(cluster)
    cluster.run("scancel", "-s", "USR1", f"{job}.0")
    cluster.run("scancel", "-s", "USR2", f"{job}.batch")
    assert heard(cluster, 2) == ["shell USR2", "step USR1"]
    cluster.run("scancel", f"{job}.0")
    until(lambda: "CANCELLED" in cluster.out("sacct", "-nP", "-j", job, "-o", "State"))
    assert cluster.show(job, "%T") == "RUNNING"
    assert "Invalid job id specified" in cluster.run("scancel", f"{job}.7", status=1).stderr


def test_kill_cancels_a_job_but_fails_a_shell(cluster):
    for options, state in ("-s KILL", "CANCELLED"), ("-f", "CANCELLED"), ("-b", "FAILED"):
        job = running(cluster)
        cluster.run("scancel", *options.split(), job)
        cluster.await_state(job, state)
    job = held(cluster)
    cluster.run("scancel", "-s", 9, job)
    assert cluster.show(job, "%T") == "CANCELLED"


def test_a_job_must_pass_every_filter(cluster):
    run = running(cluster, "-J", "a")
    a, b, c = (held(cluster, "-J", name) for name in "abc")
    for options, left in [
        ("-n a -p nosuch", [run, a, b, c]),
        ("-u 54321", [run, a, b, c]),
        ("-t SUSPENDED", [run, a, b, c]),
        ("-A x", [run, a, b, c]),
        ("-q x", [run, a, b, c]),
        ("-R x", [run, a, b, c]),
        ("-w node2", [run, a, b, c]),
        ("-n a -t pd -p main", [run, b, c]),
        (f"-n b {b} {c}", [run, c]),
        ("-w node[1-2]", [c]),
        ("--me", []),
    ]:
        assert cluster.run("scancel", *options.split()).stderr == ""
        assert live(cluster) == left, options


@pytest.mark.parametrize("files", [1000, 120], ids=["room", "few connections"])
def test_many_jobs_are_cancelled_in_order_and_none_starts_meanwhile(cluster, files):
    first = running(cluster, "--exclusive")
    request = {**bounds.job(), "hold": False}
    waiting = [bounds.ask(cluster, "SUBMIT", request)["body"]["id"] for _ in range(70)]
    with bounds.caps_on(cluster):
        pid, kind = cluster.pid("controller"), resource.RLIMIT_NOFILE
        resource.prlimit(pid, kind, (files, resource.prlimit(pid, kind)[1]))
        assert cluster.run("scancel", "-v", "--me").stderr == "".join(
            f"scancel: Terminating job {each}\n" for each in (*waiting, first))
    cluster.await_state(first, "CANCELLED")
    assert cluster.out("sacct", "-nXP", "-o", "NodeList", "-j", ",".join(map(str, waiting))) == \
        "\n".join(["None assigned"] * len(waiting))


def test_a_job_that_is_gone_can_be_cancelled_but_not_signalled(cluster):
    ended = held(cluster)
    cluster.run("scancel", ended)
    assert cluster.run("scancel", ended, 999).stderr == ""
    assert "already completing or completed" in cluster.run("scancel", "-v", ended).stderr
    for job in ended, 999:
        result = cluster.run("scancel", "-s", "USR1", job, status=1)
        assert result.stderr.startswith(
            f"scancel: error: Kill job error on job id {job}: Invalid job id specified\n")
        assert cluster.run("scancel", "-Q", "-s", "USR1", job, status=1).stderr == ""


@needs_root
def test_only_the_owner_or_an_admin_may_cancel(cluster):
    roots, own, other = held(cluster), held(cluster, user="nobody"), held(cluster, user="nobody")
    result = cluster.run("scancel", roots, own, user="nobody", status=210)
    assert result.stderr.startswith(
        f"scancel: error: Kill job error on job id {roots}: Access/permission denied\n")
    assert live(cluster) == [roots, other]
    cluster.run("scancel", "-u", "nobody")
    assert live(cluster) == [roots]


@pytest.mark.parametrize("argv, words", [
    ([], "No job identification provided"),
    (["1x"], "Invalid job id 1x"),
    (["0"], "Invalid job id 0"),
    (["1.x"], "Invalid job id 1.x"),
    (["--me", ""], "Invalid job id"),
    (["-s", "FOO", 1], "Unknown job signal: FOO"),
    (["-s", 0, 1], "Unknown job signal: 0"),
    (["-t", "foo"], "Invalid job state specified: foo"),
    (["-u", "no-such-user"], "Invalid user name: no-such-user"),
    (["--sibling=a", 1], "--sibling is not supported"),
    (["-w", "/dev/null"], "Hostlist is empty!"),
    (["1_[2-"], "Invalid job id 1_[2-"),
    ([1], "Unable to contact slurm controller"),
])
def test_a_mistake_is_refused(stopped, argv, words):
    assert words in stopped.run("scancel", *argv, status=1).stderr.splitlines()[0]
