"""`slurmd -G` and `slurmd -C`, against the NVML stand-in."""
import os
import re

from harness import needs_root
from nvidia import gpu, minors_in, private_dev, write_scene

# Two sockets of four cores. A core's threads are N and N + 8.
MACHINE = {"HWLOC_SYNTHETIC": "pack:2 core:4 pu:2(indexes=2*8:1*2)"}
V100S = '"Tesla V100S-PCIE-32GB"'


def slurmd(cluster, *options, scene=(), minors=None, env=(), status=0):
    """Run it on the machine that `scene` describes, with its device files if root."""
    env = {**MACHINE, **write_scene(cluster.work / "scene", *scene), **dict(env)}
    minors = minors_in(*scene) if minors is None else minors
    prefix = private_dev(minors) if os.geteuid() == 0 else []
    # By its path, so that an installed Slurm's is never run in its place.
    return cluster.run(*prefix, cluster.bin / "slurmd", *options, env=env, status=status)


def write_conf(cluster, node, *gres_lines, extra=""):
    (cluster.work / "gres.conf").write_text("".join(f"{line}\n" for line in gres_lines))
    path = cluster.work / "slurm.conf"
    path.write_text("ClusterName=test\nSlurmctldHost=localhost\nGresTypes=gpu,mps,shard,bw\n"
                    f"NodeName=n1 {node}\nPartitionName=main Nodes=ALL\n{extra}\n")
    return path


def merged(cluster, node, *gres_lines, extra="", **options):
    path = write_conf(cluster, node, *gres_lines, extra=extra)
    return slurmd(cluster, "-G", "-f", path, "-N", "n1", **options)


def t4s(count):
    return [gpu(number) for number in range(count)]


def column(result, key):
    return re.findall(rf" {key}=(\S+)", result.stdout)


@needs_root
def test_detected_gpus_are_in_pci_order_with_their_minor_as_index(stopped):
    scene = [gpu(0, name=V100S, minor=1, cpus="0-3,8-11"), gpu(1, name=V100S, minor=0)]
    result = merged(stopped, "Gres=gpu:v100s:2", "AutoDetect=nvml", scene=scene)
    assert result.stdout.splitlines()[0] == (
        "Gres Name=gpu Type=v100s Count=1 Index=1 File=/dev/nvidia1 Cores=0-3 Links=-1,0 "
        "Flags=HAS_FILE,HAS_TYPE,ENV_NVML")
    assert column(result, "File") == ["/dev/nvidia1", "/dev/nvidia0"]
    assert result.stderr == ""


@needs_root
def test_shares_and_counted_resources(stopped):
    result = merged(stopped, "Gres=gpu:t4:3,mps:200,bw:lustre:4G", "AutoDetect=nvml",
                    "Name=bw Type=lustre Count=4G Flags=CountOnly", scene=t4s(3))
    assert column(result, "Count") == ["1", "1", "1", "66", "67", "67", "4294967296"]
    assert column(result, "Type") == ["t4"] * 6 + ["lustre"]
    assert column(result, "File")[3:] == [f"/dev/nvidia{n}" for n in range(3)] + ["(null)"]


@needs_root
def test_surplus_gpus_are_listed_on_standard_error(stopped):
    result = merged(stopped, "Gres=gpu:1", "AutoDetect=nvml", scene=t4s(3))
    assert (column(result, "Type"), column(result, "File")) == (["(null)"], ["/dev/nvidia0"])
    assert "/dev/nvidia1, /dev/nvidia2 are left out" in result.stderr
    assert "Gres=gpu:3" in result.stderr


@needs_root
def test_a_type_mismatch_says_what_to_write(stopped):
    result = merged(stopped, "Gres=gpu:a100:2", "AutoDetect=nvml", scene=t4s(2))
    assert result.stdout == ""
    assert "GPUs 0-1 are not ready: type mismatch" in result.stderr
    assert "Write Gres=gpu:tesla_t4:2 at " in result.stderr


@needs_root
def test_files_with_no_detection_are_unverified(stopped):
    result = merged(stopped, "Gres=gpu:2", "Name=gpu File=/dev/nvidia[0-1] Cores=4-7,12-15",
                    minors=[0])
    assert column(result, "Cores") == ["4-7", "4-7"]
    assert column(result, "Links") == ["(null)", "(null)"]
    assert column(result, "Flags") == ["HAS_FILE,ENV_NVML"] * 2
    assert "unverified" in result.stderr and "Write Cores=4-7." in result.stderr
    assert "GPU 1 is not ready: its device file /dev/nvidia1 does not exist" in result.stderr


@needs_root
def test_beside_files_detection_runs_as_in_the_agent_unless_it_is_turned_off(stopped):
    line = "Name=gpu File=/dev/nvidia0"
    unsaid = merged(stopped, "Gres=gpu:1", line, scene=t4s(2)).stderr
    assert "/dev/nvidia1 is left out: no line of gres.conf names it" in unsaid
    assert "AutoDetect=off" not in unsaid
    off = merged(stopped, "Gres=gpu:1", "AutoDetect=off", line, scene=t4s(2)).stderr
    assert "unverified" in off and "left out" not in off


@needs_root
def test_a_lost_gpu_is_named(stopped):
    result = merged(stopped, "Gres=gpu:t4:2", "AutoDetect=nvml",
                    scene=[gpu(0, state="lost"), gpu(1)])
    assert "/dev/nvidia1" in column(result, "File")
    assert re.search(r"GPU 0\b.* is not ready: .*lost", result.stderr)


@needs_root
def test_mig_slices_match_by_profile_and_the_rest_are_listed(stopped):
    scene = [gpu(0, name='"NVIDIA A100"', mig="1g.5gb:7,1g.5gb:8,3g.20gb:2")]
    result = merged(stopped, "Gres=gpu:1g.5gb:2", "AutoDetect=nvml", scene=scene)
    assert column(result, "Type") == ["1g.5gb"] * 2
    assert "Gres=gpu:" in result.stderr and "gpu:nvidia_a100_3g.20gb:1" in result.stderr


@needs_root
def test_detection_can_be_turned_off(stopped):
    result = merged(stopped, "Gres=gpu:1", "AutoDetect=off", scene=t4s(1))
    assert result.stdout == "" and "gres.conf has no line for this node" in result.stderr


def test_a_node_with_no_gpus_shares_the_file(stopped):
    result = merged(stopped, "CPUs=2", "AutoDetect=nvml")
    assert (result.stdout, result.stderr) == ("", "")


def test_the_file_may_come_from_the_environment(stopped):
    path = write_conf(stopped, "Gres=bw:5")
    result = slurmd(stopped, "-G", "-N", "n1", env={"SLURM_CONF": str(path)})
    assert result.stdout == ("Gres Name=bw Type=(null) Count=5 Index=(null) File=(null) "
                             "Cores=(null) Links=(null) Flags=CountOnly\n")


def test_a_node_that_the_file_does_not_name_is_told_so(stopped):
    result = slurmd(stopped, "-G", "-f", write_conf(stopped, "Gres=bw:5"), "-N", "n2")
    assert result.stdout == "" and "does not name the node n2" in result.stderr


def test_errors_stop_it_and_unsupported_keys_do_not(stopped):
    assert column(merged(stopped, "Gres=bw:5", extra="JobSubmitPlugins=lua"), "Count") == ["5"]
    result = merged(stopped, "Gres=bw:5", "Name=bw Cuont=5", status=1)
    assert result.stdout == "" and "gres.conf:1" in result.stderr
    assert "absent.conf" in slurmd(stopped, "-G", "-f", "absent.conf", status=1).stderr


def test_a_name_that_gres_types_lacks_is_offered_with_a_warning(stopped):
    result = merged(stopped, "Gres=fpga:2")
    assert column(result, "Count") == ["2"] and "GresTypes=gpu,mps,shard,bw,fpga" in result.stderr


def test_debug_flags_tell_each_decision(stopped):
    assert "5 of bw" in merged(stopped, "Gres=bw:5", extra="DebugFlags=Gres").stderr


@needs_root
def test_the_node_line_loads_and_takes_every_gpu(stopped):
    scene = [gpu(0), gpu(1, name=V100S), gpu(2)]
    line, found, uptime = slurmd(stopped, "-C", scene=scene).stdout.splitlines()
    gres = "gpu:tesla_t4:2,gpu:tesla_v100s-pcie-32gb:1"
    assert re.fullmatch(r"NodeName=\S+ CPUs=16 Boards=1 SocketsPerBoard=2 CoresPerSocket=4 "
                        rf"ThreadsPerCore=2 RealMemory=\d+ Gres={gres}", line)
    assert found.startswith(f"Found {gres} with Autodetect=nvml")
    assert re.fullmatch(r"UpTime=\d+-\d\d:\d\d:\d\d", uptime)

    result = merged(stopped, line.split(" ", 1)[1], "AutoDetect=nvml", scene=scene)
    assert (column(result, "Index"), result.stderr) == (["0", "1", "2"], "")


def test_help_and_version(stopped):
    assert re.search(r"^  -f FILE +the slurm.conf", slurmd(stopped, "--help").stdout, re.M)
    assert slurmd(stopped, "-V").stdout == "slurm 24.11.0\n"
