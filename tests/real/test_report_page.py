"""The report is opened as a file in real Chromium."""

import re

import pytest

from tests.helpers import write
from tests.night.nights import GRIND, LongField, run
from tests.night.pictured import PicturedGame

NASTY = "</title></pre><img src=x onerror=alert(1)><script>alert(1)</script>"
FADING = "steps:\n  - try:\n      - {until: frames > 9000, timeout: 2s}\n  - wait: 1s\n"


@pytest.fixture
def opened(browser):
    context = browser.new_context(offline=True, viewport={"width": 420, "height": 800})

    def open_(journal, scheme="light"):
        page, asked = context.new_page(), []
        page.emulate_media(color_scheme=scheme)
        page.on("request", lambda request: asked.append(request.url))
        page.goto(address := (journal / "report.html").as_uri())
        assert [url for url in asked if not url.startswith("data:")] == [address]
        return page

    yield open_
    context.close()


def test_it_shows_the_night_in_light_and_dark(tmp_path, opened):
    run(game := LongField(1), GRIND, "--journal", tmp_path / "night", "--set", "goal=40")
    looks = []
    for scheme in ("light", "dark"):
        page = opened(tmp_path / "night", scheme)
        looks.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert looks == ["rgb(255, 255, 255)", "rgb(17, 24, 39)"]
    verdict = page.locator(".verdict").inner_text()
    assert verdict.startswith("The run is done. It caught ") and f" {game.deaths} at grind.yaml:" in verdict
    assert page.locator("tr", has_text="wins").first.locator("td").nth(2).inner_text() == str(game.wins)
    assert page.locator("tr", has_text="unless: hp == 0").locator("td").nth(1).inner_text() == str(game.deaths)
    assert page.locator("path.walked").bounding_box()["width"] > 100
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_one_click_opens_a_failure_with_its_step_its_frames_in_order_and_their_values(tmp_path, opened):
    read = (game := PicturedGame()).sensor.read
    game.sensor.read = lambda: read() | {"frames": game.clock.elapsed // 100}
    run(game, write(tmp_path, FADING), "--journal", tmp_path / "night")
    failure = opened(tmp_path / "night").locator(".failure")
    assert not failure.locator("img").first.is_visible()
    failure.locator("summary").click()
    assert "until: frames > 9000" in failure.locator("pre").inner_text()
    captions = failure.locator("figure:visible figcaption").all_inner_texts()
    times, counts = zip(
        *(map(float, re.findall(r"([\d.]+) s before[^€]*frames (\d+)", each)[0]) for each in captions), strict=True
    )
    assert len(times) >= 6 and list(times) == sorted(set(times), reverse=True) and times[-1] <= 0.1
    assert list(counts) == sorted(set(counts))
    assert "choose the folder night, and then Failure 1." in failure.inner_text()


def test_text_from_the_sequence_stays_text(tmp_path, opened):
    text = f"""
        name: "{NASTY}"
        stage: {{unit: 1s, places: {{"{NASTY}": [1, 1]}}}}
        vars: {{word: "{NASTY}"}}
        steps: [{{to: [1, 1], label: "{NASTY}"}}, say: $word, try: [fail: $word], fail: $word]
    """
    assert run(PicturedGame(), write(tmp_path, text), "--journal", tmp_path / "night").status == 1
    page = opened(tmp_path / "night")
    assert (page.locator("h1").inner_text(), page.title()) == (NASTY, f"{NASTY} – Waypad")
    assert page.locator("script, img[onerror]").count() == 0
    assert page.evaluate("document.images.length > 0 && [...document.images].every(image => image.naturalWidth)")
