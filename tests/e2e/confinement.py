"""What confinement-scenario has to print, on any kind of cgroup."""
from harness import ROOT
from nvidia import gpu

SCENARIO = ROOT / "tests/e2e/confinement-scenario"
TWO_GPUS = gpu(0), gpu(1)
V1 = "cgroup v1 devices", "cgroup v1 cpuset", "cgroup v1 memory"
V2 = "cgroup v2 BPF device filter", "cgroup v2 cpuset", "cgroup v2 memory"
HYBRID = V2[0], *V1[1:]

FIRST = "cuda=0 nvidia0=open nvidia1=EPERM nvidiactl=open"
SECOND = "cuda=0 nvidia0=EPERM nvidia1=open nvidiactl=open"
NEITHER = "cuda=unset nvidia0=EPERM nvidia1=EPERM nvidiactl=open"
BOTH = "cuda=0,1 nvidia0=open nvidia1=open nvidiactl=open"


def expected(fence, cpus, memory):
    lines = [f"Fence: {fence}", f"CPU limits: {cpus}", f"Memory limits: {memory}"]
    for way in "sbatch", "srun":
        lines += [f"{way} third, before: PENDING Resources",
                  f"{way} first: {FIRST}", f"{way} second: {SECOND}",
                  f"{way} none: {NEITHER}", f"{way} both: {BOTH}",
                  f"{way} third, after: 1 denied"]
    return lines + [f"beside a waiting job: {NEITHER}", "waiting job: PENDING Resources",
                    f"step after a restart: {FIRST}", "own device file: 1 refused", "cpus: 1",
                    "hog: OUT_OF_MEMORY", "daemon: gone", "cgroups left: 0"]
