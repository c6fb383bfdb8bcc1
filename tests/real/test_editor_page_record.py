"""Record, from the editor's page, in real Flare on a real keyboard."""

import yaml

from tests.helpers import waypad
from tests.rigs import flare
from tests.rigs.browser_plugin import eventually, expect


def record(editor, aim, walk):
    editor["#record"].click()
    editor[f"#recording [value={aim}]"].check()
    editor["#record-start"].click()
    expect(editor["#record-status"]).to_contain_text("scene 1" if aim == "extend" else "Recording 'the keyboard'")
    walk()
    editor["#stop"].click()
    editor["#report"].wait_for(timeout=300_000)
    editor.await_plan()
    return editor["#report"].inner_text()


def test_one_walk_gives_a_map_and_a_route_and_further_walks_add_to_both(edit, tmp_path):
    with flare.in_town(tmp_path / "home") as screen:

        def walking(*stretches):
            return lambda: [flare.press(screen, *keys.split(), seconds=seconds) for keys, seconds in stretches]

        editor = edit(None, "--sensor", "screen:Flare", "--pad", flare.DEVICE)
        said = record(editor, "maps", walking(("", 0.8), ("w a", 0.75), ("a", 0.47), ("", 0.6), ("s a", 1), ("", 0.6)))
        assert "waypoint" in said and "on route-1.yaml" in said, said
        eventually(lambda: (editor.state("backdrop") or {}).get("isMap"))
        first = yaml.safe_load(editor.path.read_text())
        assert (first["stage"], list(tmp_path.glob("route-walk*"))) == ("route-1.yaml", [])

        said = record(editor, "waypoints", walking(("", 0.5), ("w d", 0.6), ("", 0.5), ("Return", 0.1), ("", 0.3)))
        steps = yaml.safe_load(editor.path.read_text())["steps"]
        points = [step["point"] for step in editor.state("plan")["steps"] if step["point"]]
        assert steps[: len(first["steps"])] == first["steps"] and "cross" in str(steps[-1]), said
        assert points[-1][0] > points[-2][0] + 40, (said, editor.text)

        before = (tmp_path / "route-1.png").read_bytes()
        said = record(editor, "extend", walking(("s a", 1.2), ("s", 0.6)))
        assert "Saved route-1.yaml and its map" in said and (tmp_path / "route-1.png").read_bytes() != before, said
    assert waypad("check", editor.path).status == 0
