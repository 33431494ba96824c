"""--help, suggestions, and progress on a terminal. tests/install has the pages and completions."""
import re

from harness import BUILD, gate, needs_root
from nvidia import gpu, private_dev, write_scene


def test_every_command_has_examples_of_itself(stopped):
    words = re.findall(r"^(\w+)\t", stopped.out("berth", "--help=words"), re.M)
    commands = [*(path.name for path in BUILD.glob("bin/s*")), *(f"berth {word}" for word in words)]
    assert {"sbatch", "berth up"} <= set(commands)
    for command in commands:
        assert command in stopped.out(*command.split(), "--help").split("\nExamples:\n")[1]
    assert stopped.out("berth", "help", "up") == stopped.out("berth", "up", "--help")


def test_a_manual_page_names_the_options_that_change_nothing(stopped):
    for command, option in ("squeue", "--federation"), ("slurmctld", "-R"), ("scancel", "--hurry"):
        page = stopped.out(command, "--help=man").replace("\\", "")
        assert option in re.search(r"^\.SS Accepted, with no effect here\n(.*)", page, re.M)[1]


def test_a_mistyped_word_gets_a_suggestion(stopped):
    def complaint(*words, **options):
        return stopped.run(*words, status=None, **options).stderr

    assert complaint("sbatch", "--grse=gpu:1").split("\n")[:2] == [
        "sbatch: unrecognized option '--grse=gpu:1'", "sbatch: Did you mean --gres?"]
    assert "mean --gpus?" in complaint("sbatch", input="#!/bin/sh\n#SBATCH --gups=2")
    assert "mean --detach?" in complaint("berth", "up", "--detatch")
    assert "mean `berth doctor`?" in complaint("berth", "docter")
    assert "mean" not in complaint("squeue", "--zebra") + complaint("berth", "zebra")


def test_srun_and_salloc_say_what_they_wait_for_and_leave_no_trace(cluster, screen):
    cluster.submit("--gres=gpu:2", "-t5", "--wrap", gate("go"))
    screen.start("srun --gres=gpu:1 echo ran; salloc --hold true")
    screen.shows(r"^srun: \[\d+:\d\d\] waiting \(Resources\) until about .*; see `berth why 2`$")
    (cluster.work / "go").touch()
    screen.shows(r"\Asrun: job 2 queued.*\nsrun: job 2 has been allocated resources\nran\n"
                 r"(.*\n){2}salloc: \[.*\] waiting \(JobHeldUser\); see")
    cluster.run("scontrol", "release", 3)
    screen.shows(r"queued and waiting for resources\nsalloc: job 3 has been allocated resources\n")


@needs_root
def test_the_wait_for_gpus_counts_them(stopped, screen):
    stopped.env.update(write_scene(stopped.work / "scene", gpu(0), gpu(1)))
    stopped.prefix = private_dev([0], "mkdir /dev/pts; mount -t devpts pts /dev/pts; "
                                      "mknod /dev/ptmx c 5 2")
    screen.start(f"berth gpus --wait --conf {stopped.write_conf('', gres='AutoDetect=nvml')}")
    screen.shows(r"^berth: \[\d+:\d\d\] 1 of 2 GPUs ready: .*/dev/nvidia1")
