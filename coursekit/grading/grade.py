"""`course grade`: grade what is new or changed, on every core, and say what happened."""

import os
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from itertools import count, islice

from nbgrader.api import Gradebook

from coursekit.assignment import Assignment
from coursekit.errors import CourseError
from coursekit.grading.autograded import autograded_digest
from coursekit.grading.engine import CAN_FORK, Engine, require_confinement
from coursekit.grading.intake import submission_digest
from coursekit.grading.submission import grade_submission
from coursekit.project import cores, digest, helpers_folder, text_digest
from coursekit.records.standings import Standing, Status, standings, tally
from coursekit.records.store import Result, open_gradebook, stored_results
from coursekit.records.structure import record_structure
from coursekit.records.writer import Writer
from coursekit.term.deadlines import Term
from coursekit.terminal import progress, say, say_sections

# Raise this when a fix to the grader can change a mark, so that the next run grades everyone again.
_REVISION = 3


def grade(
    assignment: Assignment, *, jobs: int | None, student: str | None, force: bool, confined: bool
) -> None:
    course, name = assignment.course, assignment.name
    if confined:
        require_confinement()
    Term(course)  # A mistake in term.toml should not wait until the end to be reported.
    with course.exclusive(), open_gradebook(course) as gradebook:
        chosen = _chosen(assignment, student)
        blank = Result("", assignment.marking_fingerprint, _everything(assignment, confined))
        todo = [s for s in chosen if force or not _is_current(gradebook, assignment, s, blank)]
        before: dict[str, float] = {}
        if todo:
            with Engine(assignment, confined=confined, students=todo) as engine:
                # More jobs than cores would turn slow answers into time-outs.
                before = _grade_all(gradebook, engine, todo, blank, min(jobs or cores(), cores()))
        rows = (row for row in standings(gradebook, assignment) if student in (None, row.student))
        counts = _report_changes(rows, set(todo), before)
    skipped = len(chosen) - len(todo)
    say(f"{name}: ran {len(todo)}, skipped {skipped} unchanged. Now {tally(counts)}.")


def _chosen(assignment: Assignment, student: str | None) -> list[str]:
    name = assignment.name
    students = assignment.course.students(name)
    if student is not None and student not in students:
        raise CourseError(f"{student!r} has not submitted {name}.")
    if not students:
        raise CourseError(f"Nothing has been submitted for {name}; see `course collect --help`.")
    return [student] if student else students


def _everything(assignment: Assignment, confined: bool) -> str:
    course = assignment.course
    parts = [assignment.fingerprint, digest(helpers_folder(course.root)), course.cell_seconds]
    return text_digest(repr([*parts, confined, assignment.editable_files, _REVISION]))


def _is_current(gradebook: Gradebook, assignment: Assignment, student: str, now: Result) -> bool:
    """A held submission is always tried again, since the cause may have been the grader's."""
    path, name = assignment.course.path, assignment.name
    stored = stored_results(gradebook, name, [student]).get(student)
    if stored is None or stored.held or stored.everything != now.everything:
        return False
    submitted = submission_digest(path("submitted", name, student))
    autograded = autograded_digest(assignment, path("autograded", name, student))
    return (submitted, autograded) == (stored.submission, stored.autograded)


def _grade_all(
    gradebook: Gradebook, engine: Engine, students: list[str], blank: Result, jobs: int
) -> dict[str, float]:
    """Grade and store each submission. Returns the automatic scores that were replaced."""
    name, before = engine.assignment.name, {}
    record_structure(gradebook, engine.assignment)
    writer = Writer(gradebook, name)
    with closing(_side_by_side(engine, students, blank, jobs)) as results:
        for student, result in progress(results, len(students), f"Grading {name}"):
            previous = stored_results(gradebook, name, [student]).get(student)
            if previous and not previous.held:
                before[student] = _automatic(previous)
            if previous and result.held:
                # Keep the digests of what was marked, for when the hold ends.
                result = replace(result, outcomes=previous.outcomes)
            writer.store(student, result, previous)
    return before


def _side_by_side(
    engine: Engine, students: list[str], blank: Result, jobs: int
) -> Generator[tuple[str, Result], None, None]:
    waiting = iter(students)
    running: dict[Future[Result], str] = {}
    pool = ThreadPoolExecutor(jobs, initializer=_take_cores, initargs=(count(), jobs))
    try:
        while True:
            # Only a few are queued at a time, so memory does not grow with the class.
            for student in islice(waiting, 2 * jobs - len(running)):
                running[pool.submit(grade_submission, engine, student, blank)] = student
            if not running:
                return
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(done), done.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _take_cores(turns: Iterator[int], jobs: int) -> None:
    """Give this thread cores of its own, so that no submission can slow another to a time-out."""
    if CAN_FORK:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[next(turns) :: jobs])


def _automatic(result: Result) -> float:
    return sum(o.verdict.score or 0 for cells in result.outcomes.values() for o in cells.values())


def _report_changes(
    rows: Iterable[Standing], graded: set[str], before: dict[str, float]
) -> Counter[Status]:
    """Print what the instructor should look at, and count the class by status."""
    sections, spellings, counts = defaultdict(list), defaultdict(list), Counter[Status]()
    for row in rows:
        counts[row.status] += 1
        spellings[row.student.casefold()].append(row.student)
        if row.status is Status.HELD:
            sections["Held"].append(f"{row.student}: {row.reason}")
        if row.student not in graded or row.result is None or row.result.held:
            continue
        sections["Repaired"] += [f"{row.student}: {repair}" for repair in row.result.repairs]
        now = _automatic(row.result)
        if (old := before.get(row.student, now)) != now:
            sections["Automatic score changed"].append(f"{row.student}: {old:g} -> {now:g}")
        if stale := [mark.cell for mark in row.marks if mark.by_hand and mark.score is None]:
            sections["Changed since it was marked"].append(f"{row.student}: {', '.join(stale)}")
    alike = [" and ".join(ids) for ids in spellings.values() if ids[1:]]
    say_sections({**sections, "Ids that differ only in case": alike})
    return counts
