"""The editor's server answers as it did in the first release. An answer may have gained fields."""

import json

from tests.helpers import ROOT
from tests.released.editor_calls import ANSWERS, answers


def only_the_fields_of(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: only_the_fields_of(old[name], new[name]) for name in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_the_fields_of, old, new))
    return new


def test_each_call_keeps_its_answer():
    for old, new in zip(json.loads(ANSWERS.read_text()), answers(ROOT), strict=True):
        assert only_the_fields_of(old, new) == old
