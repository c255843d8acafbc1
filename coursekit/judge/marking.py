"""Run the master's tests against one notebook, and say only what the student may know."""

import ast
import contextlib
import io
import numbers
import os
import random
import signal
import socket
import sys
import tempfile
import traceback
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from shutil import copyfile
from types import CodeType
from typing import Any

import numpy as np

from coursekit import limits
from coursekit.judge import modules, seeds
from coursekit.judge.job import ENVIRONMENT, JOB, JUDGEMENT, Job, Judgement, Test, Verdict
from coursekit.judge.namespace import Namespace
from coursekit.judge.remote import Stopped
from coursekit.judge.run import StudentRun, Undecidable
from coursekit.sandbox import confine
from coursekit.sandbox.channel import Channel
from coursekit.sandbox.peer import builtin_base
from coursekit.sandbox.wire import CannotCross


def serve(connection: socket.socket) -> None:
    connection.setblocking(True)
    grader = Channel(connection)
    job = JOB.validate_json(grader.receive())
    if job.warm:
        os.sched_setaffinity(0, job.cores)
        confine.limit_memory(2 * limits.PROCESS_MEMORY)
    run, imported = StudentRun(job), set(sys.modules)

    def verdicts() -> dict[str, Verdict]:
        # The tests are run again if they break a limit.
        modules.forget_support(imported)
        with _own_surroundings(job):
            return _verdicts(job, run)

    try:
        run.run_for_outputs()
        judgement = Judgement(run.placing_blame(verdicts), run.outputs)
    except Undecidable as reason:
        judgement = Judgement(held=str(reason))
    finally:
        run.close()
    grader.send(JUDGEMENT.dump_json(judgement))


@contextlib.contextmanager
def _own_surroundings(job: Job) -> Iterator[None]:
    """Tests read the master's support files, never the copies that student code could change."""
    os.environ.update(ENVIRONMENT)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    path = sys.path[:]
    with (
        tempfile.TemporaryDirectory(dir=job.scratch) as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(_Discard()),
        contextlib.redirect_stderr(_Discard()),
        warnings.catch_warnings(action="ignore"),
    ):
        for name, source in job.judge_files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            copyfile(source, name)
        sys.path[:0] = [folder, job.reference_path]
        try:
            yield
        finally:
            sys.path[:] = path


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def _verdicts(job: Job, run: StudentRun) -> dict[str, Verdict]:
    namespace = Namespace(job.plan)
    positions = {cell.test: index for index, cell in enumerate(job.cells)}
    verdicts = {}
    for test in job.plan.tests:
        for statement in test.before:
            namespace.prepare(statement)
        if reason := run.stopped.get(positions[test.name]):
            verdicts[test.name] = _stopped(reason)
            continue
        namespace.attach(run.paused_before(positions[test.name]))
        namespace.visible_lines = set(test.visible_lines)
        verdict = _judge(test, namespace, run)
        if run.met_confinement and verdict.cause in ("failed", "hint", "held"):
            verdict = _held("a library, such as multiprocessing, needs what confinement forbids")
        verdicts[test.name] = verdict
    return verdicts


def _judge(test: Test, namespace: Namespace, run: StudentRun) -> Verdict:
    try:
        with _time_limit(run), seeds.reported_to(namespace.share_seed):
            verdict = _from_final_value(test, _execute(test, namespace))
            if verdict.score and (name := next(filter(namespace.changed_unseen, test.watched), "")):
                verdict = _held("the code changed data that the test expects to find unchanged")
                verdict = replace(verdict, detail=f"an answer changes {name} out of its sight")
    except BaseException as error:
        verdict = _from_error(test, error, namespace, run.job)
    if run.is_to_blame():
        run.faults.append(Stopped("crashed"))
    if stop := next((fault for fault in run.faults if isinstance(fault, Stopped)), None):
        return _stopped(run.stop() or str(stop))
    return _held(str(run.faults[0])) if run.faults else verdict


def _execute(test: Test, namespace: Namespace) -> Any:
    """Run the test, and return the value that Jupyter would show under it."""
    body, shown = _compiled(test.source, f"<{test.name}>")
    exec(body, namespace)
    return shown and eval(shown, namespace)


@cache
def _compiled(source: str, filename: str) -> tuple[CodeType, CodeType | None]:
    """A cell's statements and its final expression. Forks inherit these from the master's run."""
    tree, shown = ast.parse(source), None
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        last_line = source.split("\n")[(last.end_lineno or 0) - 1]
        if not last_line.rstrip().endswith(";"):
            shown = compile(ast.Expression(last.value), filename, "eval")
            tree.body.pop()
    return compile(tree, filename, "exec"), shown


@contextlib.contextmanager
def _time_limit(run: StudentRun) -> Iterator[None]:
    """An answer can make a test's own loop endless."""

    def stop(*_: object) -> None:
        run.faults.append(Stopped("ran out of time"))
        raise run.faults[-1]

    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, run.job.cell_seconds + 1, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _from_final_value(test: Test, value: Any) -> Verdict:
    if value is None:
        return Verdict(test.points, "passed")
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and 0 <= value <= test.points):
        return _held(f"the test ends in a value that is not a score from 0 to {test.points:g}")
    if value == test.points:
        return Verdict(test.points, "passed")
    return Verdict(float(value), "partial", "The test gave partial credit.")


def _from_error(test: Test, error: BaseException, namespace: Namespace, job: Job) -> Verdict:
    """An exception's text may hold hidden inputs, so only a hint's text is passed on."""
    kind = builtin_base(type(error)).__name__
    if isinstance(error, Stopped | CannotCross):
        return Verdict(0, "failed")
    if (places := getattr(error, "student_lines", None)) is not None:
        if kind == "NotImplementedError":
            return Verdict(0, "blank", "Not answered.")
        return Verdict(0, "failed", f"Your code raised {kind}.", _own_line(places, job))

    if (
        isinstance(error, AttributeError | KeyError)
        and namespace.student
        and namespace.student.flattened
    ):
        return _held(
            "the answer is a list, tuple or dict of a derived class, whose methods do not cross"
        )
    # Formatting an argument could call into the student process.
    texts = [text for text in error.args if type(text) is str]
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    lines = [line for code, line in frames if code.co_filename == f"<{test.name}>"]
    detail = f"line {lines[0] if lines else '?'}: {kind}: {' '.join(' '.join(texts).split())[:300]}"
    if any(c.co_name == "<module>" and c.co_filename.startswith(job.scratch) for c, _ in frames):
        return replace(_held("a support module could not be imported"), detail=detail)
    if any(base.__name__ == "Hint" for base in type(error).__mro__):
        return Verdict(0, "hint", " ".join(texts), detail=detail)
    if isinstance(error, NameError) and error.name in namespace.theirs:
        message = f"{error.name} is not defined. Does the cell that defines it run?"
        return Verdict(0, "failed", message, detail=detail)
    if lines and lines[0] in test.visible_lines:
        line = test.source.split("\n")[lines[0] - 1].strip()
        return Verdict(0, "failed", f"A visible test failed with {kind}.", line, detail)
    return Verdict(0, "failed", f"A hidden test failed with {kind}.", detail=detail)


def _own_line(places: list[tuple[int, int]], job: Job) -> str:
    """The text comes from the submitted cell, and only its position from the student process."""
    for cell, line in reversed(places):
        with contextlib.suppress(IndexError):
            return job.cells[cell].source.lstrip("\n").split("\n")[line - 1].strip()[:200]
    return ""


def _stopped(reason: str) -> Verdict:
    return Verdict(0, "stopped", f"Your code {reason}.")


def _held(reason: str) -> Verdict:
    return Verdict(None, "held", f"A person must mark this: {reason}.")
