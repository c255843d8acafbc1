"""The CPU time that the grader adds to a submission, beyond the notebook's own code and tests.

Each submission is graded and, at the same time, run plainly in this warm process. They take turns
on one core, as a job has by default, so both see the same speed however the machine drifts.
The plain run gets the student process's allocator settings and frozen heap too. Otherwise what
those save in the notebook's own code would hide some of the cost.

    python benchmarks/grader_cost.py hw01
"""

import contextlib
import gc
import io
import os
import sys
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median, stdev

import matplotlib.pyplot as plt
import psutil

from coursekit.assignment import Assignment, Master
from coursekit.cells import Role, parse_cells
from coursekit.course import Course
from coursekit.grading.engine import REUSE_MEMORY, Engine
from coursekit.grading.submission import grade_submission
from coursekit.project import ONE_THREAD
from coursekit.records.store import Result, open_gradebook, stored_results
from coursekit.records.writer import Writer
from grading import make_class

WARM_UP, MEASURED = 2, 32


def cpu_of_other_processes() -> float:
    time.sleep(0.05)  # The last judge may still be exiting.
    family = psutil.Process().children(recursive=True)
    return sum(sum(process.cpu_times()[:4]) for process in family)


def run_plainly(master: Master, path: Path) -> float:
    tests = {cell.name: cell.source for cell in master.solved if cell.role is Role.TEST}
    namespace: dict[str, object] = {}
    cells = parse_cells(path.read_bytes())
    with warnings.catch_warnings(action="ignore"):
        started = time.thread_time()
        for cell in cells:
            if cell.kind == "code":
                with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                    exec(tests.get(cell.name, cell.source), namespace)
                for number in plt.get_fignums():
                    plt.figure(number).savefig(io.BytesIO(), bbox_inches="tight")
                plt.close("all")
        return time.thread_time() - started


def measure(folder: Path, name: str) -> None:
    course, graded, plain = Course(folder), [], []
    assignment = Assignment(course, name)
    students = course.students(name)
    engine = Engine(assignment, confined=True, students=students)
    with engine, open_gradebook(course) as gradebook, ThreadPoolExecutor(1) as job:
        writer = Writer(gradebook, name)
        for student in students:
            gc.collect()
            gc.freeze()
            others, started = cpu_of_other_processes(), time.process_time()
            grading = job.submit(grade_submission, engine, student, Result("", "", ""))
            path = course.path("submitted", name, student) / f"{name}.ipynb"
            plain.append(run_plainly(assignment.masters[0], path))
            assert not grading.result().held
            previous = stored_results(gradebook, name, [student]).get(student)
            writer.store(student, grading.result(), previous)
            both = time.process_time() - started + cpu_of_other_processes() - others
            graded.append(both - plain[-1])
    added = [total - own for total, own in zip(graded, plain, strict=True)][WARM_UP:]
    print(
        f"{name}: {mean(graded[WARM_UP:]):.2f} CPU s a submission, of which the grader "
        f"{mean(added):.3f} ± {stdev(added) / MEASURED**0.5:.3f} (median {median(added):.3f})",
        flush=True,
    )


if __name__ == "__main__":
    environment = {**os.environ, **ONE_THREAD, "GLIBC_TUNABLES": REUSE_MEMORY}
    if environment != os.environ:
        os.execve(sys.executable, sys.orig_argv, environment)
    plt.switch_backend("agg")
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(make_class(Path(scratch), name, WARM_UP + MEASURED), name)
