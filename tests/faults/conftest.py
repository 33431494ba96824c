import os
from contextlib import closing

import pytest

from machine import Machine


@pytest.fixture
def machine(stopped):
    """Mounts of its own for the daemons of `stopped`, and so for their jobs."""
    if os.geteuid() != 0:
        pytest.skip("needs root")
    with closing(Machine(stopped)) as machine:
        yield machine
