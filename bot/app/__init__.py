"""The app is a front end to the one run, for people who use no terminal and write no YAML. Its page is in `static/`.

It runs on the editor's server, behind the same guards, and its page uses the editor's parts.

| Job | Modules |
| --- | --- |
| Starting it only once, and its routes | `serving`, `routes` |
| The person's sequences, packages and journals | `library`; `sequences` and `history` show them |
| Adding a game | `games`, with `devices` and `trials`; `games_file` writes games.yaml |
| A run | `running` steers `night`, which is a process of its own; `focus` brings the game forward |
| Making a recipe by pointing | `drafts` |
| Edit | `editors` |
"""
