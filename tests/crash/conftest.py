import sys

import pytest


@pytest.fixture
def say(capfd):
    """Prints a line for whoever runs the test, even if it passes."""
    def say(line):
        with capfd.disabled():
            print(line, file=sys.stderr)
    return say
