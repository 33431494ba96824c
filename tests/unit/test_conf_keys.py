"""What each key means, and that every key has a verdict."""
import gzip
import re
import resource
from pathlib import Path

import pytest

from conf_files import key_page, key_tables, read
from harness import ROOT

# Each row is what is written, a field of the record that it goes into, and that field's value.
JOB_DEFAULTS = [
    ("DefCpuPerGPU=3", "defaults", {"cpus_per_gpu": 3}),
    ("DefMemPerCPU=512", "defaults", {"mem_per_cpu_mib": 512}),
    ("DefMemPerGPU=2G", "defaults", {"mem_per_gpu_mib": 2048}),
    ("DefMemPerNode=9", "defaults", {"mem_per_node_mib": 9}),
    ("MaxMemPerCPU=8", "defaults", {"max_mem_per_cpu_mib": 8}),
    ("MaxMemPerNode=7", "defaults", {"max_mem_per_node_mib": 7}),
    ("MaxMemPerNode=UNLIMITED", "defaults", None),
    ("DisableRootJobs=true", "no_root_jobs", True),
]
CLUSTER = JOB_DEFAULTS + [
    ("ClusterName=Lab", "cluster", "lab"),
    ("ControlAddr=10.0.0.1", "controller_address", "10.0.0.1"),
    ("ControlMachine=head,spare", "controller_host", "head"),
    ("SlurmctldHost=head(10.0.0.1)\nSlurmctldHost=spare(10.0.0.2)", "controller_host", "head"),
    ("SlurmctldHost=head(10.0.0.1)", "controller_address", "10.0.0.1"),
    ("SlurmctldPidFile=/run/c.pid", "controller_pid_file", "/run/c.pid"),
    ("SlurmctldPort=7000-7003", "controller_port", 7000),
    ("SlurmdPidFile=/run/%n.pid", "agent_pid_file", "/run/%n.pid"),
    ("DebugFlags=Backfill,gres", "debug_gres", True),
    ("DebugFlags=Backfill", "debug_gres", None),
    ("AccountingStorageEnforce=limit,qos", "policy.enforce", "1-3"),
    ("PreemptExemptTime=0:30", "policy.preempt_exempt_ms", 30000),
    ("PreemptMode=requeue PreemptType=preempt/qos", "policy.preempt_mode", "requeue"),
    ("PreemptType=preempt/partition_prio", "policy.preempt_type", "by_partition"),
    ("PriorityDecayHalfLife=0", "policy.priorities.half_life_ms", None),
    ("PriorityFavorSmall=YES", "policy.priorities.favor_small", True),
    ("PriorityFlags=MAX_TRES", "policy.priorities.bill_by_max", True),
    ("PriorityFlags=NO_FAIR_TREE", "policy.priorities.classic", True),
    ("PriorityMaxAge=2", "policy.priorities.max_age_ms", 120000),
    ("PriorityType=priority/multifactor", "policy.priorities.multifactor", True),
    ("PriorityType=priority/basic PriorityWeightAge=1", "policy.priorities.multifactor", None),
    ("PriorityWeightAge=1", "policy.priorities.age", 1),
    ("PriorityWeightAssoc=2", "policy.priorities.association", 2),
    ("PriorityWeightFairShare=3", "policy.priorities.fair_share", 3),
    ("PriorityWeightJobSize=4", "policy.priorities.job_size", 4),
    ("PriorityWeightPartition=5", "policy.priorities.partition", 5),
    ("PriorityWeightQOS=6", "policy.priorities.qos", 6),
    ("PriorityWeightTRES=CPU=.1,GRES/gpu=7", "policy.priorities.tres",
     [{"name": "gres/gpu", "count": 7}]),
    ("PrivateData=jobs,users", "policy.private_data", "0-1"),
    ("SchedulerParameters=defer,bf_max_job_test=7", "policy.backfill_depth", 7),
    ("PurgeJobAfter=2", "purge_age_ms", 62 * 86400000),
    ("PurgeJobAfter=12month", "purge_age_ms", 372 * 86400000),
    ("PurgeJobAfter=30Days", "purge_age_ms", 30 * 86400000),
    ("PurgeJobAfter=12hours", "purge_age_ms", 12 * 3600000),
    ("PurgeJobAfter=none", "purge_age_ms", None),
    ("SchedulerType=sched/builtin", "policy.no_backfill", True),
    ("EnforcePartLimits=ANY", "enforce_partition_limits", True),
    ("EnforcePartLimits=NO", "enforce_partition_limits", None),
    ("Epilog=/e", "hooks", {"epilog": ["/e"]}),
    ("FastSchedule=2", "config_overrides", True),
    ("FastSchedule=1", "config_overrides", None),
    ("FirstJobId=100", "first_job_id", 100),
    ("GetEnvTimeout=9", "login_timeout_ms", 9000),
    ("GpuFreqDef=high,memory=877", "gpu_freq", "high,memory=877"),
    ("GpuIdleTimeout=90", "gpu_idle_ms", 90000),
    ("GresTypes=MPS,gpu,Fpga", "gres_types", ["gpu", "mps", "Fpga"]),
    ("HealthCheckInterval=60", "hooks", {"health_interval_ms": 60000}),
    ("HealthCheckNodeState=idle,CYCLE", "hooks", {"health_check_states": ["IDLE"]}),
    ("HealthCheckNodeState=IDLE,ANY", "hooks", None),
    ("HealthCheckProgram=/h", "hooks", {"health_check": "/h"}),
    ('InteractiveStepOptions="--pty bash"', "interactive_options", "--pty bash"),
    ("JobRequeue=0", "no_requeue", True),
    ("KillOnBadExit=1", "srun", {"kill_on_bad_exit": True}),
    ("KillWait=7", "kill_wait_ms", 7000),
    ("UnkillableStepTimeout=9", "unkillable_ms", 9000),
    ("LaunchParameters=test_exec,use_interactive_step", "interactive_step", True),
    ("DependencyParameters=max_depend_depth=5,kill_invalid_depend", "kill_unmet_jobs", True),
    ("MailDomain=example.org", "mail_domain", "example.org"),
    ("MailProg=/bin/post", "mail_program", "/bin/post"),
    ("MaxArraySize=4000001", "max_array_size", 4000001),
    ("MaxBatchRequeue=9", "max_requeues", 9),
    ("MaxJobCount=50", "max_jobs", 50),
    ("MinJobAge=0", "min_job_age_ms", None),
    ("MpiDefault=pmix_v4", "srun", {"mpi": "pmix"}),
    ("MpiDefault=mpi/pmi2", "srun", {"mpi": "pmi2"}),
    ("Prolog=/a\nProlog=/b/*", "hooks", {"prolog": ["/a", "/b/*"]}),
    ("PrologEpilogTimeout=5", "hooks", {"timeout_ms": 5000}),
    ("PropagateResourceLimits=ALL", "unpropagated_limits", None),
    ("PropagateResourceLimits=NONE", "unpropagated_limits", "0-15"),
    ("PropagateResourceLimits=CPU,core", "unpropagated_limits", "1-3,5-15"),
    ("PropagateResourceLimitsExcept=MEMLOCK", "unpropagated_limits", str(resource.RLIMIT_MEMLOCK)),
    ("ReturnToService=2", "return_to_service", 2),
    ("SelectType=select/cons_res", "select_unit", "core"),
    ("SelectType=select/linear\nSelectTypeParameters=CR_Memory", "select_unit", "node"),
    ("SelectTypeParameters=CR_Memory\nSelectType=select/linear", "select_unit", "node"),
    ("SelectTypeParameters=CR_CPU", "select_unit", None),
    ("SelectTypeParameters=CR_Socket_Memory", "select_unit", "socket"),
    ("SelectTypeParameters=cr_core_memory", "memory_policy", "scheduled"),
    ("SelectTypeParameters=CR_Core", "memory_policy", "uncounted"),
    ("SelectTypeParameters=CR_Core,CR_ONE_TASK_PER_CORE", "one_task_per_core", True),
    ("SlurmdParameters=l3cache_as_socket,config_overrides", "config_overrides", True),
    ("SlurmdTimeout=20", "node_timeout_ms", 20000),
    ("SlurmUser=slurm", "admin_user", "slurm"),
    ("TaskPlugin=task/cgroup,task/affinity", "binds_tasks", True),
    ("TaskPlugin=task/cgroup", "binds_tasks", None),
    ("TaskPluginParam=SlurmdOffSpec,Verbose,Cores", "cpu_bind", "cores,verbose"),
    ("SrunEpilog=/e\nSrunProlog=/p", "srun", {"epilog": "/e", "prolog": "/p"}),
    ("SrunPortRange=6001-6300", "srun", {"ports": {"first": 6001, "last": 6300}}),
    ("WaitTime=5", "srun", {"wait_ms": 5000}),
    ("TaskEpilog=/te", "hooks", {"task_epilog": "/te"}),
    ("TaskProlog=/tp", "hooks", {"task_prolog": "/tp"}),
    ("TmpFS=/scratch", "tmp_fs", "/scratch"),
]
NODE = [
    ("Boards=2 SocketsPerBoard=2", "sockets", 4),
    ("CoresPerSocket=6", "cores_per_socket", 6),
    ("CPUs=8", "cpus", 8),
    ("Feature=a", "features", ["a"]),
    ("Features=a,b:c", "features", ["a", "b:c"]),
    ("Gres=GPU", "gres", [{"name": "gpu", "count": 1}]),
    ("Gres=gpu:1080ti", "gres", [{"name": "gpu", "type": "1080ti", "count": 1}]),
    ("Gres=gpu:4090:2,gpu:1g.5gb:7", "gres", [{"name": "gpu", "type": "4090", "count": 2},
                                              {"name": "gpu", "type": "1g.5gb", "count": 7}]),
    ("Gres=bw:lustre:no_consume:4G", "gres",
     [{"name": "bw", "type": "lustre", "count": 4 << 30, "no_consume": True}]),
    ("Gres=bw:no_consume:2k", "gres", [{"name": "bw", "count": 2048, "no_consume": True}]),
    ("MemSpecLimit=100", "mem_spec_mib", 100),
    ("NodeAddr=10.0.0.1", "address", "10.0.0.1"),
    ("NodeHostname=h", "host", "h"),
    ("Procs=3", "cpus", 3),
    ("RealMemory=64000", "mem_mib", 64000),
    ("Reason=fan", "reason", "fan"),
    ("Sockets=2", "sockets", 2),
    ("State=down", "down", True),
    ("State=FAILING", "drained", True),
    ("State=IDLE", "drained", None),
    ("ThreadsPerCore=2", "threads_per_core", 2),
    ("TmpDisk=10", "tmp_mib", 10),
    ("Weight=0", "weight", None),
]
PARTITION = JOB_DEFAULTS + [
    ("AllowGroups=a,b", "allow_groups", ["a", "b"]),
    ("AllowGroups=all", "allow_groups", None),
    ("AllowAccounts=A,b", "policy.allow_accounts", ["a", "b"]),
    ("AllowQos=ALL", "policy.allow_qos", None),
    ("DenyAccounts=all", "policy.deny_accounts", ["all"]),
    ("DenyQos=low", "policy.deny_qos", ["low"]),
    ("GraceTime=30", "policy.grace_s", 30),
    ("PreemptMode=off", "policy.preempt_mode", "off"),
    ("PriorityJobFactor=3", "policy.job_factor", 3),
    ("QOS=Short", "policy.qos", "short"),
    ("TRESBillingWeights=CPU=.5,Mem=2G", "policy.billing",
     [{"name": "cpu", "count": 10**9 // 2}, {"name": "mem", "count": 2 * 10**9 // 1024}]),
    ("Default=yes", "is_default", True),
    ("DefaultTime=1:30:00", "default_time_min", 90),
    ("DefaultTime=NONE", "default_time_min", None),
    ("Hidden=YES", "hidden", True),
    ("MaxCPUsPerNode=4", "max_cpus_per_node", 4),
    ("DefaultGres=gpumem:2G", "default_gres", [{"name": "gpumem", "count": 2 << 30}]),
    ("MaxGres=gpu:0", "max_gres", [{"name": "gpu"}]),
    ("MaxNodes=2", "max_nodes", 2),
    ("MaxNodes=UNLIMITED", "max_nodes", None),
    ("MaxTime=1-0", "max_time_min", 1440),
    ("MinNodes=2", "min_nodes", 2),
    ("Nodes=all", "all_nodes", True),
    ('Nodes=""', "nodes", None),
    ("OverSubscribe=Exclusive", "oversubscribe", "EXCLUSIVE"),
    ("OverSubscribe=FORCE:2", "max_sharers", 2),
    ("Priority=7", "priority_tier", 7),
    ("PriorityTier=9", "priority_tier", 9),
    ("RootOnly=YES", "root_only", True),
    ("Shared=YES", "max_sharers", 4),
    ("State=drain", "state", "DRAIN"),
]
GRES = [
    ("AutoDetect=RSMI", "autodetect", "rsmi"),
    ("Cores=[0-3,8]", "cores", "0-3,8"),
    ("Count=1M", "count", 1 << 20),
    ("CPUs=0-1", "cores_are_cpus", True),
    ("File=/dev/a[0-1] Count=2", "files", ["/dev/a0", "/dev/a1"]),
    ("Files=/dev/a", "files", ["/dev/a"]),
    ("Flags=CountOnly,NO_GPU_ENV", "flags", ["countonly", "no_gpu_env"]),
    ("Link=-1", "links", "-1"),
    ("Links=2,-1", "links", "2,-1"),
    ("MultipleFiles=/dev/a,/dev/b Count=1", "multiple_files", True),
    ("NodeName=n[1-2]", "nodes", ["n1", "n2"]),
    ("Type=A100", "type", "A100"),
]
CGROUP = [
    ("AllowedRAMSpace=101.5", "ram_percent", 102),
    ("AllowedSwapSpace=20.0", "swap_percent", 20),
    ("ConstrainCores=no", "no_cpus", True),
    ("ConstrainDevices=no", "no_fence", True),
    ("ConstrainDevices=yes", "no_fence", None),
    ("ConstrainRAMSpace=no", "no_memory", True),
    ("ConstrainSwapSpace=no", "free_swap", True),
    ("FenceLogins=yes", "fenced_logins", "user.slice"),
    ("FenceLogins=/sys/fs/cgroup/ssh", "fenced_logins", "/sys/fs/cgroup/ssh"),
    ("FenceLogins=no", "fenced_logins", None),
]
# By the table's heading: its rows, the files with {} for a row, and where the record is.
HONOURED = {
    "slurm.conf": (CLUSTER, {"slurm": "{}"}, lambda r: r.settings),
    "slurm.conf: NodeName lines":
        (NODE, {"slurm": "GresTypes=bw\nNodeName=n {}"}, lambda r: r.nodes["n"]),
    "slurm.conf: PartitionName lines":
        (PARTITION, {"slurm": "PartitionName=p {}"}, lambda r: r.partitions["p"]),
    "gres.conf": (GRES, {"slurm": "KillWait=1", "gres": "Name=gpu {}"}, lambda r: r.gres_lines[0]),
    "cgroup.conf":
        (CGROUP, {"slurm": "KillWait=1", "cgroup": "{}"}, lambda r: r.settings["cgroup"]),
}


@pytest.mark.parametrize("table", HONOURED)
def test_every_honoured_key_reaches_its_field(tmp_path, table):
    rows, files, record_of = HONOURED[table]
    for written, field, value in rows:
        reading = read(tmp_path, **{name: text.format(written) for name, text in files.items()})
        found = record_of(reading)
        for member in field.split("."):
            found = found.get(member)
        assert (written, reading.findings, found) == (written, [], value)

    tested = re.findall(r"(\w+)=", " ".join([*files.values(), *(row[0] for row in rows)]))
    assert {key for key, (verdict, _) in key_tables()[table].items()
            if verdict == "honoured"} <= set(tested)


def test_a_file_that_sets_nothing_has_the_defaults(tmp_path):
    reading = read(tmp_path, "# nothing\n")
    assert reading.findings == [
        "slurm.conf: the file sets nothing, so the defaults hold; check that it is the right one"]
    assert reading.settings == {
        "gpu_idle_ms": 1800000,
        "policy": {"backfill_depth": 500,
                   "priorities": {"half_life_ms": 604800000, "max_age_ms": 604800000}},
        "cluster": "berth", "gres_types": ["gpu"], "kill_wait_ms": 30000, "min_job_age_ms": 300000,
        "unkillable_ms": 60000,
        "first_job_id": 1, "max_requeues": 5, "select_unit": "core", "node_timeout_ms": 300000,
        "cgroup": {"ram_percent": 100}, "tmp_fs": "/tmp", "return_to_service": -1,
        "max_array_size": 1001, "login_timeout_ms": 120000, "controller_port": 6817,
        "interactive_options": "--interactive --preserve-env --pty $SHELL"}


def test_with_no_partition_every_node_is_in_main(tmp_path):
    assert read(tmp_path, "NodeName=a,b").config["partitions"] == [
        {"name": "main", "is_default": True, "all_nodes": True, "nodes": ["a", "b"],
         "priority_tier": 1, "policy": {"job_factor": 1}}]


@pytest.mark.parametrize("written, shape", [
    ("", (0, 0, 0, 0)),
    ("CPUs=8", (8, 0, 0, 0)),
    ("CPUs=8 Boards=1", (8, 0, 0, 0)),
    ("Sockets=2 CoresPerSocket=4", (8, 2, 4, 1)),
    ("CPUs=16 CoresPerSocket=4 ThreadsPerCore=2", (16, 2, 4, 2)),
    ("CPUs=8 ThreadsPerCore=2", (8, 4, 1, 2)),
    ("CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2", (8, 2, 4, 2)),
    ("CPUs=2 Sockets=2 CoresPerSocket=4", (2, 2, 4, 1)),
    ("Boards=2 Sockets=2 CoresPerSocket=3", (6, 2, 3, 1)),
    ("Boards=2 SocketsPerBoard=2 CoresPerSocket=3", (12, 4, 3, 1)),
    ("Boards=2 Sockets=4 CoresPerSocket=3 CPUs=12", (12, 4, 3, 1)),
    ("Boards=2 CoresPerSocket=3", (6, 2, 3, 1)),
])
def test_topology_is_derived(tmp_path, written, shape):
    reading = read(tmp_path, f"NodeName=n {written}")
    assert reading.findings == []
    assert tuple(reading.nodes["n"].get(field, 0) for field in
                 ("cpus", "sockets", "cores_per_socket", "threads_per_core")) == shape


def test_sockets_replace_a_default_per_board(tmp_path):
    reading = read(tmp_path, "NodeName=DEFAULT Boards=2 SocketsPerBoard=4\n"
                             "NodeName=a Sockets=2\nNodeName=b")
    assert [node["sockets"] for node in reading.nodes.values()] == [2, 8]


def test_default_lines_add_up_and_hold_for_the_lines_below(tmp_path):
    reading = read(tmp_path, """
        DisableRootJobs=YES
        NodeName=a
        NodeName=DEFAULT RealMemory=10 Features=x Sockets=2
        NodeName=default CoresPerSocket=3
        NodeName=b
        NodeName=c Features=y SocketsPerBoard=1
        PartitionName=DEFAULT Nodes=b MaxTime=5 DefMemPerNode=100
        PartitionName=p
        PartitionName=q Nodes=c DefMemPerCPU=7 DisableRootJobs=NO""")
    assert reading.findings == []
    assert [(node.get("mem_mib"), node.get("features"), node.get("cpus"))
            for node in reading.nodes.values()] == [(None,) * 3, (10, ["x"], 6), (10, ["y"], 3)]
    assert [(part["nodes"], part["max_time_min"], part["defaults"], part.get("no_root_jobs"))
            for part in reading.partitions.values()] == [
        (["b"], 5, {"mem_per_node_mib": 100}, True), (["c"], 5, {"mem_per_cpu_mib": 7}, None)]


def test_hosts_and_addresses_pair_up_with_names(tmp_path):
    nodes = read(tmp_path, "NodeName=n[1-2] NodeHostname=h NodeAddr=10.0.0.[8-9]").nodes
    assert [(node["host"], node["address"]) for node in nodes.values()] == [
        ("h", "10.0.0.8"), ("h", "10.0.0.9")]


def test_node_sets_and_down_nodes_may_come_before_their_nodes(tmp_path):
    reading = read(tmp_path, """
        PartitionName=p Nodes=n4,fast,n1
        PartitionName=q Nodes=ALL
        NodeSet=fast Feature=ib Nodes=n1
        DownNodes=n2 Reason="no power"
        DownNodes=n3 State=DRAIN
        NodeName=n[1-2]
        NodeName=n3 Features=ib
        NodeName=n4""")
    assert reading.findings == []
    assert reading.partitions["p"]["nodes"] == ["n1", "n3", "n4"]
    assert reading.partitions["q"]["nodes"] == ["n1", "n2", "n3", "n4"]
    assert [(node.get("down"), node.get("drained"), node.get("reason"))
            for node in reading.nodes.values()][:3] == [
        (None, None, None), (True, None, "no power"), (None, True, None)]


@pytest.mark.parametrize("files, warning, outcome", [
    ({"slurm": "KillWait=1\nKillWait=2"}, "slurm.conf:2: KillWait is also set at slurm.conf:1",
     lambda r: r.settings["kill_wait_ms"] == 2000),
    ({"slurm": "NodeName=n CPUs=1 Procs=2"}, "CPUs= comes twice in one line",
     lambda r: r.nodes["n"]["cpus"] == 2),
    ({"slurm": "NodeName=n Boards=2 SocketsPerBoard=2 Sockets=3"}, "SocketsPerBoard= is used",
     lambda r: r.nodes["n"]["sockets"] == 4),
    ({"slurm": "NodeName=n CPUs=7 Sockets=2 CoresPerSocket=4"}, "so 8 is used",
     lambda r: r.nodes["n"]["cpus"] == 8),
    ({"slurm": "DefMemPerNode=9\nDefMemPerCPU=2"}, "DefMemPerNode is used",
     lambda r: r.settings["defaults"] == {"mem_per_node_mib": 9}),
    ({"slurm": "PartitionName=p MaxTime=5 DefaultTime=9"}, "DefaultTime is above MaxTime",
     lambda r: "default_time_min" not in r.partitions["p"]),
    ({"slurm": "PartitionName=p Default=YES\nPartitionName=q Default=YES"}, "the later wins",
     lambda r: [part.get("is_default") for part in r.partitions.values()] == [None, True]),
    ({"slurm": "NodeName=n Gres=gpu:8:1"}, "for 8 of them, write Gres=gpu:8",
     lambda r: r.nodes["n"]["gres"] == [{"name": "gpu", "type": "8", "count": 1}]),
    ({"slurm": "NodeName=n Gres=gpu:8:a100"}, "write Gres=gpu:a100:8",
     lambda r: r.nodes["n"]["gres"] == [{"name": "gpu", "type": "a100", "count": 8}]),
    ({"slurm": "NodeName=a Gres=fpga:2\nNodeName=b Gres=fpga:1"}, "write GresTypes=gpu,fpga",
     lambda r: r.settings["gres_types"] == ["gpu", "fpga"]),
    ({"slurm": "KillWait=1", "gres": "Name=nic"}, "gres.conf:1: GresTypes does not name nic",
     lambda r: r.settings["gres_types"] == ["gpu", "nic"]),
    ({"slurm": "GresTypes=nic\nNodeName=n Gres=nic:1",
      "gres": "NodeName=n Name=gpu Type=t4 File=/dev/a[0-1]\nName=gpu Type=t4 File=/dev/b"},
     "write Gres=nic:1,gpu:t4:3 at slurm.conf:2", lambda r: len(r.gres_lines) == 2),
    ({"slurm": "NodeName=n1 Gres=gpu", "gres": "NodeName=n[1-3] Name=gpu"},
     "slurm.conf does not define n[2-3]", lambda r: len(r.gres_lines) == 1),
    ({"slurm": "KillWait=1", "cgroup": "AllowedDevicesFile=/a"}, "never re-opens a GPU",
     lambda r: "no_fence" not in r.settings["cgroup"]),
    ({"slurm": "KillWait=1", "plugstack": "# required a.so\n\noptional\tb.so pin=1 # c"},
     "plugstack.conf:3: the optional plugin b.so is ignored", lambda r: "pin=" not in str(vars(r))),
    ({"slurm": "KillWait=1\nInclude none-*.conf"}, "no file matches", lambda r: not r.nodes),
    ({"slurm": "KillWait=1\n#berth: waive UsePM"}, "UsePM cannot be waived",
     lambda r: "waive" not in r.config["text"]),
])
def test_a_slip_is_one_warning(tmp_path, files, warning, outcome):
    reading = read(tmp_path, **files)
    [found] = reading.findings
    assert reading.warnings == [found] and warning in found
    assert outcome(reading)


def test_one_gres_conf_serves_nodes_with_and_without_gpus(tmp_path):
    reading = read(tmp_path, "GresTypes=mps\nNodeName=cpu\nNodeName=g Gres=gpu:2,mps:200",
                   gres="Name=gpu File=/dev/a[0-1]\nName=mps Count=200 File=/dev/a[0-1]\n"
                        "NodeName=cpu Name=gpu Count=0\nNodeName=cpu Name=x Count=0 AutoDetect=off")
    assert reading.findings == []
    assert reading.gres_lines[2:] == [
        {"nodes": ["cpu"], "autodetect": "off", "where": "gres.conf:4"}]


def test_the_policy_is_listed_with_what_it_implies(tmp_path):
    plain = read(tmp_path, "KillWait=1").listing
    assert (plain["PriorityType"], plain["AccountingStorageEnforce"]) == ("priority/basic", "none")
    reading = read(tmp_path, "AccountingStorageEnforce=safe\nPriorityWeightFairshare=5\n"
                   "PriorityMaxAge=1-12\nPreemptExemptTime=0:30")
    assert reading.findings == []
    assert [reading.listing[key] for key in (
        "AccountingStorageEnforce", "PriorityType", "PriorityMaxAge", "PreemptExemptTime")] == [
        "associations,limits,safe", "priority/multifactor", "1-12:00:00", "00:00:30"]
    for line, fix in [("PreemptMode=CANCEL", "add PreemptType="),
                      ("PriorityWeightTRES=gpu=1", "GRES/gpu=3000"),
                      ("SchedulerParameters=bf_max_job_test=0", "from 1"),
                      ("PartitionName=p TRESBillingWeights=CPU=nan", "NAME=WEIGHT")]:
        assert fix in read(tmp_path, line).findings[0]


@pytest.mark.parametrize("start, key, harmless, enforcing", [
    ("", "AccountingStorageEnforce", "limits,qos", "wckeys"),
    ("", "InactiveLimit", "0", "60"),
    ("", "JobSubmitPlugins", '""', "lua"),
    ("", "MaxStepCount", "40000", "39999"),
    ("", "MaxTasksPerNode", "512", "511"),
    ("", "PreemptMode", "off", "SUSPEND,GANG"),
    ("", "PriorityFlags", "MAX_TRES", "DEPTH_OBLIVIOUS"),
    ("", "PrivateData", "jobs,usage", "nodes"),
    ("", "PrologFlags", "Alloc,Contain", "X11"),
    ("", "PrologFlags", "Alloc", "Serial"),
    ("", "SchedulerParameters", "bf_window=5,7,max_script_size=4194304", "Max_Script_Size=4194303"),
    ("", "SelectTypeParameters", "CR_Core", "CR_LLN"),
    ("", "UsePAM", "0", "1"),
    ("NodeName=n", "CoreSpecCount", "0", "2"),
    ("NodeName=n", "State", "UNKNOWN", "CLOUD"),
    ("PartitionName=p", "PreemptMode", "REQUEUE", "SUSPEND"),
    ("PartitionName=p", "MaxNodes", "1", "0"),
])
def test_a_verdict_depends_on_the_value(tmp_path, start, key, harmless, enforcing):
    assert read(tmp_path, f"{start} {key}={harmless}").findings == []

    line = f"{start} {key}={enforcing}\n"
    refused = read(tmp_path, line)
    assert refused.findings == refused.unsupported
    assert f"slurm.conf:1: {key}={enforcing} is not supported: " in refused.unsupported[0]

    waived = read(tmp_path, f"{line} # Berth: waive Licenses, {key.lower()} # agreed")
    assert waived.findings == waived.warnings
    assert f"slurm.conf:1: {key}={enforcing} is waived" in waived.warnings[0]
    assert waived.listing.get(key) != enforcing
    assert read(tmp_path, waived.config["text"]).unsupported == []


@pytest.mark.parametrize("slurm, others, key, start", [
    ("KillWait=1", {"gres": "Name=gpu Flags=CountOnly,Explicit"}, "Flags",
     "gres.conf:1: Flags=Explicit"),
    ("GresTypes=shard", {"gres": "Name=shard Flags=one_sharing"}, "Flags",
     "gres.conf:1: Flags=one_sharing"),
    ("JobAcctGatherParams=UsePss,overmemorykill", {"cgroup": "ConstrainRAMSpace=no"},
     "JobAcctGatherParams",
     "slurm.conf:1: JobAcctGatherParams=OverMemoryKill with ConstrainRAMSpace=no"),
    ("MemLimitEnforce=YES", {"cgroup": "ConstrainRAMSpace=no"}, "MemLimitEnforce",
     "slurm.conf:1: MemLimitEnforce=yes with ConstrainRAMSpace=no"),
    ("KillWait=1", {"plugstack": "required pyxis.so a=b"}, "PlugStackConfig",
     "plugstack.conf:1: the required plugin pyxis.so"),
    ("KillWait=1", {"plugstack": "include d/*.conf", "d/a": "include b.conf2\ninclude ../c.conf",
                    "c": "\n required c.so"}, "PlugStackConfig",
     "d/../c.conf:2: the required plugin c.so"),
    ("PlugStackConfig=/other", {"plugstack": "required unused.so"}, "PlugStackConfig",
     "slurm.conf:1: PlugStackConfig=/other"),
])
def test_what_other_files_enforce_needs_a_waiver(tmp_path, slurm, others, key, start):
    refused = read(tmp_path, slurm, **others)
    [found] = refused.findings
    assert refused.unsupported == [found]
    assert found.startswith(f"{start} is not supported: ") and found.endswith(f"waive {key}")

    waived = read(tmp_path, f"{slurm}\n#berth: waive {key}", **others)
    [found] = waived.findings
    assert waived.warnings == [found] and found.startswith(f"{start} is waived")


@pytest.mark.parametrize("slurm, others", [
    ("JobAcctGatherParams=OverMemoryKill", {}),
    ("JobAcctGatherParams=NoOverMemoryKill", {"cgroup": "ConstrainRAMSpace=no"}),
    ("GresTypes=shard", {"gres": "Name=shard Flags=all_sharing"}),
    ("KillWait=1", {"plugstack": "include plugstack.conf.d/*.conf"}),
])
def test_what_loses_no_enforcement_is_silent(tmp_path, slurm, others):
    assert read(tmp_path, slurm, **others).findings == []


def test_a_waiver_drops_only_what_is_not_supported(tmp_path):
    reading = read(tmp_path, "#berth: waive SelectTypeParameters\n"
                             "SelectTypeParameters=CR_Socket_Memory,CR_LLN\nUsePAM=1")
    assert reading.listing["SelectTypeParameters"] == "CR_SOCKET_MEMORY"
    assert len(reading.unsupported) == 1 and "UsePAM=1" in reading.unsupported[0]


def test_the_listing_is_spelt_as_scontrol_spells_it(tmp_path):
    listing = read(tmp_path, "killwait=9\nmessagetimeout=20\nSelectTypeParameters=CR_Core_Memory\n"
                             "CryptoType=crypto/munge\nJobRequeue=0",
                   cgroup="ConstrainCores=no").listing
    assert list(listing) == sorted(listing, key=str.lower)
    assert listing.items() >= {
        "KillWait": "9 sec", "MessageTimeout": "20 sec", "MinJobAge": "300 sec", "JobRequeue": "0",
        "SelectType": "select/cons_tres", "SelectTypeParameters": "CR_CORE_MEMORY",
        "CredType": "crypto/munge", "Prolog": "(null)", "DefMemPerNode": "UNLIMITED",
        "DisableRootJobs": "No", "MaxArraySize": "1001", "SLURM_VERSION": "24.11.0",
        "ClusterName": "berth", "ConstrainCores": "No", "ConstrainDevices": "Yes"}.items()


def test_no_secret_is_passed_on(tmp_path):
    reading = read(tmp_path, "KillWait=1 accountingstoragepass=hunter2\nJobCompPass=hunter2\n"
                             "#JobCompPass=hunter2\nJobCompPasss=hunter2\n"
                             "JobCompLoc=http://u:hunter2@db\nJobCompPass=hunter22")
    assert "hunter2" not in str([reading.config, reading.findings])
    assert reading.config["text"].startswith("KillWait=1\n")


def test_the_page_of_keys_is_up_to_date():
    assert (ROOT / "docs/configuration-keys.md").read_text() == key_page(), \
        "run: build/tests/conf-keys > docs/configuration-keys.md"


MANUAL_VALUES = set("""
    Accrue Agent Alloc Autobind Backfill BackfillMap BurstBuffer Cgroup CheckGhalQuiesce Compression
    Conservative Contain CountOnly CPU_Bind CpuFrequency CR_Core CR_Core_Memory CR_CPU_Memory
    CR_Memory CR_Pack_Nodes CR_Socket CR_Socket_Memory Data DB_Agent DeferBatch Dependency DestDir
    DisableIPv4 Dragonfly Dynamic Elasticsearch EnableIPv6 Energy ExtSensors Federation FrontEnd
    Gang Hetjob Ignore_NUMA JobAccountGather JobContainer KeepPartInfo KeepPartState License Network
    NetworkRaw NoAddrCache NoCtldInAddrAny NodeFeatures NoHold NoInAddrAny None NoShared OnDemand
    OverMemoryKill Performance Power PowerSave Profile Protocol Reservation Route SchedUtil Script
    Serial SlurmdOffSpec Steps Switch Threads TimeCray TopoOptional TraceJobs Triggers UsePss
    UserSpace Verbose WorkQueue
""".split())


def manual_keys(page, section):
    """The section's items, less the values that are listed under some of them."""
    text = gzip.decompress(page.read_bytes()).decode()
    body = text.split(f'.SH "{section}"')[1].split("\n.SH")[0]
    return set(re.findall(r"^\.TP.*\n\\fB([A-Z]\w*[a-z]\w*|QOS|LLN)\b", body, re.M)) - MANUAL_VALUES


@pytest.mark.parametrize("page, section, table, values", [
    ("slurm.conf", "PARAMETERS", "slurm.conf", {"Cores", "Gres", "Priority", "Sockets"}),
    ("slurm.conf", "NODE CONFIGURATION", "slurm.conf: NodeName lines", set()),
    ("slurm.conf", "DOWN NODE CONFIGURATION", "slurm.conf: DownNodes lines", set()),
    ("slurm.conf", "FRONTEND NODE CONFIGURATION", "slurm.conf: FrontendName lines", set()),
    ("slurm.conf", "NODESET CONFIGURATION", "slurm.conf: NodeSet lines", set()),
    ("slurm.conf", "PARTITION CONFIGURATION", "slurm.conf: PartitionName lines", set()),
    ("gres.conf", "DESCRIPTION", "gres.conf", set()),
    ("cgroup.conf", "DESCRIPTION", "cgroup.conf", set()),
    ("cgroup.conf", "TASK/CGROUP PLUGIN", "cgroup.conf", set()),
])
def test_every_key_in_slurms_manual_has_a_verdict(page, section, table, values):
    path = Path(f"/usr/share/man/man5/{page}.5.gz")
    if not path.exists():
        pytest.skip("Slurm's manual is not installed")
    keys = manual_keys(path, section) - values
    known = {key.lower() for key in key_tables()[table]}
    assert len(keys) >= 3
    assert {key for key in keys if key.lower() not in known} == set()


@pytest.mark.parametrize("value", ["0", "-1", "days", "2weeks", "2daysago", "1.5", "9" * 20])
def test_a_doubtful_age_purges_nothing(tmp_path, value):
    error, = read(tmp_path, f"PurgeJobAfter={value}").errors
    assert "hours, days or months" in error
