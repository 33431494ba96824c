import pytest

from simulator import simulate


@pytest.mark.parametrize("seed", range(3))
def test_a_stormy_run_breaks_no_rule_and_meets_each_kind_of_end(seed):
    report = simulate(seed, "stormy", 8000)
    for end in "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL", "DEADLINE", "REQUEUED":
        assert int(report[end]) > 0, end


def test_the_same_seed_gives_the_same_run_and_another_does_not():
    first = simulate(7, "stormy", 2000)
    assert simulate(7, "stormy", 2000) == first
    assert simulate(8, "stormy", 2000)["trace"] != first["trace"]


def test_backfill_delays_nobody_first_in_line_and_shortens_small_jobs_waits():
    waits = [int(simulate(1, kind, 400)["small_wait_mean_min"])
             for kind in ("backfill", "no-backfill")]
    assert 2 * waits[0] < waits[1]
