"""Who may make each request of the controller. A new request fails here until it has a row."""
import json
import re
import sys

import pytest

from harness import ROOT, gate, needs_root

pytestmark = needs_root

ANYONE, OWNER, OPERATOR, ADMIN = "anyone", "its owner", "an operator", "an admin"
RUNNING, HELD = 1, 2  # daemon's jobs
SUBMISSION = {"spec": {"name": "x", "work_dir": "/"}, "payload": {"script": "#"}, "hold": True}

# The least that a caller has to be, and a request that is sound. An operator counts as an owner.
REQUESTS = {
    "SUBMIT": (ANYONE, SUBMISSION),
    "TEST_SUBMIT": (ANYONE, SUBMISSION),
    "EXPLAIN_JOB": (ANYONE, {"id": HELD}),
    "GET_STANDINGS": (ANYONE, {}),
    "GET_BOOK": (ANYONE, {}),
    "GET_RESERVATIONS": (ANYONE, {}),
    "GET_STATISTICS": (ANYONE, {}),
    "LIST_JOBS": (ANYONE, {}),
    "LIST_HISTORY": (ANYONE, {}),
    "LIST_NODES": (ANYONE, {}),
    "PAGE_NODES": (ANYONE, {}),
    "SHOW_CONFIG": (ANYONE, {}),
    "GET_BOARD": (ANYONE, {}),
    "ANONYMOUS": (ANYONE, '{"type": "LIST_JOBS", "body": {}}'),
    "WAIT": (OWNER, {"job_id": RUNNING, "for_start": True}),
    "WAIT_STEP": (OWNER, {"job_id": RUNNING, "step_id": 7}),
    "ADD_STEP": (OWNER, {"job_id": HELD}),
    "SIGNAL": (OWNER, {"job": {"id": RUNNING}, "signal": 18}),
    "ORDER_JOB": (OWNER, {"job": {"id": HELD}, "action": "requeue"}),
    "UPDATE_JOB": (OWNER, {"job": {"id": HELD}, "members": ["comment"]}),
    "FINISH_JOB": (OWNER, {"job_id": RUNNING}),
    "STAT_STEP": (OWNER, {"job_id": RUNNING, "id": -1}),
    "SHOW_SCRIPT": (OWNER, {"id": RUNNING}),
    "PUT_BOOK": (OPERATOR, {}),
    "RESET_USAGE": (OPERATOR, {}),
    "RESERVE": (OPERATOR, {}),
    "UPDATE_NODES": (ADMIN, {"nodes": ["node1"]}),
    "DELETE_NODES": (ADMIN, {"names": ["node2"]}),
    "RECONFIGURE": (ADMIN, {}),
    "RESET_STATISTICS": (OPERATOR, {}),
    "MAKE_TOKEN": (ADMIN, {}),
    "LIST_REGISTRY": (ADMIN, {}),
    "REVOKE": (ADMIN, {"names": ["node2"]}),
}

ASK = """
import json, socket, sys
for type, body in json.load(sys.stdin).items():
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(sys.argv[1])
        body, bulk = ({}, chr(0) + body) if isinstance(body, str) else (body, "")
        text = (json.dumps({"type": type, "body": body}) + bulk).encode()
        link.sendall(len(text).to_bytes(4, "big") + text)
        length = int.from_bytes(link.recv(4, socket.MSG_WAITALL), "big")
        print(json.dumps(link.recv(length, socket.MSG_WAITALL).decode(errors="replace")))
"""


def ask(site, user, bodies):
    """The text of the answer to each message."""
    lines = site.out(sys.executable, "-Ic", ASK, site.dir / "controller.sock",
                     input=json.dumps(bodies), user=user).splitlines()
    return dict(zip(bodies, map(json.loads, lines), strict=True))


def is_denial(answer):
    return "Access/permission denied" in answer or "Invalid user id" in answer


@pytest.fixture(scope="module")
def site(shared_cluster):
    """`bin` is an operator, and `sys` an admin."""
    site = shared_cluster
    site.configure("SlurmdParameters=config_overrides\nNodeName=node1 CPUs=4\n"
                   "PartitionName=main Nodes=ALL Default=YES")
    for user, level in ("bin", "Operator"), ("sys", "Admin"):
        site.run("sacctmgr", "-i", "add", "user", user, "Account=root", f"AdminLevel={level}")
    secrets = {"KEY": "hush-variable"}
    site.submit("--wrap", f"echo >up; {gate('go')}", user="daemon", env=secrets)
    site.submit("-H", input="#!/bin/sh\n# hush-script\n", user="daemon", env=secrets)
    site.await_file("up")
    return site


def test_every_request_has_a_stated_permission(site):
    types = re.findall(r"^ +X\((\w+),", (ROOT / "src/proto/message.h").read_text(), re.MULTILINE)
    answers = ask(site, "nobody", dict.fromkeys(types, {}))
    served = {type for type, answer in answers.items() if "is not a request" not in answer}
    assert "SUBMIT" in served and not served - set(REQUESTS), "say in REQUESTS who may make it"


@pytest.mark.parametrize("user, powers", [("nobody", {ANYONE}), ("daemon", {ANYONE, OWNER}),
                                          ("bin", {ANYONE, OWNER, OPERATOR}),
                                          ("sys", {ANYONE, OWNER, OPERATOR, ADMIN})])
def test_each_caller_is_refused_just_what_is_beyond_them(site, user, powers):
    answers = ask(site, user, {type: body for type, (_, body) in REQUESTS.items()})
    beyond = {type for type, (least, _) in REQUESTS.items() if least not in powers}
    if user != "daemon":
        beyond.add("ADD_STEP")  # which would run as the job's owner
    assert {type for type, answer in answers.items() if is_denial(answer)} == beyond
    assert not [answer for answer in answers.values() if "malformed" in answer or "hush" in answer]


def test_a_job_is_its_callers_whatever_the_request_says(site):
    claims = {"uid": 0, "gid": 0}
    body = {**SUBMISSION, **claims, "spec": {**SUBMISSION["spec"], **claims}}
    job = json.loads(ask(site, "nobody", {"SUBMIT": body})["SUBMIT"])["body"]
    assert site.show(job["id"], "%U %G") == "65534 65534"


@pytest.mark.parametrize("change", ["StdOut=/x", "StdErr=/x", "StdIn=/x", "WorkDir=/", "Name=../x"])
def test_an_operator_cannot_point_anothers_job_at_a_file(site, change):
    job = site.submit("-H", "-o", "%x.out", "--wrap", "true", user="daemon")
    command = "scontrol", "update", f"JobId={job}", change
    assert "an operator cannot" in site.run(*command, user="bin", status=1).stderr
    site.run(*command, user="sys")


@pytest.mark.parametrize("exit", [{"code": 1 << 62}, {"code": -1}, {"signal": 125}])
def test_an_allocation_ends_only_as_a_process_could(site, exit):
    body = {"spec": {**SUBMISSION["spec"], "kind": "allocation"}}
    job = json.loads(ask(site, "nobody", {"SUBMIT": body})["SUBMIT"])["body"]["id"]
    site.await_state(job, "RUNNING")
    answers = ask(site, "nobody", {"FINISH_JOB": {"job_id": job, "exit": exit}})
    site.run("scancel", job)
    assert "no process could have ended" in answers["FINISH_JOB"]
