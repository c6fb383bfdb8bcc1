"""games.yaml gives each game of this computer a name, and says how it is played and started.

The file has secrets, so a fault in it gives its place but shows neither the line nor a `launch` or `notify` value.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.errors import UsageError, printable, quoted, suggest
from bot.files import read_bytes
from bot.plugins import build
from bot.sequence import values
from bot.sequence.faults import Fault, Misread, Place, SequenceError, Source
from bot.sequence.nodes import Items, Node, Pairs, Text, is_empty, parse
from bot.sequence.parser import Parser, key
from bot.sequence.source import source_of
from bot.sequence.spelling import Names

_FILE_BYTES = 1 << 20
_MOST_WORDS, _LONGEST_WORD = 256, 4096
_LONGEST_WAIT_MS = 3_600_000
_DIRECTION_MARKS = "\u202a\u202c\u200e"  # Windows copies these along with a path
_ADDRESS = re.compile(r"\w+://[^\s']*")
SHELL_SCRIPTS = ".bat", ".cmd"  # Windows hands these to cmd.exe, whatever it is asked


def _word(node: Node, parser: Parser) -> Text:
    if not isinstance(node, Text) or is_empty(node):
        raise Misread(node, "expected one value here. Write it as on the command line.")
    if len(node.text) > _LONGEST_WORD or "\0" in node.text:
        raise Misread(node, f"this value is past the limit of {_LONGEST_WORD:,} characters, or is not text.")
    return node


def _words(node: Node, parser: Parser) -> tuple[Text, ...]:
    items = node.items if isinstance(node, Items) else [] if is_empty(node) else [node]
    if len(items) > _MOST_WORDS:
        raise Misread(node, f"this list is past the limit of {_MOST_WORDS} values.")
    return tuple(_word(item, parser) for item in items)


def _texts(node: Node, parser: Parser) -> tuple[str, ...]:
    return tuple(word.text for word in _words(node, parser))


def _expanded(text: str) -> str:
    """Fill in the ~ or the %VARIABLE% that a path starts with."""
    text = text.strip(_DIRECTION_MARKS)
    if start := re.match(r"(?:~|%(\w+(?:\(x86\))?)%)(?=[/\\])", text, re.IGNORECASE):
        return (os.environ.get(start[1], start[0]) if start[1] else str(Path.home())) + text[start.end() :]
    return text


def _path(node: Node, parser: Parser) -> Path:
    return node.source.path.parent / _expanded(_word(node, parser).text)


def _paths(node: Node, parser: Parser) -> tuple[Path, ...]:
    return tuple(_path(word, parser) for word in _words(node, parser))


def _launch(node: Node, parser: Parser) -> tuple[str, ...]:
    if not (words := _words(node, parser)):
        return ()
    program = words[0].text
    if re.match(r'["“]|.*\.exe +[-+/]', program, re.IGNORECASE):
        raise Misread(words[0], "this is a whole command line. Give it as a list: [PROGRAM, ARGUMENT, ARGUMENT].")
    if program.lower().rstrip(". ").endswith(SHELL_SCRIPTS):
        raise Misread(words[0], "a batch file needs a shell, which Waypad never uses. Name the program that it starts.")
    if "://" in program or program.lower().endswith((".lnk", ".url", ".desktop")):
        raise Misread(words[0], "this is a link, and `launch` needs a program. Name the one that the link starts.")
    if "/" in program or "\\" in program:
        program = str(_path(words[0], parser))
    return program, *(_expanded(word.text) for word in words[1:])


def _wait_ms(node: Node, parser: Parser) -> float:
    if (ms := float(values.duration(node, parser).in_ms(None, None))) > _LONGEST_WAIT_MS:
        raise Misread(node, "this is past the limit of one hour. Give a shorter time.")
    return ms


@dataclass(frozen=True, kw_only=True, repr=False)
class Game:
    """One entry of games.yaml."""

    name: str
    where: Place
    pad: Text | None = key(_word, "What --pad takes.", None)
    sensor: tuple[Text, ...] = key(_words, "What --sensor takes, or a list of those.", ())
    notify: tuple[str, ...] = key(_texts, "What --notify takes, or a list of those.", ())
    launch: tuple[str, ...] = key(_launch, "The game's program, and then its arguments.", ())
    folder: Path | None = key(_path, "The folder that the program starts in.", None)
    lock_files: tuple[Path, ...] = key(_paths, "Files that a crash leaves, to be deleted before each start.", ())
    settle: float = key(_wait_ms, "The game counts as started once it has been there this long.", 1000)
    timeout: float = key(_wait_ms, "How long the game may take to start, or hang.", 120_000)
    restarts: int = key(values.count, "A run restarts the game at most this often to recover.", 100)
    faults: list[Fault] = field(default_factory=list)
    """What is wrong with the entry. `find_game` gives only one that has none."""

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    def pad_spec(self) -> str | None:
        """Return its pad as --pad takes it, or raise SequenceError if there is no such pad."""
        return _checked("pad", self.pad) if self.pad else None

    def sensor_specs(self) -> tuple[str, ...]:
        return tuple(_checked("sensor", spec) for spec in self.sensor)

    def fault(self, message: str) -> SequenceError:
        """Return the error for something that is wrong with the entry as a whole."""
        return _error([Fault(self.where, message)])


def games_path() -> Path:
    from platformdirs import user_config_path

    home = os.environ.get("WAYPAD_HOME")
    folder = Path(_expanded(home)) if home else user_config_path("waypad", appauthor=False, roaming=True)
    return folder.absolute() / "games.yaml"


def read_games() -> Names[Game]:
    """Return every game, with the faults of each. Raise UsageError if the file as a whole cannot be read."""
    if not os.path.lexists(path := games_path()):
        return Names()
    return games_in(source_of(path, read_bytes(path, _FILE_BYTES, "Keep only games in it")))


def games_in(source: Source) -> Names[Game]:
    """Do as `read_games` does, for a text that need not be saved."""
    source.has_only_words, parser = True, Parser()
    try:
        if not (isinstance(root := parse(source), Pairs) or is_empty(root)):
            raise Misread(root, "expected a game's name and a colon, with its keys indented below.")
        entries = parser.entries(root, "games", exact=True)
    except Misread as misread:
        raise _error([misread.fault]) from None
    except SequenceError as error:
        raise _error(error.faults) from None
    if parser.faults:
        raise _error(parser.faults)
    return Names({name: _game(*entry) for name, entry in entries.items()})


def find_game(name: str) -> Game:
    """Return the game of this name, in any letter case, or raise UsageError."""
    games, path = read_games(), games_path()
    if not (game := games.find(name)):
        misnamed = next(filter(Path.exists, (path.with_suffix(".yml"), path.with_suffix(".yaml.txt"))), None)
        if path.exists():
            remedy = suggest(name, games, "games")
        else:
            remedy = f"Rename {misnamed.name} to {path.name}." if misnamed else "Write that file first."
        raise UsageError(f"{printable(str(path))} has no game {quoted(name)}. {remedy}")
    if game.faults:
        raise SequenceError(game.faults)
    return game


def _game(name: Text, node: Node) -> Game:
    parser, found = Parser(), dict[str, Any]()
    try:
        if isinstance(node, Pairs):
            found, _ = parser.fields(Game, parser.entries(node, "a game"), node)
        else:
            parser.fault(name, "a game's keys, such as `pad` and `sensor`, go on indented lines below its name.")
    except SequenceError:
        pass  # it has stopped at the limit of faults
    return Game(name=name.text, where=name, faults=_error(parser.faults).faults, **found)


def _checked(kind: str, spec: Text) -> str:
    if "://" in spec.text:
        raise _error([Fault(spec, "this looks like a notice's address. Move it to `notify`.")])
    try:
        build(kind, spec.text)
    except UsageError as error:
        raise _error([Fault(spec, str(error))]) from None
    return spec.text


def _error(faults: list[Fault]) -> SequenceError:
    """Return the error for these faults, which shows neither their lines nor any address."""
    return SequenceError(
        Fault(
            Place(Source(fault.place.source.path), fault.place.line, fault.place.typed_column),
            _ADDRESS.sub("an address", fault.message),
        )
        for fault in faults
    )
