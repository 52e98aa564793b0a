"""A short run of benchmarks/nights.py."""

from benchmarks.nights import simulate


def test_every_change_is_published_and_few_alerts_are_needless():
    outcome = simulate(nights=14, pages=22, seed=2, flaky=0.02, amendments=2)
    assert (outcome.events > 15, outcome.failed_fetches > 2) == (True, True)
    assert outcome.missed == []
    # Noise behind an ETag that ignores it is first seen by a full download, so it may be learned after the first week.
    assert len(outcome.needless) <= 2
