"""The sequence file format.

    bytes ─source─▶ text ─nodes─▶ tree ─values, steps, model─▶ dataclasses ─loader─▶ Sequence

Every node keeps its place and its text as typed. What a value means is decided by the key that it stands under, never
by YAML's own typing, which reads `010` as 8, `1:30` as 90 and `on` as true.
"""
