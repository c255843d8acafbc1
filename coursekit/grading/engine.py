"""Keeps the two warm parents of an assignment, and has one notebook judged at a time a thread."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from coursekit import limits
from coursekit.assignment import Assignment, Master
from coursekit.cells import Cell, Role
from coursekit.errors import CourseError
from coursekit.grading.preloading import modules_to_preload
from coursekit.judge import marking, names
from coursekit.judge.job import ENVIRONMENT, JOB, JUDGEMENT, Job, Judgement, StudentCell
from coursekit.project import ONE_THREAD, helpers_folder, installed_helpers, shipped_course
from coursekit.sandbox import confine, launch, nursery
from coursekit.sandbox.channel import Channel

# Forking is unsafe on macOS and absent on Windows. There, each process starts cold.
CAN_FORK = sys.platform == "linux"


def require_confinement() -> None:
    if not confine.available():
        raise CourseError(
            "This system cannot confine student code, which needs Linux 6.2 or later with "
            "Landlock. Grade under WSL2 or in a container on such a kernel, or pass --unconfined "
            "to let submissions run with all your rights."
        )


class Engine:
    """Entering it checks that the masters earn every point, so no mark rests on a bad test."""

    def __init__(
        self, assignment: Assignment, *, confined: bool, students: Sequence[str] = ()
    ) -> None:
        self.assignment, self._confined, self._students = assignment, confined, students
        self._resources = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as resources:
            scratch = tempfile.TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True)
            self._scratch = Path(resources.enter_context(scratch))
            if CAN_FORK:
                resources.callback(self._student_nursery().close)
                resources.callback(self._judge_nursery().close)
            if self.assignment.has_solutions:
                for master in self.assignment.masters:
                    self._verify(master)
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def judge(self, master: Master, cells: list[Cell], own_files: Mapping[str, Path]) -> Judgement:
        """Runs on the calling thread's cores. The outputs are indexed by position in `cells`."""
        assignment, editable = self.assignment, self.assignment.editable_files
        edited = {name: path for name, path in own_files.items() if name in editable}
        code = [position for position, cell in enumerate(cells) if cell.kind == "code"]
        job = Job(
            plan=master.plan,
            cells=[_student_cell(cells[position]) for position in code],
            student_files=_paths({**own_files, **assignment.support_files, **edited}),
            judge_files=_paths(
                {n: p for n, p in assignment.all_files.items() if n not in editable}
            ),
            cell_seconds=assignment.course.cell_seconds,
            scratch=str(self._scratch),
            warm=CAN_FORK,
            cores=sorted(os.sched_getaffinity(0)) if CAN_FORK else [],
            reference_path=str(assignment.course.root),
        )
        judgement = self._exchange(job)
        outputs = {code[index]: shown for index, shown in judgement.outputs.items()}
        return Judgement(judgement.verdicts, outputs, judgement.held)

    def _exchange(self, job: Job) -> Judgement:
        with contextlib.ExitStack() as resources:
            if CAN_FORK:
                connection = nursery.connect(str(self._scratch / "judge"))
            else:
                process, connection = launch.spawn(marking.serve)
                resources.callback(process.join)
            judge = Channel(resources.enter_context(connection))
            connection.settimeout(job.cell_seconds * (limits.NOTEBOOK_TIME_IN_CELLS + 3) + 900)
            try:
                judge.send(JOB.dump_json(job))
                return JUDGEMENT.validate_json(judge.receive())
            except OSError:
                return Judgement(held="The judge stopped without a verdict.")

    def _verify(self, master: Master) -> None:
        pairs = zip(master.solved, master.handout, strict=True)
        cells = [solved if solved.is_answer else shown for solved, shown in pairs]
        judgement = self.judge(master, cells, {})
        if judgement.held:
            raise CourseError(f"The master {master.name} could not be graded. {judgement.held}")
        faults = [
            f"{test.name!r} ({test.obstacle or verdict.detail or verdict.message})"
            for test in master.plan.tests
            if (verdict := judgement.verdicts[test.name]).cause != "passed" or test.obstacle
        ]
        if faults:
            raise CourseError(
                f"The master {master.name} fails, or cannot be judged, in cell "
                f"{', '.join(faults)}. "
                "If it passes in Jupyter, see 'What a test can do' in docs/grader.md."
            )

    def _judge_nursery(self) -> nursery.Nursery:
        masters = len(self.assignment.masters) if self.assignment.has_solutions else 0
        environment = {**os.environ, **ENVIRONMENT, **_python_environment()}
        root = str(self.assignment.course.root)
        settings = {"role": "judge", "masters": masters, "modules": [], "course": root}
        return nursery.Nursery(self._scratch / "judge", settings, environment)

    def _student_nursery(self) -> nursery.Nursery:
        course = self.assignment.course
        steps = ["source", "submitted", "autograded", "feedback"]
        secrets = [course.root, helpers_folder(course.root), installed_helpers(), shipped_course()]
        secrets += [course.path(step, ".") for step in steps]
        settings = {
            "role": "student",
            "confined": self._confined,
            "modules": modules_to_preload(self.assignment, self._students),
            "secrets": list(map(str, secrets)),
        }
        return nursery.Nursery(self._scratch / "student", settings, self._student_environment())

    def _student_environment(self) -> dict[str, str]:
        """Built from nothing, so that no token or password of the grader is inherited."""
        import matplotlib

        return {
            **_python_environment(),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "LANG": "C.UTF-8",
            "HOME": str(self._scratch),
            "MPLCONFIGDIR": matplotlib.get_cachedir(),
            "PIP_NO_INDEX": "1",
            "JOBLIB_MULTIPROCESSING": "0",
            **{name: value for name, value in os.environ.items() if name in _NEEDED_TO_START},
        }


# Otherwise each large array of each fork comes fresh from the system, a page fault every 4 kB.
REUSE_MEMORY = ":".join(
    f"glibc.malloc.{setting}"
    for setting in [f"mmap_threshold={2**25}", f"trim_threshold={2**26}", "hugetlb=1"]
)
_NEEDED_TO_START = ["LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]


def _python_environment() -> dict[str, str]:
    path = os.pathsep.join(filter(None, sys.path))
    return {**ONE_THREAD, "PYTHONPATH": path, "PYTHONHASHSEED": "0", "GLIBC_TUNABLES": REUSE_MEMORY}


def _student_cell(cell: Cell) -> StudentCell:
    if cell.role is Role.TEST:
        return StudentCell(cell.source, test=cell.name)
    return StudentCell(cell.source, only_defines=names.only_defines(cell.source))


def _paths(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: str(path) for name, path in files.items()}
