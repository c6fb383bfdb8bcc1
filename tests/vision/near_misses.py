"""Seeded pictures of the kinds that fool a correlation, each with frames and their right answers."""

import colorsys
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import bot
from bot.sensors.analyser import FrameAnalyser
from tests.vision.scenes import pasted, save

SIZE = 320, 240
WHITE, BLACK = (255, 255, 255), (0, 0, 0)


class Shot(NamedTuple):
    frame: np.ndarray
    right: object
    """The value, or None if only unknown will do."""
    may_be_unknown: bool = False


class Case(NamedTuple):
    screen: str
    """The keys of a `screen`, with a value called `v` or a position."""
    files: dict
    shots: list
    within: float = 0


def font(size):
    return ImageFont.load_default(size)


def hue(turn, saturation, value):
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(turn % 1, saturation, value))


def written(image, text, at, size, ink, *, anchor="mm", outline=None, bold=True):
    canvas = Image.fromarray(image)
    pen = ImageDraw.Draw(canvas)
    for x in range(1 + bold) if outline else ():
        pen.text((at[0] + x, at[1]), text, outline, font(size), anchor, stroke_width=1)
    for x in range(1 + bold):
        pen.text((at[0] + x, at[1]), text, ink, font(size), anchor)
    return np.array(canvas)


def landscape(rng):
    """Draw a sky, hills, trees and houses."""
    top, low = np.array(hue(rng.random(), 0.5, 0.9)), np.array(hue(rng.random(), 0.2, 0.95))
    frame = np.linspace(top, low, SIZE[1]).astype(np.uint8)[:, None].repeat(SIZE[0], axis=1)
    green = rng.uniform(0.2, 0.45)
    for row in range(4):
        ridge = [(x, 60 + 40 * row + rng.integers(-15, 15)) for x in range(0, 321, 40)]
        cv2.fillPoly(frame, [np.array([*ridge, (320, 240), (0, 240)])], hue(green, 0.4 + 0.1 * row, 0.8 - 0.1 * row))
    for x, y in rng.integers((0, 60), SIZE, (26, 2)).tolist():
        if rng.random() < 0.6:
            cv2.fillPoly(frame, [np.array([(x, y - 24), (x - 9, y), (x + 9, y)])], hue(green, 0.7, 0.3))
        else:
            cv2.rectangle(frame, (x - 9, y - 12), (x + 9, y), (190, 215, 228), -1)
            cv2.rectangle(frame, (x - 2, y - 8), (x + 2, y), (40, 50, 70), -1)
            cv2.fillPoly(frame, [np.array([(x, y - 22), (x - 12, y - 12), (x + 12, y - 12)])], (70, 85, 120))
    return frame


def _place(rng):
    return rng.integers((20, 70), (200, 170)).tolist()


def _picture_case(rng, pictures, *, cut=np.s_[:]):
    """Paste each picture on a new landscape. The first is the one that is looked for."""
    x, y = _place(rng)
    shots = [Shot(pasted(landscape(rng), each, x, y), int(each is pictures[0])) for each in (pictures[0], *pictures)]
    left, top = (cut[1].start, cut[0].start) if isinstance(cut, tuple) else (0, 0)
    where = f", at: [{x + left}, {y + top}]" if rng.random() < 0.5 else ""
    return Case(f"values: {{v: {{picture: v.png{where}}}}}", {"v.png": pictures[0][cut]}, shots)


def _button(text, paper, size, ink=WHITE, edge=(170, 230, 200)):
    button = np.full((40, 96, 3), 28, np.uint8)
    cv2.rectangle(button, (7, 7), (88, 32), paper, -1)
    cv2.rectangle(button, (7, 7), (88, 32), edge, 2)
    return written(button, text, (48, 20), size, ink)


_WORDS = [("Start", "Stop", "Stats"), ("Lv 5", "Lv 6", "Lv 9"), ("Save", "Sane", "Cave"), ("Ram", "Roc", "Rum")]


def look_alike(rng):
    paper, size = hue(rng.random(), 0.7, 0.45), int(rng.integers(13, 18))
    return _picture_case(rng, [_button(word, paper, size) for word in _WORDS[rng.integers(4)]], cut=np.s_[4:36, 4:92])


def word_cut_tightly(rng):
    paper, size = np.full((40, 96, 3), hue(rng.random(), 0.7, 0.35), np.uint8), int(rng.integers(14, 20))
    words = [written(paper, word, (10, 20), size, WHITE, anchor="lm") for word in _WORDS[rng.integers(4)]]
    x, y, width, height = cv2.boundingRect(cv2.absdiff(words[0], paper).max(axis=2))
    return _picture_case(rng, words, cut=np.s_[y - 2 : y + height + 2, x - 2 : x + width + 2])


def dimmed_button(rng):
    paper, size = hue(rng.random(), 0.5, 0.4), int(rng.integers(13, 18))
    lit = _button("Attack", paper, size)
    veiled = [(lit * share + np.array(veil) * (1 - share)) for share, veil in ((0.68, 0), (0.62, (90, 70, 60)))]
    greyed = [_button("Attack", paper, size, (150,) * 3), _button("Attack", (75,) * 3, size, (140,) * 3, (140,) * 3)]
    return _picture_case(rng, [lit, *greyed, *(each.astype(np.uint8) for each in veiled)], cut=np.s_[4:36, 4:92])


def highlighted_entry(rng):
    turn, size = rng.random(), int(rng.integers(13, 18))
    papers = [hue(turn, 0.7, 0.55), hue(turn, 0.2, 0.2), hue(turn + 0.4, 0.7, 0.55)]
    shading = np.linspace(0.7, 1, 26)[:, None, None] * np.ones((1, 90, 1))
    rows = [written((shading * paper).astype(np.uint8), "Potion", (45, 13), size, WHITE) for paper in papers]
    return _picture_case(rng, rows)


def _monster(fur, ears):
    small = np.full((30, 30, 3), (224, 230, 232), np.uint8)
    parts = [((15, 19), (6, 6), fur), ((24, 19), (2, 4), ears), ((10, 6), (2, 3), ears), ((19, 6), (2, 3), ears)]
    for middle, radii, colour in [*parts, ((15, 11), (6, 4), fur)]:
        cv2.ellipse(small, middle, (radii[0] + 1, radii[1] + 1), 0, 0, 360, (30, 20, 25), -1)
        cv2.ellipse(small, middle, radii, 0, 0, 360, colour, -1)
    small[10:12, [12, 17]] = 20
    return small.repeat(2, axis=0).repeat(2, axis=1)


def shiny_colours(rng):
    turn, ears = rng.random(), hue(other := rng.random(), 0.65, 0.75)
    fur = hue(turn, 0.4, 0.75)
    furs = [fur, hue(turn + 0.2, 0.4, 0.75), hue(turn - 0.25, 0.4, 0.75), hue(turn, 0.4, 0.45), (170,) * 3]
    monsters = [*(_monster(each, ears) for each in furs), _monster(fur, hue(other + 0.35, 0.65, 0.75))]
    return _picture_case(rng, monsters, cut=np.s_[2:56, 6:58])


def sprite_on_other_ground(rng):
    """A sprite that was cut with some ground round it is found on ground with other things on it."""
    sprite, green = _monster(hue(rng.random(), 0.5, 0.8), hue(rng.random(), 0.6, 0.7)), rng.uniform(0.2, 0.4)
    sprite, (x, y) = np.dstack([sprite, 255 * (sprite != sprite[0, 0]).any(axis=2)]).astype(np.uint8), _place(rng)
    frames = []
    for _ in range(5):
        ground = np.full((*SIZE[::-1], 3), hue(green + rng.uniform(-0.01, 0.01), 0.4, rng.uniform(0.5, 0.55)), np.uint8)
        cv2.circle(ground, (x + 8, y + int(rng.integers(50))), 5, hue(green, 0.4, rng.choice([0.3, 0.75])), -1)
        frames.append(pasted(ground, sprite, x, y))
    picture = frames[0][y + 2 : y + 56, x + 6 : x + 58]
    return Case("values: {v: {picture: v.png}}", {"v.png": picture}, [Shot(frame, 1) for frame in frames[1:]])


def dark_cave(rng):
    turn, (x, y) = rng.random(), _place(rng)
    dark, stone = hue(turn, 0.3, 0.06), hue(turn, 0.3, 0.22)

    def cave(thing):
        frame = np.full((*SIZE[::-1], 3), dark, np.uint8)
        for left, top in rng.integers((0, 0), SIZE, (14, 2)).tolist():
            if max(abs(left - x - 16), abs(top - y - 16)) > 34:
                cv2.ellipse(frame, (left, top), rng.integers(10, 15, 2).tolist(), 0, 0, 360, stone, -1)
        cv2.circle(frame, (x + 16, y + 14), 12, stone, -1)
        cv2.rectangle(frame, (x + 4, y + 14), (x + 28, y + 26), stone, -1)
        for left, top, width, height in thing:
            frame[y + top : y + top + height, x + left : x + left + width] = dark
        return frame

    ghost, grave = [(9, 9, 4, 5), (19, 9, 4, 5), (12, 18, 8, 3)], [(15, 7, 2, 14), (11, 11, 10, 2)]
    shots = [Shot(cave(thing), int(thing is ghost)) for thing in (ghost, ghost, grave, [])]
    return Case("values: {v: {picture: v.png}}", {"v.png": shots[0].frame[y : y + 30, x : x + 32]}, shots)


def see_through_text(rng):
    (x, y), shade, size = _place(rng), rng.uniform(0.4, 0.55), int(rng.integers(14, 18))

    def panel(text):
        frame = landscape(rng)
        frame[y - 10 : y + 34, x - 14 : x + 110] = frame[y - 10 : y + 34, x - 14 : x + 110] * shade + 10
        return written(frame, text, (x + 4, y + 11), size, WHITE, anchor="lm")

    shots = [Shot(panel(text), int(text == "Your turn")) for text in (*["Your turn"] * 4, "Game over", "Your move", "")]
    picture = panel("Your turn")[y : y + 22, x : x + 5 * size]
    return Case(f"values: {{v: {{picture: v.png, at: [{x}, {y}]}}}}", {"v.png": picture}, shots)


def mark_beside_a_word(rng):
    paper, size = np.full((30, 110, 3), hue(rng.random(), 0.7, 0.35), np.uint8), int(rng.integers(14, 18))
    word = written(paper, "Music", (36, 15), size, WHITE, anchor="lm")
    cursor = cv2.fillPoly(word.copy(), [np.array([(12, 9), (12, 21), (22, 15)])], WHITE)
    return _picture_case(rng, [word, cursor, cv2.circle(word.copy(), (18, 15), 5, hue(rng.random(), 0.5, 1), -1)])


def _bar(rng):
    """Return a case with no shots yet, and a function that draws its bar on a frame."""
    (x, y), (width, height) = _place(rng), rng.integers((80, 10), (110, 16)).tolist()
    colour = hue(rng.random(), rng.uniform(0.8, 1), rng.uniform(0.7, 0.9))
    empty, rim = hue(rng.random(), 0.2, rng.uniform(0.1, 0.22)), (int(rng.integers(200, 250)),) * 3

    def draw(frame, fill, text=""):
        frame[y - 2 : y + height + 2, x - 2 : x + width + 2] = rim
        frame[y - 1 : y + height + 1, x - 1 : x + width + 1] = empty
        frame[y : y + height, x : x + round(fill * width)] = colour
        return written(frame, text, (x + width // 2, y + height // 2), height - 3, WHITE, outline=BLACK)

    screen = f"values: {{v: {{colour: '{bytes(colour[::-1]).hex()}', in: {[x, y, width, height]}}}}}"
    return Case(screen, {}, [], 0.05), draw, (x, y, width, height)


def bar_under_text(rng):
    case, draw, _ = _bar(rng)
    fills = [*rng.uniform(0.05, 1, 4), 1, 0]
    shots = [Shot(draw(landscape(rng), fill, f"{fill * 7000:.0f}/7000"), fill) for fill in rng.permutation(fills)]
    return case._replace(shots=shots)


def washed_out_bar(rng):
    case, draw, _ = _bar(rng)
    shots = [Shot(draw(landscape(rng), fill), fill) for fill in (rng.uniform(0.1, 1), 0)]
    for saturation, gain, lift in ((0.45, 0.5, 40), (0.6, 0.6, 90), (0.75, 0.7, 35), (0.55, 0.45, 60), (1, 0.4, 0)):
        frame = draw(landscape(rng), fill := rng.uniform(0.1, 1))
        pale = frame * saturation + frame.mean(axis=2, keepdims=True) * (1 - saturation)
        shots.append(Shot((pale * gain + lift).astype(np.uint8), fill, may_be_unknown=True))
    return case._replace(shots=shots)


def missing_bar(rng):
    case, draw, (x, y, width, _) = _bar(rng)
    lit = draw(landscape(rng), fill := rng.uniform(0.5, 1))
    menu = cv2.rectangle(lit.copy(), (x - 30, y - 40), (x + width + 25, y + 50), hue(rng.random(), 0.3, 0.25), -1)
    gone = [lit * 0, lit * 0 + 16, lit * 0 + 255, landscape(rng), written(menu, "Items", (x, y - 25), 14, WHITE)]
    fades = [(lit * share + to * (1 - share)).astype(np.uint8) for share in (0.7, 0.4, 0.15) for to in (0, 255)]
    shots = [Shot(lit, fill), Shot(draw(landscape(rng), 0), 0), Shot(draw(lit * 0, fill), fill)]
    shots += [Shot(frame, None) for frame in gone] + [Shot(frame, fill, may_be_unknown=True) for frame in fades]
    return case._replace(shots=[shots[index] for index in rng.permutation(len(shots))])


def sky_of_the_bars_colour(rng):
    case, draw, (x, y, width, _) = _bar(rng)
    lit = draw(landscape(rng), 1)
    colour, shots = lit[y, x].astype(int), []
    for fill in rng.uniform(0.1, 1, 2):
        sky = np.linspace(colour + rng.choice([-22, 22], 3), colour * 0.8 + 40, SIZE[1]).clip(0, 255)
        sky = sky.astype(np.uint8)[:, None].repeat(SIZE[0], axis=1)
        hill = cv2.circle(sky.copy(), (x + width, y + 20), 40, (20, 40, 20), -1)
        shots += [Shot(hill, None), Shot(draw(sky.copy(), fill), fill), Shot(sky, None)]
    return case._replace(shots=shots)


def _numbers(rng, plain, odd):
    """Write numbers that must be read, and others that may be unknown, each as a text and its value."""
    (x, y), size, turn = _place(rng), int(rng.integers(14, 20)), rng.random()
    paper, ink = hue(turn, 0.5, rng.uniform(0.15, 0.3)), hue(rng.random(), 0.25, 1)

    def panel(text):
        frame = cv2.rectangle(landscape(rng), (x - 8, y - 4), (x + 118, y + 28), paper, -1)
        left = x + 6
        for character in text:
            frame = written(frame, character, (left, y + 18), size, ink, anchor="ls")
            left += round(font(size).getlength(character)) + 1
        return frame

    width = round(font(size).getlength("0")) + 1
    top = y + 16 + font(size).getbbox("0", anchor="ls")[1]
    files = {f"font/{digit}.png": panel(str(digit))[top : y + 20, x + 6 : x + 6 + width] for digit in range(10)}
    shots = [Shot(panel(text), value, (text, value) in odd) for text, value in [*plain, *odd]]
    return Case(f"values: {{v: {{digits: font, in: [{x}, {y}, 112, 24]}}}}", files, shots)


def digits_with_a_slash(rng):
    wholes = [int(rng.integers(10**length)) for length in (2, 4, 6)]
    pairs = [sorted(rng.integers(10**length, size=2).tolist()) for length in (1, 2, 3, 4)]
    return _numbers(rng, [(str(n), n) for n in wholes], [(f"{a}/{b}", a) for a, b in pairs])


def digits_with_a_point(rng):
    a, b, c = (int(rng.integers(10**length, 10 ** (length + 1))) for length in (1, 2, 4))
    odd = [f"{b / 10:.1f}", f"{b / 100:.2f}", f"{c / 1000:.3f}", f"-{a}", f"-{b}"]
    return _numbers(rng, [(str(c), c), (f"{c:,}", c)], [(text, float(text)) for text in odd])


_SEGMENTS = "abcdef bc abged abgcd fgbc afgcd afgedc abc abcdefg abfgcd".split()  # noqa: SIM905
_STROKES = {"a": (0, 0, 4, 0), "b": (4, 0, 4, 3), "c": (4, 3, 4, 6), "d": (0, 6, 4, 6), "e": (0, 3, 0, 6)}
_STROKES |= {"f": (0, 0, 0, 3), "g": (0, 3, 4, 3)}


def thin_digits(rng):
    """Digits of one-pixel strokes with a shadow, where a speck of foam can make a 5 a 6."""
    (x, y), ink, sea = _place(rng), hue(rng.uniform(0.3, 0.55), 0.7, 1), hue(rng.uniform(0, 0.15), 0.5, 0.5)

    def shown(number, ground, specks=0):
        frame = np.full((*SIZE[::-1], 3), ground, np.uint8)
        for left, top in rng.integers((x - 4, y - 4), (x + 32, y + 16), (specks, 2)).tolist():
            cv2.ellipse(frame, (left, top), rng.integers((1, 0), (6, 3)).tolist(), 0, 0, 360, (235, 220, 190), -1)
        for shift, colour in ((1, BLACK), (0, ink)):
            for index, digit in enumerate(str(number)):
                for stroke in _SEGMENTS[int(digit)]:
                    ends = np.reshape(_STROKES[stroke], (2, 2)) + np.array([x + 3 + 8 * index, y + 3]) + shift
                    cv2.line(frame, *ends.tolist(), colour)
        return frame

    menu = hue(rng.random(), 0.5, 0.3)
    files = {f"font/{digit}.png": shown(digit, menu)[y + 2 : y + 11, x + 2 : x + 10] for digit in range(10)}
    numbers = rng.integers(100, 1000, 12).tolist()
    shots = [Shot(shown(n, ground), n) for n, ground in zip(numbers, (menu, menu, sea), strict=False)]
    shots += [Shot(shown(n, sea, specks=4), n, may_be_unknown=True) for n in numbers[3:]]
    return Case(f"values: {{v: {{digits: font, in: [{x}, {y}, 28, 13]}}}}", files, shots)


def bobbing(rng):
    still = landscape(rng)
    shots = [Shot(np.roll(still, index % 2, axis=0), 0, may_be_unknown=not index) for index in range(6)]
    return Case("values: {v: {change: [0, 4, 320, 112]}}", {}, shots, 0.005)


def other_town(rng):
    tiles = np.full((5, 16, 16, 3), hue(rng.random(), 0.2, 0.65), np.uint8)
    tiles[:, :2] = tiles[:, :, :2] = 60
    cv2.circle(tiles[1], (8, 8), 6, hue(0.33, 0.7, 0.6), -1)
    cv2.rectangle(tiles[2], (3, 3), (13, 13), hue(0.55, 0.6, 0.8), -1)
    tiles[3, 2:], tiles[4, 1:, 1:] = hue(0.63, 0.6, 0.55), hue(0.05, 0.7, 0.8)

    def town(walls):
        plan = np.where(walls, 3, rng.choice(5, walls.shape, p=[0.86, 0.07, 0.04, 0, 0.03]))
        return tiles[plan].swapaxes(1, 2).reshape(480, 640, 3)

    walls, x, y = rng.random((30, 40)) < 0.1, *rng.integers(20, 200, 2).tolist()
    home, views = town(walls), [(x + 7 * step, y + 3 * step) for step in range(6)]
    towns = [home, home, town(walls), town(walls), town(walls[::-1]), home]
    shots = [
        Shot(cv2.circle(each[y : y + 240, x : x + 320].copy(), (160, 120), 9, (30, 30, 220), -1), right)
        for each, (x, y) in zip(towns, views, strict=True)
        for right in [(x + 160, y + 120) if each is home else None]
    ]
    return Case("position: {map: map.png}", {"map.png": home}, shots, 2)


KINDS = [
    *(look_alike, word_cut_tightly, dimmed_button, highlighted_entry, mark_beside_a_word, shiny_colours),
    *(dark_cave, see_through_text, bar_under_text, washed_out_bar, missing_bar, sky_of_the_bars_colour),
    *(digits_with_a_slash, digits_with_a_point, thin_digits, bobbing, other_town),
]


def verdicts(case, folder, through=None):
    """Yield "right", "wrong" or "unknown" for each shot, with what was read and why."""
    for name, image in case.files.items():
        save(folder / name, image)
    (path := folder / "case.yaml").write_text(f"stage: {{screen: {{{case.screen}}}}}\nsteps: []")
    analyser = FrameAnalyser()
    analyser.use(bot.load(path).stage.screen)
    for index, shot in enumerate(case.shots):
        analyser.see(through(shot.frame, seed=index) if through else shot.frame, index * 1000 / 30)
        [result] = analyser.results.values()
        value = result.point if "x" in analyser.results else result.value
        if value is None:
            yield "right" if shot.right is None or shot.may_be_unknown else "unknown", result
        else:
            is_near = shot.right is not None and np.abs(np.subtract(value, shot.right)).max() <= case.within + 1e-9
            yield "right" if is_near else "wrong", result
