"""The morning after: past runs with their endings, and each one's report."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from bot.app.library import FileCache, Library
from bot.app.sequences import PAGE
from bot.app.wording import in_plain_words
from bot.editor.calls import Call
from bot.editor.stepview import Json
from bot.errors import WaypadError
from bot.night.folder import is_being_written
from bot.night.format import REPORT, SUMMARY, read_summary
from bot.night.page import ending_of, write_report
from bot.player.report import Ending

_CUT_OFF = "The run was cut off, as by a power cut, so its last second may be missing."
_MOST_COUNTERS, _LONGEST_REASON = 12, 300


class _Listing(BaseModel):
    sequence: str | None = Field(None, max_length=2000)
    count: int = Field(PAGE, ge=1)


def _row_of(summary_file: Path) -> Json:
    try:
        summary = read_summary(summary_file.parent)
    except WaypadError as error:
        return {"title": summary_file.parent.parent.name, "ending": "damaged", "verdict": str(error)}
    start, end, label, ending = summary.start, summary.end, summary.label, ending_of(summary)
    failure = end.text if end and ending is Ending.FAILED else ""
    changed = [item for item in summary.variables.items() if item[1] != summary.first_variables.get(item[0])]
    return {
        "title": start.title,
        "game": start.game,
        "began": start.began,
        "played_ms": summary.played_ms,
        "ending": ending or "cut off",
        "verdict": end.verdict or ending.sentence if end and ending else _CUT_OFF,
        "last_words": end and end.last_words,
        "reason": in_plain_words(failure.partition("\n")[0])[:_LONGEST_REASON],
        "is_clean": bool(end and end.is_clean),
        "counters": changed[:_MOST_COUNTERS],
        "carry_on": label.name if label and not (end and end.is_complete) else None,
    }


class History:
    def __init__(self, library: Library) -> None:
        self._library, self._rows = library, FileCache(_row_of)

    def routes(self) -> list[BaseRoute]:
        return [Call("POST", "history", _Listing, self._listing).route(), Route("/report", self._report)]

    def row(self, id_: str) -> Json:
        folder = self._library.journals / id_
        row = self._rows[folder / SUMMARY] | {"id": id_, "sequence": id_.rpartition("/")[0]}
        if row["ending"] == "cut off" and is_being_written(folder):
            row |= {"ending": "running", "verdict": "It is still going.", "carry_on": None}
        return row

    def _listing(self, body: _Listing) -> Json:
        ids = self._library.journal_ids(body.sequence)
        return {"rows": list(map(self.row, ids[: body.count])), "total": len(ids)}

    def _report(self, request: Request) -> Response:
        """Serve a journal's report. A run that has not ended has its report written afresh."""
        try:
            folder = self._library.journal(request.query_params.get("id", ""))
            is_written = read_summary(folder).end and (folder / REPORT).is_file()
            return FileResponse(folder / REPORT if is_written else write_report(folder), media_type="text/html")
        except WaypadError as error:
            return PlainTextResponse(f"There is no report, since {error}", 404)
