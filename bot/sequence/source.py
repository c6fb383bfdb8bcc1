"""Reading a file as text, whatever the file's encoding and the machine's locale."""

from __future__ import annotations

import codecs
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from charset_normalizer import from_bytes
from charset_normalizer.utils import identify_sig_or_bom

from bot.errors import UsageError, printable
from bot.files import read_bytes
from bot.sequence import limits
from bot.sequence.faults import Misread, Source
from bot.sequence.nodes import Pairs, Text, parse
from bot.sequence.spelling import fold

if TYPE_CHECKING:
    from bot.archives import Archive

YAML = ".yaml", ".yml"
_PACKAGE_YAML_BYTES = 8 << 20
_SHORTEN = "Use routines and repeat"
_NARROW = ["utf_8", "ascii", "cp932", "euc_jp", "iso2022_jp", "cp1252"]
_ENCODINGS = [*_NARROW, "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def read_source(path: Path) -> Source:
    """Read a file. Of a package, read its sequence."""
    if path.suffix.lower() != ".zip":
        return source_of(path, read_bytes(path, limits.FILE_BYTES, _SHORTEN))
    from bot.archives import MOST_BYTES, Archive

    return sequence_in(Archive(path, read_bytes(path, MOST_BYTES, "Ask its author for a smaller one")))


def read_named(path: Path, by: Source) -> Source:
    """Read a file that another names."""
    return replace(source_of(path, by.read(path, limits.FILE_BYTES, _SHORTEN)), package=by.package)


def top_keys(source: Source) -> set[str]:
    """Give a file's top-level keys, folded, or none if it is no mapping."""
    try:
        node = parse(source)
    except Misread:
        return set()
    return {fold(key.text) for key in node.items[::2] if isinstance(key, Text)} if isinstance(node, Pairs) else set()


def sequence_in(package: Archive) -> Source:
    """Return the only YAML file with `steps`. So a folder that was zipped by hand is a package too."""
    paths = [path for path in package.paths() if path.suffix.lower() in YAML and not path.name.startswith("._")]
    shown, room, sources = printable(str(package.path)), _PACKAGE_YAML_BYTES, []
    for path in paths:
        if len(data := package.read(path, _PACKAGE_YAML_BYTES)) > room:
            raise UsageError(f"the package {shown} has more YAML than the limit of {_PACKAGE_YAML_BYTES >> 20} MiB.")
        room -= len(data)
        sources.append(replace(source_of(path, data), package=package))
    found = sources if len(sources) == 1 else [source for source in sources if "steps" in top_keys(source)]
    if len(found) != 1:
        holds = f"{len(found)} sequences" if found else "no sequence"
        raise UsageError(f"{shown} holds {holds}, and a package has one. Make it with `waypad pack`.")
    return found[0]


def source_of(path: Path, data: bytes) -> Source:
    """Decode `data` into a source, which keeps the encoding and the byte order mark that write it back."""
    if data.startswith(b"PK\x03\x04"):
        remedy = "To play it as a package, end its name in .zip. To change it, unzip it first."
        raise UsageError(f"{printable(str(path))} is a zip, and no text. {remedy}")
    _, mark = identify_sig_or_bom(data)
    matches = from_bytes(
        data,
        cp_isolation=_ENCODINGS if mark or 0 in data else _NARROW,  # in a wide one, a line break has a zero byte
        steps=1,
        chunk_size=len(data),  # samples would miss the one line that is not ASCII
        threshold=math.inf,  # a sequence is mostly punctuation, which counts as noise
        preemptive_behaviour=False,  # a comment such as `# coding: x` declares nothing
    )
    # They are ranked by looks, which count against the zero-width spaces that a pasted UTF-8 file may have.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or (mark and not match.bom):
        raise UsageError(
            f"cannot read {printable(str(path))}: it is damaged, or is not text in an encoding that Waypad reads. "
            "Open it in a text editor, and save it again as UTF-8."
        )
    encoding = "utf_8" if match.encoding == "ascii" else match.encoding
    if encoding in ("utf_16", "utf_32"):
        encoding += "_le" if mark.startswith(codecs.BOM_LE) else "_be"
    return Source(path, str(match), codecs.lookup(encoding).name, mark)
