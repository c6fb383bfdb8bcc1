"""The editor's page and what is on disk, in real Chromium: outside changes, and who may save."""

from tests.helpers import write
from tests.rigs.browser_plugin import ROUTE, expect


def test_escape_cancels_a_drag_and_an_outside_change_ends_one(edit):
    editor = edit(ROUTE)
    outside = ROUTE.replace("steps:\n", "steps:\n  - [2, 2]\n")
    for interrupt, left in (
        (lambda: editor.press("Escape"), ROUTE),
        (lambda: write(editor.path.parent, outside), outside),
    ):
        editor.page.mouse.move(*editor.pixel((12, 8)))
        editor.page.mouse.down()
        if left == ROUTE:
            editor.page.mouse.move(*editor.pixel((14, 9)))
            expect(editor["#saved"]).to_have_text("Unsaved changes")
        interrupt()
        expect(editor["#text"]).to_have_value(left)
        editor.page.mouse.move(*editor.pixel((15, 3)))
        editor.page.mouse.up()
        editor.settle()
        assert editor.text == left
    editor.press("Delete")  # the line that was selected is now another step's
    assert editor.text == outside


def test_the_text_outlives_its_file(edit):
    editor = edit(ROUTE)
    editor.path.unlink()
    expect(editor["#saved"]).to_have_text("Deleted or moved on disk")
    editor.save()
    assert editor.path.read_text() == ROUTE


def test_an_outside_change_is_not_lost(edit):
    editor = edit(ROUTE)
    first, second = ROUTE + "  - [1, 11]\n", ROUTE + "  - tap: circle    # theirs\n"
    write(editor.path.parent, first)
    expect(editor["#text"]).to_have_value(first)
    editor.settle()

    editor.click((15, 3))
    mine = editor.text
    write(editor.path.parent, second)
    editor["#outside-keep"].click()
    editor["#save"].click()
    editor["#conflict button:text('Cancel')"].click()
    editor.settle()
    assert (editor.text, editor.path.read_text()) == (mine, second)

    editor["#save"].click()
    editor["#conflict [value=load]"].click()
    expect(editor["#text"]).to_have_value(second)
    editor.press("Control+z")
    assert editor.text == mine

    write(editor.path.parent, first)
    editor["#save"].click()
    editor["#conflict [value=overwrite]"].click()
    expect(editor["#saved"]).to_have_text("Saved")
    assert editor.path.read_text() == mine


def test_a_changed_stage_file_is_planned_again(edit, tmp_path):
    write(tmp_path, "unit: 100ms\n", "field.yaml")
    editor = edit("stage: field.yaml\nsteps: [[10, 0]]\n")
    expect(editor["#clock"]).to_contain_text("/ 1.000 s")
    write(tmp_path, "unit: 250ms    # slower\n", "field.yaml")
    expect(editor["#clock"]).to_contain_text("/ 2.500 s")


def test_a_request_without_the_token_is_refused(edit):
    editor = edit(ROUTE)
    assert editor.page.evaluate("fetch('api/file').then(answer => answer.status)") == 200
    saving = """async () => {
        const {revision} = await (await fetch("api/file")).json();
        const headers = {"Content-Type": "application/json"};
        return (await fetch("/api/save", {method: "POST", headers, body: JSON.stringify({text: "", revision})})).status;
    }"""
    assert editor.page.evaluate(saving) == 403
    for path in "", "api/file", "not-the-token/api/file":
        answer = editor.page.goto(editor.address.rsplit("/", 2)[0] + "/" + path)
        assert answer.status == 403
        assert "the well" not in answer.text()
    assert editor.path.read_text() == ROUTE
