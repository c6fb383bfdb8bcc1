"""The visual editor's server makes every plan and every edit of the text, which the page in `static/` holds.

`server` puts the `routes` behind `access`, and those offer `calls`.

| Job | Modules |
| --- | --- |
| Reading the opened file, as a sequence or a stage file | `opened` |
| A plan as the page draws it | `planview`, with `stepview`, `structure` and `lanes`; `packing` sends it |
| Gestures as changes to the text | `edits`, with `points`, `new_steps`, `retiming`, `durations` and `touching` |
| Changes to a stage, which may be in a file | `stage_calls`; `stages` tries them out, and `file_changes` saves them |
| What those changes are | `walls`, `places`, `screen_edits`, `options`, `map_marks` and `renaming` |
| A box on the game as a value | `marks`, `marking`, `proving` and `value_tables` |
| The game | `game`, which asks the `viewer`; `screens` |
| Jobs, which have the game to themselves | `jobs`; `playing`; `recording`, with `recorded` |
| The pictures behind the grid | `backdrop` |
"""
