"""GPUs that come late, fail and return, in real clusters on the NVML stand-in."""
import json
import os
import re
import signal
import subprocess
import time

import pytest

from harness import gate, is_alive, needs_root, until
from host import command_of
from nvidia import gpu, uuid

pytestmark = needs_root

A100 = {"name": '"NVIDIA A100-SXM4-40GB"', "cc": "8.0", "mem": 40960}


def test_a_late_driver_is_waited_for_while_cpu_jobs_run(host):
    host.boot("driver-not-loaded", files=[])
    job = host.submit("gpu:1")
    assert host.cluster.batch("--wrap", "echo cpu") == "cpu\n"
    until(lambda: re.search("still looking for its GPUs: .*Driver Not Loaded",
                            host.cluster.out("berth", "why", "node1")))
    host.become(gpu(0))
    host.await_problem(0, "/dev/nvidia0: No such file")
    assert host.cluster.show(job, "%T") == "PENDING"
    host.make_files(0)
    host.await_well(timeout=2)
    host.cluster.await_state(job, "COMPLETED")


def test_the_bus_says_how_many_to_expect_and_each_is_added_when_it_comes(host):
    host.plug("0000:01:00.0")
    host.plug("0000:02:00.0")
    host.boot(gpu(1), files=[0, 1])
    assert "GPUBusId=0000:01:00.0" in host.await_problem(0, "on the PCI bus")
    job = host.submit("gpu:2")
    host.become(gpu(0), gpu(1))
    host.await_well(timeout=2)
    host.cluster.await_state(job, "COMPLETED")


def test_device_files_are_asked_for(host):
    host.offer_mig(make_files=False)
    host.modprobe(f"""echo "$*" >> {host.cluster.work}/asked
        case "$*" in
        "-c "*) mknod /dev/nvidia$(echo $2 | sed s/255/ctl/) c 195 $2;;
        "-u -c 0") mknod /dev/nvidia-uvm c 241 0;;
        */ci0/access) mknod /dev/nvidia-caps/nvidia-cap207 c 240 207;;
        "-f "*) mkdir /dev/nvidia-caps; mknod /dev/nvidia-caps/nvidia-cap107 c 240 107;;
        esac""")
    host.boot(gpu(0), gpu(1, mig="1g.5gb:7", **A100), files=[])
    host.runs("gpu:2")
    source = "-f /proc/driver/nvidia/capabilities/gpu1/mig/gi7"
    assert host.cluster.await_file("asked").splitlines() == [
        "-c 0", "-c 1", f"{source}/access", f"{source}/ci0/access", "-c 255", "-u -c 0"]


def test_a_helper_that_hangs_keeps_no_gpu_out_and_is_not_run_again(host):
    work = host.cluster.work
    host.modprobe(f"echo $$ >> {work}/runs; until [ -e {work}/end ]; do sleep 0.1; done")
    try:
        host.boot(gpu(0))
        host.runs("gpu:1")
        host.await_look(gpu(0))
        (helper,) = host.cluster.await_file("runs").split()
    finally:
        (work / "end").touch()
    until(lambda: not is_alive(helper))


@pytest.mark.parametrize("call", [{}, {"fail": "nvmlDeviceGetGpuFabricInfoV:3"}])
def test_the_fabric_is_waited_for(host, call):
    host.boot(gpu(0, fabric="waiting", **call))
    assert "nvidia-fabricmanager" in host.await_problem(0, "waiting for the NVSwitch fabric")
    job = host.submit("gpu:1")
    host.become(gpu(0, fabric="failed", **call))
    host.await_problem(0, "could not join")
    assert host.cluster.show(job, "%T") == "PENDING"
    host.become(gpu(0, fabric="ok", **call))
    host.await_well(timeout=2)
    host.cluster.await_state(job, "COMPLETED")


def test_before_hopper_the_links_show_whether_the_fabric_is_up(host):
    host.become(gpu(0, nvlink="off,off"))
    host.make_files(0)
    assert host.survey()["gpus"][0]["problem"] is None
    host.plug("0000:c0:00.0", kind="0x068000")
    host.cluster.up()
    host.await_problem(0, "waiting for the NVSwitch fabric")
    host.become(gpu(0, nvlink="switch,switch"))
    host.await_well(timeout=2)


@pytest.mark.parametrize("line, cause", [
    (gpu(1, state="lost"), "GPU is lost"),
    (gpu(1, state="unknown"), "NVML error 999"),
    pytest.param(gpu(1, state="hang"), "did not answer", marks=pytest.mark.slow_clock),
    ("", "lost"),
], ids=["lost", "unknown", "hung", "vanished"])
def test_a_bad_gpu_is_withdrawn_alone_keeps_its_name_and_returns(host, line, cause):
    host.boot(gpu(0), gpu(1), gpu(2))
    host.become(gpu(0), line, gpu(2))
    assert f"GPUBusId=0000:02:00.0 GPUUUID={uuid(1)}" in host.await_problem(1, cause)
    host.runs("gpu:2")
    job = host.submit("gpu:3")
    assert list(host.problems()) == [1] and host.cluster.show(job, "%T") == "PENDING"
    host.become(gpu(0), gpu(1), gpu(2))
    host.cluster.await_state(job, "COMPLETED", timeout=30)


def test_a_gpu_that_loses_its_file_is_withdrawn_until_it_is_back(host):
    host.boot(gpu(0), gpu(1))
    (host.dev / "nvidia0").unlink()
    host.await_problem(0, "nvidia-modprobe -c 0")
    host.make_files(0)
    host.runs("gpu:2")


@pytest.mark.slow_clock
def test_a_gpu_that_hangs_from_the_start_holds_up_no_other(host):
    host.boot(gpu(0, state="hang"), gpu(1))
    host.runs("gpu:1")
    assert "still waking" in host.problems()[0]
    host.await_problem(0, "did not answer")
    host.become(gpu(0), gpu(1))
    host.await_well()
    host.runs("gpu:2")


def test_a_new_agent_still_knows_a_lost_gpu_but_not_after_a_reboot(host):
    host.boot(gpu(0), gpu(1))
    host.cluster.crash("agent")
    host.become(gpu(0), gpu(1, state="lost"))
    host.cluster.up()
    assert uuid(1) in host.await_problem(1, "GPU is lost")
    host.cluster.crash("agent")
    (record,) = host.cluster.dir.rglob("gpus.json")
    record.write_text(json.dumps({**json.loads(record.read_text()), "boot_id": "earlier"}))
    host.cluster.up()
    assert "GPU is lost" in host.await_problem(1, "GPUUUID=N/A")


def test_a_reload_to_another_mode_replaces_the_probe_and_disturbs_no_job(host):
    conf, gres = host.cluster.work / "slurm.conf", host.cluster.work / "gres.conf"
    conf.write_text("ClusterName=test\nSlurmctldHost=localhost\nGresTypes=gpu\n"
                    "NodeName=node1 Gres=gpu:2\nPartitionName=main Nodes=ALL Default=YES\n")
    gres.write_text("AutoDetect=nvml\n")
    host.cluster.up_options = ("--conf", conf)
    host.boot(gpu(0), gpu(1))
    job = host.submit("gpu:2", f"echo >> starts; {gate('end')}")
    host.cluster.await_file("starts")
    (first,) = host.probes()
    gres.write_text("AutoDetect=full\n")
    host.cluster.run("scontrol", "reconfigure")
    until(lambda: not is_alive(first))
    (second,) = until(host.probes)
    assert "--detect=full" in command_of(second)
    (host.cluster.work / "end").touch()
    host.cluster.await_state(job, "COMPLETED")
    assert host.cluster.await_file("starts") == "\n"
    host.runs("gpu:2")


def test_a_damaged_record_is_set_aside(host):
    host.boot(gpu(0))
    host.cluster.crash("agent")
    (record,) = host.cluster.dir.rglob("gpus.json")
    record.write_text("{")
    host.cluster.up()
    host.runs("gpu:1")
    assert uuid(0) in record.read_text()


def test_application_xids_withdraw_nothing(host):
    host.boot(gpu(0), gpu(1))
    host.become(gpu(0, xid="13,31,43,45,68,94"), gpu(1, xid="13,119,45"))
    host.await_problem(1, "Xid 119")
    host.await_look(gpu(0), gpu(1))
    assert list(host.problems()) == [1]


def test_a_hardware_xid_outlasts_the_agent_and_ends_with_a_reset(host):
    host.boot(gpu(0), gpu(1))
    host.become(gpu(0, xid=48), gpu(1))
    problem = host.await_problem(0, "Xid 48")
    assert f"scontrol update NodeName=NODE Gpu={uuid(0)} State=RESUME" in problem
    why = host.cluster.out("berth", "why", "node1")
    assert "or reboot. `scontrol" in why and "as it is." in why and "as it is.." not in why
    host.restart_agent()
    host.await_look(gpu(0), gpu(1))
    assert host.problems() == {0: problem}
    host.become(gpu(0, state="lost"), gpu(1), gpu(9))
    host.await_problem(0, "GPU is lost")
    host.become(gpu(0), gpu(1), gpu(9))
    host.await_well()


def test_an_ecc_error_withdraws_until_the_count_is_reset(host):
    host.boot(gpu(0), gpu(1))
    host.become(gpu(0), gpu(1, ecc=2))
    host.await_problem(1, "ECC error")
    host.become(gpu(0), gpu(1))
    host.await_well()


def test_a_job_moves_off_a_failed_gpu_which_returns_by_command(host):
    host.boot(gpu(0), gpu(1))
    job = host.submit("gpu:1", f"echo $SLURM_JOB_GPUS >> starts; {gate('end')}")
    assert host.cluster.await_file("starts") == "0\n"
    host.become(gpu(0, xid=48, ecc=1), gpu(1))
    until(lambda: host.cluster.await_file("starts") == "0\n1\n")
    host.cluster.run("scontrol", "update", "NodeName=node1", f"Gpu={uuid(0)}", "State=RESUME")
    host.await_well(timeout=5)
    host.restart_agent()
    (host.cluster.work / "end").touch()
    host.cluster.await_state(job, "COMPLETED")
    host.runs("gpu:2")


@pytest.mark.slow_clock
def test_a_gpu_that_flaps_stays_out(host):
    host.boot(gpu(0))
    for _ in range(3):
        host.become(gpu(0))
        host.await_well()
        host.become(gpu(0, state="lost"))
        host.await_problem(0, "GPU is lost")
    host.await_look(gpu(0))
    assert "it flaps" in host.problems()[0] and "GPU is lost" not in host.problems()[0]


def test_mig_slices_take_their_parents_place(host):
    host.offer_mig()
    host.make_files(0, 1, 2)
    host.become(gpu(0, nvlink=2, cc="3.7"), gpu(1, mig="3g.20gb:2,1g.5gb:7", **A100),
                gpu(2, nvlink=0))
    first, large, small, last = host.survey()["gpus"]
    assert (first["architecture"], first["links"]) == ("kepler", [{"gpu": 3, "count": 1}])
    assert (large["mig_profile"], large["memory_mib"]) == ("3g.20gb", 20480)
    assert small["type"] == "nvidia_a100-sxm4-40gb_1g.5gb" and small["uuid"].startswith("MIG-")
    assert (small["file"], small["pci"], small["problem"]) == ("/dev/nvidia1", "0000:02:00.0", None)
    (host.dev / "nvidia-caps/nvidia-cap207").unlink()
    problems = [each["problem"] for each in host.survey()["gpus"]]
    assert "/dev/nvidia-caps/nvidia-cap207: No such file" in problems.pop(2) and not any(problems)


def test_a_new_mig_layout_is_noticed_and_a_fault_takes_every_slice(host):
    host.offer_mig()
    host.boot(gpu(0), gpu(1, mig="1g.5gb:7,1g.5gb:8,1g.5gb:9", **A100))
    assert "nvidia_a100-sxm4-40gb_1g.5gb:3" in host.node()
    host.become(gpu(0), gpu(1, mig="empty", **A100))
    host.await_problem(1, "has no slices")
    host.become(gpu(0), gpu(1, mig="3g.20gb:1,3g.20gb:2", **A100))
    host.await_well()
    assert "1g.5gb" not in host.node()
    host.runs("gpu:nvidia_a100-sxm4-40gb_3g.20gb:2")
    host.become(gpu(0), gpu(1, mig="3g.20gb:1,3g.20gb:2", xid=95, **A100))
    host.await_problem(1, "Xid 95")
    assert list(host.problems()) == [1, 2]


@pytest.mark.parametrize("blow", [
    signal.SIGKILL, pytest.param(signal.SIGSTOP, marks=pytest.mark.slow_clock)])
def test_a_dead_or_silent_probe_is_replaced_and_no_job_minds(host, blow):
    host.boot(gpu(0))
    job = host.submit("gpu:1", f"echo >> starts; {gate('end')}")
    host.cluster.await_file("starts")
    (first,) = host.probes()
    os.kill(first, blow)
    until(lambda: not is_alive(first) and host.probes())
    host.await_look(gpu(0))
    (host.cluster.work / "end").touch()
    host.cluster.await_state(job, "COMPLETED")
    assert host.cluster.await_file("starts") == "\n"


@pytest.mark.parametrize("line, cause", [
    ("version-mismatch", "version mismatch"),
    pytest.param("hang", "has not answered", marks=pytest.mark.slow_clock)])
def test_a_driver_that_cannot_be_asked_stops_new_jobs_only(host, line, cause):
    host.boot(gpu(0), gpu(1))
    running = host.submit("gpu:1", f"echo >> starts; {gate('end')}")
    host.cluster.await_file("starts")
    host.become(line, gpu(0), gpu(1))
    host.restart_agent()
    host.await_problem(1, cause)
    waiting = host.submit("gpu:1")
    (host.cluster.work / "end").touch()
    host.cluster.await_state(running, "COMPLETED")
    assert host.cluster.show(waiting, "%T") == "PENDING"
    host.become(gpu(0), gpu(1))
    host.cluster.await_state(waiting, "COMPLETED")


@pytest.mark.slow_clock
def test_probes_that_will_not_go_do_not_pile_up(host):
    """Each probe leaves a child that holds its channel, as a thread stuck in the kernel would."""
    work = host.cluster.work
    source = f"""
        #include <stdlib.h>
        #include <unistd.h>
        __attribute__((constructor)) static void linger(void) {{
            if (system("echo >> {work}/probes") == 0 && fork() && write(3, "garbage", 7))
                pause();
            while (access("{work}/linger", F_OK) == 0)
                usleep(20000);
            _exit(0);
        }}"""
    subprocess.run(["cc", "-shared", "-fPIC", "-o", host.tools / "libnvidia-ml.so.1", "-xc", "-"],
                   input=source, text=True, check=True)
    host.cluster.env["LD_LIBRARY_PATH"] = str(host.tools)
    (work / "linger").touch()
    try:
        host.boot(gpu(0))
        until(lambda: len(host.cluster.await_file("probes")) == 3)
        time.sleep(6)  # nothing marks a start that is left out; a fourth would come after 4 s
        assert len(host.cluster.await_file("probes")) == 3
    finally:
        (work / "linger").unlink()
    until(lambda: len(host.cluster.await_file("probes")) == 4)
