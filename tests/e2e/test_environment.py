"""What a job takes over from its submitter: variables, a login environment and limits."""
import pwd
from resource import RLIMIT_NOFILE, setrlimit

import pytest

from harness import needs_root

SHOW = 'echo "${A-unset} ${B-unset} ${SLURM_OWN-unset} ${HOME-unset}"'
OURS = {"A": "old", "B": "b", "SLURM_OWN": "1"}


@pytest.fixture
def profiled(stopped):
    """A cluster on which each login shell reads the file `profile`, and nothing else."""
    (stopped.work / "profile").write_text("echo noise; export A=login B='two\nlines'\n"
                                          "export TMPDIR=/own CUDA_VISIBLE_DEVICES=7\n")
    (stopped.work / "passwd").write_text(f"root:x:0:0::{stopped.work}:/bin/sh\n"
                                         "nobody:x:65534:65534::/none:/usr/sbin/nologin\n")
    stopped.up_prefix = ["unshare", "--mount", "sh", "-ec", """
        mount --bind profile /etc/profile; mount --bind passwd /etc/passwd; exec "$@" """, "sh"]
    stopped.up()
    return stopped


def test_export_chooses_a_steps_variables(cluster):
    for chosen, expected in {"ALL": "old b 1 unset", "NONE": "unset unset 1 unset",
                             "B,C": "unset b 1 unset", "A='x,y',B=": "'x,y'  1 unset",
                             "ALL,A=new,HOME=/h": "old b 1 /h"}.items():
        assert cluster.out("srun", f"--export={chosen}", "/bin/sh", "-c", SHOW,
                           env=OURS) == expected


def test_a_jobs_export_holds_for_its_steps_unless_it_says_otherwise(cluster):
    step = f"{cluster.bin}/srun /bin/sh -c 'echo ${{A-unset}}'"
    script = f"{SHOW}; export A=own; {step}; SLURM_EXPORT_ENV=ALL {step}"
    assert cluster.batch("--export=NIL", "--wrap", script,
                         env=OURS) == "unset unset 1 unset\nunset\nown\n"


def test_export_file_from_a_path_or_a_descriptor(cluster):
    (cluster.work / "saved").write_bytes(b"A=1\n2\0junk\0HOME=/h")
    assert cluster.batch("--export-file=saved", "--wrap", SHOW, env=OURS) == "1\n2 unset unset /h\n"
    with open(cluster.work / "saved") as file:
        assert cluster.batch(f"--export-file={file.fileno()}", "--wrap", "echo $HOME",
                             pass_fds=[file.fileno()]) == "/h\n"
    refusal = cluster.run("sbatch", "--export-file=missing", "--wrap", "true", status=1)
    assert "Could not open user environment file missing" in refusal.stderr


@needs_root
def test_the_login_environment_fills_in_what_is_not_exported(profiled):
    home = profiled.work
    assert profiled.batch("--export=NONE", "--wrap", f"{SHOW}; command -v srun", env=OURS) == (
        f"login two\nlines 1 {home}\n{profiled.bin}/srun\n")
    assert profiled.batch("--export=ALL,A=new", "--wrap", SHOW, env=OURS) == f"new b 1 {home}\n"
    assert profiled.batch("--export=B", "--get-user-env=L", "--wrap", SHOW,
                          env=OURS) == f"login b 1 {home}\n"
    assert "7" not in profiled.batch("--export=NONE", "--wrap", "echo $CUDA_VISIBLE_DEVICES")
    assert profiled.batch("--export=NONE", "--wrap", "echo $TMPDIR") == "/own\n"
    assert profiled.batch("--get-user-env=S", "--wrap", SHOW) == f"unset unset unset {home}\n"


@needs_root
def test_a_login_that_hangs_fails_the_job_and_says_so(profiled):
    (profiled.work / "profile").write_text("sleep 600\n")
    job = profiled.submit("--get-user-env=1L", "--wrap", "echo ran")
    profiled.await_state(job, "FAILED")
    assert "cannot get the login environment: /bin/sh was still starting after 1 s" in (
        profiled.out("scontrol", "show", "job", job))


@needs_root
def test_an_account_that_cannot_log_in_still_runs_its_job(profiled):
    assert pwd.getpwnam("nobody").pw_uid == 65534
    output = profiled.batch("--export=NONE", "--wrap", "echo $USER $HOME", user="nobody")
    assert output == "nobody /none\n"
    (profiled.work / "profile").write_text("exit\n")
    assert "/bin/sh left its profile early" in profiled.batch("--export=NONE", "--wrap", "true")


def test_propagate_overrides_the_clusters_choice(stopped):
    stopped.configure("PropagateResourceLimitsExcept=NOFILE")

    def limits(*command):
        return stopped.out("sh", "-c", 'ulimit -Sn 77; ulimit -St 999; exec "$@"', "sh", *command,
                           "sh", "-c", "ulimit -Sn; ulimit -St").split()

    usual, time = limits("srun")
    assert usual != "77" and time == "999"
    assert limits("srun", "--propagate") == ["77", "999"]
    assert limits("srun", "--propagate=NOFILE") == ["77", "unlimited"]
    assert limits("srun", "--propagate=NONE") == [usual, "unlimited"]
    assert stopped.batch("--propagate=NOFILE", "--wrap", "ulimit -Sn",
                         preexec_fn=lambda: setrlimit(RLIMIT_NOFILE, (77, 77))) == "77\n"
    assert "Bad rlimit name: FILES" in stopped.run("srun", "--propagate=FILES", "true",
                                                   status=1).stderr


def test_a_job_submitted_inside_another_has_none_of_its_requests(cluster):
    listing = "env | grep -E '^(SLURM|SRUN)' | cut -d= -f1 | sort"
    (cluster.work / "inner").write_text(f"#!/bin/sh\n{listing}\n")
    cluster.batch("--array=1", "--gpus=1", "--mem=100", "-n1", "--gpu-bind=closest", "-t5",
                  "--mem-bind=none", "--hint=nomultithread", "-m", "block", "--open-mode=append",
                  "-o", "slurm-%j.out",
                  "--wrap", "srun -l --cpu-bind=cores sbatch -Q -o inner.out inner")
    alone = cluster.batch("inner")
    assert cluster.await_file("inner.out") == alone and "SLURM_JOB_ID" in alone


def test_a_script_can_rename_its_job_for_its_steps(cluster):
    show = "printenv SLURM_JOB_NAME"
    script = f"srun {show}; srun -J step {show}; SLURM_JOB_NAME=bash srun {show}"
    assert cluster.batch("-J", "job", "--wrap", script) == "job\nstep\nbash\n"
