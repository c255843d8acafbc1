"""A small nbgrader course with stock folder names, and ways to hand things in to it."""

import csv
import json
import subprocess
import sys
import textwrap
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[1]
SECRET = "987654321"
# Calling `burst` breaks the limit on threads, and nothing else.
BURST = """import threading, time
def burst():
    threading.stack_size(2**16)
    for _ in range(230):
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
"""


def cell(role, name, source, points=None):
    """`role` is text, setup, answer, test, written or free."""
    new = (
        nbformat.v4.new_markdown_cell if role in ("text", "written") else nbformat.v4.new_code_cell
    )
    made = new(textwrap.dedent(source).strip("\n"), id=name)
    if role != "free":
        made.metadata.nbgrader = {
            "grade": role in ("test", "written"),
            "grade_id": name,
            "locked": role in ("text", "setup", "test"),
            "schema_version": 3,
            "solution": role in ("answer", "written"),
            "task": False,
            **({} if points is None else {"points": points}),
        }
    return made


def answer(name, signature, body):
    source = f"def {name}({signature}):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return cell("answer", name, source)


def solution(name, source):
    return cell("answer", name, f"### BEGIN SOLUTION\n{source}\n### END SOLUTION")


def hidden(name, points, visible, secret):
    parts = [
        visible,
        "### BEGIN HIDDEN TESTS",
        textwrap.dedent(secret).strip(),
        "### END HIDDEN TESTS",
    ]
    return cell("test", name, "\n".join(parts), points)


def toy_cells():
    """Three functions worth 1, 2 and 4 points, so that a total says which passed, and a proof."""
    return [
        cell("text", "title", "# Arithmetic\n\nThree functions and a proof that $x^2 \\ge 0$."),
        cell(
            "setup",
            "imports",
            "import numpy as np\nfrom numpy.testing import assert_allclose\nbase = 10",
        ),
        cell("text", "q1", "## Doubling\n\nReturn twice the argument."),
        answer("double", "x", "return 2 * x"),
        hidden(
            "test_double", 1, "assert double(1) == 2", f"assert double({SECRET}) == 2 * {SECRET}"
        ),
        cell("text", "q2", "## Averaging\n\nReturn the mean of an array."),
        answer("mean", "x", "return np.sum(x) / len(x)"),
        hidden(
            "test_mean",
            2,
            "assert_allclose(mean(np.array([3.0])), 3.0)",
            f"""
            from helpers.hints import expect
            x = np.array([{SECRET}, 1.0])
            expect(mean(x), x.mean(), "Check the mean.", mistakes={{"Divide by n.": x.sum()}})
            """,
        ),
        cell("text", "q3", "## Shifting\n\nAdd the base to the argument."),
        answer("shift", "x", "return x + base"),
        hidden(
            "test_shift",
            4,
            "assert_allclose(shift(0), 10)",
            f"assert_allclose(shift({SECRET}), {SECRET} + base, rtol=0)",
        ),
        cell("text", "q4", "## Squares\n\nProve that a square is not negative."),
        cell(
            "written",
            "proof",
            "### BEGIN SOLUTION\nSigns multiply. **Rubric.** Three for both cases.\n"
            "### END SOLUTION",
            3,
        ),
    ]


RIGHT = {
    "double": "def double(x):\n    return x + x",
    "mean": "def mean(x):\n    return np.mean(x)",
    "shift": "def shift(x):\n    return base + x",
}


class ToyCourse:
    def __init__(self, root, cells=None, seconds=30):
        self.root = root
        root.mkdir(exist_ok=True)
        config = f"c = get_config()\nc.ExecutePreprocessor.timeout = {seconds}\n"
        (root / "nbgrader_config.py").write_text(config)
        self.write_master(toy_cells() if cells is None else cells)

    def write_master(self, cells, name="ps1"):
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        (self.root / "source" / name).mkdir(parents=True, exist_ok=True)
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.root / "source" / name / f"{name}.ipynb")

    def assignment(self, name="ps1"):
        from coursekit.assignment import Assignment
        from coursekit.course import Course

        return Assignment(Course(self.root), name)

    def notebook(self, name="ps1", **answers):
        """The handout as a dictionary, with right answers where no others are given."""
        notebook = json.loads(json.dumps(self.assignment(name).masters[0].handout_notebook))
        for saved in notebook["cells"]:
            saved["source"] = textwrap.dedent(
                {**RIGHT, **answers}.get(saved["id"], saved["source"])
            ).strip()
        return notebook

    def hand_in(self, student, content, filename="ps1.ipynb", name="ps1"):
        path = self.root / "submitted" / student / name / filename
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def run(self, *arguments, **options):
        return course(self.root, *arguments, **options)

    def export(self, *arguments):
        self.run("export", *arguments, "--output", "out.csv")
        return {row["student_id"]: row for row in read_csv(self.root / "out.csv")}

    def feedback(self, student, name="ps1"):
        return (self.root / "feedback" / student / name / f"{name}.html").read_text(
            encoding="utf-8"
        )

    def mark(self, student, cell_name, score, comment=None, name="ps1"):
        """What the formgrader does when a marker types a score."""
        from nbgrader.api import Gradebook

        with Gradebook(f"sqlite:///{self.root / 'gradebook.db'}") as gradebook:
            grade = gradebook.find_grade(cell_name, name, name, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                gradebook.find_comment(cell_name, name, name, student).manual_comment = comment
            gradebook.db.commit()


def scores(toy, **answers):
    """What the engine gives each test, where the handout has these answers."""
    from coursekit.grading.engine import Engine
    from coursekit.grading.samples import filled_in
    from coursekit.sandbox import confine

    assignment = toy.assignment()
    master = assignment.masters[0]
    with Engine(assignment, confined=confine.available()) as engine:
        verdicts = engine.judge(master, filled_in(master, answers), {}).verdicts
    return {name: verdict.score for name, verdict in verdicts.items()}


COMMAND = [sys.executable, "-c", "from coursekit.cli import main; main()"]


def course(folder, *arguments, code=0, env=None):
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=folder, capture_output=True, text=True, env=env
    )
    assert result.returncode == code, result.stdout + result.stderr
    return result


def read_csv(path, **options):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, **options))


def position(notebook, name):
    return next(i for i, saved in enumerate(notebook["cells"]) if saved.get("id") == name)


def insert(notebook, before, source, kind="code"):
    """Add a cell of the student's own."""
    saved = {"cell_type": kind, "metadata": {}, "source": textwrap.dedent(source).strip()}
    notebook["cells"].insert(
        position(notebook, before) if before else len(notebook["cells"]), saved
    )
    return notebook
