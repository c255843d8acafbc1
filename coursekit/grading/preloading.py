"""Which modules the students' warm parent imports, so that no submission has to."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from coursekit.assignment import Assignment
from coursekit.cells import Cell
from coursekit.grading.intake import take_in
from coursekit.judge import names

_SAMPLED = 20
# The warm parent is not confined, so a student's word is taken for these modules alone.
_HARMLESS = re.compile(
    r"pandas|scipy\.(fft|integrate|interpolate|linalg|optimize|signal|sparse|spatial|special|stats)"
    r"|sklearn\.(cluster|datasets|decomposition|ensemble|feature_selection|kernel_ridge|linear_model"
    r"|metrics|model_selection|neighbors|pipeline|preprocessing|svm|tree)"
)


def modules_to_preload(assignment: Assignment, students: Sequence[str]) -> list[str]:
    """All that the handout imports, and the usual libraries that the first students add."""
    modules = set[str]().union(*(_imports(master.handout) for master in assignment.masters))
    for student in students[:_SAMPLED]:
        folder = assignment.course.path("submitted", assignment.name, student)
        # Grading will say what is wrong with a submission.
        with contextlib.suppress(Exception):
            for notebook in take_in(assignment, folder).notebooks.values():
                added = (".".join(name.split(".")[:2]) for name in _imports(notebook.cells))
                modules.update(filter(_HARMLESS.fullmatch, added))
    # A support module takes the place of an installed one of the same name.
    own = {Path(name).parts[0].removesuffix(".py") for name in assignment.support_files}
    return sorted(module for module in modules if module.split(".")[0] not in own)


def _imports(cells: list[Cell]) -> set[str]:
    code = (cell.source for cell in cells if cell.kind == "code" and "import" in cell.source)
    return names.imported_modules(*(line for source in code for line in names.statements(source)))
