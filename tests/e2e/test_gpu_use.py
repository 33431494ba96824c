"""Holding jobs to their shares, and measuring what they use, on a pretend NVIDIA machine."""
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from harness import BUILD, gate, is_alive, needs_root, until
from nvidia import gpu, uuid

pytestmark = needs_root

# A process that stands for a CUDA program: it leaves its pid in a file, and waits.
HOLD = "echo $$ >{0}.pid; " + gate("{0}.go")
MPS_CONTROL = BUILD / "tests/mps/nvidia-cuda-mps-control"
JOIN_MPS = "echo connect $$ | nvidia-cuda-mps-control >{0}.limits; "


class Machine:
    """One node with 16 GiB GPUs."""

    def __init__(self, host):
        self.host, self.cluster, self.work = host, host.cluster, host.cluster.work
        self.head = [f"journal {self.work}/journal"]
        self.cluster.env["FAKE_MPS_JOURNAL"] = str(self.work / "mps")
        (host.tools / "nvidia-cuda-mps-control").symlink_to(MPS_CONTROL)

    def start(self, *gpus, slurm="", cgroup="", more_gres="", gres="AutoDetect=nvml"):
        gpus = gpus or ({},)
        self.host.make_files(*range(len(gpus)))
        self.report(*gpus)
        self.conf = ("SlurmdParameters=config_overrides\nGresTypes=gpu,mps\nDefMemPerCPU=100\n"
                     f"NodeName=node1 CPUs=8 RealMemory=800 Gres=gpu:{len(gpus)}{more_gres}\n"
                     f"PartitionName=p Nodes=ALL Default=YES\n{slurm}", gres)
        self.cluster.configure(*self.conf, cgroup)

    def report(self, *gpus):
        self.host.become(*self.head, *(gpu(n, mem=16384, **keys) for n, keys in enumerate(gpus)))

    def hold(self, name, *options, first=""):
        return self.cluster.submit(*options, "--wrap", (first + HOLD).format(name))

    def pid(self, name):
        return int(self.cluster.await_file(f"{name}.pid"))

    def release(self, name, job):
        (self.work / f"{name}.go").touch()
        self.cluster.await_state(job, "COMPLETED")

    def shown(self, job, key):
        found = re.search(rf"\b{key}=(\S+)", self.cluster.out("scontrol", "show", "job", job))
        return found and found[1]

    def output(self, job):
        return (self.work / f"slurm-{job}.out").read_text()

    def lines(self, name):
        path = self.work / name
        return path.read_text().splitlines() if path.exists() else []


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1])


def cgroups_of(pid):
    return Path(f"/proc/{pid}/cgroup").read_text()


@pytest.fixture
def machine(host):
    return Machine(host)


def test_only_the_job_that_is_over_its_share_is_ended(machine):
    machine.start()
    cluster = machine.cluster
    greedy, modest, third = (machine.hold(name, "--gres=gpumem:6G") for name in "abc")
    a, b = machine.pid("a"), machine.pid("b")
    assert cluster.show(third, "%T") == "PENDING"
    assert "GPUStates=0:shared(12288/16384M)" in machine.host.node()

    machine.report({"procs": f"{a}:9216,{b}:6144"})
    began = time.monotonic()
    until(lambda: not is_alive(a))
    assert time.monotonic() - began < 3
    cluster.await_state(greedy, "OUT_OF_MEMORY")
    assert "used 9216 MiB of GPU memory, and its share is 6144 MiB" in machine.output(greedy)
    assert machine.shown(greedy, "ExitCode") == "0:125"

    cluster.await_state(third, "RUNNING")
    until(lambda: machine.shown(modest, "GpuEnforcement") == "measured")
    assert machine.shown(modest, "GpuMemLimit") == "6G"
    machine.release("b", modest)


def test_a_jobs_steps_count_together_even_with_the_daemons_replaced(machine):
    machine.start(gres="Name=gpu File=/dev/nvidia0")
    cluster = machine.cluster
    job = machine.hold("script", "--gres=gpumem:6G", first=f"srun sh -c '{HOLD.format('step')}' & ")
    script, step = machine.pid("script"), machine.pid("step")
    machine.host.restart_agent()
    cluster.crash("controller")
    machine.report({"procs": f"{script}:4000", "graphics": f"{step}:4000,{script}:4000"})
    until(lambda: not is_alive(script) and not is_alive(step))
    cluster.up()
    cluster.await_state(job, "OUT_OF_MEMORY")
    assert "used 8000 MiB" in machine.output(job)


def test_a_process_that_has_left_its_parent_counts_after_a_reload(machine):
    machine.start()
    job = machine.hold("a", "--gres=gpumem:2G", first=f"(setsid sh -c '{HOLD.format('b')}' &); ")
    a, b = machine.pid("a"), machine.pid("b")
    machine.cluster.configure(*machine.conf)
    machine.report({"procs": f"{a}:1500,{b}:1500"})
    machine.cluster.await_state(job, "OUT_OF_MEMORY")
    assert "used 3000 MiB" in machine.output(job) and not is_alive(b)


def test_a_step_over_its_own_part_ends_alone(machine):
    machine.start()
    job = machine.cluster.submit("--gpus=1", "--wrap",
                                 f"srun --gres=gpumem:1G sh -c '{HOLD.format('a')}'; echo on")
    machine.report({"procs": f"{machine.pid('a')}:1025"})
    machine.cluster.await_state(job, "COMPLETED")
    assert f"Step {job}.0 used 1025 MiB of GPU memory, and its share is 1024" in machine.output(job)
    assert machine.output(job).endswith("on\n")


def test_a_slice_holds_its_job_and_a_share_of_one_is_measured(machine):
    def sliced(**keys):
        machine.host.become(gpu(1, mem=40960, cc="8.0", mig="1g.5gb:7,3g.20gb:2", **keys))

    machine.host.offer_mig()
    machine.host.make_files(1)
    sliced()
    machine.cluster.configure("SlurmdParameters=config_overrides\nDefMemPerCPU=100\n"
                              "NodeName=node1 CPUs=2 RealMemory=200 Gres=gpu:2", "AutoDetect=nvml")
    share, whole = machine.hold("a", "--gres=gpumem:2G"), machine.hold("b", "--gpus=1")
    pid = machine.pid("a")
    assert "GPUStates=0:shared(2048/5120M),1:whole" in machine.host.node()
    sliced(procs=f"{pid}:3000")
    machine.cluster.await_state(share, "OUT_OF_MEMORY")
    until(lambda: machine.shown(whole, "GpuEnforcement") == "mig")


def test_a_driver_that_can_limits_the_steps_cgroup(machine):
    machine.head.append("driver 615.20")
    machine.start()
    job = machine.hold("a", "--gres=gpumem:2G")
    cgroup = re.search(r"^0::(.*)", cgroups_of(machine.pid("a")), re.M)
    if not cgroup or "step_batch" not in cgroup[1]:
        pytest.skip("no cgroup v2")
    (line,) = machine.lines("journal")
    assert line.startswith("0 limit 2048 /") and line.endswith(cgroup[1].split("/berth-")[-1])
    until(lambda: machine.shown(job, "GpuEnforcement") == "driver,measured")


def test_mps_runs_for_as_long_as_a_job_needs_it(machine):
    machine.start(more_gres=",mps:100")
    cluster = machine.cluster
    jobs = {name: machine.hold(name, f"--gres=mps:{size}", first=JOIN_MPS)
            for name, size in {"a": 25, "b": 25, "c": 50}.items()}
    pids = {name: machine.pid(name) for name in jobs}
    assert [machine.lines(f"{name}.limits") for name in jobs] == [
        ["25 4096"], ["25 4096"], ["50 8192"]]
    until(lambda: machine.shown(jobs["a"], "GpuEnforcement") == "mps,measured")

    def daemon_that_heard(text):
        return [int(line.split()[0]) for line in machine.lines("mps") if line.endswith(text)]

    (small,), (large,) = (daemon_that_heard(f"connect {pids[name]}") for name in "ac")
    assert sorted(daemon_that_heard(f"start {uuid(0)}")) == sorted([small, large])
    assert cgroups_of(small) == cgroups_of(cluster.pid("agent"))

    machine.report({"mps": f"{pids['a']}:4097,{pids['b']}:4096"})
    cluster.await_state(jobs["a"], "OUT_OF_MEMORY")
    assert [line for line in machine.lines("mps") if "terminate" in line] == [
        f"{small} terminate_client {small} {pids['a']}"]
    assert is_alive(small)
    machine.release("b", jobs["b"])
    until(lambda: not is_alive(small))

    os.kill(parent_of(pids["c"]), signal.SIGKILL)
    cluster.await_state(jobs["c"], "FAILED")
    until(lambda: not is_alive(large))
    assert not list(cluster.dir.glob("berth-mps-*"))


def test_a_step_has_the_mps_variables_of_its_own_share(machine):
    machine.start(more_gres=",mps:100", slurm="Prolog=/bin/true\nEpilog=/bin/true")
    cluster = machine.cluster
    (machine.work / "say").write_text(
        "echo ${CUDA_MPS_ACTIVE_THREAD_PERCENTAGE-no} ${CUDA_MPS_PIPE_DIRECTORY+pipes}")
    output = cluster.batch("--gres=mps:40", "--wrap", """
        sh say; srun sh say; srun --gres=mps:10 sh say; srun --gres=none sh say
        sbatch -Q -o inner --gpus=1 --wrap 'sh say'""")
    assert output.splitlines() == ["40 pipes", "40 pipes", "10 pipes", "no"]
    assert cluster.await_file("inner") == "no\n"
    assert sum(" start " in line for line in machine.lines("mps")) == 1
    assert cluster.out("srun", "-Q", "--gres=mps:40", "sh", "say") == "40 pipes"
    own = {"CUDA_MPS_PIPE_DIRECTORY": "/own/mps", "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE": "7"}
    assert cluster.out("srun", "-Q", "--gpus=1", "sh", "say", env=own) == "7 pipes"


def test_only_its_own_user_reaches_an_mps_daemon(machine):
    machine.start(more_gres=",mps:100")
    cluster = machine.cluster
    cluster.submit("--gres=mps:25", "--wrap", HOLD.format("a"), user="nobody")
    machine.pid("a")
    (pipes,) = cluster.dir.glob("berth-mps-*")

    def answer_to(user):
        return cluster.out(shutil.copy(MPS_CONTROL, machine.work), user=user, status=None,
                           input="get_default_active_thread_percentage\n",
                           env={"CUDA_MPS_PIPE_DIRECTORY": str(pipes)})

    assert answer_to("nobody") == "25.0" and "Cannot find" in answer_to("daemon")
    assert "denied" in cluster.run("touch", pipes / "x", user="nobody", status=1).stderr


@pytest.mark.slow_clock
def test_a_slow_mps_daemon_keeps_its_pipes(machine):
    machine.start(more_gres=",mps:100")
    job = machine.hold("a", "--gres=mps:25")
    machine.pid("a")
    daemon = int(machine.lines("mps")[0].split()[0])
    os.kill(daemon, signal.SIGSTOP)
    try:
        said = machine.cluster.batch("--gres=mps:25", "--wrap", ":")
    finally:
        os.kill(daemon, signal.SIGCONT)
    assert "runs without MPS: nvidia-cuda-mps-control did not answer" in said
    machine.release("a", job)
    assert f"{daemon} quit" in machine.lines("mps")


def test_a_job_of_another_users_cluster_is_an_outsider(machine):
    machine.start()
    supervisor = shutil.copy("/bin/sh", machine.work / "berth-supervisor")
    with machine.cluster.start(supervisor, "-c", f"sh -c '{HOLD.format('a')}'; :", user="nobody"):
        try:
            machine.report({"procs": f"{machine.pid('a')}:100"})
            until(lambda: re.search(rf"\b{machine.pid('a')}\b.*nobody", machine.host.node()))
        finally:
            (machine.work / "a.go").touch()


def test_a_job_is_told_if_mps_will_not_start(machine):
    control = machine.host.tools / "nvidia-cuda-mps-control"
    control.unlink()
    control.symlink_to("/bin/false")
    machine.start(more_gres=",mps:100")
    said = machine.cluster.batch("--gres=mps:10", "--wrap", "echo ${CUDA_MPS_PIPE_DIRECTORY-no}")
    assert said.startswith("no\n") and "runs without MPS: nvidia-cuda-mps-control exited" in said


def test_use_is_in_sstat_sacct_and_seff(machine):
    machine.start()
    cluster = machine.cluster
    job, other = machine.hold("a", "--gres=gpumem:8G"), machine.hold("b", "--gres=gpumem:2G")
    a, b = machine.pid("a"), machine.pid("b")

    def figures(*command):
        text = cluster.out(*command, "-nP", "-j", f"{job}.batch", "-o", "TRESUsageInTot")
        return dict(item.split("=") for item in text.split(",") if item)

    for mib, shown in (4096, "4G"), (1024, "1G"):
        machine.report({"procs": f"{a}:{mib}:60,{b}:100:20", "util": 80, "power": 200})
        until(lambda: figures("sstat").get("gres/gpumem") == shown)
    machine.release("a", job)
    used = figures("sacct")
    seconds = int(cluster.out("sacct", "-nPX", "-j", job, "-o", "ElapsedRaw")) + 1
    assert used["gres/gpumem"] == "4G"
    assert 60 / seconds <= int(used["gres/gpuutil"]) <= 60
    assert 140 <= int(used["energy"]) <= 150 * seconds  # its part of 200 W
    assert cluster.out("sacct", "-nPX", "-j", job, "-o", "ConsumedEnergyRaw") == used["energy"]

    summary = cluster.out("seff", job)
    assert "State: COMPLETED (exit code 0)" in summary and "shared as gpumem:8G" in summary
    assert "GPU Memory Efficiency: 50.00% of 8.00 GB" in summary
    assert abs(float(re.search(r"GPU Utilization: (.*)%", summary)[1])
               - int(used["gres/gpuutil"])) < 10
    assert "use sstat" in cluster.out("seff", other)
    assert "Job not found" in cluster.run("seff", 99, status=1).stderr


def test_a_job_is_flagged_while_a_gpu_of_its_is_idle(machine):
    machine.start({"util": 90}, {}, {"util": 90}, slurm="GpuIdleTimeout=1")
    wasteful = machine.hold("a", "--gpus=2")
    worker, sleeper = (machine.hold(name, "--gres=gpumem:1G") for name in "bc")
    shared = {"util": 90, "procs": f"{machine.pid('b')}:500:90,{machine.pid('c')}:500:0"}

    def flagged():
        rows = machine.cluster.out("squeue", "-h", "-O", "JobID,GpuIdleSince").splitlines()
        return {int(row.split()[0]) for row in rows if "N/A" not in row}

    machine.report({"util": 90}, {}, shared)
    until(lambda: flagged() == {wasteful, sleeper})
    assert machine.shown(wasteful, "GpuIdleSince")
    machine.report({"util": 90}, {"util": 5}, shared)
    until(lambda: flagged() == {sleeper})
    assert not machine.shown(worker, "GpuIdleSince")
    machine.release("a", wasteful)
    assert "held an idle GPU" in machine.cluster.out("seff", wasteful)


def test_clocks_are_set_first_and_restored_even_after_a_crash(machine):
    machine.start({}, {"cc": "6.0"})
    cluster = machine.cluster

    def changes():
        lines = [line for line in machine.lines("journal") if line != "0 applications reset"]
        (machine.work / "journal").unlink(missing_ok=True)
        return lines

    cluster.batch("--gpus=1", "--wrap", ":")
    assert changes() == []
    output = cluster.batch("--gpus=2", "--gpu-freq=low,verbose", "--wrap", "cat journal")
    assert output.startswith("0 graphics 135-135\n1 applications 1107,135\n")
    assert "GpuFreq=memory_freq:1107,graphics_freq:135" in output
    assert changes()[2:] == ["0 graphics reset", "1 applications reset"]
    output = cluster.batch("--gpus=1", "--gpu-freq=memory=low,verbose", "--wrap", ":")
    assert "GpuFreq=memory_freq:1107,graphics_freq:0" in output
    assert changes() == ["0 graphics reset"]

    job = machine.hold("a", "--gpus=1", "--gpu-freq=1000", first="srun --gpu-freq=highm1 true; ")
    os.kill(parent_of(machine.pid("a")), signal.SIGKILL)
    cluster.await_state(job, "FAILED")
    assert changes() == [f"0 graphics {what}" for what in (
        "997-997", "1590-1590", "reset", "997-997", "reset")]

    for options, why in {"--gpus=1 --gpu-freq=fast": "Give low, medium",
                         "--gres=gpumem:1G --gpu-freq=low": "ask for a whole GPU"}.items():
        assert why in cluster.run("sbatch", *options.split(), "--wrap", ":", status=None).stderr


@pytest.fixture
def logins():
    """A v2 cgroup below the test's own, to stand for user.slice."""
    own = re.search(r"^0::(.*)", cgroups_of("self"), re.M)
    mount = re.search(r"^\S+ \S+ \S+ (\S+) (\S+) .* - cgroup2 ",
                      Path("/proc/self/mountinfo").read_text(), re.M)
    try:
        path = Path(mount[2], os.path.relpath(own[1], mount[1]), f"logins-{os.getpid()}")
        path.mkdir()
    except (OSError, TypeError):
        pytest.skip("no cgroup v2 to write in")
    yield path

    def remove():
        try:
            for folder, _, _ in os.walk(path, topdown=False):
                os.rmdir(folder)
        except OSError:
            return False
        return True

    until(remove)


def inside(cgroup):
    return ["sh", "-c", f'echo $$ >{cgroup}/cgroup.procs && exec "$@"', "sh"]


def test_the_login_fence_goes_on_and_comes_off(logins, machine):
    machine.start(cgroup=f"FenceLogins={logins}")
    cluster = machine.cluster

    def is_fenced(*prefix):
        said = cluster.run(*prefix, "cat", machine.host.dev / "nvidia0", status=1).stderr
        assert "No such device" in said or "not permitted" in said
        return "not permitted" in said

    assert is_fenced(*inside(logins)) and not is_fenced()
    assert not is_fenced(*inside(logins), "srun", "--gpus=1")
    cluster.configure(*machine.conf)
    assert not is_fenced(*inside(logins))
    cluster.configure(*machine.conf, f"FenceLogins={logins}")
    assert is_fenced(*inside(logins))
    cluster.crash("agent")
    until(lambda: not is_fenced(*inside(logins)))


def test_the_login_fence_is_not_put_around_berth_itself(logins, machine):
    machine.cluster.up_prefix = [*inside(logins), *machine.cluster.up_prefix]
    machine.start(cgroup=f"FenceLogins={logins}")
    assert "FenceLogins is not in force: Berth itself runs in" in machine.host.node()
    said = machine.cluster.run("srun", "--gpus=1", "cat", "/dev/nvidia0", status=1).stderr
    assert "No such device" in said
