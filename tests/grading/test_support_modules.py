"""A course's own modules behave in every submission as they would in a new kernel."""

import pytest

from toy_course import BURST, ToyCourse, answer, cell, hidden, scores, solution

ON_THE_PATH = "import sys\nsys.path.append('lib')"
REGISTERS = "import matplotlib as m\nm.colormaps.register(m.colormaps['gray'], name='course')\n"


def with_files(root, cells, files):
    toy = ToyCourse(root, cells)
    for name, text in files.items():
        (path := root / "source/ps1" / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
    return toy


@pytest.mark.parametrize("repeats", [False, pytest.param(True, marks=pytest.mark.confined)])
def test_no_state_or_path_is_left_from_an_earlier_run(tmp_path, repeats):
    cells = [
        cell("setup", "imports", "import cases"),
        *[answer("f", "", "return 'word'"), hidden("beside", 1, "", "assert f() == cases.read()")],
        answer("g", "x", "return x"),
        hidden("state", 1, "", "while cases.LEFT:\n    x = cases.LEFT.pop()\n    assert g(x) == x"),
        *[answer("h", "", "return 1"), hidden("limit", 1, "", "assert h() == 1")],
    ]
    module = (
        "import pathlib\nLEFT = [1, 2]\n"
        "def read(): return pathlib.Path(__file__).with_name('word.txt').read_text()"
    )
    toy = with_files(tmp_path, cells, {"word.txt": "word", "cases.py": module})
    breaks_a_limit = f"{BURST}h = burst" if repeats else ""
    found = scores(toy, f="f = lambda: 'word'", g="g = lambda x: 0", h=breaks_a_limit)
    assert found == {"beside": 1, "state": 0, "limit": 0}


@pytest.mark.parametrize(
    ("setup", "imports", "name", "module"),
    [
        (ON_THE_PATH, "import cases", "lib/cases.py", ""),
        ("pass", "from lib import cases", "lib/cases.py", ""),
        ("pass", "import cases", "cases.py", REGISTERS),
    ],
    ids=["relative path", "no __init__", "changes a library"],
)
def test_a_hidden_test_can_import_one(tmp_path, setup, imports, name, module):
    cells = [
        cell("setup", "setup", setup),
        answer("f", "x", "return 2 * x"),
        hidden("t", 1, "", f"{imports}\nassert f(cases.X.pop()) == 6"),
    ]
    toy = with_files(tmp_path, cells, {name: f"{module}X = [3]"})
    assert scores(toy, f="def f(x): return x + x") == {"t": 1}


@pytest.mark.parametrize(
    ("setup", "name", "data"),
    [
        ("", "cases.py", "np.random.seed(42)\nX = np.random.rand(5)"),
        (ON_THE_PATH, "lib/cases.py", "X = np.arange(5.0)"),
    ],
    ids=["seeds", "relative path"],
)
def test_its_data_is_the_judges_own(tmp_path, setup, name, data):
    test = "before = X.copy()\nassert abs(f(X).mean()) < 1e-9\nassert (X == before).all()"
    cells = [
        cell("setup", "imports", f"{setup}\nfrom cases import X"),
        answer("f", "x", "return x - x.mean()"),
        hidden("t", 1, "", test),
    ]
    toy = with_files(tmp_path, cells, {name: f"import numpy as np\n{data}"})
    assert scores(toy, f="def f(x):\n    x -= x.mean()\n    return x") == {"t": 0}


def test_data_that_it_draws_without_a_seed_is_the_students(tmp_path):
    cells = [
        answer("first", "", "return 0"),
        cell("setup", "imports", "from cases import X"),
        answer("total", "", "return X.sum()"),
        hidden("t", 1, "", "assert total() == X.sum()"),
    ]
    toy = with_files(tmp_path, cells, {"cases.py": "import numpy as np\nX = np.random.rand(5)"})
    first = "import numpy as np\nnp.random.rand()"
    assert scores(toy, first=first, total="total = lambda: X.sum()") == {"t": 1}


def test_data_that_it_draws_before_it_seeds_is_the_students(tmp_path):
    module = "import numpy as np\nX = np.random.rand(6)\nnp.random.seed(1)"
    cells = [
        answer("first", "", "return 0"),
        cell("setup", "data", "from cases import X"),
        *[solution("total", "total = X.sum()"), hidden("t", 1, "", "assert total == X.sum()")],
    ]
    toy = with_files(tmp_path, cells, {"cases.py": module})
    first = "import numpy as np\nnp.random.rand()"
    assert scores(toy, first=first, total="total = X.sum()") == {"t": 1}


def test_an_imported_seed_reaches_the_answer_beside_one(tmp_path):
    cells = [
        cell("setup", "imports", "from pylab import rand, seed"),
        answer("f", "", "return rand()"),
        hidden("t", 1, "", "import cases\nseed(3)\nfirst = f()\nseed(3)\nassert first == f()"),
    ]
    assert scores(with_files(tmp_path, cells, {"cases.py": ""}), f="f = rand") == {"t": 1}


@pytest.mark.confined
def test_one_that_cannot_be_imported_again_costs_no_points(tmp_path):
    cells = [
        *[answer("f", "", "return 1"), hidden("t", 1, "", "import cases\nassert f() == 1")],
        *[answer("h", "", "return 1"), hidden("limit", 1, "", "assert h() == 1")],
    ]
    toy = with_files(tmp_path, cells, {"cases.py": REGISTERS})
    assert scores(toy, f="f = lambda: 1", h=f"{BURST}h = burst") == {"t": None, "limit": 0}


def test_it_takes_the_place_of_an_installed_module(tmp_path):
    cells = [
        cell("setup", "imports", "import tabulate"),
        answer("f", "", "return tabulate.OURS"),
        hidden("t", 1, "", "assert f() == tabulate.OURS == 7"),
    ]
    toy = with_files(tmp_path, cells, {"tabulate.py": "OURS = 7"})
    assert scores(toy, f="f = lambda: tabulate.OURS") == {"t": 1}
