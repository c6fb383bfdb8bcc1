"""Where the models' files are, and fetching them from their publisher. Importing this needs no extra."""

from __future__ import annotations

import importlib.util
import os
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from bot.devices import Diagnosis
from bot.errors import SensorError, printable
from bot.extras import need


class ModelFile(NamedTuple):
    name: str
    """What it is called here, which is also what rapidocr's wheel calls it."""
    path: str
    """The address at the publisher's, with the revision."""
    sha256: str


_DETECTING = "PaddlePaddle/PP-OCRv6_small_det_onnx/resolve/28fe5895c24fd108c19eb3e8479f4ab385fbfc62"
_RECOGNISING = "PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/b8f84f0b80c529de40b4fbb3544b84fa7233a513"
FILES = DETECTOR, RECOGNISER, ALPHABET = (
    ModelFile(
        "PP-OCRv6_det_small.onnx",
        f"{_DETECTING}/inference.onnx",
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    ),
    ModelFile(
        "PP-OCRv6_rec_small.onnx",
        f"{_RECOGNISING}/inference.onnx",
        "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    ),
    ModelFile(
        "PP-OCRv6_rec_small.yml",
        f"{_RECOGNISING}/inference.yml",
        "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
    ),
)


def folder() -> Path:
    return Path(os.environ.get("WAYPAD_MODELS") or user_cache_path("waypad", appauthor=False) / "models")


def _missing() -> list[str]:
    needed = FILES[:2] if os.environ.get("WAYPAD_MODELS") else FILES  # rapidocr's recogniser holds its own alphabet
    return [file.name for file in needed if not (folder() / file.name).is_file()]


def _address(file: ModelFile) -> str:
    return f"{(os.environ.get('HF_ENDPOINT') or 'https://huggingface.co').rstrip('/')}/{file.path}"


def _by_hand() -> str:
    lines = [f"  {file.name} from {_address(file)}" for file in FILES]
    return "\n".join([f"save these in {printable(str(folder()))}:", *lines])


def fetch() -> Path:
    """Return the folder once it has the models. Those that are missing or damaged are downloaded."""
    if os.environ.get("WAYPAD_MODELS"):
        if missing := _missing():
            message = f"WAYPAD_MODELS names a folder that lacks {' and '.join(missing)}."
            raise SensorError(f"{message} Unset it to have the models for text fetched, or {_by_hand()}")
        return folder()
    pooch = need("pooch", "text")
    pooch.get_logger().setLevel("ERROR")
    for file in FILES:
        try:
            pooch.retrieve(_address(file), f"sha256:{file.sha256}", file.name, folder(), progressbar=True)
        except (OSError, ValueError) as error:
            why = "it did not arrive whole" if "hash" in str(error) else type(error).__name__
            message = f"reading text needs its models (31 MB), and {file.name} could not be fetched ({why})."
            raise SensorError(f"{message} Connect to the internet once and run again, or {_by_hand()}") from error
    return folder()


def diagnose() -> Diagnosis:
    """Say whether text can be read, without loading or fetching anything."""
    if not all(map(importlib.util.find_spec, ("rapidocr", "onnxruntime", "pooch"))):
        return Diagnosis("text", False, 'lacks its extra. In Waypad\'s folder, run: python -m pip install ".[text]"')
    if not (missing := _missing()):
        return Diagnosis("text", True, f"the models are in {folder()}")
    then = "Set WAYPAD_MODELS to a folder that has them"
    then = then if os.environ.get("WAYPAD_MODELS") else "The first run that reads text fetches them (31 MB)"
    return Diagnosis("text", False, f"{folder()} lacks {', '.join(missing)}. {then}.")
