"""Telling the programs that people work in from games, since their titles often have a game's name in them."""

from __future__ import annotations

import re
import sys

from bot.desktop.interface import Window
from bot.desktop.names import folded

_FILE_MANAGERS = "caja doublecmd dopus files krusader nautilus nemo pcmanfm spacefm thunar totalcmd totalcmd64"
_OTHERS = (
    # Editors and viewers
    "acrobat acrord32 atom code codium cursor devenv eclipse emacs evince excel featherpad geany gedit gvim idea "
    "idea64 jetbrains kate kwrite leafpad libreoffice mousepad neovide notepad notepad2 notepad3 nvim obsidian okular "
    "onenote pluma pycharm pycharm64 sakura scite soffice sublime thonny vim vscodium winword wordpad xed xedit zed "
    # Browsers
    "brave chrome chromium edge epiphany falkon firefox floorp iexplore librewolf msedge navigator opera vivaldi "
    "waterfox zen "
    # Terminals
    "alacritty cmd conemu conemu64 conhost consolewindowclass foot ghostty guake kgx kitty konsole mintty powershell "
    "ptyxis putty pwsh rxvt st tabby terminator terminology tilix urxvt uxterm wezterm xterm yakuake "
    # Mail, chat and shops
    "discord evolution olk outlook signal slack steamwebhelper teams telegram thunderbird whatsapp"
)
_HOSTS = (
    "applicationframehost battle dolphin dwm eadesktop epicgameslauncher explorer galaxyclient google heroic lutris "
    "obs obs64 ssh sshd steam ubisoftconnect upc wineserver xwayland"
)
_GENERIC = "browser", "editor", "terminal"
_FILE_NAME = re.compile(r"\w\.(ya?ml|txt|py|json|toml|pdf|docx?)\b")
_PROMPT = re.compile(r"\w@[\w.-]+: ?[~/]")


def is_file_manager(window: Window) -> bool:
    # On Linux, Dolphin is KDE's, and the emulator is dolphin-emu.
    own = "explorer" if sys.platform == "win32" else "dolphin"
    return folded(window.program) == own or bool(_words(window.program) & {*_FILE_MANAGERS.split()})


def is_workplace(window: Window) -> bool:
    """Tell whether it is an editor, a browser, a terminal, a file manager or a chat, by its program or its title."""
    title = folded(window.title)
    _, *after_dashes = re.split(r" [-–—] ", title)
    signature = re.findall(r"[^\W_]+", after_dashes[-1])[-1:] if after_dashes else []  # as in "notes - Notepad"
    known = {*_OTHERS.split(), *_FILE_MANAGERS.split()}
    return (
        any(word in known or word.endswith(_GENERIC) for word in {*_words(window.program), *signature})
        or is_file_manager(window)
        or bool(_FILE_NAME.search(title) or _PROMPT.search(title))
    )


def is_shared_program(name: str) -> bool:
    """Tell whether a process of this name is more than a game, even if it shows or starts one, as a shop does."""
    first, *_ = words = re.split(r"[-._+]", folded(name))
    known = {*_OTHERS.split(), *_FILE_MANAGERS.split(), *_HOSTS.split()}
    is_emulator_dolphin = first == "dolphin" and (sys.platform == "win32" or "emu" in words)
    return (first in known and not is_emulator_dolphin) or any(word.endswith(_GENERIC) for word in words)


def is_emulator(window: Window, name: str) -> bool:
    """Tell whether it belongs to the emulator of this name. Without a program to go by, its title must start so."""
    return name in folded(window.program) or (folded(window.title).startswith(name) and not is_workplace(window))


def _words(program: str) -> set[str]:
    """Split a name such as org.gnome.Nautilus or firefox-esr. One with spaces in it is a game's, and stays whole."""
    return set(re.split(r"[-._+]", folded(program)))
