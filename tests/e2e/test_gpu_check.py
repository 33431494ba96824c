"""The folder that `make gpu-check` packs, against the stand-ins for NVML, CUDA and nvidia-smi."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, ROOT, needs_root, until
from nvidia import gpu, minors_in, needs_no, private_dev, uuid, write_scene

# All that the folder may use: sh, and these of coreutils.
TOOLS = "cat cut date dirname env id mkdir mktemp nproc rm seq sleep sort timeout tr true uname wc"
# With `devdir`, the stand-ins see only the GPUs that they can open, as the real libraries do.
TWO_GPUS = ("devdir /dev", gpu(0, minor=1, pci="0000:0b:00.0"), gpu(1, minor=0, pci="0000:1c:00.0"))
UNMASKED = "... and CUDA sees no more after unset CUDA_VISIBLE_DEVICES"
# Stand-ins that were built with the sanitizers load only into a cuda-check that has them too.
SANITIZED = "BERTH_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()

needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")


@pytest.fixture(scope="module")
def kit():
    """The packed folder, moved elsewhere, beside the stand-ins and the only tools that it gets."""
    with tempfile.TemporaryDirectory(prefix="berth-test-", dir="/var/tmp") as name:
        top = Path(name)
        top.chmod(0o755)
        shutil.copytree(BUILD / "bin", top / "build/bin", symlinks=True)
        subprocess.run([ROOT / "tests/gpu-check/pack", top / "build"], check=True,
                       env={**os.environ, "CFLAGS": "-fsanitize=address,undefined" * SANITIZED})
        (top / "build/gpu-check").rename(top / "gpu-check")
        shutil.rmtree(top / "build")
        for stand_in in ("nvml", "cuda", "smi", "mps"):
            shutil.copytree(BUILD / "tests" / stand_in, top / stand_in)
        (top / "tools").mkdir()
        for tool in TOOLS.split():
            (top / "tools" / tool).symlink_to(shutil.which(tool))
        yield top


class Report:
    def __init__(self, result):
        self.text = result.stdout
        self.verdicts = re.findall(r"\n(PASS|FAIL|NOT CHECKED) +(.*(?:\n {13}.*)*)", self.text)
        print(self.text)
        assert result.stderr == ""
        assert result.returncode == (1 if self.having("FAIL") else 0)

    def having(self, verdict):
        """The claims that got this verdict, each with its explanation."""
        return [claim for given, claim in self.verdicts if given == verdict]

    def need_fence(self):
        if "Fence: none" in self.text:
            pytest.skip("no fence is possible on this machine")


def check(cluster, kit, *lines, folder=None, smi=True, cuda=True, user=None, env=(),
          only=("jobs",), path=None):
    """Run the check on the machine that the lines describe."""
    prefix = private_dev(minors_in(*lines)) if os.geteuid() == 0 else []
    if user:
        prefix += ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
    path = path or f"{kit}/tools" + f":{kit}/smi:{kit}/mps" * smi
    env = {**write_scene(cluster.work / "scene", *lines), "TMPDIR": str(cluster.work),
           "LD_LIBRARY_PATH": f"{kit}/nvml" + f":{kit}/cuda" * cuda, **dict(env)}
    return Report(cluster.run(*prefix, "env", f"PATH={path}", (folder or kit / "gpu-check") / "run",
                              *only, env=env, status=None, timeout=300))


def processes_from(folder):
    def maps(process):
        try:
            return (process / "maps").read_text()
        except OSError:
            return ""

    return [process for process in Path("/proc").glob("[0-9]*") if str(folder) in maps(process)]


@needs_root
@needs_two_cpus
def test_everything_passes_on_a_healthy_machine_and_nothing_is_left(stopped, kit):
    foreign = {"SLURM_JOB_ID": "77", "SBATCH_PARTITION": "other", "CUDA_VISIBLE_DEVICES": ""}
    (stopped.work / "procs").mkdir()
    report = check(stopped, kit, f"procdir {stopped.work}/procs", *TWO_GPUS, env=foreign, only=())
    report.need_fence()
    assert "with this machine's glibc" in report.text
    assert report.text.endswith("\n19 passed, 0 failed, 0 not checked\n")
    assert sorted(path.name for path in stopped.work.iterdir()) == ["procs", "scene"]
    until(lambda: not processes_from(kit))


@needs_root
def test_the_packed_glibc_is_used_where_the_programs_cannot_start(stopped, kit):
    folder = shutil.copytree(kit / "gpu-check", stopped.work / "a folder", symlinks=True)
    for program in (folder / "bin").iterdir():
        program.write_bytes(program.read_bytes().replace(b"/ld-linux", b"/no-linux"))
    report = check(stopped, kit, *TWO_GPUS, folder=folder)
    assert "with the packed glibc" in report.text
    assert not report.having("FAIL")
    assert sum("computes on the one" in claim for claim in report.having("PASS")) == 2


def test_every_library_but_glibc_comes_from_the_folder(kit):
    folder = kit / "gpu-check"
    listing = subprocess.check_output(["ldd", *(folder / "bin").iterdir()], text=True,
                                      env={**os.environ, "LD_LIBRARY_PATH": str(folder / "lib")})
    foreign = {name for name, path in re.findall(r"(\S+) => (\S+)", listing)
               if not path.startswith(str(folder))}
    assert "libc.so.6" in foreign
    assert foreign <= {path.name for path in (folder / "glibc").iterdir()}


@needs_root
@pytest.mark.parametrize("theirs, complaint", [
    ([gpu(0, name="T5")], "name: Berth has Tesla T4, and nvidia-smi has T5"),
    ([gpu(0, pci="0001:0A:00.0")], "pci: Berth has 0000:01:00.0, and nvidia-smi has 0001:0a:00.0"),
    ([gpu(0, minor=3)], "minor: Berth has 0, and nvidia-smi has 3"),
    ([gpu(0, mem=15362)], "memory_mib: Berth has 15360, and nvidia-smi has 15362"),
    ([gpu(0, uuid=uuid(9))], f"nvidia-smi has no GPU with the UUID {uuid(0)}"),
    ([gpu(0), gpu(1)], "Berth finds 1, and nvidia-smi finds 2"),
])
def test_a_disagreement_with_nvidia_smi_fails(stopped, kit, theirs, complaint):
    smi = write_scene(stopped.work / "smi", *theirs)["FAKE_NVML"]
    (failure,) = check(stopped, kit, "devdir /dev", gpu(0), env={"FAKE_SMI": smi}).having("FAIL")
    assert complaint in failure


@needs_root
def test_a_wrong_result_of_the_kernel_fails(stopped, kit):
    failures = check(stopped, kit, "devdir /dev", gpu(0, fail="cuLaunchKernel:0")).having("FAIL")
    assert [failure.split(":")[0] for failure in failures] == ["sbatch", "srun"]
    assert all("the kernel's result 0 is 0" in failure for failure in failures)


@needs_root
@needs_two_cpus
def test_a_fence_that_cuda_does_not_feel_fails(stopped, kit):
    report = check(stopped, kit, *TWO_GPUS[1:])
    report.need_fence()
    failures = report.having("FAIL")
    assert sum(failure.startswith(UNMASKED) for failure in failures) == 4
    assert sum("without a GPU sees none" in failure for failure in failures) == 2
    assert re.search(rf"granted: {uuid(1)}\s+CUDA sees:\s+{uuid(0)}", failures[-1])
    (kept,) = stopped.work.glob("berth-gpu-check.*")
    assert f"are in {kept}." in report.text


@needs_root
def test_limits_that_cuda_does_not_feel_fail(stopped, kit):
    """The driver lists no process, and the MPS daemon cannot be started."""
    (stopped.work / "mps").mkdir()
    (stopped.work / "mps/nvidia-cuda-mps-control").symlink_to(shutil.which("false"))
    path = f"{kit}/tools:{stopped.work}/mps"
    report = check(stopped, kit, "devdir /dev", gpu(0), only=("sharing",), path=path,
                   env={"PATIENCE_S": "1"})
    capped, counted, served = report.having("FAIL")
    assert "over its share" in capped and "is RUNNING" in capped
    assert "has 0 MiB" in counted and "It has 80 of 80" in served and "without MPS" in served


@needs_root
def test_an_unusable_gpu_fails(stopped, kit):
    report = check(stopped, kit, "devdir /dev", gpu(0, state="lost"), gpu(1), smi=False)
    assert [failure.split("\n")[0] for failure in report.having("FAIL")] == ["Every GPU is usable"]


@needs_root
def test_without_root_it_says_that_the_fence_is_not_checked(stopped, kit):
    report = check(stopped, kit, "devdir /dev", gpu(0), user=65534)
    *fence, last = report.having("NOT CHECKED")
    assert not report.having("FAIL")
    assert len(fence) == 4 and all(UNMASKED in claim and "Fence: none" in claim for claim in fence)
    assert "only one GPU" in last


@needs_root
@needs_no("libcuda.so.1")
def test_without_cuda_no_job_passes_for_seeing_no_gpu(stopped, kit):
    report = check(stopped, kit, *TWO_GPUS, cuda=False)
    assert not report.having("FAIL") and not any("sees" in claim for claim in report.having("PASS"))
    assert sum("cannot load libcuda.so.1" in claim for claim in report.having("NOT CHECKED")) == 5


def test_without_a_gpu_or_nvidia_smi_it_says_so(stopped, kit):
    report = check(stopped, kit, "driver-not-loaded", smi=False, only=())
    assert report.having("PASS") == ["A private cluster starts and runs a job"]
    unchecked = "\n".join(report.having("NOT CHECKED"))
    assert "no nvidia-smi in PATH" in unchecked and unchecked.count("no usable GPU") == 8


def test_ptxas_accepts_the_kernel(kit, tmp_path):
    ptxas = shutil.which("ptxas") or shutil.which("/usr/local/cuda/bin/ptxas")
    if not ptxas:
        pytest.skip("no ptxas")
    (ptx,) = re.findall(rb"\.version \d[^\0]*", (kit / "gpu-check/bin/cuda-check").read_bytes())
    (tmp_path / "kernel.ptx").write_bytes(ptx)
    subprocess.run([ptxas, "-arch=sm_75", "kernel.ptx", "-o", "kernel"], cwd=tmp_path, check=True)
    assert b"squares" in (tmp_path / "kernel").read_bytes()
