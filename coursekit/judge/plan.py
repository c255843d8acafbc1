"""Decide from the master which names are the judge's own and which are the student's."""

import ast
import re
from dataclasses import dataclass

from coursekit.cells import Cell, Role
from coursekit.judge import names
from coursekit.judge.demonstrations import demonstrations
from coursekit.judge.job import Plan, Statement, Test

_SEEDS = re.compile(r"\b(seed|default_rng|RandomState|Random)\([^)]")
_MAKES_GENERATOR = re.compile(r"\b(default_rng|RandomState|Random)\(")

# These would act on the judge instead of the answer, and let every answer pass.
_WITHOUT_EFFECT = {
    r"\bpatch(\.\w+)?\(": "it patches something",
    r"(simplefilter|filterwarnings)\('error'|errstate\(.*'raise'|seterr\(": "it forbids warnings",
    r"shares?_memory\(": "it asks whether arrays share memory",
    r"get_ipython\(\)(?!\.run_line_magic\('matplotlib')": "it uses an IPython magic",
}


@dataclass(frozen=True)
class _Step:
    """A statement of the master. With no `code`, its names are the student's to define."""

    code: ast.stmt | None
    changed: set[str]
    seeded: bool = False


def make_plan(master: list[Cell], handout: list[Cell]) -> Plan:
    steps: list[_Step | Test] = []
    shared: set[str] = set()
    imported: set[str] = set()
    generators: set[str] = set()
    setup_reads: dict[str, set[str]] = {}
    skipped = demonstrations(master)
    for position, (cell, shown) in enumerate(zip(master, handout, strict=True)):
        if cell.kind != "code" or position in skipped:
            continue
        source = names.as_python(cell.source)
        body = names.statements(source)
        kinds = ast.Import if cell.is_answer or cell.role is Role.TEST else names.IMPORTS
        imported |= names.bound(*(s for s in body if isinstance(s, kinds)))
        if cell.role is Role.TEST:
            visible = _visible_lines(source, names.as_python(shown.source))
            obstacle, watched = _obstacle(body, imported), _watched(body, steps) - imported
            steps.append(
                Test(cell.name, cell.points, source, visible, [], obstacle, sorted(watched))
            )
        elif cell.is_answer:
            shared.update(*map(names.exact_globals, body))
            given = set(map(ast.dump, names.statements(shown.source)))
            steps += [_in_answer(statement, given, imported) for statement in body]
        else:
            seeded = bool(_SEEDS.search(source))
            steps += [_in_setup(statement, seeded, imported, generators) for statement in body]
            definitions = (s for s in body if isinstance(s, names.DEFINITIONS))
            setup_reads |= {s.name: names.exact_globals(s) for s in definitions}
    while called := shared & setup_reads.keys():
        shared.update(*map(setup_reads.pop, called))
    return Plan(_needed(steps, imported), sorted(shared))


def _in_answer(statement: ast.stmt, given: set[str], imported: set[str]) -> _Step:
    # `from a import b` may be the answer itself, unless the handout has it too.
    is_given = isinstance(statement, ast.ImportFrom) and ast.dump(statement) in given
    if is_given or isinstance(statement, ast.Import):
        return _Step(statement, names.bound(statement))
    return _Step(None, names.changed(statement) - imported)


def _in_setup(statement: ast.stmt, seeded: bool, imported: set[str], generators: set[str]) -> _Step:
    changed = names.changed(statement) - imported
    if isinstance(statement, names.DEFINITIONS + names.IMPORTS):
        return _Step(statement, names.bound(statement))
    if _MAKES_GENERATOR.search(ast.unparse(statement)):
        generators |= changed
    # A student may have drawn from the generator too, so only their copy is right.
    is_theirs = names.mentioned(statement) & generators and not seeded
    return _Step(None if is_theirs else statement, changed, seeded)


def _obstacle(body: list[ast.stmt], imported: set[str]) -> str:
    """Why a test cannot do its job from another process, even though the master passes it."""
    code = "\n".join(map(ast.unparse, body))
    reasons = [reason for pattern, reason in _WITHOUT_EFFECT.items() if re.search(pattern, code)]
    if any(
        re.search(rf"(?m)^\s*(del {name}\.|{name}(\.\w+)+ = )", code) for name in imported - {"*"}
    ):
        reasons.append("it changes a module")
    return next(iter(reasons), "")


def _watched(body: list[ast.stmt], earlier: list[_Step | Test]) -> set[str]:
    """The names in those assertions that mention nothing derived from an answer."""
    theirs = set[str]().union(*(s.changed for s in earlier if isinstance(s, _Step) and not s.code))
    watched: set[str] = set()
    for statement in names.simple_statements(body):
        if (reads := names.mentioned(statement)) & theirs:
            theirs |= names.bound(statement)
        elif re.match(r"[\w.]*assert", ast.unparse(statement)):
            watched |= reads
    return watched


def _needed(steps: list[_Step | Test], imported: set[str]) -> list[Test]:
    """Give each test the statements before it, leaving out those that no test depends on."""
    tests: list[Test] = []
    # A function may read a global that is bound after it, so its needs count from the start.
    code = [step.code for step in steps if isinstance(step, _Step)]
    wanted = set[str]().union(
        *(names.globals_used(s) for s in code if isinstance(s, names.DEFINITIONS))
    )
    for step in reversed(steps):
        if isinstance(step, Test):
            tests.append(step)
            wanted |= names.mentioned(*names.statements(step.source))
        elif tests and step.code is None:
            tests[-1].before.insert(0, Statement("", sorted(step.changed)))
        elif tests and step.code:
            text, reads = ast.unparse(step.code), names.mentioned(step.code)
            always = step.seeded or "import *" in text or "sys." in text
            if always or (step.changed | (reads - imported)) & wanted:
                tests[-1].before.insert(0, Statement(text, sorted(step.changed), step.seeded))
                wanted |= reads
    return tests[::-1]


def _visible_lines(source: str, shown: str) -> list[int]:
    """Line numbers of the master's test that are in the handout, which omits some in order."""
    remaining, visible, hidden = shown.strip("\n").split("\n"), [], False
    for number, line in enumerate(source.split("\n"), 1):
        hidden = "BEGIN HIDDEN TESTS" in line or (hidden and "END HIDDEN TESTS" not in line)
        if not hidden and remaining and line == remaining[0]:
            visible.append(number)
            remaining.pop(0)
    return visible
