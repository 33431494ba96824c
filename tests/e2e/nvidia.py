"""Pretend NVIDIA machines: input for the stand-ins, and device files that only a test can see."""
import ctypes
import re

import pytest

from harness import ROOT

SAMPLES = ROOT / "tests/fakes/nvml/samples"


def needs_no(library):
    """A mark for a test of what happens without one of the driver's libraries."""
    try:
        installed = bool(ctypes.CDLL(library))
    except OSError:
        installed = False
    return pytest.mark.skipif(installed, reason=f"{library} is installed")


def gpu(number, **keys):
    """A line of the stand-ins' file. `number` gives its UUID, and by default its minor and bus."""
    keys = {"name": '"Tesla T4"', "uuid": uuid(number), "minor": number,
            "pci": f"0000:{number + 1:02x}:00.0", "mem": 15360, **keys}
    return "gpu " + " ".join(f"{key}={value}" for key, value in keys.items())


def uuid(number):
    return f"GPU-{number:08x}-aaaa-bbbb-cccc-0123456789ab"


def write_scene(path, *lines):
    """Write the stand-ins' file, and return the variable that selects it."""
    path.write_text("\n".join(lines) + "\n")
    return {"FAKE_NVML": str(path)}


def minors_in(*lines):
    return [int(minor) for minor in re.findall(r"\bminor=(\d+)", "\n".join(lines))]


def private_dev(minors, then=":"):
    """A prefix that runs a command with a /dev of its own, which has these GPUs. Needs root."""
    nodes = {"null": "1 3", "zero": "1 5", "urandom": "1 9", "nvidiactl": "195 255"}
    nodes.update({f"nvidia{minor}": f"195 {minor}" for minor in minors})
    script = ["mount -t tmpfs -o mode=755 tmpfs /dev",
              *(f"mknod -m 666 /dev/{name} c {nodes[name]}" for name in nodes),
              then, 'exec "$@"']
    return ["unshare", "--mount", "sh", "-ec", "\n".join(script), "sh"]
