"""The files that a sequence or a stage names."""

from __future__ import annotations

import posixpath
from pathlib import Path

from bot.errors import quoted
from bot.sequence import values
from bot.sequence.faults import Misread
from bot.sequence.nodes import Node


def local_path(node: Node, what: str, remedy: str) -> Path:
    """Give the file that a node names, which is found from the file that the node is in."""
    text, source = values.text_of(node, what), node.source
    written = text.replace("\\", "/")
    if written.startswith("//") or "://" in written or "\0" in written:
        raise Misread(node, f"{quoted(text)} is not a local path. {remedy}")
    if not source.package:
        return source.path.parent / written
    from bot.archives import is_safe

    inner = posixpath.normpath(posixpath.join(source.path.parent.relative_to(source.package.path).as_posix(), written))
    if not is_safe(inner):
        raise Misread(node, f"{quoted(text)} lies outside the package. {remedy} Then name it from there.")
    return source.package.path / inner
