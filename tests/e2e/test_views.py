"""What the four commands show of a job on several nodes, and their JSON."""
import json
import os

import pytest

from harness import gate

UNSET = {"set": False, "infinite": False, "number": 0}


def number(value):
    return {"set": True, "infinite": False, "number": value}


def document(cluster, *argv):
    """The output has to be UTF-8, or encode() fails."""
    return json.loads(cluster.out(*argv, "--json").encode())


@pytest.fixture
def wide(cluster):
    """A job with a GPU and a task on each of three nodes, whose step runs on the last two."""
    for name in "node2", "node3":
        cluster.join(name, gpus=1)
    job = cluster.submit("-N3", "--gpus-per-node=1", "--mem=100", "-t", 10, "--wrap",
                         f"srun -N2 -n2 -w 'node[2-3]' -J work sh -c 'echo >up; {gate('go')}'")
    cluster.await_file("up")
    return job


def test_a_job_on_several_nodes(cluster, wide):
    assert cluster.show(wide, "%D %C %N %B") == "3 3 node[1-3] node1"
    assert cluster.out("squeue", "-hs", "-w", "node3", "-o", "%i %N %A") == f"{wide}.0 node[2-3] 2"
    assert cluster.out("sacct", "-nP", "-N", "node2", "-o", "JobID,NNodes,AllocTRES").split() == [
        f"{wide}|3|billing=3,cpu=3,gres/gpu:simulated=3,gres/gpu=3,mem=300M,node=3",
        f"{wide}.0|2|cpu=2,gres/gpu:simulated=2,gres/gpu=2,mem=200M,node=2"]
    assert ("\n   JOB_GRES=gpu:simulated:3\n"
            "     Nodes=node[1-3] CPU_IDs=0 Mem=100 GRES=gpu:simulated:1(IDX:0)\n"
            ) in cluster.hosts["node2"].out("scontrol", "show", "jobid", "-dd", wide)
    assert " NodeList=node[2-3] Nodes=2 CPUs=2 Tasks=2 Name=work " in cluster.out(
        "scontrol", "-o", "show", "step", f"{wide}.0")
    assert cluster.run("scontrol", "show", "step", f"{wide}.1", status=1).stdout == \
        f"Job step {wide}.1 not found\n"

    [job] = document(cluster, "squeue")["jobs"]
    assert (job["node_count"], job["time_limit"]) == (number(3), number(10))
    assert job["gres_detail"] == 3 * ["gpu:simulated:1(IDX:0)"]
    nodes = job["job_resources"]["nodes"]["allocation"]
    assert [node["name"] for node in nodes] == ["node1", "node2", "node3"]
    assert (nodes[1]["cpus"]["used"], nodes[1]["memory"]["allocated"]) == (1, 100)
    assert json.dumps(nodes[1]["sockets"]).count('"ALLOCATED"') == 1

    entries = document(cluster, "sinfo")["sinfo"]
    assert [(entry["nodes"]["nodes"], entry["gres"]["total"], entry["cpus"]["allocated"])
            for entry in entries] == [(["node1"], "gpu:simulated:2", 1),
                                      (["node2", "node3"], "gpu:simulated:1", 2)]
    assert entries[1]["partition"]["nodes"]["configured"] == "node[1-3]"
    assert entries[1]["partition"]["maximums"]["time"]["infinite"]

    (cluster.work / "go").touch()
    cluster.await_state(wide, "COMPLETED")
    [job] = document(cluster, "sacct")["jobs"]
    assert {"type": "gres", "name": "gpu", "id": 1001, "count": 3} in job["tres"]["allocated"]
    assert [(step["step"]["id"], step["nodes"]["list"]) for step in job["steps"]] == [
        (f"{wide}.batch", ["node1"]), (f"{wide}.0", ["node2", "node3"])]
    assert job["state"]["current"] == job["steps"][1]["state"] == ["COMPLETED"]
    assert "mem" in [item["type"] for item in job["steps"][1]["tres"]["requested"]["max"]]


def test_json_holds_any_name(cluster):
    name = os.fsdecode(b'a"\\\n\x01 \xc3\xa9 \xff \xe2\x82 \xed\xa0\x80')
    job = cluster.submit("-H", "-J", name, "--wrap", "true")
    for command in "squeue", "sacct":
        [row] = document(cluster, command, "-j", job)["jobs"]
        assert row["name"] == 'a"\\\n\x01 \xe9 \ufffd \ufffd\ufffd \ufffd\ufffd\ufffd'


def test_json_of_an_array_and_of_a_failure(cluster):
    empty = document(cluster, "squeue")
    assert (empty["jobs"], empty["errors"], empty["warnings"]) == ([], [], [])
    assert empty["meta"]["slurm"]["version"] == {"major": "24", "minor": "11", "micro": "0"}

    failed = cluster.submit("-o", "/dev/null/out", "--wrap", "true")
    cluster.await_state(failed, "FAILED")
    [job] = document(cluster, "squeue", "-j", failed)["jobs"]
    assert job["job_state"] == ["FAILED"] and "/dev/null/out" in job["state_description"]

    array = cluster.submit("-H", "-a", "0-3%1", "--wrap", "true")
    [job] = document(cluster, "squeue", "-j", array)["jobs"]
    assert (job["array_job_id"], job["array_task_id"], job["array_task_string"]) == (
        number(array), UNSET, "0-3%1")
    assert (job["hold"], job["job_resources"]) == (True, {})
    [task] = document(cluster, "sacct", "-j", f"{array}_0")["jobs"]
    assert task["array"]["task_id"] == number(0)

    cluster.run("squeue", "--json", "-j", 999, status=1)
    assert "v0.0.42" in cluster.run("sinfo", "--json=v0.0.38", status=1).stderr
