"""What the judge is given for one notebook, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import TypeAdapter

ENVIRONMENT = {"MPLBACKEND": "agg", "NBGRADER_EXECUTION": "autograde"}


@dataclass(frozen=True)
class Statement:
    """Code from outside the master's answers, and the names that it binds or changes."""

    source: str
    names: list[str]
    # Its cell sets a seed, so what it draws at random is the same on both sides.
    repeatable: bool = False


@dataclass(frozen=True)
class Test:
    name: str
    points: float
    source: str
    visible_lines: list[int]
    # Run before the test; a statement with no source only hands its names to the student.
    before: list[Statement]
    # Why it cannot do its job from the judge's process, if it cannot.
    obstacle: str
    # What it asserts about without involving an answer, as it does to see that data was left alone.
    watched: list[str]


@dataclass(frozen=True)
class Plan:
    tests: list[Test]
    # Globals that the master's answers use, also through setup, which a hidden test may set.
    shared_names: list[str]


@dataclass(frozen=True)
class StudentCell:
    """Code for the student process. For a test, it is the part that the handout shows."""

    source: str
    test: str | None = None
    # It imports and defines functions, so running it again is quick and gives the same.
    only_defines: bool = False


@dataclass(frozen=True)
class Job:
    plan: Plan
    cells: list[StudentCell]
    student_files: dict[str, str]
    judge_files: dict[str, str]
    cell_seconds: float
    scratch: str
    warm: bool
    # The cores that the judge and the student process keep to, where they are forked.
    cores: list[int]
    reference_path: str


@dataclass(frozen=True)
class Verdict:
    """`score` is None when only a person can decide. `message` is safe to show the student."""

    score: float | None
    cause: Literal["passed", "partial", "hint", "failed", "blank", "stopped", "held", "manual"]
    message: str = ""
    line: str = ""
    # May quote hidden tests. It is shown for the master only, and never stored.
    detail: str = ""


@dataclass(frozen=True)
class Judgement:
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    outputs: dict[int, list[tuple[str, str]]] = field(default_factory=dict)
    held: str | None = None


JOB, JUDGEMENT = TypeAdapter(Job), TypeAdapter(Judgement)
