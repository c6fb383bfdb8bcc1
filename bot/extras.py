"""Heavy libraries are extras, which are imported only when they are needed."""

from __future__ import annotations

import importlib
from typing import Any

from bot.errors import UsageError, describe, printable


def need(module_name: str, extra: str) -> Any:
    """Import a module that comes with an extra, or else say how to install it."""
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        raise UsageError(
            f"this needs Waypad's `{extra}` extra ({printable(describe(error))}). In Waypad's folder, run:\n"
            f'  python -m pip install ".[{extra}]"'
        ) from error
