"""Keeps one run of the tests from inheriting another's support modules, with their state."""

import contextlib
import importlib
import os
import sys

from coursekit.judge import seeds


def forget_support(old: set[str]) -> bool:
    """Drop the support modules that are not among the `old` ones, and say if there were any.

    They are known by their files, which went with the folder of the run that imported them.
    """
    files = {
        name: getattr(sys.modules[name], "__dict__", {}).get("__file__")
        for name in sys.modules.keys() - old
    }
    gone = {name.split(".")[0] for name, file in files.items() if file and not os.path.exists(file)}
    for name in files:
        if name.split(".")[0] in gone:
            del sys.modules[name]
    if gone:
        importlib.invalidate_caches()
    return bool(gone)


def imported_since(old: set[str]) -> list[str]:
    # Deeper modules come with their packages.
    return [name for name in sys.modules.copy() if name not in old and name.count(".") < 2]


def preload(names: list[str], course: str) -> None:
    sys.path.insert(0, course)
    for name in names:
        with contextlib.suppress(Exception), seeds.reported_to(lambda *_: None):
            importlib.import_module(name)
    sys.path.remove(course)
