"""1,000 seeded routes in a simulated game that is off its stated speed, lags, drops frames and shoves."""

from __future__ import annotations

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.common import print_table
from tests.simulated_game import KINDS, trial, trial_of

ROUTES = 1000


def main() -> None:
    """Name kinds of game as arguments to play only those."""
    if not sys.argv[1:]:
        _against_blind_play()
    print_table(
        ["Game", "Arrive", "Fail", "End elsewhere", "Worst miss", "Turn back once", "Swing", "Seconds a route"],
        [_row(kind) for kind in sys.argv[1:] or KINDS],
    )


def _row(kind: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        outcomes = [trial_of(kind, Path(folder), seed) for seed in range(ROUTES)]
    ended = [outcome for outcome in outcomes if not outcome.has_failed]
    arrived = sum(outcome.has_arrived for outcome in ended)
    return [
        kind,
        f"{arrived:,}",
        str(ROUTES - len(ended)),
        str(len(ended) - arrived),
        f"{max(outcome.miss for outcome in ended):.1f}",
        str(sum(outcome.turns == 1 for outcome in ended)),
        str(sum(outcome.turns > 1 for outcome in ended)),
        f"{statistics.fmean(outcome.frames for outcome in ended) / 60:.1f}",
    ]


def _against_blind_play() -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = {
            name: [trial(Path(folder), seed, sensed=sensed) for seed in range(ROUTES)]
            for name, sensed in (("blind", False), ("closed loop", True))
        }
    blind_frames = sum(result.frames for result in results["blind"])
    rows = []
    for name, trials in results.items():
        worst = [max(result.misses) for result in trials]
        rows.append(
            [
                name,
                f"{sum(miss <= 1 for miss in worst):,}",
                f"{statistics.median(worst):.1f}",
                f"{max(worst):.1f}",
                str(sum(result.swings > 0 for result in trials)),
                f"{sum(result.frames for result in trials) / blind_frames:.2f}",
            ]
        )
    print_table(["Play", "Routes that arrive", "Median miss", "Worst miss", "Routes that swing", "Time ÷ blind"], rows)


if __name__ == "__main__":
    main()
