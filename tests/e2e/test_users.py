"""Who a job runs as, and who can touch it."""
import pytest

from harness import gate, needs_root

pytestmark = needs_root


def test_a_job_runs_as_its_user_with_their_groups(stopped):
    groups = stopped.work / "group"
    groups.write_text("root:x:0:\ndaemon:x:1:\nvideo:x:44:daemon\n")
    stopped.up_prefix = ("unshare", "--mount", "sh", "-c",
                         f'mount --bind {groups} /etc/group && exec "$@"', "sh")
    stopped.up()
    script = "id -un; id -G; echo $SLURM_JOB_USER; grep CapEff /proc/self/status"
    assert stopped.batch("--wrap", script, user="daemon").split() == [
        "daemon", "1", "44", "daemon", "CapEff:", 16 * "0"]
    assert (stopped.work / "slurm-1.out").owner() == "daemon"
    assert stopped.out("srun", "id", "-un", user="nobody") == "nobody"


@pytest.mark.parametrize("command", [["scancel", 1], ["scancel", "-s", "USR1", "-b", 1],
                                     ["scontrol", "hold", 2], ["scontrol", "release", 2],
                                     ["srun", "--jobid=1", "true"]])
def test_one_user_is_refused_on_anothers_job(cluster, command):
    cluster.submit("--wrap", f"echo >up; {gate('go')}", user="daemon")
    cluster.submit("-H", "--wrap", "true", user="daemon")
    cluster.await_file("up")
    result = cluster.run(*command, user="nobody", status=None)
    assert result.returncode != 0 and "Access/permission denied" in result.stderr
    assert cluster.out("squeue", "-h", "-S", "i", "-o", "%T %r", user="nobody").splitlines() == [
        "RUNNING None", "PENDING JobHeldUser"]


def test_an_admin_can_cancel_and_hold_and_the_owner_cannot_undo_the_hold(cluster):
    job = cluster.submit("-H", "--wrap", "true", user="daemon")
    cluster.run("scontrol", "hold", job)
    cluster.run("scontrol", "hold", job, user="daemon")
    assert "only an admin" in cluster.run("scontrol", "release", job, user="daemon",
                                          status=1).stderr
    cluster.run("scancel", job)
    assert cluster.out("sacct", "-nPX", "-j", job, "-o", "State") == "CANCELLED by 0"


def test_files_are_opened_with_the_users_rights(cluster):
    secret = cluster.work.parent / "secret"
    secret.write_text("root's\n")
    secret.chmod(0o600)
    for option in "-o", "-i":
        job = cluster.submit(option, secret, "--wrap", "cat", user="nobody")
        cluster.await_state(job, "FAILED")
        assert f"cannot open {secret}: Permission denied" in cluster.out("scontrol", "show", "job",
                                                                         job)
    cluster.await_state(cluster.submit("-o", "/dev/stderr", "--wrap", "echo forged", user="nobody"),
                        "COMPLETED")
    assert secret.read_text() == "root's\n"
    assert "forged" not in (cluster.dir / "log/agent.log").read_text()


def test_a_script_and_its_environment_are_private(cluster):
    cluster.submit("--wrap", f"echo $0 >path; {gate('go')}", user="daemon", env={"KEY": "hush"})
    script = cluster.await_file("path").strip()
    for path in script, script.replace("script", "plan.json"), cluster.dir / "state/berth.db":
        assert "Permission denied" in cluster.run("cat", path, user="nobody", status=1).stderr
