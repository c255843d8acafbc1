"""The student's run: every cell as in the handout, leaving paused copies for the tests.

Its outputs are collected before any hidden test starts. That order, and not any trust in the
student process, is why nothing derived from a hidden input can reach the feedback.
"""

import contextlib
import time
from collections.abc import Callable
from typing import Any, TypeVar

from coursekit import limits
from coursekit.judge.job import Job, StudentCell
from coursekit.judge.remote import Remote, Stopped
from coursekit.sandbox.channel import Channel
from coursekit.sandbox.inspector import TOO_MUCH_MEMORY
from coursekit.sandbox.launch import Sandbox

_GRACE_SECONDS = 2
_START_SECONDS = 300

_Result = TypeVar("_Result")


class Undecidable(Exception):
    """The notebook cannot be graded with confidence; the message says why."""


class _LimitBroken(Exception):
    """The inspector notices a moment late, so the cell or test to blame is not yet known."""


class StudentRun:
    def __init__(self, job: Job) -> None:
        self.job = job
        # Once a limit has been broken, each cell and test is followed by an inspection.
        self._careful = False
        self._leaves_copies = job.warm
        self.outputs: dict[int, list[tuple[str, str]]] = {}
        # Why a cell never finished. Such cells are left out when the run is repeated.
        self.stopped: dict[int, str] = {}
        self.faults: list[BaseException] = []
        self.met_confinement = False
        self._seconds = job.cell_seconds * limits.NOTEBOOK_TIME_IN_CELLS + _START_SECONDS
        self._deadline = time.monotonic() + self._seconds
        self._sandbox: Sandbox | None = None
        self._remotes: list[Remote] = []
        self._stretches = _stretches(job.cells)
        # By the first cell of a stretch: its copy, and the cell that the copy stands before.
        self._paused: dict[int, tuple[Remote, int]] = {}
        self._files: dict[int, set[tuple[str, int, int]]] = {}
        self._output_left = limits.NOTEBOOK_OUTPUT

    def run_for_outputs(self) -> None:
        self.placing_blame(lambda: self._run_until(len(self.job.cells), keep_outputs=True))

    def paused_before(self, index: int) -> Remote:
        """The student's state before a test, for the judge to run that test on."""
        start = self._stretches[index]
        if self._sandbox is None and self._leaves_copies:
            self._run_until(len(self.job.cells))
        # The copies share one folder, in which a later cell may have changed a file.
        if self._sandbox and not self._files.pop(start, set()) <= self._sandbox.files():
            self._paused.pop(start, None)
        student, position = self._paused.get(start) or (self._run_until(start), start)
        try:
            if position > start:
                self._end_last_test(student)
            for skipped in range(position, index):
                self._run_cell(student, skipped)
        except Stopped:
            student = self._run_until(index)
        self._paused[start] = student, index + 1
        self.give_time(self.job.cell_seconds)
        return student

    def give_time(self, seconds: float) -> None:
        if time.monotonic() > self._deadline:
            raise Undecidable(f"The notebook ran for more than {self._seconds:.0f} seconds.")
        self.faults.clear()
        for remote in self._remotes:
            remote.channel.deadline = time.monotonic() + seconds

    def placing_blame(self, phase: Callable[[], _Result]) -> _Result:
        """Run a phase of the judging, and run it again with care if it breaks a limit."""
        with contextlib.suppress(_LimitBroken):
            result = phase()
            if self._careful or self._passes_inspection():
                return result
        self.close()
        self._careful = True
        return phase()

    def is_to_blame(self) -> bool:
        """Whether the cell or test that has just ended broke a limit."""
        return self._careful and not self._passes_inspection()

    def _passes_inspection(self) -> bool:
        try:
            return self._sandbox is None or self._sandbox.passes_inspection()
        except TimeoutError:
            raise Undecidable("The grader could not check the notebook's limits.") from None

    def stop(self) -> str:
        """As `close`, where a broken limit is about to cost a cell or a test."""
        if (excess := self.close()) and not self._careful:
            raise _LimitBroken
        return excess

    def close(self) -> str:
        """End the student's processes, and return the limit that they broke, if any."""
        excess = self._sandbox.close() if self._sandbox else ""
        # Copies keep memory that the student's code has let go, which must not be blamed on it.
        self._leaves_copies &= excess != TOO_MUCH_MEMORY
        for remote in self._remotes:
            remote.closed = True
            remote.channel.socket.close()
        self._sandbox, self._remotes, self._paused, self._files = None, [], {}, {}
        return excess

    def _run_until(self, end: int, keep_outputs: bool = False) -> Remote:
        """Run the cells in a new process, starting again without any cell that kills it."""
        while True:
            student = self._start()
            for index in range(end):
                try:
                    self._pause_copy(student, index)
                    outputs = self._run_cell(student, index)
                except Stopped as stop:
                    reason = self.stop() or str(stop)
                    if index in self.stopped:
                        raise Undecidable("The notebook keeps stopping its own process.") from stop
                    self.stopped[index] = reason
                    if keep_outputs:
                        self.outputs[index] = [("error", f"This cell {reason}.")]
                    break
                if keep_outputs and index not in self.outputs:
                    self.outputs[index] = self._within_budget(outputs)
            else:
                return student

    def _start(self) -> Remote:
        self.stop()
        job = self.job
        self._sandbox = Sandbox(job.scratch, job.warm, job.student_files, self._seconds)
        student = self._connect(Channel(self._sandbox.connection))
        self.give_time(_START_SECONDS)
        try:
            student.ask("get", "")
        except Stopped as stop:
            raise Undecidable("The grader could not start a process for the notebook.") from stop
        return student

    def _connect(self, channel: Channel) -> Remote:
        self._remotes.append(Remote(channel, self.faults))
        return self._remotes[-1]

    def _pause_copy(self, student: Remote, index: int) -> None:
        starts_stretch = self._stretches.get(index) == index
        if not (starts_stretch and self._leaves_copies and len(self._paused) < limits.SNAPSHOTS):
            return
        self.give_time(self.job.cell_seconds)
        try:
            student.request("snapshot")
            copy = self._connect(Channel(student.channel.offer_socket()))
            copy.channel.deadline = student.channel.deadline
            if student.reply() is True and copy.reply() is True:
                self._paused[index] = copy, index
                self._files[index] = self._sandbox.files() if self._sandbox else set()
        except Exception:
            # Without a copy, the test is served by running the cells again.
            pass

    def _end_last_test(self, student: Remote) -> None:
        """Jupyter closes the open figures after each cell."""
        self.give_time(self.job.cell_seconds)
        try:
            student.ask("close_figures")
        except BaseException as error:
            raise Stopped("crashed") from error

    def _run_cell(self, student: Remote, index: int) -> list[tuple[str, str]]:
        cell = self.job.cells[index]
        if index in self.stopped or not cell.source.strip():
            return []
        self.give_time(self.job.cell_seconds + _GRACE_SECONDS)
        try:
            outputs, interrupted, blocked = student.ask(
                "run", index, cell.source, self.job.cell_seconds, cell.only_defines
            )
            checked = [(_text(kind), _text(content)) for kind, content in outputs]
        except Stopped:
            raise
        except BaseException as error:
            raise Stopped("crashed") from error
        if self.is_to_blame():
            raise Stopped("crashed")
        if interrupted is True and cell.test:
            self.stopped[index] = "ran out of time"
        self.met_confinement |= blocked is True
        return checked

    def _within_budget(self, outputs: list[tuple[str, str]]) -> list[tuple[str, str]]:
        kept: list[tuple[str, str]] = []
        for kind, content in outputs[: limits.CELL_OUTPUTS + 1]:
            content = content if kind.startswith("image/") else content[: limits.CELL_TEXT + 100]
            if len(content) > self._output_left:
                return [*kept, ("stdout", "[the notebook's outputs are too large to show in full]")]
            self._output_left -= len(content)
            kept.append((kind[:20], content))
        return kept


def _stretches(cells: list[StudentCell]) -> dict[int, int]:
    """For each test, the first test from which only tests and definitions lead to it.

    One paused copy serves a whole stretch, since a fork costs more than a definition does.
    """
    starts: dict[int, int] = {}
    start = None
    for index, cell in enumerate(cells):
        if cell.test:
            start = starts[index] = index if start is None else start
        elif not cell.only_defines:
            start = None
    return starts


def _text(value: Any) -> str:
    return str.encode(value, errors="replace").decode()
