"""Running `berth doctor`, and small sites that each have one fault."""
import json
import re
import subprocess
from dataclasses import dataclass

# Two sockets of four cores. A core's threads are N and N + 8.
MACHINE = {"HWLOC_SYNTHETIC": "pack:2 core:4 pu:2(indexes=2*8:1*2)"}
NODE = "NodeName=n1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2"
TWO = "Name=gpu File=/dev/nvidia[0-1]"
A100S = "Name=gpu Type=a100 File=/dev/nvidia[0-1]"
SOUND = {"ClusterName": "test", "SlurmctldHost": "n1(127.0.0.1)",
         "SelectType": "select/cons_tres", "GresTypes": "gpu",
         "ProctrackType": "proctrack/cgroup", "TaskPlugin": "task/cgroup"}


def site(node="Gres=gpu:2", gres=TWO, cgroup="ConstrainDevices=yes", more="", **keys):
    """{name: text} for a sound site of one node, but for what is given. None leaves a thing out."""
    lines = [f"{key}={value}" for key, value in {**SOUND, **keys}.items() if value is not None]
    lines += [f"{NODE} {node}".strip(), "PartitionName=main Nodes=ALL Default=YES", more]
    files = {"slurm.conf": "\n".join(lines).strip(), "gres.conf": gres, "cgroup.conf": cgroup}
    return {name: f"{text}\n" for name, text in files.items() if text is not None}


def with_change(files, old, new):
    return {name: text.replace(old, new) for name, text in files.items()}


def parse_conf_lines(output):
    """{name: text} from what `berth gpus --conf-lines` prints, and what only the site knows."""
    _, *parts = re.split(r"^# (\S+)\n", output, flags=re.M)
    files = dict(zip(parts[::2], parts[1::2]))
    files["slurm.conf"] += "".join(f"{key}={SOUND[key]}\n" for key in ("ClusterName",
                                                                       "SlurmctldHost"))
    return files


def sharing(shares, *lines):
    return site(f"Gres=gpu:2,{shares}", "\n".join([TWO, *lines]), GresTypes="gpu,mps,shard")


def including(line):
    return {**site(more=line), "a.inc": "KillWait=5\n", "b.inc": "WaitTime=5\n"}


class Doctor:
    """For the files in one folder. `prefix` is a command that it runs under."""

    def __init__(self, cluster, *options):
        self.cluster, self.options, self.prefix = cluster, options, []
        self.env = dict(MACHINE)
        self.dir = cluster.work / "etc"
        self.dir.mkdir()

    def write(self, files):
        for name, text in files.items():
            (self.dir / name).write_bytes(text.encode())
        return self

    def read(self, name):
        return (self.dir / name).read_bytes().decode()

    def run(self, *options, status=None, **more):
        return self.cluster.run(*self.prefix, self.cluster.bin / "berth", "doctor", "--conf",
                                self.dir / "slurm.conf", *self.options, *options, status=status,
                                env=self.env, **more)

    def findings(self, *options, **more):
        """Those about Slurm. The exit status must agree with them."""
        result = self.run("--json", *options, **more)
        assert result.stderr == ""
        findings = json.loads(result.stdout)["findings"]
        assert result.returncode == any(finding["severity"] == "error" for finding in findings)
        return [finding for finding in findings if finding["code"] != "not-supported-by-berth"]

    def verdicts(self, *options, **more):
        return [f"{each['severity']} {each['code']}" for each in self.findings(*options, **more)]

    def only(self, verdict, *options, **more):
        findings = self.findings(*options, **more)
        assert [f"{each['severity']} {each['code']}" for each in findings] == [verdict], findings
        return findings[0]

    def fix(self, *options, **more):
        """Apply its diff where it says, which must fit exactly."""
        with open(self.cluster.work / "diff", "w+b") as diff:
            advice = self.run("--fix", *options, stdout=diff, **more).stderr
            diff.seek(0)
            folder = advice.partition("patch -p1 -d ")[2].partition("\n")[0]
            assert folder, advice
            said = subprocess.check_output(["patch", "-p1", "--fuzz=0", "--batch", "-d", folder],
                                           stdin=diff, text=True)
        assert all(line.startswith("patching file") for line in said.splitlines()), said


@dataclass
class Fault:
    verdict: str
    files: dict
    fix: str  # part of the corrected lines, or of the advice
    symptom: str  # part of what Slurm 22.05 says, before the fix and not after
    job: str = "--gres=gpu:2 true"  # srun's arguments, which must succeed after the fix


INVALID = "INVALID_REG"
REFUSED = "Invalid generic resource"
OPENS = "--gres=gpu:1 sh -c 'cat /dev/nvidia1 2>&1 | tee /dev/stderr | grep -q permitted'"
LINGERS = ("--gres=gpu:1 sh -c 'setsid -f flock held sleep 60 <&- >&- 2>&-; "
           "while flock -n held true; do sleep 0.02; done' && "
           "{ flock -w 3 held true || ! echo outlived; }")

# The files alone show these, and --fix mends them.
FAULTS = {
    "no-task-plugin": Fault("warning no-device-fence", site(TaskPlugin=None),
                            "TaskPlugin=task/cgroup", "No such device", OPENS),
    "task-none": Fault("warning no-device-fence",
                       site(TaskPlugin="task/none", ProctrackType="proctrack/pgid", cgroup=None),
                       "ConstrainDevices=yes", "No such device", OPENS),
    "devices-free": Fault("warning no-device-fence", site(cgroup="ConstrainDevices=no"),
                          "ConstrainDevices=yes", "No such device", OPENS),
    "tracked-by-parent": Fault("warning no-device-fence", site(ProctrackType="proctrack/linuxproc"),
                               "ProctrackType=proctrack/cgroup", "outlived", LINGERS),
    "too-few": Fault("error gpu-count-mismatch", site("Gres=gpu:4"), "Gres=gpu:2", INVALID),
    "no-line": Fault("error gpu-count-mismatch", site(gres="# none"),
                     "NodeName=n1 Name=gpu File=/dev/nvidia[0-1]", INVALID),
    "no-gres-conf": Fault("error missing-gres-conf",
                          site(gres=None, SlurmctldParameters="enable_configless"),
                          "File=/dev/nvidia[0-1]", INVALID),
    "only-counted": Fault("error gpu-without-file", site(gres="Name=gpu Count=2"),
                          "File=/dev/nvidia[0-1]", INVALID),
    "too-many": Fault("warning gpus-unused", site("Gres=gpu:1"), "Gres=gpu:2", "Ignoring extra"),
    "no-gres": Fault("warning gpus-unused", site(""), "Gres=gpu:2", "Ignoring extra"),
    "no-gres-types": Fault("error gres-type-undeclared", site(GresTypes=None), "GresTypes=gpu",
                           REFUSED),
    "upper-case-gres-types": Fault("error gres-type-undeclared", site(GresTypes="GPU"),
                                   "GresTypes=gpu", "Invalid GRES configured"),
    "upper-case-gres": Fault("error gres-type-undeclared", site("Gres=GPU:2"), "Gres=gpu:2",
                             "Invalid GRES configured"),
    "other-type": Fault("error type-mismatch", site("Gres=gpu:v100:2", A100S), "Gres=gpu:a100:2",
                        INVALID, "--gres=gpu:a100:2 true"),
    "part-of-type": Fault("error type-mismatch", site("Gres=gpu:a10:2", A100S), "gpu:a100:2",
                          INVALID),
    "untyped-line": Fault("error type-mismatch", site("Gres=gpu:v100:2"), "Type=v100", INVALID,
                          "--gres=gpu:v100:2 true"),
    "count-as-type": Fault("error gres-fields-swapped", site("Gres=gpu:2:1"), "Gres=gpu:2",
                           INVALID),
    "count-before-type": Fault("error gres-fields-swapped", site("Gres=gpu:2:a100", A100S),
                               "Gres=gpu:a100:2", "Gres=gpu:a100:1"),
    "named-twice": Fault("error duplicate-device",
                         site("Gres=gpu:3", f"{TWO}\nName=gpu File=/dev/nvidia[1-2]"),
                         "File=/dev/nvidia2", "duplicate device file", "--gres=gpu:3 true"),
    "thread-numbers": Fault("error cores-out-of-range", site(gres=f"{TWO} Cores=4-7,12-15"),
                            "Cores=4-7", "invalid GRES core specification"),
    "threads-as-cpus": Fault("error cores-out-of-range", site(gres=f"{TWO} CPUs=0-3,8-11"),
                             " Cores=0-3", "invalid GRES core specification"),
    "cores-for-one": Fault("warning cores-on-some-lines",
                           site("Gres=gpu:3", f"{TWO} Cores=0-3\nName=gpu File=/dev/nvidia2"),
                           "/dev/nvidia2 Cores=0-7", "only some of the records"),
    "stranger-in-partition": Fault("error unknown-node", site(more="PartitionName=b Nodes=n[1-2]"),
                                   "PartitionName=b Nodes=n1", "Invalid node names"),
    "misspelt": Fault("error unknown-key", site(KilWait=5), "KillWait=5", "unrecognized key"),
    "unit": Fault("error invalid-line", site("Gres=gpu:2 RealMemory=1G"), "RealMemory=1024",
                  "not a valid number"),
    "name-not-first": Fault("error invalid-line", site(gres=f"{TWO} NodeName=n1"),
                            f"NodeName=n1 {TWO}", "unrecognized key"),
    "byte-order-mark": Fault("error invalid-line", site(gres=f"\ufeff{TWO}"), TWO, "Parse error"),
    "joined-files": Fault("error invalid-line", site(more="\ufeffKillWait=5"), "KillWait=5",
                          "Parse error"),
    "include-wildcard": Fault("error invalid-line", including("Include *.inc # all"),
                              "Include a.inc\nInclude b.inc # all", "cannot stat file"),
    "include-quoted": Fault("error invalid-line", including('Include "a.inc"'), "Include a.inc",
                            "cannot stat file"),
    "include-indented": Fault("error invalid-line", including("\tinclude a.inc"), "Include a.inc",
                              "Parse error"),
    "blank-in-list": Fault("error invalid-line", site(GresTypes='"nic, gpu"'), "nic,gpu",
                           "Invalid GRES configured"),
    "plugin-case": Fault("error invalid-line", site(TaskPlugin="task/Cgroup"), "=task/cgroup",
                         "cannot find task plugin"),
    "plugin-misspelt": Fault("error invalid-line", site(ProctrackType="proctrack/cgroups"),
                             "=proctrack/cgroup", "cannot find proctrack plugin"),
    "select-case": Fault("error invalid-line", site(SelectType="select/Cons_Tres"),
                         "=select/cons_tres", "Can't find plugin"),
    "upper-case-name": Fault("error gres-type-undeclared", site(gres=TWO.replace("gpu", "GPU")),
                             TWO, INVALID),
    "berths-own-key": Fault("error unknown-key", site(more="PartitionName=b DefaultGres=gpu:1"),
                            "PartitionName=b", "unrecognized key"),
    "few-shares": Fault("error share-mismatch", sharing("mps:8", "Name=mps Count=4"),
                        "Gres=gpu:2,mps:4", "bad configuration"),
    "odd-shares": Fault("error share-mismatch",
                        sharing("mps:9", "Name=mps Count=9 File=/dev/nvidia[0-1]"),
                        "mps:8", INVALID),
    "many-shares": Fault("warning share-mismatch", sharing("mps:8", "Name=mps Count=16"),
                         "mps:16", "Ignoring extra"),
    "mps-for-each": Fault("error share-mismatch",
                          sharing("mps:200", "Name=mps Count=100 File=/dev/nvidia[0-1]"),
                          "mps:100", "multiple configurations"),
    "fast-schedule-0": Fault("error obsolete-key", site(FastSchedule=0), "Remove", "been removed"),
    "fast-schedule-1": Fault("warning obsolete-key", site(FastSchedule=1), "Remove", "obsolete"),
    "fast-schedule-2": Fault("error obsolete-key", site(FastSchedule=2),
                             "SlurmdParameters=config_overrides", "been removed"),
    "release-agent": Fault("error obsolete-key",
                           site(cgroup="CgroupReleaseAgentDir=/x\nConstrainDevices=yes"), "Remove",
                           "been removed"),
    "newer-key": Fault("error key-too-new", site("RestrictedCoresPerGPU=1 Gres=gpu:2"),
                       "ThreadsPerCore=2 Gres=gpu:2", "unrecognized key"),
    "cons-res": Fault("warning select-type", site(SelectType="select/cons_res"),
                      "SelectType=select/cons_tres", "option unsupported", "--gpus=1 true"),
    "no-database": Fault("error gpu-accounting", site(AccountingStorageTRES="gres/gpu"), "remove",
                         "slurmdbd is required"),
}

# The files alone show these too, but only the admin can mend them: the code, and what Slurm says.
PUZZLES = [
    ("missing-key", site(ClusterName=None), "ClusterName needs to be specified"),
    ("missing-key", site(SlurmctldHost=None), "No SlurmctldHost defined"),
    ("invalid-line", including("Include *.none"), "cannot stat file"),
    ("invalid-line", {**site(more="Include a b"), "a b": "KillWait=5\n"}, "cannot stat file"),
    ("share-mismatch", sharing("shard:8", "Name=shard Count=8 File=/dev/nvidia3"), INVALID),
    ("share-mismatch", sharing("shard:8", *["Name=shard Count=4"] * 2), "duplicate records"),
    ("share-mismatch", sharing("mps:8", "Name=mps Count=4 File=/dev/nvidia0", "Name=mps Count=4"),
     "while others do not"),
    ("share-mismatch", site("Gres=shard:8", "", GresTypes="gpu,shard"), "without any SHARING"),
]
