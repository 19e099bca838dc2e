"""The drills of `make drills`, at a small size."""

from atc_intent_loadtest.drills import endurance, kills, rollouts


def test_a_rollout_and_a_rollback_under_locust_lose_and_mix_nothing():
    outcome = rollouts.roll_out_and_back(rounds=2, requests=2000)
    assert not outcome.missed, outcome.figures


def test_killed_and_hung_processes_are_replaced_and_callers_get_their_answers():
    outcome = kills.harm_each_process([("kill", "ssran"), ("kill", "triton"), ("hang", "router"), ("hang", "triton")])
    assert not outcome.missed, outcome.figures


def test_a_caller_does_not_notice_that_one_of_two_replicas_is_killed():
    outcome = kills.kill_a_replica(seconds=2)
    assert not outcome.missed, outcome.figures


def test_overload_is_refused_and_then_forgotten():
    outcome = endurance.overload(seconds=5)
    assert not outcome.missed, outcome.figures


def test_a_short_soak_fails_nothing():
    outcome = endurance.soak(seconds=10)
    assert not outcome.missed, outcome.figures
