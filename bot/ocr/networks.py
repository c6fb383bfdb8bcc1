"""The two networks: one finds lines of text, and one spells a line."""

from __future__ import annotations

import functools
import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import yaml

from bot.errors import SensorError, printable
from bot.extras import need
from bot.ocr import models
from bot.vision.images import Area, Image

_HEIGHT, _STRIDE, _WIDEST = 48, 8, 3200  # of the recogniser's input, in pixels
_LEAST_WIDTH = 96
_CHINESE_ONLY = 0.02
"""The weight of a character that Japanese lacks. The recogniser leans toward such forms, as in 终 for 終."""


class Letter(NamedTuple):
    text: str
    confidence: float
    x: float
    """The middle, in the pixels of the picture that was spelt."""


class Networks:
    def __init__(self, folder: Path) -> None:
        need("onnxruntime", "text")
        rapidocr = need("rapidocr", "text")
        try:
            with tempfile.TemporaryDirectory() as scratch:
                (keys := Path(scratch, "keys.txt")).write_bytes(_alphabet(folder / models.ALPHABET.name))
                engine = rapidocr.RapidOCR(params=_settings(folder, keys))
                # Its models are loaded as they are first used.
                engine(np.zeros((32, 32, 3), np.uint8), use_det=True, use_rec=False)
                engine(np.zeros((32, 32, 3), np.uint8), use_det=False, use_rec=True)
            self._detector, self._recogniser = engine.text_det, engine.text_rec
            self._alphabet: list[str] = self._recogniser.postprocess_op.character
            self._prior = np.array([_CHINESE_ONLY if _is_chinese_only(text) else 1 for text in self._alphabet], "f")
            is_sound = self._probabilities(np.zeros((8, 8, 3), np.uint8)).shape[1] == len(self._alphabet)
        except Exception as error:
            raise SensorError(_damaged(folder)) from error
        if not is_sound:
            raise SensorError(_damaged(folder))

    def detect(self, picture: Image) -> list[Area]:
        """Return the box of each line. The picture's sides are multiples of 32."""
        boxes = self._detector(picture).boxes
        return [] if boxes is None else [_upright(box) for box in boxes]

    def spell(self, picture: Image) -> list[Letter]:
        """Return the letters of one line, spaces included."""
        probabilities = self._probabilities(picture)
        probabilities *= self._prior
        best, letters = probabilities.argmax(axis=1), list[Letter]()
        step = _STRIDE * picture.shape[1] / _scaled_width(picture)
        for at in np.flatnonzero(best):
            index = best[at]
            confidence = float(probabilities[at, index] / probabilities[at].sum())
            if at and index == best[at - 1]:  # a letter may last for several steps
                letters[-1] = letters[-1]._replace(confidence=max(confidence, letters[-1].confidence))
            else:
                letters.append(Letter(self._alphabet[index], confidence, (at + 0.5) * step))
        return letters

    def _probabilities(self, picture: Image) -> Image:
        """Run the recogniser on no more than the line, which rapidocr would pad to 320 pixels."""
        width = _scaled_width(picture)
        way = cv2.INTER_AREA if picture.shape[0] > _HEIGHT else cv2.INTER_CUBIC
        batch = np.zeros((1, 3, _HEIGHT, max(_LEAST_WIDTH, math.ceil(width / _STRIDE) * _STRIDE)), np.float32)
        batch[0, :, :, :width] = cv2.resize(picture, (width, _HEIGHT), interpolation=way).transpose(2, 0, 1) / 127.5 - 1
        probabilities: Image = self._recogniser.session(batch)[0]
        return probabilities


def _scaled_width(picture: Image) -> int:
    return int(min(_WIDEST, max(_STRIDE, round(picture.shape[1] * _HEIGHT / picture.shape[0]))))


def _is_chinese_only(text: str) -> bool:
    return "\u3400" <= text <= "\u9fff" and not text.encode("cp932", "ignore")


def _upright(corners: Image) -> Area:
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    return int(left), int(top), int(right - left), int(bottom - top)


def _damaged(folder: Path) -> str:
    remedy = "Delete them and unset WAYPAD_MODELS, to have them fetched afresh."
    return f"the models for text in {printable(str(folder))} are damaged, or do not belong together. {remedy}"


def _alphabet(path: Path) -> bytes:
    """Return the publisher's list of characters as rapidocr takes it. Given none, it would fetch one from elsewhere."""
    listed = yaml.load(path.read_bytes(), yaml.BaseLoader)["PostProcess"]["character_dict"] if path.is_file() else " "
    return "\n".join(listed).encode()


def _settings(folder: Path, keys: Path) -> dict[str, Any]:
    return {
        "Global.use_cls": False,
        "Global.log_level": "critical",
        "Det.model_path": str(folder / models.DETECTOR.name),
        "Det.limit_type": "max",  # the default enlarges every small area to 736 pixels
        "Det.limit_side_len": 10_000,
        "Rec.model_path": str(folder / models.RECOGNISER.name),
        "Rec.rec_keys_path": str(keys),
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    }


@functools.cache
def networks() -> Networks:
    """Return the process's one pair, which is fetched and loaded the first time."""
    return Networks(models.fetch())
