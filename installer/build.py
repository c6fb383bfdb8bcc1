"""Lays out a plain Python folder with Waypad in it, and has NSIS pack that."""

from __future__ import annotations

import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib import resources
from importlib.metadata import distributions, files
from pathlib import Path

from PIL import Image, ImageDraw

from installer import libraries

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
_NSIS_LICENCE = Path("/usr/share/doc/nsis/copyright")
_UNUSED = (
    *("lib", "bin", "Scripts", "Tools", "include", "libs", "conda-meta", "Library", "etc", "share"),
    *(f"Lib/{name}" for name in ("test", "idlelib", "tkinter", "turtledemo", "ensurepip", "site-packages")),
    *("**/*.pdb", "**/__pycache__", "DLLs/_tkinter.pyd", "DLLs/_test*", "tcl*.dll", "tk*.dll"),
)


def _remove(folder: Path, *patterns: str) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _add_python(folder: Path, licences: Path) -> list[str]:
    """Fetch conda-forge's Python. Return a line about each of its parts."""
    create = "micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "--override-channels", "--always-copy"
    subprocess.run([*map(str, create), "--platform", "win-64", f"python={libraries.PYTHON}"], check=True)
    records = [json.loads(path.read_bytes()) for path in sorted(folder.glob("conda-meta/*.json"))]
    for library in folder.glob("Library/bin/*.dll"):  # there Windows finds them with no PATH
        library.replace(folder / library.name)
    _remove(folder, *_UNUSED)
    lines = []
    for record in (each for each in records if each["name"] not in ("pip", "setuptools", "wheel", "packaging", "tk")):
        if (texts := Path(record["extracted_package_dir"], "info/licenses")).is_dir():
            shutil.copytree(texts, licences / record["name"])
        lines.append(f"{record['name']} {record['version']}: {record.get('license', '')}")
    return lines


def _add_licences(site: Path, licences: Path) -> list[str]:
    """Copy each library's own texts, or else its description, which names its licence."""
    lines = []
    for each in sorted(distributions(path=[str(site)]), key=lambda each: each.name.lower()):
        words = "licen", "copying", "notice"
        texts = [file for file in each.files or () if any(word in str(file).lower() for word in words)]
        (folder := licences / each.name).mkdir(exist_ok=True)
        for file in (file for file in texts if file.suffix not in (".py", ".pyc") and (site / file).is_file()):
            shutil.copy(site / file, folder / "-".join(file.parts[1:]))
        if not any(folder.iterdir()):
            (folder / "METADATA.txt").write_text(each.read_text("METADATA") or "", "utf-8")
        lines.append(f"{each.name} {each.version}")
    return lines


def _text_of(name: str) -> str:
    """Return the licence of one of the builder's own libraries."""
    return next(file for file in files(name) or () if file.name.startswith("LICENSE")).read_text("utf-8")


def _command() -> bytes:
    """Return waypad.exe, made as pip makes a command: distlib's launcher, a line that names Python, and a zip."""
    with zipfile.ZipFile(script := io.BytesIO(), "w") as archive:
        archive.writestr("__main__.py", "import sys\nfrom bot.cli import main\nsys.exit(main())\n")
    launcher = resources.files("distlib").joinpath("t64.exe").read_bytes()
    return launcher + b"#!<launcher_dir>\\..\\python\\python.exe -I\n" + script.getvalue()


def _draw_icon(path: Path) -> None:
    """Draw the editor's icon.svg, ten times as large."""
    draw = ImageDraw.Draw(image := Image.new("RGBA", (240, 240)))
    draw.rounded_rectangle((0, 0, 239, 239), 60, "#4263eb")
    draw.line(route := [(65, 170), (115, 75), (135, 145), (175, 70)], "white", 18, "curve")
    for end in (route[0], route[-1]):
        draw.circle(end, 23, "white")
    image.save(path)


def lay_out(folder: Path, scratch: Path) -> str:
    """Write all that is installed, and return Waypad's version."""
    site, licences = folder / "python/Lib/site-packages", folder / "licences"
    licences.mkdir(parents=True)
    parts = _add_python(folder / "python", licences)
    libraries.install(ROOT, site, scratch)
    _remove(site, "rapidocr/models/*.onnx", "*/**/tests")  # the models are fetched from their publisher
    parts += _add_licences(site, licences)
    for name, text in {"distlib": _text_of("distlib"), "NSIS": _NSIS_LICENCE.read_text("utf-8")}.items():
        (licences / name).mkdir()
        (licences / name / "LICENSE.txt").write_text(text, "utf-8")
        parts.append(name)
    heading = "Waypad holds these parts. The folder of each, beside this file, has its licence."
    (licences / "README.txt").write_text("\n".join([heading, "", *parts, ""]), "utf-8", newline="\r\n")
    (folder / "bin").mkdir()
    (folder / "bin/waypad.exe").write_bytes(_command())
    shutil.copy(HERE / "user_path.py", folder)
    _draw_icon(folder / "waypad.ico")
    return next(iter(distributions(name="waypad", path=[str(site)]))).version


def build(dist: Path = ROOT / "dist") -> Path:
    if sys.platform != "linux" or not all(map(shutil.which, ("makensis", "micromamba"))):
        sys.exit("This needs Linux, with NSIS (sudo apt install nsis) and micromamba.")
    dist.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=dist) as scratch:
        version = lay_out(folder := Path(scratch, "program"), Path(scratch))
        kilobytes = sum(path.stat().st_size for path in folder.rglob("*")) // 1024
        made = Path(scratch, f"waypad-{version}-setup.exe")
        given = {"VERSION": version, "FOLDER": folder, "OUT": made, "KILOBYTES": kilobytes}
        subprocess.run(["makensis", "-V2", *(f"-D{k}={v}" for k, v in given.items()), HERE / "waypad.nsi"], check=True)
        print(f"{dist / made.name}: {made.stat().st_size / 1e6:.0f} MB, and {kilobytes / 976.6:.0f} MB installed")
        return made.replace(dist / made.name)


if __name__ == "__main__":
    try:
        build()
    except subprocess.CalledProcessError as error:
        sys.exit(f"The installer was not built, since this failed: {' '.join(map(str, error.cmd))}")
