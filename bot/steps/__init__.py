"""The kinds of step. Each is one class with its keys, its checks, its words and its meaning.

A new kind needs only a file here, with a subclass of `Step` under `@step_kind("word")`. `Step` in sequence/steps.py
lists what a kind may override, and `Task` in planner/task.py what it may ask for. `sync.py` is the shortest to copy.
"""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
