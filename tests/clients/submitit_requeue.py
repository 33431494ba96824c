"""submitit: a warning of the time limit, a checkpoint, a requeue, and the same job again."""
import os
import time

import submitit

# submitit takes any other state to mean that the job is over.
UNFINISHED = {"PENDING", "RUNNING", "REQUEUED", "COMPLETING"}
WARNING_AFTER_S = 15


class Training(submitit.helpers.Checkpointable):
    steps, stopped = 0, None

    def __call__(self):
        print("attempt", os.environ.get("SLURM_RESTART_COUNT", "0"), flush=True)
        while self.stopped is None:  # only a checkpoint ends this
            self.steps += 1
            time.sleep(0.1)
        return (self.steps, time.time() - self.stopped, submitit.JobEnvironment().job_id,
                os.environ["CUDA_VISIBLE_DEVICES"])

    def checkpoint(self):
        self.stopped = time.time()
        return super().checkpoint()


def main():
    executor = submitit.AutoExecutor(folder="logs", cluster="slurm", slurm_max_num_timeout=1)
    executor.update_parameters(timeout_min=1, slurm_signal_delay_s=60 - WARNING_AFTER_S,
                               gpus_per_node=1, mem_gb=1)
    job = executor.submit(Training())
    while (state := job.get_info(mode="force").get("State")) in UNFINISHED:
        time.sleep(0.05)
    assert state == "COMPLETED", f"{state}: {job.stderr()}"

    steps, gap_s, job_id, gpu = job.result()
    assert steps > 0 and job_id == job.job_id and gpu.isdigit(), job.result()
    assert "attempt 0" in job.stdout() and "attempt 1" in job.stdout(), job.stdout()
    print(f"resumed {gap_s:.1f} s after the checkpoint")
    assert gap_s < 15


if __name__ == "__main__":
    main()
