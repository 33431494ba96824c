"""What `make install` and `make package` give. tests/fresh-root starts from a bare system."""
import os
import shutil
import subprocess

import pytest

from harness import BUILD, ROOT

GPU_JOB = ROOT / "tests/install/gpu-job"


def output_of(*argv, **options):
    return subprocess.run(argv, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def run_gpu_job(stopped, berth):
    return stopped.out(GPU_JOB, berth, env={"PATH": "/usr/bin:/bin", "SLURM_CONF": None})


@pytest.fixture
def unpacked(stopped):
    """The two packages' files, each in a folder of its name."""
    for name in "berth", "berth-slurm":
        [package] = BUILD.glob(f"{name}_*.deb")
        output_of("dpkg-deb", "-x", package, stopped.work / name)
    return stopped.work


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")
            if path.is_symlink() or path.is_file()}


def test_an_installed_tree_works_wherever_it_is_put(stopped):
    first, second = stopped.work / "100% first", stopped.work / "another place"
    output_of("make", "-C", ROOT, "--assume-old=all", "install", f"PREFIX=~/{first.name}",
              env={**os.environ, "HOME": stopped.work})
    assert files_in(first / "bin") == files_in(BUILD / "bin")
    unit = (first / "lib/systemd/system/berth-agent.service").read_text()
    assert rf"ExecStart={stopped.work}/100%%\x20first/bin/slurmd " in unit
    first.rename(second)
    assert run_gpu_job(stopped, second / "bin/berth") == "COMPLETED with 1 GPU"


def test_the_first_package_runs_a_job_alone(stopped, unpacked):
    assert run_gpu_job(stopped, unpacked / "berth/usr/bin/berth") == "COMPLETED with 1 GPU"


def test_the_first_package_has_only_files_of_its_own_name(unpacked):
    assert [path for path in files_in(unpacked / "berth") if "berth" not in path] == []


def test_the_second_package_adds_every_command(unpacked):
    shutil.copytree(unpacked / "berth-slurm", unpacked / "berth", symlinks=True, dirs_exist_ok=True)
    usr = unpacked / "berth/usr"
    for command in BUILD.glob("bin/s*"):
        [path] = usr.glob(f"*bin/{command.name}")
        assert path.resolve() == usr / "lib/berth/bin/berth"
    assert output_of(usr / "bin/sbatch", "--version") == "slurm 24.11.0\n"
