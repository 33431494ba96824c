"""Whatever users write is kept as it is, and is only text wherever it is shown."""
import json
import os
import re

import pytest

from harness import gate, until

ODD = os.fsdecode(b"x\nforged\r\x1b[0m\xc2\x9b\x9b\xe2\x80\xa8\xff|%s%n\"';--$(touch run)\xc3\xa9")
SHOWN = "x?forged??[0m???????|%s%n\"';--$(touch run)\xe9"
IN_A_CELL = SHOWN.replace("|", "?")


def assert_harmless(text):
    assert all(line.isprintable() for line in text.split("\n")), ascii(text)
    assert not re.search(r"^\W*forged", text, re.MULTILINE), text


@pytest.fixture(scope="module")
def site(shared_cluster):
    """Job 1 has failed, 2 runs and 3 is held, each with ODD wherever it can be put."""
    site = shared_cluster
    hook = site.work.parent / "hook"
    hook.write_text("#!/bin/sh\nenv | grep -v ^SLURM_CONF\n")
    hook.chmod(0o755)
    site.configure(f"Prolog={hook}\nMailProg={hook}\nSlurmdParameters=config_overrides\n"
                   "NodeName=node1 CPUs=4 Features=a,b\n"
                   "PartitionName=main Nodes=node1 Default=YES")
    (site.work / ODD).mkdir()
    options = [f"--{name}={ODD}" for name in ("job-name", "comment", "wckey", "account", "chdir")]
    site.await_state(site.submit(*options, "-i", ODD, "--mail-type=END", "--wrap", ODD), "FAILED")
    site.submit(*options, "-o", "out", "-Ca|b", "--wrap",
                f'echo "$SLURM_JOB_NAME" >../name; srun -J "$SLURM_JOB_NAME" sh -c \'echo >../up; '
                f"{gate('go')}'")
    site.submit(*options, "-H", "-o", ODD, "--wrap", "true")
    site.await_file("up")
    site.run("scontrol", "update", "NodeName=node1", "State=DRAIN", f"Reason={ODD}")
    site.run("sacctmgr", "-i", "add", "account", "lab", f"Description={ODD}")
    until(lambda: "SLURM_JOB_MAIL_TYPE" in site.log("controller"))
    site.crash("controller")
    site.up()
    return site


def out(site, *argv):
    """Decoding fails on what is not UTF-8, and leaves a carriage return as it is."""
    return site.run(*argv, errors=None).stdout.decode()


def test_the_bytes_are_kept_and_nothing_runs_them(site):
    assert (site.work / "name").read_bytes() == os.fsencode(ODD) + b"\n"
    assert site.out("squeue", "-h", "-Si", "-o%i", "--name", ODD).split() == ["2", "3"]
    assert site.out("sacct", "-nPX", "-oJobID", "--name", ODD).split() == ["1", "2"]
    assert not list(site.work.rglob("run"))


@pytest.mark.parametrize("command", [
    "squeue -tall -o%all", "squeue -s -o%j", "sinfo -o%all", "sacct -oALL", "sacct -PoALL",
    "scontrol show job", "scontrol -o show job", "scontrol show step", "scontrol show node",
    "berth why 1", "berth why node1", "sacctmgr -P show account", "squeue --json", "sacct --json",
    "sinfo --json"])
def test_no_listing_has_a_forged_line_or_a_control_character(site, command):
    text = out(site, *command.split())
    assert "forged" in text
    assert_harmless(text)


@pytest.mark.parametrize("command", [
    "squeue -h -j2 -o%j|%k|%a", "squeue -h -j2 -Oname:|,comment:|,account:",
    "sacct -nPX -j2 -oJobName,Comment,Account"])
def test_no_cell_has_the_delimiter(site, command):
    assert out(site, *command.split()).rstrip("\n").split("|") == 3 * [IN_A_CELL]


@pytest.mark.parametrize("command", ["squeue -h -j2 -o%i|%f", "sacct -nPX -j2 -oJobID,Constraints"])
def test_a_constraint_keeps_its_bar(site, command):
    assert out(site, *command.split()) == "2|a|b\n"


def test_only_the_delimiter_in_use_is_hidden(site):
    assert out(site, "squeue", "-h", "-j2", "-o%j") == f"{SHOWN}\n"
    assert out(site, "sacct", "-nPX", "-j2", "-oJobName,JobID", "--delimiter=;") == (
        SHOWN.replace(";", "?") + ";2\n")


def test_a_cut_leaves_no_half_of_a_character(site):
    size = len(os.fsencode(ODD))
    assert out(site, "squeue", "-h", "-j2", f"-o%{size - 1}j") == f"{SHOWN[:-1]}?\n"


def test_json_has_the_text_itself(site):
    job, = json.loads(out(site, "squeue", "--json", "-j2"))["jobs"]
    assert job["name"] == os.fsencode(ODD).decode(errors="replace")


def test_no_log_has_a_forged_line(site):
    """The Prolog and MailProg print their variables there."""
    for daemon in "agent", "controller":
        log = site.dir / f"log/{daemon}.log"
        until(lambda: f"SLURM_JOB_NAME={SHOWN}\n" in log.read_bytes().decode())
        assert_harmless(log.read_bytes().decode())


def test_a_dump_gives_a_description_no_keys_of_its_own(site):
    text = "it's\":organization=\"forged"
    site.run("sacctmgr", "-i", "add", "account", "quotes", "Organization=own", f"Descr={text}")
    site.run("sacctmgr", "dump", "File=dump")
    assert_harmless((site.work / "dump").read_bytes().decode())
    site.run("sacctmgr", "-i", "load", "dump")
    assert site.out("sacctmgr", "-nP", "show", "account", "quotes", "format=Descr,Org") == (
        "it's?:organization=?forged|own")


@pytest.mark.parametrize("name", ["a\nb", "a\x9bb", "a|b", "a'b", os.fsdecode(b"a\xff")], ids=ascii)
def test_an_account_or_a_reservation_has_a_plain_name(site, name):
    refusals = [site.run(*command, status=1).stderr for command in (
        ["sacctmgr", "-i", "add", "account", name],
        ["scontrol", "create", "reservation", f"ReservationName={name}", "StartTime=now+1hour",
         "Duration=1", "Nodes=node1", "Users=root"])]
    assert "cannot be a name" in refusals[0] and "its name can have" in refusals[1]
    assert_harmless("".join(refusals))
