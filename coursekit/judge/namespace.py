"""The globals of the tests: the judge's own names first, and the student's for the rest."""

import builtins
import contextlib
import sys
from typing import Any

from coursekit.judge import seeds
from coursekit.judge.job import Plan, Statement
from coursekit.judge.remote import Handle, Remote
from coursekit.sandbox import wire


class Namespace(dict[str, Any]):
    def __init__(self, plan: Plan) -> None:
        super().__init__(__name__="__main__", __builtins__=_Fallback(self))
        self.student: Remote | None = None
        self.theirs: set[str] = set()
        self.visible_lines: set[int] = set()
        self._shared = set(plan.shared_names)
        self._watched = {name for test in plan.tests for name in test.watched}
        self._as_set_up: dict[str, bytes | None] = {}
        self._from_visible_tests: set[str] = set()
        self._left_to_student: set[str] = set()

    def prepare(self, statement: Statement) -> None:
        """Run the master's own code. What fails without the answers is the student's to define."""
        self.student = None
        if not statement.source:
            self._left_to_student.update(statement.names)
        elif self._runs_as_for_student(statement):
            self.theirs.difference_update(name for name in statement.names if name in self)
            for name in self._watched.intersection(statement.names):
                self._as_set_up[name] = _as_plain_data(self.get(name))
            return
        self.theirs.update(statement.names)
        for name in statement.names:
            self.pop(name, None)

    def _runs_as_for_student(self, statement: Statement) -> bool:
        before, seeded = seeds.states(), set()

        def note(module: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            if all(value is None for value in [*args, *kwargs.values()]):
                seeded.discard(module)
            elif seeds.states()[module] == before[module]:
                seeded.add(module)

        try:
            with seeds.reported_to(note):
                exec(statement.source, self)
        except Exception:
            return False
        # The student may have drawn too since an earlier seed, and got other numbers.
        drawn = {module for module, state in seeds.states().items() if state != before[module]}
        return statement.repeatable or drawn <= seeded

    def attach(self, student: Remote) -> None:
        """The student's run made its own objects in the visible tests, and those are up to date."""
        self.student, student.flattened = student, False
        for name in self._from_visible_tests | self.theirs:
            if isinstance(value := self.get(name), Handle) and value._remote is not student:
                self.pop(name)

    def changed_unseen(self, name: str) -> bool:
        """Whether student code changed its own copy of something that a test read here."""
        if self.student is None or name not in self:
            return False
        if self.student.has_copy_of(self[name]):
            return self.student.ask("changed", self[name]) is not False
        if (original := self._as_set_up.get(name)) is None:
            return False
        ours = [original, _as_plain_data(self[name])]
        return any(_as_plain_data(theirs) not in ours for theirs in self.student.ask("get", name))

    def share_seed(self, module: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """A test that seeds a global generator means the answer's too."""
        if self.student:
            self.student.ask("seed", module, args, kwargs)

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        if self.student is None:
            return
        visible = sys._getframe(1).f_lineno in self.visible_lines
        if visible:
            self._from_visible_tests.add(name)
        # An answer may read a global that a test sets, but must not find expected values there.
        is_theirs = name in self.theirs and name in self._left_to_student
        if visible or is_theirs or name in self._shared or hasattr(builtins, name):
            known = len(self.student.faults)
            with contextlib.suppress(wire.CannotCross):
                self.student.ask("set", name, value)
                if name in self._as_set_up:
                    self._as_set_up[name] = _as_plain_data(value)
            del self.student.faults[known:]
        else:
            # From here on, the student's value of this name has nothing to do with the test's.
            self._as_set_up.pop(name, None)

    def __delitem__(self, name: str) -> None:
        was_ours = self.pop(name, self) is not self
        if not ((self.student and self.student.ask("delete", name) is True) or was_ours):
            raise KeyError(name)


def _as_plain_data(value: Any) -> bytes | None:
    def refuse(_: Any) -> None:
        raise wire.CannotCross

    try:
        return wire.dumps(value, refuse)
    except wire.CannotCross:
        return None


class _Fallback(dict[str, Any]):
    """Python looks among the builtins last, from any scope, so the student's names go here."""

    def __init__(self, namespace: Namespace) -> None:
        super().__init__(vars(builtins), display=print)
        self._namespace = namespace

    def __getitem__(self, name: str) -> Any:
        student = self._namespace.student
        if name in self and name not in self._namespace.theirs:
            return super().__getitem__(name)
        if student is not None:
            for value in student.ask("get", name):
                return value
        return super().__getitem__(name)
