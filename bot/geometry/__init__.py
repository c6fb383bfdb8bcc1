"""Pure functions on points and times. Nothing here knows about files, pads or clocks."""

Point = tuple[float, float]
"""A place on the stage, in cells."""


def show_point(point: Point) -> str:
    x, y = (f"{round(value, 3) + 0.0:.10g}" for value in point)
    return f"({x}, {y})"
