"""The simulator checks the core after every event, and exits with 1 at the first fault."""
import subprocess
import tempfile

from harness import BUILD


def simulate(seed, kind, length):
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run([BUILD / "tests/berth-sim", folder, str(seed), kind, str(length)],
                                capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return dict(line.split() for line in result.stdout.splitlines())
