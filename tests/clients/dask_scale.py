"""dask-jobqueue: scale to two workers with a GPU each, compute on both, and scale to none."""
import os
import subprocess
import time

from dask_jobqueue import SLURMCluster
from distributed import Client

LOOPBACK = "127.0.0.1"


def queued():
    listing = subprocess.check_output(["squeue", "-h", "-n", "worker", "-o", "%i"], text=True)
    return sorted(listing.split())


def make_cluster():
    return SLURMCluster(
        cores=2, processes=1, memory="1GiB", walltime="00:05:00", job_name="worker", nanny=False,
        job_extra_directives=["--gres=gpu:1"], log_directory="logs", local_directory=".",
        scheduler_options={"host": LOOPBACK, "dashboard": False,
                           "dashboard_address": f"{LOOPBACK}:0"},
        worker_extra_args=[f"--host {LOOPBACK}", "--no-dashboard",
                           f"--dashboard-address {LOOPBACK}:0"])


def check_workers(client):
    environments = list(client.run(lambda: dict(os.environ)).values())
    gpus = {env["CUDA_VISIBLE_DEVICES"] for env in environments}
    assert len(gpus) == 2 and all(gpu.isdigit() for gpu in gpus), gpus
    assert {env["SLURM_CPUS_PER_TASK"] for env in environments} == {"2"}
    jobs = sorted(env["SLURM_JOB_ID"] for env in environments)
    assert jobs == queued()
    assert all(os.path.exists(f"logs/worker-{job}.err") for job in jobs), os.listdir("logs")


def main():
    with make_cluster() as cluster, Client(cluster) as client:
        cluster.scale(jobs=2)
        client.wait_for_workers(2, timeout=90)
        check_workers(client)
        assert client.submit(sum, client.map(lambda x: x * x, range(100))).result(60) == 328350
        cluster.scale(jobs=0)
        while queued():
            time.sleep(0.1)


if __name__ == "__main__":
    main()
