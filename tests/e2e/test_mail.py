"""--mail-type. MailProg is always a script of the test's own. The subjects are Slurm's."""
import re

import pytest

from harness import gate, until

NODES = "NodeName=node1 CPUs=4\nPartitionName=main Nodes=node1 Default=YES\n" \
        "SlurmdParameters=config_overrides\nClusterName=post\n"


class Post:
    def __init__(self, cluster):
        self.cluster = cluster
        self.program = cluster.work.parent / "mailer"
        self.box = cluster.work / "box"
        self.box.touch()
        self.becomes("")

    def becomes(self, first):
        """MailProg runs this command before it delivers."""
        self.program.write_text(f'#!/bin/sh\ncd {self.cluster.work}\n{first}\n'
                                'env >env.$SLURM_JOB_MAIL_TYPE\necho "$#|$1|$3|$2" >>box\n')
        self.program.chmod(0o755)

    def mails(self, count):
        """Each as (recipient, subject), with times made alike."""
        until(lambda: self.box.read_text().count("\n") >= count)
        text = re.sub(r"\d\d:\d\d:\d\d", "T", self.box.read_text())
        assert all(line.startswith("3|-s|") for line in text.splitlines())
        return [tuple(line.split("|", 3)[2:]) for line in text.splitlines()]

    def subjects(self, count):
        return [subject for _, subject in self.mails(count)]

    def log(self):
        return (self.cluster.dir / "log/controller.log").read_text()


@pytest.fixture
def post(stopped):
    post = Post(stopped)
    stopped.configure(f"{NODES}MailProg={post.program}\nMailDomain=example.invalid")
    return post


def test_each_event_has_its_subject(post):
    cluster = post.cluster
    cluster.run("sbatch", "-W", "--mail-type=ALL", "--wrap", "exit 3", status=3)
    cluster.submit("--mail-type=INVALID_DEPEND", "-d", "afterok:1", "--wrap", "true")
    job = cluster.submit("--mail-type=requeue", "--mail-type=end", "--wrap", gate("go"))
    cluster.await_state(job, "RUNNING")
    cluster.run("scontrol", "requeue", job)
    (cluster.work / "go").touch()
    assert post.subjects(5) == [
        "Slurm Job_id=1 Name=wrap Began, Queued time T",
        "Slurm Job_id=1 Name=wrap Failed, Run time T, FAILED, ExitCode 3",
        "Slurm Job_id=2 Name=wrap Invalid dependency",
        "Slurm Job_id=3 Name=wrap Requeued, Run time T",
        "Slurm Job_id=3 Name=wrap Ended, Run time T, COMPLETED, ExitCode 0",
    ]
    variables = set((cluster.work / "env.Failed").read_text().splitlines())
    assert variables >= {"SLURM_JOB_ID=1", "SLURM_JOB_STATE=FAILED", "SLURM_JOB_EXIT_CODE2=3:0",
                         "SLURM_JOB_NODELIST=node1", "SLURM_CLUSTER_NAME=post",
                         f"SLURM_JOB_STDOUT={cluster.work}/slurm-1.out"}


def test_an_array_is_told_of_as_a_whole_or_by_task(post):
    for count, types, command in [(2, "BEGIN,FAIL", "exit $((SLURM_ARRAY_TASK_ID - 1))"),
                                  (3, "FAIL", "exit $SLURM_ARRAY_TASK_ID"),
                                  (5, "END,ARRAY_TASKS", "true")]:
        post.cluster.submit("-a", "1-2%1", f"--mail-type={types}", "--wrap", command)
        subjects = post.subjects(count)
    assert subjects == [
        "Slurm Array Summary Job_id=1_* (1) Name=wrap Began",
        "Slurm Array Summary Job_id=1_* (1) Name=wrap Failed, Mixed, ExitCode [0-1]",
        "Slurm Array Summary Job_id=3_* (3) Name=wrap Failed, FAILED, ExitCode [1-2]",
        "Slurm Array Task Job_id=5_1 (6) Name=wrap Ended, Run time T, COMPLETED, ExitCode 0",
        "Slurm Array Task Job_id=5_2 (5) Name=wrap Ended, Run time T, COMPLETED, ExitCode 0",
    ]


def test_only_plain_recipients_and_one_line_reach_the_program(post):
    def submit(*options):
        return post.cluster.run("sbatch", "-W", "--mail-type=END", *options, "--wrap", "true")

    for user in "-v", "<your address>", "/tmp/box", "|cat", "a\nb", "a,-v":
        assert "no mail will be sent" in submit(f"--mail-user={user}").stderr
    submit("--mail-user=ann,bo@lab.invalid", "-J", "two\nlines")
    assert post.mails(1) == [
        ("ann@example.invalid,bo@lab.invalid",
         "Slurm Job_id=7 Name=two?lines Ended, Run time T, COMPLETED, ExitCode 0")]
    assert post.log().count("its --mail-user is not a user name or an address") == 6


def test_a_slow_or_broken_program_holds_up_only_mail(post):
    post.becomes(f'{gate("go")}\n[ $SLURM_JOB_ID != 1 ] || exit 7')
    for _ in range(3):
        post.cluster.run("sbatch", "-W", "--mail-type=END", "--wrap", "true")
    (post.cluster.work / "go").touch()
    assert [subject.split()[1] for subject in post.subjects(2)] == ["Job_id=2", "Job_id=3"]
    assert "MailProg failed for job 1, with status 7" in post.log()
    post.program.unlink()
    post.cluster.run("sbatch", "-W", "--mail-type=END", "--wrap", "true")
    until(lambda: f"no mail is sent for job 4: cannot start {post.program}" in post.log())
