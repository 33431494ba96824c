"""Runs cases on a cluster, Slurm's or Berth's, and masks what no two runs have in common."""
import contextlib
import grp
import os
import pwd
import re
import secrets
import shutil
import signal
import string
import subprocess
import tempfile
import time
from pathlib import Path

from casefile import HERE

# FirstJobId in cluster.conf makes ids unlike any other number, and as wide as their masks.
JOB_ID = re.compile(r"(?<!\d)7\d{5}(?!\d)")
# Cases write the times that they mean to compare in the year 2099.
MOMENT = re.compile(r"(?!2099)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")


def mask(text, words):
    for word, name in words.items():
        text = re.sub(rf"(?<![a-z]){re.escape(word)}(?![a-z])", name, text)
    letters = dict(zip(sorted(set(JOB_ID.findall(text))), string.ascii_uppercase))
    text = JOB_ID.sub(lambda match: f"<job{letters[match[0]]}>", text)
    text = MOMENT.sub("YYYY-MM-DDThh:mm:ss", text)
    text = re.sub(r"[\0-\x08\x0b-\x1f]", lambda match: f"^{chr(ord(match[0]) + 64)}", text)
    return re.sub(r"(?<=[ \t])$", "$", text, flags=re.M).strip("\n")


def account_for(case):
    ordinary = os.geteuid() == 0 and "admin" not in case.flags
    return pwd.getpwnam("nobody") if ordinary else pwd.getpwuid(os.geteuid())


def end_session(leader):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()


class Runner:
    """`env` selects the cluster and its commands. Every user has to be able to enter `scratch`."""

    def __init__(self, scratch, env, poll_s, timeout_s):
        self.scratch, self.poll_s, self.timeout_s = scratch, poll_s, timeout_s
        shutil.copytree(HERE / "bin", scratch / "bin")
        shutil.copy(HERE / "prelude.sh", scratch)
        self.env = {**env, "PATH": f"{scratch}/bin:{env['PATH']}", "POLL_S": str(poll_s),
                    "LC_ALL": "C", "TZ": "UTC"}

    def run(self, case):
        """The case's output, masked, and its errors."""
        account = account_for(case)
        tag = "t" + secrets.token_hex(6)
        work = self.scratch / tag
        work.mkdir()
        os.chown(work, account.pw_uid, account.pw_gid)
        try:
            output, errors = self.run_script(case.script, work, account)
        finally:
            self.clear_jobs(work)
        words = {str(work): "<dir>", tag: "<tag>", account.pw_name: "<user>"}
        words.setdefault(grp.getgrgid(account.pw_gid).gr_name, "<user>")
        return case.arrange(mask(output, words)), errors

    def run_script(self, script, work, account):
        env = {**self.env, "TAG": work.name, "USER": account.pw_name, "HOME": str(work)}
        switch = dict(user=account.pw_uid, group=account.pw_gid, extra_groups=[])
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            shell = subprocess.Popen(
                ["bash", "-c", f". {self.scratch}/prelude.sh\n{script}"], cwd=work, env=env,
                stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True,
                umask=0o022, **(switch if account.pw_uid != os.geteuid() else {}))
            try:
                shell.wait(self.timeout_s)
            except subprocess.TimeoutExpired:
                os.write(out.fileno(), b"(timed out)\n")
            end_session(shell)
            return [os.pread(file.fileno(), 1 << 20, 0).decode(errors="replace")
                    for file in (out, err)]

    def jobs_in(self, work):
        rows = subprocess.check_output(["squeue", "-h", "-a", "-o", "%F %Z"], env=self.env,
                                       text=True, timeout=self.timeout_s).splitlines()
        return {job for job, folder in (row.split(" ", 1) for row in rows)
                if Path(folder).is_relative_to(work)}

    def clear_jobs(self, work):
        deadline = time.monotonic() + self.timeout_s
        while jobs := self.jobs_in(work):
            assert time.monotonic() < deadline, f"jobs {jobs} do not end"
            subprocess.run(["scancel", "-Q", *jobs], env=self.env, stderr=subprocess.DEVNULL,
                           timeout=self.timeout_s)
            time.sleep(self.poll_s)
