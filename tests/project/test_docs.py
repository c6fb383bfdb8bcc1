"""Runs the examples in README.md and docs/, and follows their links.

Each page gets a folder of its own with a copy of sequences/ and examples/, and a guide terminal.md's files too.
By the language of a fenced block:

- any: if its first line is a comment that holds only a file name, it is written under that name for the other blocks.
- yaml: it must check with no fault but on lines that end in `# error` or `# warning`, and those must have one. If it
  has no error it must play too, but one that opens with `yaml needs-sensor` must be refused for want of a sensor.
  So must `yaml needs-launch`, for want of a game. A block with no `steps` is taken for a stage file, unless it is
  games.yaml. The page's named Python files that mark a hook are given as --plugin.
- python: it is run, on a fake clock, after the page's earlier Python blocks.
- console: each `$ waypad check` or `$ waypad plan` must print the lines below it.
- sh: each `waypad` command must exist, and have the options that it is given.
"""

import re
import shlex
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pytest

from bot.games.file import find_game, read_games
from tests.helpers import ROOT, SEQUENCES, fake_time, waypad, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs" / "terminal.md"
GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))
REFUSALS = {"needs-sensor": (2, "Run with --sensor"), "needs-launch": (2, "Give it a `launch`")}
FENCE = re.compile(r"^( *)```(\w*) *([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    mark: str
    text: str

    @property
    def file_name(self):
        match = re.match(r"# *([\w./-]+\.\w+) *\n", self.text)
        return match and match[1]

    def lines_marked(self, word):
        return {number for number, line in enumerate(self.text.splitlines(), 1) if line.endswith(f"# {word}")}


def blocks(page):
    text = page.read_text("utf-8")
    return [
        Block(page, text.count("\n", 0, match.start()) + 1, match[2], match[3], textwrap.dedent(match[4]))
        for match in FENCE.finditer(text)
    ]


def each(language):
    found = [block for page in PAGES for block in blocks(page) if block.language == language]
    return pytest.mark.parametrize("block", found, ids=lambda block: f"{block.page.name}:{block.line}")


@pytest.fixture
def folder(block, tmp_path, monkeypatch, own_plugins):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(SEQUENCES, tmp_path / "sequences")
    for other in blocks(TUTORIAL) * (block.page in GUIDES) + blocks(block.page):
        if other.file_name:
            write(tmp_path, other.text, other.file_name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


@each("yaml")
def test_yaml_examples(block, folder, monkeypatch):
    if block.file_name == "games.yaml":
        monkeypatch.setenv("WAYPAD_HOME", str(folder))
        games = [find_game(name) for name in read_games()]
        assert games
        assert all(game.pad_spec() and game.sensor_specs() and game.launch for game in games)
        return
    name = block.file_name or "example.yaml"
    path = write(folder, block.text, name)
    if not re.search(r"^steps:", block.text, re.MULTILINE):
        path = write(folder, f"stage: {name}\nsteps: []", "uses-the-stage.yaml")
    plugins = [
        f"--plugin={other.file_name}" for other in blocks(block.page) if other.file_name and "@bot.hook" in other.text
    ]
    checked = waypad("check", path, *plugins)
    errors = block.lines_marked("error")
    assert {line for line, _, _ in checked.faults()} == errors, checked.err
    assert {line for line, _, _ in checked.faults(warnings=True)} == block.lines_marked("warning"), checked.err
    assert checked.status == (2 if errors else 0), checked.err
    if not errors:
        played = waypad("run", path, *plugins, "--max-time", "1min", stdin="\n" * 100)
        status, words = REFUSALS.get(block.mark, (0, ""))
        assert (played.status, words in played.err) == (status, True), played.err


@each("python")
def test_python_examples(block, folder, capsys):
    """A line `print(...)  # text` must print that text."""
    names = {"__name__": "__main__"}
    with fake_time():
        for other in blocks(block.page):
            if other.language == "python" and other.line <= block.line:
                capsys.readouterr()
                exec(compile("\n" * other.line + other.text, str(other.page), "exec"), names)
    promised = re.findall(r"^ *print\(.*\)  # (.*)$", block.text, re.MULTILINE)
    printed = capsys.readouterr().out.splitlines()
    assert [line for line in promised if line not in printed] == [], printed


@each("console")
def test_console_examples(block, folder):
    sessions = [session.splitlines() for session in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]]
    assert sessions, "a console block needs a line that starts with $"
    for command, *expected in sessions:
        words = shlex.split(command)
        if words[:2] in (["waypad", "check"], ["waypad", "plan"]):
            outcome = waypad(*words[1:])
            assert (outcome.out + outcome.err).replace("\\", "/").splitlines() == expected


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def links(page):
    return re.findall(r"\]\((?![a-z]+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    def is_broken(link):
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        return not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target))

    assert [link for link in links(page) if is_broken(link)] == []


def test_the_readme_links_to_every_page():
    linked = {link.partition("#")[0] for link in links(PAGES[0])}
    assert {page.relative_to(ROOT).as_posix() for page in PAGES[1:]} <= linked


@pytest.mark.parametrize("tutorial", ["tutorial.md", "terminal.md"])
@pytest.mark.parametrize("guide", GUIDES, ids=lambda page: page.name)
def test_a_first_night_takes_under_2000_words(guide, tutorial):
    """A newcomer reads the README down to its first section, a tutorial, and one guide. Code counts too."""
    opening = PAGES[0].read_text("utf-8").partition("\n## ")[0]
    assert f"(docs/{tutorial})" in opening
    page = ROOT / "docs" / tutorial
    assert f"guides/{guide.name}" in links(page)
    texts = [opening, page.read_text("utf-8"), guide.read_text("utf-8")]
    assert sum(len(text.split()) for text in texts) < 2000


@each("sh")
def test_commands_have_the_options_that_are_shown(block):
    for command, rest in re.findall(r"^waypad (\w+)([^#\n]*)", block.text, re.MULTILINE):
        helped = waypad(command, "--help")
        assert helped.status == 0, helped.err
        assert set(re.findall(r" (--[\w-]+)", rest)) <= set(re.findall(r"^  (--[\w-]+)", helped.out, re.MULTILINE))
