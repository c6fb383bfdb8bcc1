"""Steps to holds. The planner does no I/O and knows no wall clock.

    steps ─performer─▶ spans ─timeline─▶ holds ─plan─▶ the part that was asked for

A *performer* walks through steps and asks for *spans*: "this pushed, for this long". The *timeline* spends them. It
owns game time and the character's position, lays `during` presses over a walk, and gives out holds. A *plan* joins the
two and applies --from, --until and --max-time. All three are generators, so an endless sequence takes constant memory.

Game time is counted in *units*: whole frames when the stage has a rate, else milliseconds. Only `Timebase` knows which.
"""
