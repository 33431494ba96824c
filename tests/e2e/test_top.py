"""berth top, as text and on a real terminal."""
import os
import re
import signal

from harness import needs_root, until
from nvidia import gpu


def sleeper(cluster, *options, **more):
    return cluster.submit(*options, "-o/dev/null", "--wrap", "sleep 600", **more)


@needs_root
def test_each_state_with_its_readings(host):
    cluster = host.cluster
    cluster.up_options = "--conf", cluster.write_conf(
        "SlurmdParameters=config_overrides\nNodeName=node1 CPUs=8 Gres=gpu:t4:4\n"
        "PartitionName=main Nodes=ALL Default=YES", gres="AutoDetect=nvml")
    host.boot(gpu(0, util=87, temp=61), gpu(1), gpu(2), gpu(3))
    cluster.run("scontrol", "update", "NodeName=node1", "Gpu=3", "State=DRAIN", "Reason=fan")
    sleeper(cluster, "-Jtrain\x1b[2J", "--gres=gpu:1")
    sleeper(cluster, "-Jnotebook", "--gres=gpumem:512M", user="nobody")
    sleeper(cluster, "-Jsweep", "--gres=gpu:2", "--array=1-9")
    expected = """\
berth  1 node  jobs use 44% of their GPUs  0.16 kW
4 GPUs  1 free  1 whole  1 shared  1 withdrawn
Jobs  2 running  9 waiting

NODE  GPU TYPE STATE        UTIL    MEMORY TEMP JOB
node1   0 t4   whole  #####  87%   0.0/15G  61C 1 root train?[2J
node1   1 t4   shared .....   0%   0.0/15G  35C
                              0%  0.0/0.5G      2 nobody notebook
node1   2 t4   free   .....   0%   0.0/15G  35C
node1   3 t4   withdrawn: drained by an admin: fan

    JOB USER   NAME      ST        GPUS     TIME NODES OR REASON
      2 nobody notebook  R  gpumem:512M 00:00:00 node1
      1 root   train?[2J R            1 00:00:00 node1
3_[1-9] root   sweep     PD           2 00:00:00 (Resources)"""

    def is_as_expected():
        text = re.sub(r"\d\d:\d\d:\d\d", "00:00:00", cluster.out("berth", "top"))
        print(text)
        return text == expected

    until(is_as_expected)
    assert re.findall(r"^node1 +(\d)", cluster.out("berth", "top", "NOBODY"), re.M) == ["1"]
    cluster.run("scontrol", "update", "NodeName=node1", "Gpu=0", "State=DRAIN", "Reason=fan")
    until(lambda: re.search(r"fan\n +87% +0.0/15G +1 root", cluster.out("berth", "top")))


def test_long_names_keep_their_ends(stopped):
    stopped.configure("NodeName=node1\nNodeName=west-hall-row-seven-gpu[01-02]")
    assert re.findall(r"^\+\S+", stopped.out("berth", "top"), re.M) == \
        ["+seven-gpu01", "+seven-gpu02"]
    assert "+all-row-seven-gpu02" in stopped.out("berth", "top", "--map")


def test_hundreds_of_nodes_at_80_columns(stopped, screen):
    stopped.configure("NodeName=node1\nNodeName=rack[001-400] Gres=gpu:8\nGresTypes=gpu\n"
                      "PartitionName=main Nodes=ALL Default=YES")
    screen.start("berth top")
    screen.shows(r"^node1 +rack001 xxxxxxxx  rack002 xxxxxxxx  rack003 xxxxxxxx$")
    screen.press("End")
    screen.shows(r"101/101\n(.*\n)+rack400 x")
    screen.press("m")
    screen.shows(r"^NODE .* 1-\d+/3201$")
    screen.press("/", "rack25é", "BSpace", "7", "Enter")
    screen.shows(r"^NODE .*\n(rack257 .*\n){8}\nJOB ")
    screen.press("Escape")
    screen.shows(r"/3201$")
    screen.tmux("resize-window", "-x80", "-y8")
    screen.shows(r" 1-1/3201\nnode1 ")
    screen.tmux("resize-window", "-x20", "-y3")
    screen.shows("^q quit   m map or li$")
    screen.press("q")
    screen.shows("status 0")


def test_it_follows_the_queue_and_outlasts_the_controller(cluster, screen):
    screen.start("berth top")
    screen.shows(r"2 GPUs  2 free")
    screen.press("/", "Enter")  # a change of filter must not stop it
    sleeper(cluster, "-J訓練" + "長" * 40, "--gres=gpu:2")
    screen.shows(r"^ +1 root 訓練長+… +R +2 \S+ node1$")
    cluster.crash("controller")
    screen.shows(r"2 whole(.*\n)+Unable to contact")
    cluster.up()
    screen.shows("q quit")
    os.kill(cluster.pid("controller"), signal.SIGSTOP)
    try:
        screen.shows("Socket timed out")
    finally:
        os.kill(cluster.pid("controller"), signal.SIGCONT)
    screen.shows("q quit")


def test_a_dumb_terminal_gets_text(cluster, screen):
    screen.start("TERM=dumb berth top")
    screen.shows(r"^2 GPUs  2 free(.*\n)+status 0")


def test_refusals(stopped):
    assert "Unable to contact" in stopped.run("berth", "top", status=1).stderr
    assert "1 to 3600 seconds" in stopped.run("berth", "top", "-d0", status=1).stderr
