"""The installed manual pages and completions."""
import subprocess

import pytest

from harness import BUILD, ROOT


@pytest.fixture(scope="module")
def share(tmp_path_factory):
    path = tmp_path_factory.mktemp("help") / "share"
    subprocess.run([ROOT / "packaging/write-help", BUILD / "bin", path], check=True)
    return path


def rendered(page):
    result = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", page],
                            text=True, capture_output=True, check=True)
    assert result.stderr == ""
    return " ".join(result.stdout.split())


def test_each_page_has_all_that_help_has(stopped, share):
    pages = list(share.glob("man/man1/*.1"))
    assert {"sbatch", "berth", "berth-up"} <= {page.stem for page in pages}
    for page in pages:
        text = rendered(page)
        for line in stopped.out(*page.stem.split("-"), "--help").split("\n"):
            if not line.strip().startswith(("--help", "Examples:")):
                assert " ".join(line.removeprefix("Usage:").split()) in text


def test_a_page_has_variables_and_what_is_not_honoured(share):
    text = rendered(share / "man/man1/sbatch.1")
    assert "NAME sbatch - submit a script as a job SYNOPSIS" in text
    assert "name the job (or set SBATCH_JOB_NAME)" in text
    assert "--bb," in text.split("Not supported, and refused")[1]
    assert "SEE ALSO berth(1)" in text and "berth-up(1)" in rendered(share / "man/man1/berth.1")


COMPLETIONS = [
    ("sbatch --gpus-per-t", "sbatch --gpus-per-task=@"),
    ("sbatch --parsa", "sbatch --parsable @"),
    ("srun --partition=m", "srun --partition=main @"),
    ("srun -p m", "srun -p main @"),
    ("sbatch -w n", "sbatch -w node1 @"),
    ("salloc -x n", "salloc -x node1 @"),
    ("srun --gres=gpu:s", "srun --gres=gpu:simulated:@"),
    ("sbatch -J x tra", "sbatch -J x train.sh @"),
    ("scancel ", "scancel 1 @"),
    ("scontrol rec", "scontrol reconfigure @"),
    ("scontrol show par", "scontrol show partition @"),
    ("scontrol show node n", "scontrol show node node1 @"),
    ("sacctmgr add q", "sacctmgr add qos @"),
    ("berth doc", "berth doctor @"),
    ("berth up --sim", "berth up --simulate-gpus=@"),
]
SHELLS = {
    "bash": ("bash --norc", "for f in {}/bash-completion/completions/*; do . $f; done"),
    "zsh": ("zsh -f", "fpath+={}/zsh/site-functions; autoload compinit; compinit -uD"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_completion(cluster, screen, share, shell):
    command, set_up = SHELLS[shell]
    cluster.submit("--hold", "--wrap", "true")
    (cluster.work / "train.sh").touch()
    screen.start(f"HISTFILE=/dev/null {command}")
    screen.press(f"{set_up.format(share)}; PS1=ready:; clear", "Enter")
    for typed, completed in COMPLETIONS:
        screen.shows("^ready:$")
        screen.press("-l", f"{typed}\t@")
        screen.shows(f"^ready:{completed}$")
        screen.press("C-u")
