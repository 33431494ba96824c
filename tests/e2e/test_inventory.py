"""Clusters whose GPUs are described by Slurm's files, while hardware and files change."""
import os
import re
import signal

import pytest

from harness import gate, needs_root, until
from nvidia import SAMPLES, gpu, uuid

pytestmark = needs_root

NVML = "AutoDetect=nvml"
V100S = (SAMPLES / "v100s-x2.txt").read_text()
# Prints the variables, and then the names of the device files that the fence lets it open.
LOOK = """echo $(env | grep -E '^(CUDA_VIS|ROCR|ZE_AFF|GPU_DEV|SLURM_JOB_GPUS)' | sort) $(
    for file in /dev/nvidia[0-9] /dev/nvidia-caps/* /dev/dri/* /dev/fpga*; do
        LC_ALL=C cat $file 2>&1 | grep -q 'No such device' && echo ${file##*/}
    done)"""


def node(gres=""):
    return ("GresTypes=gpu\nSlurmdParameters=config_overrides\nKillWait=1\n"
            f"NodeName=node1 CPUs=8 {gres}")


def start(host, lines, files, *conf, **more):
    host.make_files(*files)
    host.become(*lines)
    return host.cluster.configure(*conf, **more)


def gres_of(host):
    return re.search(r"Gres=([^(\s]*)", host.node())[1]


def look(host, *options):
    return host.cluster.batch(*options, "--wrap", LOOK).strip()


def test_autodetect_on_a_node_with_no_library_and_no_gpu(stopped):
    if stopped.run("berth", "gpus", env={"LD_LIBRARY_PATH": None}).stdout.count("/dev/nvidia"):
        pytest.skip("this machine has a real GPU")
    del stopped.env["LD_LIBRARY_PATH"]
    stopped.configure("NodeName=node1\nNodeName=gpu1 Gres=gpu:4", NVML)
    assert stopped.out("sinfo", "-h", "-n", "node1", "-o", "%T") == "idle"
    assert stopped.out("srun", "echo", "ran") == "ran"


@pytest.mark.parametrize("way", ["reconfigure", "sighup", "down and up", "controller agent",
                                 "agent controller"])
def test_a_renamed_type_takes_effect_and_the_running_job_goes_on(host, way):
    cluster = host.cluster

    def files(name):
        return node(f"Gres=gpu:{name}:2"), f"{NVML}\nName=gpu Type={name} File=/dev/nvidia[0-1]"

    start(host, [V100S], [0, 1], *files("tesla"))
    assert gres_of(host) == "gpu:tesla:2"
    running = host.submit("gpu:tesla:1", f"echo >up; {gate('go')}; srun sh look")
    (cluster.work / "look").write_text(LOOK)
    cluster.await_file("up")

    cluster.write_conf(*files("v100s-pcie-32gb"))
    if way == "reconfigure":
        cluster.run("scontrol", "reconfig")
    elif way == "sighup":
        os.kill(cluster.pid("controller"), signal.SIGHUP)
        until(lambda: "tesla:" not in gres_of(host))
    elif way == "down and up":
        cluster.down(), cluster.up()
    else:
        for daemon in way.split():
            cluster.crash(daemon), cluster.up()

    assert gres_of(host) == "gpu:v100s-pcie-32gb:2"
    assert look(host, "--gres=gpu:v100s-pcie-32gb:1").endswith("SLURM_JOB_GPUS=1 nvidia1")
    assert "of type tesla" in cluster.run("srun", "--gres=gpu:tesla:1", "true", status=1).stderr
    (cluster.work / "go").touch()
    cluster.await_state(running, "COMPLETED")
    assert cluster.await_file(f"slurm-{running}.out").endswith("SLURM_JOB_GPUS=0 nvidia0\n")
    assert cluster.out("sacct", "-nPX", "-j", running, "-o", "Restarts") == "0"


@pytest.mark.parametrize("gres_conf", [NVML, "Name=gpu File=/dev/nvidia[0-1]"])
def test_a_late_driver_and_device_files_that_come_one_by_one(host, gres_conf):
    cluster = host.cluster
    start(host, ["driver-not-loaded"], [], node("Gres=gpu:2"), gres_conf)
    both = host.submit("gpu:2", "ls /dev/nvidia? | xargs")
    assert cluster.out("srun", "echo", "cpu job") == "cpu job"

    host.become(gpu(0), gpu(1))
    host.make_files(0)
    host.runs("gpu:1")
    assert cluster.show(both, "%T %r") == "PENDING ReqNodeNotAvail"
    assert "/dev/nvidia1" in host.problems()[1]
    host.make_files(1)
    cluster.await_state(both, "COMPLETED")
    assert cluster.await_file(f"slurm-{both}.out") == "/dev/nvidia0 /dev/nvidia1\n"


def test_one_of_four_is_lost_and_comes_back(host):
    cluster, well = host.cluster, [gpu(n) for n in range(4)]
    start(host, well, range(4), node("Gres=gpu:4"), NVML)
    host.become(*well[:2], gpu(2, state="lost"), well[3])
    problem = host.await_problem(2, "lost")
    assert "0000:03:00.0" in problem and uuid(2) in problem
    four = host.submit("gpu:4")
    assert look(host, "--gres=gpu:3") == (
        "CUDA_VISIBLE_DEVICES=0,1,2 SLURM_JOB_GPUS=0,1,3 nvidia0 nvidia1 nvidia3")
    assert cluster.show(four, "%T") == "PENDING"
    host.become(*well)
    cluster.await_state(four, "COMPLETED")


def test_the_job_of_a_failed_gpu_is_requeued_and_its_neighbour_is_not(host):
    cluster = host.cluster
    start(host, [gpu(0), gpu(1), gpu(2)], range(3), node("Gres=gpu:3"), NVML)
    victim, neighbour = (host.submit("gpu:1", f"echo $SLURM_JOB_GPUS >>{name}; {gate('go')}")
                         for name in "ab")
    cluster.await_file("a"), cluster.await_file("b")
    host.become(gpu(0, xid=79), gpu(1), gpu(2))
    until(lambda: cluster.await_file("a") == "0\n2\n")
    (cluster.work / "go").touch()
    for job in victim, neighbour:
        cluster.await_state(job, "COMPLETED")
    assert cluster.out("sacct", "-nPX", "-o", "Restarts").split() == ["1", "0"]
    assert f"job {victim} is requeued: the GPU 0000:01:00.0 of node1 failed" in (
        cluster.dir / "log/controller.log").read_text()


@pytest.mark.parametrize("fence, first, second", [
    ("", "CUDA_VISIBLE_DEVICES=0 SLURM_JOB_GPUS=0 nvidia2",
     "CUDA_VISIBLE_DEVICES=0,1 SLURM_JOB_GPUS=1,2 nvidia0 nvidia1"),
    ("ConstrainDevices=no", "CUDA_VISIBLE_DEVICES=0 SLURM_JOB_GPUS=0 nvidia0 nvidia1 nvidia2",
     "CUDA_VISIBLE_DEVICES=1,2 SLURM_JOB_GPUS=1,2 nvidia0 nvidia1 nvidia2")])
def test_minors_out_of_pci_order(host, fence, first, second):
    scene = gpu(0, minor=2), gpu(1, minor=0), gpu(2, minor=1)
    start(host, scene, range(3), node("Gres=gpu:3"), NVML, fence)
    host.submit("gpu:1", f"({LOOK}) >first; {gate('go')}")
    assert host.cluster.await_file("first").strip() == first
    assert look(host, "--gres=gpu:2") == second


def test_a_surplus_gpu_is_fenced_and_still_counts_when_there_is_no_fence(host):
    scene = gpu(0, minor=1), gpu(1, minor=0)
    start(host, scene, range(2), node("Gres=gpu:1"), NVML)
    assert look(host, "--gres=gpu:1") == "CUDA_VISIBLE_DEVICES=0 SLURM_JOB_GPUS=0 nvidia0"
    assert look(host) == ""
    host.cluster.configure(node("Gres=gpu:1"), NVML, "ConstrainDevices=no")
    assert look(host, "--gres=gpu:1").startswith("CUDA_VISIBLE_DEVICES=1 ")
    assert look(host).startswith("CUDA_VISIBLE_DEVICES= ")


def test_a_gpu_is_not_given_twice_when_detection_is_turned_on_or_off(host):
    files = "Name=gpu File=/dev/nvidia[0-1]"
    start(host, [gpu(0), gpu(1)], range(2), node("Gres=gpu:2"), files)
    host.submit("gpu:1", gate("go"))
    host.cluster.configure(node("Gres=gpu:2"), NVML)
    host.submit("gpu:1", f"({LOOK}) >second; {gate('go')}")
    assert host.cluster.await_file("second").endswith(" nvidia1\n")
    host.cluster.configure(node("Gres=gpu:2"), files)
    assert host.cluster.show(host.submit("gpu:1"), "%T %r") == "PENDING Resources"


def test_a_gpu_can_be_asked_for_by_architecture_or_by_model(host):
    start(host, [gpu(0, name='"Tesla K80"', cc="3.7")], [0], node("Gres=gpu:kepler:1"), NVML)
    assert gres_of(host) == "gpu:kepler:1"
    host.runs("gpu:kepler:1")
    host.runs("gpu:tesla_k80:1")


def test_a_mig_job_gets_its_own_slice_by_uuid(host):
    host.offer_mig()
    scene = gpu(0, minor=1, name='"NVIDIA A100-SXM4-40GB"', cc="8.0", mig="3g.20gb:2,1g.5gb:7")
    start(host, [scene], [1], node("Gres=gpu:1g.5gb:1,gpu:3g.20gb:1"), NVML)
    assert re.fullmatch(r"CUDA_VISIBLE_DEVICES=MIG-\S+ SLURM_JOB_GPUS=\d nvidia1 nvidia-cap107 "
                        r"nvidia-cap207", look(host, "--gres=gpu:1g.5gb:1"))


def test_a_job_gets_only_its_own_vendors_variable(host):
    for minor in 128, 129:
        host.mknod(f"dri/renderD{minor}", 61, minor)
    start(host, [], [], node("Gres=gpu:2"),
          "Name=gpu File=/dev/dri/renderD[128-129] Flags=amd_gpu_env")
    host.cluster.env["CUDA_VISIBLE_DEVICES"] = "1"
    host.submit("gpu:1", gate("go"))
    assert look(host, "--gres=gpu:1") == "ROCR_VISIBLE_DEVICES=0 SLURM_JOB_GPUS=1 renderD129"


def test_placeholders_that_are_dev_null_do_not_fence_it(host):
    for name in "ab":
        host.mknod(name, 1, 3)
    start(host, [], [], node("Gres=gpu:2"), "Name=gpu File=/dev/a\nName=gpu File=/dev/b")
    host.submit("gpu:1", gate("go"))
    assert host.cluster.batch("--gpus=1", "--wrap",
                              "echo >/dev/null $x && echo $CUDA_VISIBLE_DEVICES") == "1\n"


def test_other_resources_are_counted_and_their_files_fenced(host):
    cluster = host.cluster
    for minor in 0, 1:
        host.mknod(f"fpga{minor}", 61, minor)
    start(host, [], [], "GresTypes=fpga,bw,site\nSlurmdParameters=config_overrides\n"
          "NodeName=node1 CPUs=8 Gres=fpga:2,bw:lustre:4K,site:no_consume:1",
          "Name=fpga File=/dev/fpga[0-1]")
    cluster.submit("--gres=fpga,bw:3K,site", "--wrap", gate("go"))
    assert look(host, "--gres=fpga:1,bw:lustre:1K,site:1") == "fpga1"
    assert look(host) == ""
    assert cluster.show(host.submit("bw:2K"), "%T %r") == "PENDING Resources"
    assert "the job asks for 5120 bw, but node1 has 4096" in cluster.run(
        "srun", "--gres=bw:5K", "true", status=1).stderr
    assert "there is no resource 'nic'; there are " in cluster.run(
        "srun", "--gres=nic", "true", status=1).stderr


def test_an_admin_drains_one_gpu_and_it_stays_drained_across_a_restart(host):
    cluster = host.cluster
    start(host, [gpu(0), gpu(1)], range(2), node("Gres=gpu:2"), NVML)
    cluster.run("scontrol", "update", "NodeName=node1", "Gpu=0", "State=DRAIN", "Reason=noisy fan")
    cluster.down(), cluster.up()
    assert "noisy fan" in host.problems()[0]
    assert look(host, "--gres=gpu:1").endswith(" nvidia1")
    both = host.submit("gpu:2")
    cluster.run("scontrol", "update", "NodeName=node1", f"Gpu={uuid(0)}", "State=RESUME")
    cluster.await_state(both, "COMPLETED")


def test_too_much_realmemory_is_told_and_the_node_runs(stopped):
    welcome = stopped.configure("NodeName=node1 RealMemory=99999999").stdout
    assert re.search(r"Note: .*99999999", welcome)
    assert stopped.out("srun", "echo", "ran") == "ran"
    assert "but node1 has" in stopped.run("srun", "--mem=99999999", "true", status=1).stderr


def test_debug_flags_gres_logs_each_decision(host):
    start(host, [gpu(0), gpu(1)], range(2), node("Gres=gpu:1\nDebugFlags=Gres"), NVML)
    assert re.search(r"gres: .* is left out", (host.cluster.dir / "log/agent.log").read_text())


def test_gpus_that_only_files_give_are_watched_and_numbered_by_the_bus(host):
    scene = [gpu(0, minor=2), gpu(1, minor=1), gpu(2, minor=0)]
    start(host, scene, range(3), node("Gres=gpu:2"), "Name=gpu File=/dev/nvidia[0-1]",
          "ConstrainDevices=no")
    assert look(host, "--gres=gpu:1").startswith("CUDA_VISIBLE_DEVICES=2 ")
    host.become(*scene[:2], gpu(2, minor=0, ecc=1))
    assert uuid(2) in host.await_problem(0, "ECC")
    assert look(host, "--gres=gpu:1").startswith("CUDA_VISIBLE_DEVICES=1 ")


def test_a_line_with_no_file_gives_the_real_gpus(host):
    start(host, [gpu(0), gpu(1)], range(2), node("Gres=gpu:t4:2"), "Name=gpu Type=t4 Count=2")
    assert look(host, "--gres=gpu:t4:1") == "CUDA_VISIBLE_DEVICES=0 SLURM_JOB_GPUS=0 nvidia0"


def test_slices_that_only_files_give_go_to_different_jobs(host):
    host.offer_mig()
    caps = "/dev/nvidia-caps/nvidia-cap"
    start(host, [], [1], node("Gres=gpu:2"), "\n".join(
        f"Name=gpu MultipleFiles=/dev/nvidia1,{caps}10{n},{caps}20{n}" for n in (1, 2)))
    host.submit("gpu:1", gate("go"))
    (host.cluster.work / "look").write_text(LOOK)
    assert host.cluster.batch("--gpus=1", "--wrap", "srun sh look").endswith(
        "SLURM_JOB_GPUS=1 nvidia1 nvidia-cap102 nvidia-cap202\n")


def test_a_job_on_a_whole_card_holds_the_slices_that_it_is_cut_into(host):
    host.offer_mig()
    card = {"minor": 1, "name": '"NVIDIA A100-SXM4-40GB"', "cc": "8.0"}
    start(host, [gpu(0, **card)], [1], "SelectTypeParameters=CR_CPU")
    host.submit("gpu:1", gate("go"))
    host.become(gpu(0, mig="1g.5gb:7,1g.5gb:8", **card))
    until(lambda: gres_of(host).endswith("1g.5gb:2"))
    assert host.cluster.show(host.submit("gpu:1"), "%T") == "PENDING"
    host.cluster.run("scontrol", "update", "NodeName=node1", "Gpu=0000:01:00.0", "State=DRAIN",
                     "Reason=hot")
    assert list(host.problems()) == [0, 1]


def test_files_wait_for_a_driver_that_is_slow_and_its_model_can_be_asked_for(host):
    start(host, ["hang", gpu(0)], [0], node("Gres=gpu:t4:1"),
          f"{NVML}\nName=gpu Type=t4 File=/dev/nvidia0")
    job = host.submit("gpu:tesla_t4:1")
    assert host.cluster.show(job, "%T") == "PENDING"
    host.become(gpu(0))
    host.cluster.await_state(job, "COMPLETED")


def test_render_nodes_that_no_line_names_are_fenced(host):
    for minor in 128, 129:
        host.mknod(f"dri/renderD{minor}", 226, minor)
    start(host, [], [], node("Gres=gpu:1"), "Name=gpu File=/dev/dri/renderD129")
    denied = "cat /dev/dri/* 2>&1 </dev/null | grep -o 'renderD[0-9]*: Operation not permitted'"
    assert host.cluster.batch("--gpus=1", "--wrap", denied) == (
        "renderD128: Operation not permitted\n")


def test_a_counted_resource_in_two_lines_is_not_given_twice_after_a_rename(host):
    def files(name):
        return ("GresTypes=bw\nSlurmdParameters=config_overrides\n"
                f"NodeName=node1 CPUs=8 Gres=bw:{name}:4", 2 * f"Name=bw Type={name} Count=2\n")

    start(host, [], [], *files("old"))
    host.submit("bw:2", gate("go")), host.submit("bw:2", gate("go"))
    host.cluster.configure(*files("new"))
    assert host.cluster.show(host.submit("bw:1"), "%T %r") == "PENDING Resources"


def test_a_job_is_requeued_when_a_gpu_that_a_reload_left_out_fails(host):
    start(host, [gpu(0), gpu(1)], range(2), node("Gres=gpu:2"), NVML)
    job = host.submit("gpu:2", f"echo >up; {gate('go')}")
    host.cluster.await_file("up")
    host.cluster.configure(node("Gres=gpu:1"), NVML)
    assert host.cluster.show(job, "%T") == "RUNNING"
    host.become(gpu(0), gpu(1, state="lost"))
    host.cluster.await_state(job, "PENDING")


def test_an_outsider_is_reported_and_its_gpu_is_given_out_last(host):
    cluster = host.cluster
    start(host, [gpu(n) for n in range(3)], range(3), node("Gres=gpu:3"), NVML)
    host.submit("gpu:1", f"setsid sh -c 'sleep 999 & echo $! >pid'; {gate('go')}")
    own = int(cluster.await_file("pid"))
    with cluster.start("cat", stdin=-1, user="nobody") as outsider:
        host.become(gpu(0, procs=f"{own}:100"), gpu(1, procs=f"{outsider.pid}:100"), gpu(2))
        reported = until(lambda: re.findall(r"GPUIndex=(\d).* (Pid=.*) GPUOutsider", host.node()))
        assert reported == [("1", f"Pid={outsider.pid} User=nobody")]
        assert look(host, "--gres=gpu:1").endswith(" nvidia2")
        assert look(host, "--gres=gpu:2").endswith(" nvidia1 nvidia2")


def test_a_job_is_requeued_when_a_file_that_is_all_there_is_of_its_gpu_goes(host):
    start(host, [], [0], node("Gres=gpu:1"), "AutoDetect=off\nName=gpu File=/dev/nvidia0")
    job = host.submit("gpu:1", f"echo >up; {gate('go')}")
    host.cluster.await_file("up")
    (host.dev / "nvidia0").unlink()
    host.cluster.await_state(job, "PENDING")
