import contextlib

import pytest


@pytest.fixture
def bench(tmp_path, request):
    from tests.rigs.bench import Bench

    with contextlib.ExitStack() as stack:
        yield Bench(tmp_path, stack, getattr(request, "param", None))
