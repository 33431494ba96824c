"""Real Slurm 22.05 does what the doctor says it will, and takes the files once they are fixed."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from doctor import (A100S, FAULTS, INVALID, MACHINE, PUZZLES, TWO, Doctor, parse_conf_lines,
                    sharing, site, with_change)
from harness import ROOT, needs_root
from nvidia import gpu, private_dev, write_scene

SLURMD = Path("/usr/sbin/slurmd")
WELL = "all is well"
OLD = "--slurm-version=22.05"


def has_the_slurm():
    return SLURMD.exists() and " 22.05." in subprocess.check_output(
        [SLURMD, "-V"], text=True, env={"SLURM_CONF": "/dev/null"})


pytestmark = [
    needs_root,
    pytest.mark.skipif(not has_the_slurm(), reason="needs Slurm 22.05, as in Debian 12"),
    pytest.mark.skipif(not all(os.path.ismount(f"/sys/fs/cgroup/{name}")
                               for name in ("devices", "freezer", "systemd")),
                       reason="needs cgroup v1; with v2, Slurm needs systemd's bus"),
]


class Site(Doctor):
    def write(self, files):
        plumbing = (f"AuthType=auth/none\nCredType=cred/none\n"
                    f"StateSaveLocation={self.dir}/state\nSlurmdSpoolDir={self.dir}/spool\n"
                    f"SlurmctldPidFile={self.dir}/c.pid\nSlurmdPidFile={self.dir}/d.pid\n"
                    f"MailProg=/bin/true\n")
        return super().write({**files, "slurm.conf": plumbing + files["slurm.conf"]})

    def slurm(self, script="srun --gres=gpu:2 true"):
        """All that Slurm says of the files, and WELL if the script ran and succeeded."""
        return subprocess.run([ROOT / "tests/doctor/run-slurm", self.dir, script], env=MACHINE,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout

    def go_on_node(self, *scene):
        self.options, self.prefix = ["--node=n1"], private_dev(range(len(scene)))
        self.env.update(write_scene(self.cluster.work / "scene", *scene))

    def is_mended(self, symptom, script="srun --gres=gpu:2 true"):
        assert symptom in (before := self.slurm(script)), before
        self.fix(OLD)
        after = self.slurm(script)
        # srun exits with 0 even if the launch fails.
        assert WELL in after and symptom not in after and "launch failed" not in after, after


@pytest.fixture
def doctor(stopped):
    return Site(stopped, "--offline")


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_of_the_files(doctor, name):
    fault = FAULTS[name]
    doctor.write(fault.files).only(fault.verdict, OLD)
    doctor.is_mended(fault.symptom, f"srun --immediate=20 {fault.job}")


@pytest.mark.parametrize("code, files, symptom", [
    ("real-memory-too-high", site("Gres=gpu:2 RealMemory=99999999"), "Low RealMemory"),
    ("cpu-count-too-high", with_change(site(), "Sockets=2", "Boards=2 SocketsPerBoard=2"),
     "Low socket*core*thread"),
    ("device-file-missing", site(gres="Name=gpu File=/dev/nvidia[8-9]"), "Waiting for gres.conf"),
    ("autodetect-unavailable", site(gres="AutoDetect=nvml"), INVALID),
    ("missing-gres-conf", site(gres=None), INVALID),
    ("cgroup-unusable", site(cgroup=None), "Plugin initialization failed"),
    ("cgroup-unusable", site(cgroup="ConstrainDevices=yes\nCgroupPlugin=cgroup/v2"), "Hybrid mode"),
])
def test_a_fault_on_the_node(doctor, code, files, symptom):
    doctor.write(files).go_on_node(gpu(0), gpu(1))
    assert [each["code"] for each in doctor.findings() if each["severity"] == "error"] == [code]
    doctor.is_mended(symptom)


@pytest.mark.parametrize("verdict, files, symptom", [
    ("error missing-include", site(more="Include more.conf"), "retrying in 1sec up to 60sec"),
    ("error type-mismatch", site("Gres=gpu:3", f"{A100S}\nName=gpu File=/dev/nvidia2"),
     "while others do not"),
    ("error type-mismatch", site("Gres=gpu:a100:1,gpu:1", A100S), "while others do not"),
    ("error invalid-line", site(gres=f"{TWO} Count=3"), "count does not match"),
    ("error invalid-line", site(gres="NodeName=n1 AutoDetect=off\nNodeName=n1 AutoDetect=nvml"),
     "does not match the first"),
    ("error select-type", site("Gres=gpu:2,mps:200", GresTypes="gpu,mps", SelectType=None),
     "requires the use of select/cons_tres"),
    ("error autodetect-unavailable", site(gres="AutoDetect=nvidia"), "unknown autodetect flag"),
    ("warning unknown-node", site(gres=f"NodeName=n1,n9 {TWO}", more="DownNodes=n8"), WELL),
    ("warning cores-off-socket", site(gres=f"{TWO} Cores=0-1"), WELL),
    ("warning overridden-value", site(more="KillWait=1\nKillWait=2"), "latest value used"),
])
def test_other_claims(doctor, verdict, files, symptom):
    assert set(doctor.write(files).verdicts(OLD)) == {verdict}
    assert symptom in (said := doctor.slurm()), said


@pytest.mark.parametrize("code, files, symptom", PUZZLES)
def test_a_fault_that_has_no_fix(doctor, code, files, symptom):
    assert f"error {code}" in doctor.write(files).verdicts(OLD)
    assert symptom in (said := doctor.slurm()) and WELL not in said, said


@pytest.mark.parametrize("files", [
    sharing("shard:8"),
    sharing("shard:8", "Name=shard Count=8 File=/dev/nvidia[0-1]"),
    sharing("mps:8", "Name=mps Count=2 File=/dev/nvidia0", "Name=mps Count=6 File=/dev/nvidia1"),
    site("Gres=gpu:2,bandwidth:8", f"{TWO}\nName=bandwidth Count=4", GresTypes="gpu,bandwidth"),
    site("Gres=gpu:2 Boards=2"),
])
def test_what_the_doctor_passes_works(doctor, files):
    doctor.write(files).go_on_node(gpu(0), gpu(1))
    assert not [verdict for verdict in doctor.verdicts() if verdict.startswith("error")]
    assert WELL in (said := doctor.slurm()) and "CPUTot=16" in said, said


def test_a_renamed_type_stays_in_the_controller_until_the_advised_restart(doctor):
    doctor.write(site("Gres=gpu:a100:2", A100S))
    job = "srun --immediate=20 --gres=gpu:h100:1 true"
    said = doctor.slurm(f"""sed -i s/a100/h100/ slurm.conf gres.conf && scontrol reconfigure &&
        ! {job} && scontrol show node >stale && restart && {job} && scontrol -o show node >fresh""")
    assert WELL in said, said
    assert doctor.verdicts("--node-state", doctor.dir / "stale") == ["error stale-gres"]
    assert doctor.verdicts("--node-state", doctor.dir / "fresh") == []


def keys_of_releases():
    source = (ROOT / "src/doctor/checks/releases.c").read_text()
    added = source.partition("added_since[] =")[2].partition("};")[0]
    return [*re.findall(r'\{"(\w+)", (?:NULL|"(.+?)"), 2205', source),
            *((key, "") for key in re.findall(r'"(\w+)"', added))]


def site_with(key, value):
    page = (ROOT / "docs/configuration-keys.md").read_text()
    heading = page.partition(f"\n| `{key}` |")[0].rpartition("\n## ")[2].partition("\n")[0]
    if heading == "cgroup.conf":
        return site(cgroup=f"ConstrainDevices=yes\n{key}={value}")
    if "NodeName" in heading:
        return site(f"Gres=gpu:2 {key}={value}")
    return site(more=f"{'PartitionName=b ' * ('PartitionName' in heading)}{key}={value}")


@pytest.mark.parametrize("key, value", keys_of_releases())
def test_slurm_stops_on_a_key_just_when_the_doctor_gives_an_error(doctor, key, value):
    [finding] = doctor.write(site_with(key, value or "0")).findings(OLD)
    assert finding["code"] in ("obsolete-key", "key-too-new")
    said = doctor.slurm("true")
    assert (WELL not in said) == (finding["severity"] == "error"), said


def test_slurm_takes_the_lines_for_this_machine(doctor):
    doctor.go_on_node(gpu(0, cpus="0-1,8-9", nvlink="1,1"),
                      gpu(1, cpus="4-7,12-15", nvlink="0,0"), gpu(2, name="A2"))
    files = parse_conf_lines(doctor.cluster.run(*doctor.prefix, "berth", "gpus", "--conf-lines",
                                                "--node=n1", env=doctor.env).stdout)
    files["slurm.conf"] += "PartitionName=main Nodes=n1 Default=YES\n"
    said = doctor.write(files).slurm("true")
    assert WELL in said and "gpu:tesla_t4:2(S:0-1)" in said and "gpu:a2:1" in said, said
    assert not re.search(r"(?i)(error|warning).*(gres|gpu)", said), said
