"""1,000 seeded routes in a simulated game that is off its stated speed, lags, drops frames and shoves."""

from __future__ import annotations

import statistics
import tempfile
from pathlib import Path

from benchmarks.common import print_table
from tests.simulated_game import trial

ROUTES = 1000


def main() -> None:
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
