"""Getting ready to read. Importing this needs no extra."""

from __future__ import annotations

from bot.extras import need


def load_models() -> None:
    """Fetch and load the models now, so that a lack of them is told first, and loading them delays no press."""
    need("cv2", "text")
    from bot.ocr.networks import networks

    networks()
