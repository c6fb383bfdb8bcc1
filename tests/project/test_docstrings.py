"""A docstring opens with a noun for a thing or a verb for an action, as PEP 257 has it."""

import ast
import re

import pytest

from tests.helpers import ROOT

PRONOUN = re.compile(r"\s*(This|These|It|Its|They)\b")


def lines_that_open_with_a_pronoun(source):
    """Return the lines of such docstrings. A string under an attribute or a constant counts as one."""
    statements = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr))
    return sorted(
        node.lineno for node in statements if isinstance(node, ast.Constant) and PRONOUN.match(str(node.value))
    )


def test_the_search_finds_each_kind_of_docstring():
    source = '"""This is a module."""\nA = "It is data"\n"""It is one."""\ndef f():\n """These go."""\n """Items."""'
    assert lines_that_open_with_a_pronoun(source) == [1, 3, 5]


@pytest.mark.parametrize("folder", ["bot", "benchmarks", "tests/rigs"])
def test_no_docstring_opens_with_a_pronoun(folder):
    files = sorted((ROOT / folder).rglob("*.py"))
    assert files
    found = [f"{file}:{line}" for file in files for line in lines_that_open_with_a_pronoun(file.read_text("utf-8"))]
    assert found == []


def test_no_script_of_a_page_opens_with_a_pronoun():
    scripts = sorted(ROOT.glob("bot/*/static/*.js"))
    assert scripts
    assert [file.name for file in scripts if PRONOUN.match(file.read_text("utf-8").lstrip("/*"))] == []
