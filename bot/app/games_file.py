"""Changing one game in games.yaml. All else in the file stays as it was written, and no message shows its text."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bot.errors import UsageError, quoted
from bot.files import writing
from bot.games.file import Game, games_in, games_path, read_games
from bot.rewriting.document import ConflictError, Document
from bot.rewriting.outline import Outline
from bot.rewriting.splicing import add_to, extent, set_entry, spliced
from bot.sequence.faults import Source
from bot.sequence.spelling import Names, fold

_BY_HAND = "games.yaml is written in a way that the app cannot change safely. Make this change in a text editor."


def save_game(name: str, keys: Mapping[str, str | Sequence[str]], new_address: str = "") -> None:
    """Give a game these keys, and one more notice address. The game is added if need be."""

    def change(text: str) -> str:
        for word, value in keys.items():
            text = spliced(text, set_entry(text, Outline(text).root, [name, word], _spelt(value)))
        return _with_address(text, name, new_address) if new_address else text

    _rewrite(name, change, is_kept=True)


def remove_game(name: str) -> None:
    def change(text: str) -> str:
        root = Outline(text).root
        if root.in_brackets or not ((key := root.key(name, exact=True)) and (value := root.get(name, exact=True))):
            raise UsageError(_BY_HAND)
        start, end = extent(text, key, value)
        return text[:start] + text[end + 1 :]

    _rewrite(name, change, is_kept=False)


def _spelt(value: str | Sequence[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


def _with_address(text: str, name: str, address: str) -> str:
    root = Outline(text).root
    if (game := root.get(fold(name))) and (written := game.get("notify")) and written.kind == "list":
        return spliced(text, add_to(text, game, "notify", _spelt(address), is_item=True))
    earlier = _games_of(text)[name].notify
    return spliced(text, set_entry(text, root, [name, "notify"], _spelt([*earlier, address])))


def _games_of(text: str) -> Names[Game]:
    return games_in(Source(games_path(), text))


def _rewrite(name: str, change: Callable[[str], str], *, is_kept: bool) -> None:
    """Save a change, unless it gives the game a fault or touches another game, as it could through an anchor."""
    before, document = read_games(), Document(games_path())
    old = document.read()
    text = change(old.text)
    try:
        after = _games_of(text)
    except UsageError:
        raise UsageError(_BY_HAND) from None
    if _others(before, name) != _others(after, name) or (name in after) != is_kept:
        raise UsageError(_BY_HAND)
    if is_kept:
        if faults := after[name].faults:
            raise UsageError(f"{quoted(name)} was not saved: {faults[0].message}")
        after[name].pad_spec(), after[name].sensor_specs()
    _make_private(document.path)
    try:
        document.save(text, old.revision)
    except ConflictError:  # it holds the file's text, which the page must not get
        raise UsageError("another program has just changed games.yaml. Save again.") from None


def _others(games: Names[Game], name: str) -> dict[str, object]:
    def meaning(game: Game) -> object:
        specs = [spec and spec.text for spec in (game.pad, *game.sensor)]
        return specs, {
            key: value for key, value in vars(game).items() if key not in ("where", "pad", "sensor", "faults")
        }

    return {each: meaning(game) for each, game in games.items() if each != name}


def _make_private(path: Path) -> None:
    """A new file is for its owner alone, since an address is a secret."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)
