"""Our declarations of NVML, and the stand-in's, against NVIDIA's nvml.h."""
import glob
import os
import re
import subprocess

import pytest

from harness import BUILD, ROOT

OURS = (ROOT / "src/gpu/nvml_api.h").read_text()
STAND_IN = ROOT / "tests/fakes/nvml"


def find_header():
    prefixes = [BUILD / "nvml-dev", ROOT / "build/nvml-dev", os.environ.get("CONDA_PREFIX"),
                os.environ.get("CUDA_HOME"), "/usr/local/cuda", "/opt/cuda", "/usr"]
    folders = [os.environ.get("NVML_INCLUDE_DIR")]
    for prefix in filter(None, prefixes):
        folders += [f"{prefix}/include", *glob.glob(f"{prefix}/targets/*/include")]
    return next((f for f in folders if f and os.path.exists(f"{f}/nvml.h")), None)


INCLUDE_DIR = find_header()
pytestmark = pytest.mark.skipif(
    not INCLUDE_DIR, reason="no nvml.h: install cuda-nvml-dev, or set NVML_INCLUDE_DIR")


def complaints(source, *flags):
    """What the compiler has against this C text."""
    return subprocess.run(
        ["cc", "-std=gnu17", "-D_GNU_SOURCE", "-fsyntax-only", "-Werror",
         "-Wno-deprecated-declarations", "-idirafter", INCLUDE_DIR,
         f"-I{ROOT}/src", *flags, "-xc", "-"], input=source, text=True, capture_output=True).stderr


def camel(name):
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def their_name(name):
    """NVIDIA's spelling of `nv_pci_info` or `NV_GPU_FABRIC_INFO_V2`, less any `_t`."""
    stem, version = re.fullmatch(r"nv(.*?)(_v\d)?", name.lower()).groups("")
    return camel("nvml" + stem) + version


def their_constant(name):
    in_camel_case = name.startswith("NV_EVENT_TYPE_") or re.search(r"_V\d$", name)
    return their_name(name) if in_camel_case else "NVML" + name[2:]


def with_their_types(calls):
    """The table of calls, with NVIDIA's types in place of ours."""
    calls = re.sub(r"struct (nv_device|nv_event_set) \*", lambda m: their_name(m[1]) + "_t ", calls)
    # This call takes any version of its struct, and is declared with the latest.
    calls = calls.replace("struct nv_gpu_fabric_info_v2", "nvmlGpuFabricInfoV_t")
    return re.sub(r"struct (nv_\w+)", lambda match: their_name(match[1]) + "_t", calls)


def claims(header):
    """Each thing that the header says about a constant or a struct, as a C expression."""
    for name in re.findall(r"\b(NV_\w+) =", header):
        yield f"{name} == (long){their_constant(name)}"
    for tag, body in re.findall(r"struct (nv_\w+) \{(.*?)\};", header, re.S):
        ours, theirs = f"struct {tag}", f"{their_name(tag)}_t"
        yield f"sizeof({ours}) == sizeof({theirs})"
        for member in re.findall(r"(\w+)(?:\[\w+\])?;", body):
            yield f"offsetof({ours}, {member}) == offsetof({theirs}, {camel(member)})"
            yield f"SAME_TYPE((({ours} *)0)->{member}, (({theirs} *)0)->{camel(member)})"


def check(header):
    """The compiler's complaints about a text of nvml_api.h."""
    header = header.partition("/* From here on")[0]
    types, mark, calls = header.replace("#pragma once", "").partition("#define NV_CALLS")
    return complaints("\n".join([
        "#define NVML_NO_UNVERSIONED_FUNC_DEFS",
        "#include <nvml.h>",
        "#include <stddef.h>",
        "#define nv_device nvmlDevice_st",
        types,
        "#define SAME_TYPE(a, b) __builtin_types_compatible_p(__typeof__(a), __typeof__(b))",
        *(f'_Static_assert({claim}, "{claim}");' for claim in claims(header)),
        # The structs are now known to be alike, so the calls can be compared with theirs in place.
        mark + with_their_types(calls),
        "#define CHECK(symbol, required, result, parameters) "
        "_Static_assert(SAME_TYPE(symbol, result parameters), #symbol);",
        "NV_CALLS(CHECK)",
    ]))


def test_our_declarations_match_the_header():
    assert check(OURS) == ""


@pytest.mark.parametrize("right, wrong, culprit", [
    ("GPU_IS_LOST = 15", "GPU_IS_LOST = 14", "NV_ERROR_GPU_IS_LOST"),
    ("bus_id[32]", "bus_id[16]", "sizeof(struct nv_pci_info)"),
    ("domain;\n    unsigned bus;", "bus;\n    unsigned domain;", "nv_pci_info, bus)"),
    ("unsigned long long total", "double total", "->total"),
    ("unsigned, unsigned long *", "unsigned, unsigned *", "nvmlDeviceGetCpuAffinity"),
    ("CRITICAL_ERROR = 8", "CRITICAL_ERROR = 4", "NV_EVENT_TYPE_XID_CRITICAL_ERROR"),
    ("0x02000024", "0x02000020", "NV_GPU_FABRIC_INFO_V2"),
    ("state;\n    unsigned health_mask;", "state;", "sizeof(struct nv_gpu_fabric_info_v2)"),
    ("X(nvmlInit_v2,", "X(nvmlInit_v9,", "nvmlInit_v9"),
])
def test_a_wrong_declaration_is_caught(right, wrong, culprit):
    assert right in OURS
    assert culprit in check(OURS.replace(right, wrong))


@pytest.mark.parametrize("source", sorted(path.name for path in STAND_IN.glob("*.c")))
def test_the_stand_in_compiles_against_the_header(source):
    assert complaints(f'#include "{STAND_IN / source}"', "-DWITH_NVML_H") == ""
