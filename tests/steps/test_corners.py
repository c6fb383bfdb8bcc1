"""These are the corners where deciding meets loops, hooks, --from and sloppy typing."""

import pytest

from tests.steps.test_deciding import from_frame


@pytest.mark.parametrize("padding", ["", " "])
def test_a_file_of_sums_is_still_ascii(bench, padding):
    total = "+".join(["(" + "+".join("1" * 30) + ")"] * 4)
    assert bench.said(f"steps:\n  - say: $({total}){padding}\n") == ["120"]
