"""submitit: a throttled sweep on GPUs, a job of two ranks, a failure and a cancellation."""
import os
import time

import submitit


def trial(x):
    start = time.time()
    time.sleep(2)  # so that trials overlap, if they may
    return x * x, os.environ["CUDA_VISIBLE_DEVICES"], start, time.time()


def rank():
    ranks = submitit.helpers.TorchDistributedEnvironment()
    return (ranks.rank, ranks.local_rank, ranks.world_size, ranks.master_port,
            os.environ["CUDA_VISIBLE_DEVICES"])


def executor(**parameters):
    made = submitit.AutoExecutor(folder="logs/%j", cluster="slurm")
    made.update_parameters(timeout_min=10, mem_gb=1, **parameters)
    return made


def await_state(job, state):
    """Wait until sacct, as submitit reads it, reports the state."""
    while not (seen := job.get_info(mode="force").get("State", "")).startswith(state):
        assert seen in ("PENDING", "RUNNING"), f"{job} is {seen!r}: {job.stderr()}"
        time.sleep(0.2)


def check_sweep(jobs):
    for job in jobs:
        await_state(job, "COMPLETED")
    runs = [job.result() for job in jobs]
    assert [square for square, *_ in runs] == [0, 1, 4, 9], runs
    for _, gpu, start, _ in runs:
        together = [other for _, other, since, until in runs if since <= start < until]
        assert gpu.isdigit(), runs
        assert len(together) == len(set(together)) <= 2, f"a shared GPU, or no throttle: {runs}"


def check_ranks(job):
    await_state(job, "COMPLETED")
    first, second = job.results()
    assert (first[:3], second[:3]) == ((0, 0, 2), (1, 1, 2)), (first, second)
    assert first[3:] == second[3:] and len(first[4].split(",")) == 2, (first, second)


def main():
    sweep = executor(gpus_per_node=1, slurm_array_parallelism=2).map_array(trial, range(4))
    ranks = executor(gpus_per_node=2, tasks_per_node=2).submit(rank)
    failing = executor().submit(divmod, 1, 0)
    held = executor(slurm_additional_parameters={"hold": True}).submit(abs, 1)

    await_state(held, "PENDING")
    held.cancel()
    await_state(held, "CANCELLED")
    await_state(failing, "FAILED")
    assert "ZeroDivisionError" in str(failing.exception())
    check_sweep(sweep)
    check_ranks(ranks)


if __name__ == "__main__":
    main()
