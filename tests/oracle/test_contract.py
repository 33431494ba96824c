"""What tools ask of a Slurm newer than the one recorded, or of a controller that is down."""
import json

from harness import gate


def test_nextflow_asks_for_states_alone(cluster):
    running, held = cluster.submit("--wrap", gate("go")), cluster.submit("-H", "--wrap", "true")
    cluster.await_state(running, "RUNNING")
    rows = cluster.out("squeue", "--noheader", "-o", "%i %t", "-t", "all", "--only-job-state")
    assert sorted(rows.splitlines()) == [f"{running} R", f"{held} PD"]


def test_torchx_describes_a_job_from_squeue(cluster):
    (cluster.work / "app.sh").write_text(f"#!/bin/sh\n{gate('go')}\n")
    job = cluster.submit("--job-name=app-0", "app.sh")
    cluster.await_state(job, "RUNNING")
    [row] = json.loads(cluster.out("squeue", "--json", "-j", job))["jobs"]
    assert (row["job_id"], row["name"], row["job_state"]) == (job, "app-0", ["RUNNING"])
    assert row["command"] == str(cluster.work / "app.sh")
    assert row["current_working_directory"] == str(cluster.work)
    assert "node1" in json.dumps(row["job_resources"]) and "het_job_id" in row


def test_torchx_lists_jobs_from_sacct(cluster):
    job = cluster.submit("--wrap", "true")
    cluster.await_state(job, "COMPLETED")
    rows = json.loads(cluster.out("sacct", "--json", "-S1970-01-01-00:00:01"))["jobs"]
    assert [(row["job_id"], row["state"]["current"]) for row in rows] == [(job, ["COMPLETED"])]


def test_prrte_starts_its_daemons_beside_a_busy_step(cluster):
    assert cluster.batch("--wrap", f"""
        srun sh -c 'touch up; {gate("go")}' & {gate("up")}
        srun --ntasks-per-node=1 --kill-on-bad-exit --mpi=none --cpu-bind=none \
            --external-launcher --jobid=$SLURM_JOB_ID --ntasks=1 printenv SLURM_NODEID
        touch go; wait""") == "0\n"


def test_batchspawner_can_tell_an_outage_from_an_end(cluster):
    job = cluster.submit("-H", "--wrap", "true")
    cluster.down()
    errors = cluster.run("squeue", "-h", "-j", job, "-o", "%T %B", status=1).stderr
    assert errors.startswith("slurm_load_jobs error: Unable to contact slurm controller")
