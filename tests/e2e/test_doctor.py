"""`berth doctor --offline`. tests/doctor shows that real Slurm bears these findings out."""
import json
import os
import pty
import re
import shutil

import pytest

from doctor import A100S, FAULTS, NODE, PUZZLES, TWO, Doctor, sharing, site
from harness import ROOT

SITES = sorted(path.parent for path in ROOT.parent.glob("shared/sites/*/expected.json"))
OLD = "--slurm-version=22.05.8"


@pytest.fixture
def doctor(stopped):
    return Doctor(stopped, "--offline")


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_and_its_fix_leaves_nothing(doctor, name):
    fault = FAULTS[name]
    assert fault.fix in doctor.write(fault.files).only(fault.verdict, OLD)["fix"]
    doctor.fix(OLD)
    assert doctor.findings(OLD) == []


@pytest.mark.parametrize("code, files", [puzzle[:2] for puzzle in PUZZLES])
def test_a_fault_that_only_the_admin_can_mend_gets_advice_and_no_diff(doctor, code, files):
    [finding] = [each for each in doctor.write(files).findings(OLD) if each["severity"] != "note"]
    assert (finding["severity"], finding["code"], bool(finding["fix"])) == ("error", code, True)
    assert doctor.run("--fix", OLD, status=1).stdout == ""


def test_every_key_that_only_berth_has_is_known_to_stop_slurm():
    page = (ROOT / "docs/configuration-keys.md").read_text()
    own = re.findall(r"^\| `(\w+)` .*Slurm has no such key", page, re.M)
    listed = (ROOT / "src/doctor/checks/releases.c").read_text().partition("berths_own[]")[2]
    assert own and [key for key in own if f'"{key}"' not in listed] == []


@pytest.mark.parametrize("files", [
    site(),
    site(SlurmctldHost=None, ControlMachine="n1", TaskPlugin="task/cgroup,task/our_own"),
    sharing("mps:200"),
    sharing("mps:8", "Name=mps Count=2 File=/dev/nvidia0", "Name=mps Count=6 File=/dev/nvidia1"),
    {**site(), "plugstack.conf": "include plugstack.conf.d/*.conf\n"},
    site(TaskPlugin="affinity,cgroup", ProctrackType=None, cgroup="ConstrainDevices=1"),
    site("Gres=gpu:A100:2", A100S),
    site("Gres=gpu:2", A100S),
    site("Gres=gpu:a100:8", "AutoDetect=nvml"),
    site("Gres=gpu:16:2", "Name=gpu Type=16 File=/dev/nvidia[0-1]"),
    site(gres="Name=gpu MultipleFiles=/dev/a,/dev/b\nName=gpu MultipleFiles=/dev/a,/dev/c"),
    site(gres=f"NodeName=n1 {TWO} Cores=4-7", more="NodeName=cpu[1-9]"),
    site("", None, None, GresTypes=None, TaskPlugin=None, SelectType=None),
])
def test_what_slurm_accepts_raises_no_alarm(doctor, files):
    assert doctor.write(files).findings(OLD) == []
    assert doctor.run("--fix", status=0).stdout == ""


def test_a_finding_reads_like_a_compilers(doctor):
    text = doctor.write(site(gres=f"# two\n{TWO} Cores=4-7,12-15 # right")).run(status=1).stdout
    assert text.replace(f"{doctor.dir}/", "") == """\
gres.conf:2: error: Cores=4-7,12-15 goes past the cores of n1, which are 0-7 [cores-out-of-range]
     2 | Name=gpu File=/dev/nvidia[0-1] Cores=4-7,12-15 # right
       |                                ^~~~~~~~~~~~~~~
  why: Slurm logs "invalid GRES core specification", and places jobs with no regard to where the GPU
       is. `nvidia-smi topo -m` and lscpu give the kernel's numbers for threads, but Slurm wants its
       own for cores.
  fix: Name the cores of the sockets that those threads are in.
       gres.conf, line 2:
           Name=gpu File=/dev/nvidia[0-1] Cores=4-7 # right

Ready to move?
  Berth supports every key in these files.

slurm.conf: 1 node, 2 GPUs; 1 error, 0 warnings, 0 notes.
Judged for no particular Slurm (see --slurm-version), by the files alone.
"""


def test_json_has_the_promised_shape(doctor):
    doctor.write(site("Gres=gpu:a:1,gpu:b:2,shard:9", "AutoDetect=nvml", GresTypes="gpu,shard",
                      more="NodeName=m[1-3] Gres=gpu:4\nPartitionName=a Nodes=m1"))
    result = json.loads(doctor.run("--json", status=0).stdout)
    assert result["summary"] == {"nodes": 4, "gpus": 15, "partitions": ["main", "a"]}
    [finding] = result["findings"]
    assert list(finding) == ["code", "severity", "file", "line", "message", "fix"]
    assert (finding["code"], finding["file"], finding["line"]) == (
        "shards-unlimited", str(doctor.dir / "slurm.conf"), 7)


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_only_a_terminal_gets_colour_and_files_cannot_drive_it(doctor, env, coloured):
    doctor.write(site("Gres=gpu:4 # \x1b]0;title\x07")).env.update(env)
    assert "\x1b" not in doctor.run().stdout
    ours, theirs = pty.openpty()
    doctor.run(stdout=theirs)
    os.close(theirs)
    shown = os.read(ours, 4096)
    os.close(ours)
    assert (b"\x1b[1;31merror" in shown, b"\x1b]" in shown) == (coloured, False)


@pytest.mark.parametrize("options, files, cause", [
    ([], {}, "cannot be opened"),
    ([], {"slurm.conf": "# empty\n"}, "sets nothing"),
    ([], {**site(), "gres.conf": "a\0b\0"}, "UTF-16"),
    ([], site(gres="Name=gpu\n" * 5000), "too many to check"),
    (["--slurm-version=new"], site(), "a release such as"),
    (["--node=n1"], site(), "give one"),
    (["--fix", "--json"], site(), "give one"),
    (["--node-state=/dev/null"], site(), "has no NodeName="),
    (["--what"], site(), "unrecognized option"),
    (["slurm.conf"], site(), "write --conf slurm.conf"),
])
def test_what_cannot_be_checked_exits_with_2(doctor, options, files, cause):
    result = doctor.write(files).run(*options, status=2)
    assert (result.stdout, cause in result.stderr) == ("", True), result


def test_the_check_goes_on_after_a_missing_include(doctor):
    doctor.write(site("Gres=gpu:4", more="Include nodes.conf\nPartitionName=b Nodes=m1"))
    assert doctor.verdicts() == ["error gpu-count-mismatch", "error missing-include"]
    doctor.write(site(ClusterName=None, more="Include head.conf")).only("error missing-include")


def test_a_copy_that_names_its_old_folder_is_no_error(doctor):
    doctor.write({**site(more="Include /nowhere/more.conf"), "more.conf": "KillWait=5\n"})
    assert "Include more.conf" in doctor.only("note missing-include")["fix"]


@pytest.mark.parametrize("gres, other, code", [
    (None, "gpu:2", "missing-gres-conf"),
    (TWO, "gpu:4", "gpu-count-mismatch"),
    (f"NodeName=n1 {TWO}", "gpu:2", "gpu-count-mismatch"),
    (A100S, "gpu:v100:2", "type-mismatch"),
])
def test_nodes_that_may_have_their_own_gres_conf_get_a_warning(doctor, gres, other, code):
    doctor.write(site(gres=gres, more=f"NodeName=n2 Gres={other}"))
    assert set(doctor.verdicts()) == {f"warning {code}"}
    assert doctor.run("--fix", status=0).stdout == ""
    doctor.write(site(gres=gres, more=f"NodeName=n2 Gres={other}",
                      SlurmctldParameters="enable_configless"))
    assert set(doctor.verdicts()) == {f"error {code}"}


def test_a_file_that_suits_no_node_is_an_error(doctor):
    doctor.write(site("Gres=gpu:4", more="NodeName=n2 Gres=gpu:4"))
    assert doctor.verdicts() == ["error gpu-count-mismatch"] * 2


def test_cpu_only_nodes_share_one_finding(doctor):
    doctor.write(site(more="NodeName=c1\nNodeName=c[2-3]"))
    assert "holds for c[1-3]" in doctor.only("warning gpus-unused")["message"]


def test_a_line_is_not_rewritten_for_only_some_of_its_nodes(doctor):
    lines = "".join(f"NodeName=m{n} Name=gpu File=/dev/nvidia[0-{3 - n // 2}]\n" for n in range(4))
    doctor.write(site(gres=f"NodeName=n1 {TWO}\n{lines}", more="NodeName=m[0-3] Gres=gpu:4"))
    assert "give m[2-3] a NodeName= line" in doctor.only("error gpu-count-mismatch")["fix"]
    assert doctor.run("--fix").stdout == ""


@pytest.mark.parametrize("files, verdicts", [
    (site("Gres=gpu:3", f"{A100S}\nName=gpu File=/dev/nvidia2"), ["error type-mismatch"]),
    (site("Gres=gpu:a100:1,gpu:1", A100S), ["error type-mismatch"]),
    (site(gres=f"NodeName=n1,n9 {TWO}"), ["warning unknown-node"]),
    (site(gres="NodeName=n1 AutoDetect=off\nNodeName=n1 AutoDetect=nvml"), ["error invalid-line"]),
    (site(gres=f"AutoDetect=nvml\nNodeName=n1 AutoDetect=off {TWO}"), []),
    (site(more="DownNodes=n9"), ["warning unknown-node"]),
    (site(gres=f"{TWO} Count=3"), ["error invalid-line"]),
    (site(gres=f"{TWO}\nName=bandwidth Count=3"), ["warning gres-type-undeclared"]),
    (site(more="KillWait=1\nKillWait=2"), ["warning overridden-value"]),
    (site(UnkillableStepTimeout=10), ["warning short-kill-timeout"]),
    (site(AccountingStorageType="accounting_storage/slurmdbd"), ["note gpu-accounting"]),
    (site("Gres=gpu:2,mps:200", GresTypes="gpu,mps", SelectType="select/linear"),
     ["error select-type"]),
])
def test_other_findings(doctor, files, verdicts):
    assert doctor.write(files).verdicts() == verdicts


@pytest.mark.parametrize("files, by_release", [
    (site(cgroup="ConstrainDevices=yes\nTaskAffinity=no"),
     {"20.11": [], "22.05": ["error obsolete-key"], None: ["warning obsolete-key"]}),
    (site(cgroup="ConstrainDevices=yes\nCgroupAutomount=yes"),
     {"23.02": [], "23.11.4": ["warning obsolete-key"]}),
    (site(SelectType="select/cons_res"),
     {"18.08": [], "23.02": ["warning select-type"], "24.11": ["error obsolete-key"]}),
    (site(SelectType=None), {"22.05": ["warning select-type"], "23.11": [], None: []}),
    (site(HashPlugin="hash/k12"), {"22.05": ["error key-too-new"], "24.11": [], None: []}),
    (site(gres="AutoDetect=nvidia"),
     {"22.05": ["error autodetect-unavailable"], "24.05": ["warning autodetect-unavailable"],
      "24.11": []}),
    (site(gres="AutoDetect=nvml", more="NodeName=cpu1"),
     {"21.08": ["warning autodetect-unavailable"], "22.05": []}),
    (site(gres=f"{TWO} Cores=0-1"),
     {"22.05": ["warning cores-off-socket"], "26.05": ["error cores-off-socket"]}),
])
def test_files_are_judged_by_the_release(doctor, files, by_release):
    doctor.write(files)
    assert {release: doctor.verdicts(*([f"--slurm-version={release}"] if release else []))
            for release in by_release} == by_release


def test_what_berth_lacks_has_its_own_section_and_is_no_error(doctor):
    nodes = "\n".join(f"NodeName=m{n} CoreSpecCount=1" for n in range(1500))
    doctor.write(site(gres=f"NodeName=n1 {TWO}", JobSubmitPlugins="lua", more=nodes))
    section = doctor.run(status=0).stdout.partition("Ready to move?")[2]
    assert "slurm.conf:7: JobSubmitPlugins=lua is not supported" in section
    assert "#berth: waive JobSubmitPlugins,CoreSpecCount\n" in section
    assert "1501 nodes" in section


def test_a_relative_prolog_is_a_limit_of_berths_and_no_fault(doctor):
    section = doctor.write(site(Prolog="a.sh")).run(status=0).stdout.partition("Ready to move?")[2]
    assert "Prolog=a.sh" in section


BROKEN = site("Gres=gpu:2:1", f"{TWO} CPUs=0-3,8-11", None,
              GresTypes=None, TaskPlugin="task/affinity", FastSchedule=2,
              SlurmdParameters="shutdown_on_reboot", more="# the end")


@pytest.mark.parametrize("save", [
    str,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.rstrip("\n"),
    lambda text: "\ufeff" + text,
    lambda text: re.sub(r" (?=\w+=)", " \\\\\n\t", text),
    lambda text: re.sub(r"=(\S+)", r' = "\1"', text),
    lambda text: re.sub(r"\w+=", lambda key: key[0].upper(), text),
    lambda text: text.replace("\n", " # Gres=gpu:2:1 café\n\n\n\n\n\n\n\n"),
])
def test_many_fixes_apply_at_once_however_the_files_are_saved(doctor, save):
    doctor.write({name: save(text) for name, text in BROKEN.items()})
    before = doctor.read("slurm.conf")
    doctor.fix(OLD)
    assert doctor.findings(OLD) == []
    after = doctor.read("slurm.conf")
    assert "shutdown_on_reboot,config_overrides" in after and "# the end" in after
    assert after.count("\r\n") == (after.count("\n") if "\r" in before else 0)


def test_a_file_that_slurm_takes_for_one_line_is_left_to_the_admin(doctor):
    doctor.write({**site(), "slurm.conf": site("Gres=gpu:4")["slurm.conf"].replace("\n", "\r")})
    assert doctor.verdicts() == ["error invalid-line", "error gpu-count-mismatch"]
    assert doctor.run("--fix").stdout == ""


def test_the_diff_reaches_linked_and_included_files_elsewhere(doctor):
    other = doctor.cluster.work / "my nodes"
    other.mkdir()
    (other / "nodes.conf").write_text("NodeName=n2 Gres=gpu:4\n")
    (other / "real.conf").write_text("ConstrainDevices=no\n")
    doctor.write(site(gres=f"NodeName=n[1-2] {TWO}", cgroup=None,
                      more="Include nodes/nodes.conf"))
    (doctor.dir / "nodes").symlink_to(other)
    (doctor.dir / "cgroup.conf").symlink_to(other / "real.conf")
    doctor.fix()
    assert (other / "nodes.conf").read_text() == "NodeName=n2 Gres=gpu:2\n"
    assert (doctor.findings(), (doctor.dir / "cgroup.conf").is_symlink()) == ([], True)


def shown(name, gres, reason=""):
    return (f"NodeName={name} Arch=x86_64\n   Gres={gres}\n   NodeAddr={name} NodeHostName={name}\n"
            f"   State=IDLE\n{reason and f'   Reason={reason} [slurm@2024-01-01T00:00:00]'}\n\n")


@pytest.mark.parametrize("files, saved, stale", [
    ("gpu:v100s:2", "gpu:v100s:2(S:0,1)", False),
    ("gpu:2", "gpu:tesla_v100:2(S:0-1)", False),
    ("gpu:v100s:2", "gpu:tesla:2", True),
    ("gpu:v100s:2", "gpu:tesla:0,gpu:v100s:2(S:0)", True),
    ("gpu:1g.10gb:3", "gpu:1g.10gb:4", True),
    ("gpu:2", "(null)", True),
])
@pytest.mark.parametrize("layout", [str, lambda text: text.replace("\n   ", " ")])
def test_a_controller_that_has_saved_other_gpus_is_found(doctor, files, saved, stale, layout):
    doctor.write(site(f"Gres={files}", "AutoDetect=nvml"))
    state = layout(shown("n1", saved) + shown("dynamic", "gpu:1"))
    findings = doctor.findings("--node-state=-", input=state)
    assert [(each["code"], "Restart slurmctld" in each["fix"]) for each in findings] == [
        ("stale-gres", True)] * stale


@pytest.mark.parametrize("reason, verdicts", [
    ("gres/gpu count repor", ["warning node-drained"]),
    ("Kill task failed", ["warning short-kill-timeout"]),
    ("new fans", []),
])
def test_slurms_own_reasons_are_explained(doctor, reason, verdicts):
    state = shown("n1", "gpu:2", reason)
    assert doctor.write(site()).verdicts("--node-state=-", input=state) == verdicts


def test_ten_thousand_nodes_make_few_findings(doctor):
    doctor.write(site(gres=f"NodeName=n1,m[1-9999] {TWO}",
                      more=f"{NODE.replace('n1', 'm[1-9999]')} Gres=gpu:4"))
    assert "on m[1-9999]," in doctor.only("error gpu-count-mismatch")["message"]


def test_each_code_has_its_section_and_says_what_it_rests_on():
    codes = re.findall(r'X\(\w+, +"(.+)"\)', (ROOT / "src/doctor/diagnosis.h").read_text())
    sections = (ROOT / "docs/doctor-codes.md").read_text().split("\n## ")[1:]
    assert [section.partition("\n")[0] for section in sections] == sorted(codes)
    assert all("\n**Basis:** " in section for section in sections)


# Each of these has been read against the site's files.
SITE_ERRORS = {"04": {"gpu-without-file"}, "13": {"gres-type-undeclared"},
               "21": {"cores-out-of-range"}}


@pytest.mark.parametrize(
    "folder", [pytest.param(folder, id=folder.name) for folder in SITES]
    or [pytest.param(None, marks=pytest.mark.skip(reason="../shared/sites is absent"))])
def test_a_real_site_has_its_totals_and_no_error_once_fixed(doctor, folder):
    for path in folder.glob("*.conf"):
        shutil.copyfile(path, doctor.dir / path.name)
    expected = json.loads((folder / "expected.json").read_text())
    assert json.loads(doctor.run("--json").stdout)["summary"] == expected
    errors = {each["code"] for each in doctor.findings() if each["severity"] == "error"}
    assert errors == SITE_ERRORS.get(folder.name, set())
    newer = "--slurm-version=24.11"
    if doctor.run("--fix", newer).stdout:
        doctor.fix(newer)
    result = json.loads(doctor.run("--json", newer, status=0).stdout)
    assert doctor.run("--fix", newer).stdout == ""
    assert result["summary"]["nodes"] == expected["nodes"]
