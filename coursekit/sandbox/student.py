"""The student process: runs cells, and lends what they define to the judge.

Student code can rewrite all of this. The judge relies on none of it for its safety.
"""

import collections.abc
import contextlib
import importlib
import numbers
import operator
import os
import pickle
import random
import socket
import sys
import threading
import traceback
from fractions import Fraction
from typing import Any

import numpy as np
import threadpoolctl

from coursekit.sandbox import wire
from coursekit.sandbox.channel import Channel
from coursekit.sandbox.peer import CALL, Peer, exception_class
from coursekit.sandbox.shell import Shell

# Libraries import, parse and cache more when they are first used.
_FIRST_USES = {
    "builtins": "[x for x in range(2)]",
    "matplotlib.pyplot": """import matplotlib.pyplot as p
_, (a, b) = p.subplots(1, 2, layout="constrained")
a.loglog([1e-3, 1, 1e3], "o--", label="a $x^2$"); a.legend(); a.set(xlabel="x", title="t")
b.scatter([0, 1], [0, 1]); b.bar([0], [1]); b.axhline(0); b.imshow([[0, 1]])""",
    "sklearn": "import sklearn.linear_model as m; m.LogisticRegression().fit([[0], [1]], [0, 1])",
    "cvxpy": "import cvxpy as c; c.Problem(c.Minimize(c.abs(c.Variable()))).solve('CLARABEL')",
}


def warm_up(modules: list[str]) -> None:
    """Pay once, before any fork, for the imports and first uses that every notebook would."""
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    # Where nothing confines, a notebook should still fail as it would in grading.
    sys.modules["helpers"] = None  # type: ignore[assignment]
    # scikit-learn lists its libraries through this, which has a way that does not read /proc.
    threadpoolctl._HAS_PROCFS = False
    shell = Shell.create()
    shell.capture()
    for module in modules:
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    for module, first_use in _FIRST_USES.items():
        if module in sys.modules:
            shell.run(0, first_use, 600)
    shell.reset(new_session=False)
    shell.outputs.take()


def serve(connection: socket.socket, folder: str) -> None:
    os.chdir(folder)
    os.environ.update(HOME=folder, TMPDIR=folder, NBGRADER_EXECUTION="autograde")
    sys.path.insert(0, folder)
    # Unseeded answers get the same mark every time.
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    student = _Student(Channel(connection))
    while True:
        try:
            message = student.receive()
        except ConnectionError:
            return
        student.answer(message[:1], message[1:])


class _Student(Peer):
    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self.shell = Shell.instance()
        self._borrowed: dict[int, Any] = {}
        self._references: dict[int, Any] = {}
        self._as_received: dict[int, bytes] = {}
        self._pid = os.getpid()
        # As number 0, so that the judge can apply any function to an object that stays here.
        self.lend(operator.call)

    def perform(self, request: str, *arguments: Any) -> Any:
        return getattr(self, f"do_{request}")(*arguments)

    def function(self, number: int) -> Any:
        return self.lent[number]

    def before_reply(self, kind: bytes) -> None:
        # A copy that student code forked must not answer as well.
        if os.getpid() != self._pid:
            os._exit(0)
        if kind == CALL:
            printed = [text for stream, text in self.shell.outputs.take() if stream == "stdout"]
            if printed:
                self.ask("print", "".join(printed))

    def do_run(self, index: int, source: str, seconds: float, only_defines: bool) -> Any:
        interrupted = self.shell.run(index, source, seconds, only_defines)
        return self.shell.outputs.take(), interrupted, _is_library_confined(self.shell.failure)

    def do_snapshot(self) -> bool:
        """Leave a paused copy of this process on a new connection, if a copy would work."""
        connection, state = self.channel.accept_socket(), random.getstate()
        if threading.active_count() > 1:
            connection.close()
            return False
        if os.fork():
            connection.close()
            return True
        self.channel.socket.close()
        self.channel, self._pid = Channel(connection), os.getpid()
        random.setstate(state)
        return True

    def do_close_figures(self) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")

    def do_get(self, name: str) -> list[Any]:
        return [self.shell.user_ns[name]] if name in self.shell.user_ns else []

    def do_set(self, name: str, value: Any) -> None:
        self.shell.user_ns[name] = value

    def do_seed(self, module: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        sys.modules[module].seed(*args, **kwargs)

    def do_delete(self, name: str) -> bool:
        return self.shell.user_ns.pop(name, self) is not self

    def do_changed(self, copy: Any) -> bool:
        return pickle.dumps(copy) != self._as_received[id(copy)]

    def do_plain(self, value: Any) -> tuple[str, Any]:
        """The plain data that an object amounts to, or why there is none."""
        with contextlib.suppress(Exception):
            if isinstance(value, numbers.Rational):
                return "plain", Fraction(int(value.numerator), int(value.denominator))
            if hasattr(value, "__array__") and (array := np.asarray(value)).dtype != object:
                return "plain", array
            if isinstance(value, collections.abc.Mapping):
                return "plain", dict(value)
            if isinstance(value, collections.abc.Set):
                return "plain", set(value)
            if isinstance(value, collections.abc.Sequence):
                items = list(value)
                return "plain" if value == items else "unlike a list", items
            if hasattr(value, "__float__"):
                return "plain", float(value)
        with contextlib.suppress(Exception):
            if type(value).__eq__ is object.__eq__ or (value == object()) is True:
                return "no value", None
        return "opaque", None

    def refer(self, value: Any) -> Any:
        if id(value) in self._references:
            return self._references[id(value)]
        if isinstance(value, type) and issubclass(value, BaseException):
            parent = next((b for b in value.__bases__ if issubclass(b, BaseException)), None)
            return "exception", self.lend(value), value.__module__, value.__name__, parent
        return "function" if callable(value) else "object", self.lend(value)

    def resolve(self, reference: Any) -> Any:
        kind, number, *details = reference
        if kind == "yours":
            return self.lent[number]
        if number not in self._borrowed:
            value = self._borrowed[number] = self._stand_in(kind, number, *details)
            self._references[id(value)] = "yours", number
        return self._borrowed[number]

    def _stand_in(self, kind: str, number: int, detail: Any) -> Any:
        def callback(*args: Any, **kwargs: Any) -> Any:
            return self.call(number, args, kwargs)

        if kind == "module":
            return importlib.import_module(detail)
        if kind == "callback":
            return callback
        # Safe in this direction only: the judge is trusted.
        copy = pickle.loads(detail)
        self._as_received[id(copy)] = pickle.dumps(copy)
        return copy

    def describe(self, error: BaseException) -> Any:
        if isinstance(error, wire.CannotCross | wire.Malformed) or _is_library_confined(error):
            return None
        try:
            text = str(error)[:10_000]
        except Exception:
            text = ""
        return type(error), text, self.shell.lines_of(error), getattr(error, "judges_own", None)

    def rebuild(self, description: Any) -> BaseException:
        name, text, number = description
        kind = exception_class("builtins", name) or Exception
        error = kind.__new__(kind)
        error.args = (text,)
        error.judges_own = number  # type: ignore[attr-defined]
        return error


def _is_library_confined(error: BaseException | None) -> bool:
    """Whether a library was refused something of the system's, through no fault of the student."""
    if not isinstance(error, PermissionError):
        return False
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    # Process pools keep their locks in /dev/shm, and their error names no file.
    is_pool = any("multiprocessing" in file for file in files)
    of_system = str(error.filename).startswith(("/proc/", "/sys/", "/dev/", "/etc/"))
    return is_pool or (of_system and "-packages" in files[-1] and "IPython" not in files[-1])
