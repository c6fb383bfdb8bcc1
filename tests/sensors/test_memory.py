"""These test how `mask` and `follow` are written, and what a mask does."""

import pytest

from bot.sequence.memory import Variable
from tests.helpers import waypad, write


def check(folder, keys, condition="{above: -1}"):
    route = f"stage: {{memory: {{hp: {{address: 0x40, {keys}}}}}}}\nsteps: [{{wait: {{hp: {condition}}}}}]"
    outcome = waypad("check", write(folder, route))
    return outcome.status, " ".join((outcome.out + outcome.err).split())


@pytest.mark.parametrize(
    ("keys", "raw", "value"),
    [
        ({"type": "u8", "mask": 0x30, "scale": 0.5, "offset": 1}, b"\xef", 17),
        ({"type": "s8", "mask": 0xF0}, b"\xff", 240),
        ({"type": "u16", "mask": 0xFF00, "endian": "big"}, b"\x01\x02", 256),
        ({"type": "u64", "mask": 1}, b"\xff" * 8, 1),
    ],
)
def test_a_mask_comes_before_scale_and_offset(keys, raw, value):
    assert Variable(address=0, **keys).decode(raw) == value


def test_the_values_near_a_number_are_possible_and_the_nearest():
    for mask in range(1, 256):
        variable = Variable(address=0, type="s8", mask=mask)
        possible = {raw & mask for raw in range(256)}
        for number in range(-3, 260, 7):
            below = max((each for each in possible if each <= number), default=0)
            above = min((each for each in possible if each > number), default=mask)
            assert {below, above} <= set(variable.values_near(number)) <= possible


@pytest.mark.parametrize("mask", ["0x30", "0b0011_0000", "48", "$30"])
def test_a_condition_that_a_mask_rules_out(tmp_path, mask):
    assert "never" not in check(tmp_path, f"type: u8, mask: {mask}", 32)[1]
    assert "u8 with the mask 0x30, from 0 to 48 in steps of 16." in check(tmp_path, f"type: u8, mask: {mask}", 1)[1]


def test_a_mask_with_gaps(tmp_path):
    assert "from 0 to 5 in steps of 1, with gaps" in check(tmp_path, "type: u8, mask: 5", 2)[1]


@pytest.mark.parametrize("follow", ["0", "-0x10", "[0x10]", "[+4, -8, 0, 0, 0, 0, 0, 0xFFFFFFFF]"])
def test_ways_to_write_a_chain(tmp_path, follow):
    assert check(tmp_path, f"type: f32, follow: {follow}")[0] == 0


@pytest.mark.parametrize(
    ("keys", "column", "message"),
    [
        ("mask: 1, type: f32", 44, "f32 takes no mask"),
        ("mask: 0x100, type: s8", 44, "a mask up to 0xff"),
        ("mask: 0, type: u8", 44, "Set the bits to keep"),
        ("mask: -1, type: u8", 44, "Set the bits to keep"),
        ("mask: 0010, type: u8", 44, "such as 0x0F, 0b1111 or 15"),
        ("mask: [1], type: u8", 44, "expected a mask"),
        ("follow: [], type: u8", 46, "Give 1 to 8"),
        (f"follow: {[0] * 9}, type: u8", 46, "Give 1 to 8"),
        ("follow: [0, 1C], type: u8", 50, "is not an offset"),
        ("follow: [[0]], type: u8", 47, "expected an offset"),
        ("follow: 0x100000000, type: u8", 46, "too far"),
    ],
)
def test_a_fault_has_its_place_and_remedy(tmp_path, keys, column, message):
    status, said = check(tmp_path, keys)
    assert status == 2
    assert f":1:{column}" in said
    assert message in said
