"""A step that is made in a form, and its spelling."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, Field

from bot.errors import UsageError
from bot.rewriting.splicing import spelt_text

_SECOND_KEYS = {"tap": "until", "hold": "for", "pick": "menu"}


class NewStep(BaseModel):
    word: Literal["tap", "hold", "wait", "until", "reach", "do", "pick", "restart", "say", "notify"]
    value: str = Field(max_length=1000)
    more: str = Field("", max_length=1000)
    """The value of its second key, if it has one."""

    def spelt(self) -> str:
        if not self.value:
            raise UsageError(f"the step `{self.word}` needs a value. Add it again, and fill that in.")
        entries = {self.word: self.value, _SECOND_KEYS.get(self.word): self.more}
        return f"{{{', '.join(f'{key}: {spelt_text(value)}' for key, value in entries.items() if key and value)}}}"
