"""Real clients drive a cluster. Each program here checks what its client saw."""
from pathlib import Path

import pytest

from harness import ROOT

HERE = Path(__file__).resolve().parent
PYTHON = ROOT / "build/clients/bin/python"
NODE = ("SlurmdParameters=config_overrides\nGresTypes=gpu\n"
        "NodeName=node1 CPUs=16 RealMemory=16000 Gres=gpu:4")


@pytest.mark.parametrize("program", ["submitit_sweep", "submitit_requeue", "dask_scale"])
def test_client(stopped, program):
    assert PYTHON.exists(), "the clients are not installed; run `make test-clients`"
    # With a fence, every job would call its first GPU 0, and none could be told from another.
    stopped.up("--simulate-gpus", 4, "--conf", stopped.write_conf(NODE, "", "ConstrainDevices=no"))
    result = stopped.run(PYTHON, HERE / f"{program}.py", status=None, timeout=180,
                         env={"HOME": str(stopped.work)})
    print(result.stdout, result.stderr)
    assert result.returncode == 0
