"""Ordinary nbgrader tests keep their meaning across the boundary, or are refused by name."""

import re
import shutil
from pathlib import Path

import nbgrader
import pytest

from coursekit.errors import CourseError
from coursekit.grading import engine as engine_module
from coursekit.grading.engine import Engine
from coursekit.sandbox import confine
from toy_course import ToyCourse, answer, cell, course, hidden, read_csv, scores, solution

# By name: a right answer, a test of it, and a wrong answer that the test must fail.
CROSSINGS = {
    "keywords": (
        "def f(a, *, b=1): return a - b",
        "assert f(a=5, b=2) == 3",
        "def f(a, b=1): return a",
    ),
    "callback": (
        "def f(g): return g(g(1), by=3)",
        "assert f(lambda x, by=1: x + by) == 5",
        "def f(g): return g(1)",
    ),
    "counted_callback": (
        "def f(g): return g(0)",
        "calls = []\nf(calls.append)\nassert calls == [0]",
        "def f(g): return g(0), g(0)",
    ),
    "mutated_array": (
        "def f(x): x *= 2",
        "x = np.ones(3)\nf(x)\nassert x.sum() == 6",
        "def f(x): x = 2 * x",
    ),
    "mutated_nested": (
        "def f(state): state['w'][0] = 7; state['log'].append(1)",
        "w, log = np.zeros(2), []\nf({'w': w, 'log': log})\nassert w[0] == 7 and log == [1]",
        "def f(state): pass",
    ),
    "independent_rows": (
        "def f(): return [[0], [0]]",
        "a = f()\na[0][0] = 1\nassert a == [[1], [0]]",
        "def f(): return [[0]] * 2",
    ),
    "deep_copy": (
        "def f(x): return [r[:] for r in x]",
        "x = [[1]]\nf(x)[0].append(2)\nassert x == [[1]]",
        "def f(x): return x[:]",
    ),
    "seeded_by_the_test": (
        "def f(): return np.random.rand()",
        "np.random.seed(3)\nassert abs(f() - 0.5508) < 1e-4",
        "def f(): return np.random.default_rng(3).random()",
    ),
    "banned_builtin": (
        "def f(): return 1",
        "kept = max\nmax = None\ntry:\n    f()\nfinally:\n    max = kept",
        "def f(): return max(0, 1)",
    ),
    "missing_times": (
        "import pandas\ndef f(): return [pandas.NaT]",
        "assert str(f()[0]) == 'NaT'",
        "def f(): return [None]",
    ),
    "file_of_its_time": (
        "open('a', 'w').write('1')\ndef f(): return open('a').read()",
        "assert f() == '1'",
        "def f(): return '2'",
    ),
    "file_overwritten": (
        "open('a', 'w').write('22')\ndef f(): return open('a').read()",
        "assert f() == '22'",
        "def f(): return '1'",
    ),
    "unchanged_argument": (
        "def f(x): return sorted(x)",
        "x = [2, 1]\nf(x)\nassert x == [2, 1]",
        "def f(x): x.sort()",
    ),
    "same_object": ("def f(x): return x", "x = [1]\nassert f(x) is x", "def f(x): return x[:]"),
    "builtin_exception": (
        "def f(): raise KeyError('no')",
        "with np.testing.assert_raises_regex(LookupError, 'no'):\n    f()",
        "def f(): raise ValueError('no')",
    ),
    "own_exception": (
        "class Bad(ValueError): pass\ndef f(): raise Bad",
        "np.testing.assert_raises(Bad, f)",
        "class Bad(ValueError): pass\ndef f(): raise ValueError",
    ),
    "library_exception": (
        "def f(): np.linalg.inv(np.zeros((2, 2)))",
        "np.testing.assert_raises(np.linalg.LinAlgError, f)",
        "def f(): raise ValueError",
    ),
    "objects": (
        "class Stack:\n    def __init__(self): self.items = []\n"
        "    def push(self, x): self.items.append(x)\n"
        "    def __len__(self): return len(self.items)",
        "s = Stack()\ns.push(4)\nassert isinstance(s, Stack) and len(s) == 1 and s.items == [4]",
        "class Stack:\n    items = []\n    def push(self, x): pass",
    ),
    "generator": (
        "def f(): yield from (1, 2)",
        "assert list(f()) == [1, 2] and 2 in f()",
        "def f(): yield 1",
    ),
    "closure": ("def f(a): return lambda x: a * x", "assert f(3)(2) == 6", "def f(a): return abs"),
    "exact_numbers": (
        "from fractions import Fraction\ndef f(x): return x / 3, 10**40, {1j}",
        "from fractions import Fraction\nassert f(Fraction(1)) == (Fraction(1, 3), 10**40, {1j})",
        "def f(x): return 1 / 3, 10**40, {1j}",
    ),
    "array_likes": (
        "import array\ndef f(): return array.array('d', [1, 2]), {1: 2}.keys()",
        "a, k = f()\nnp.testing.assert_allclose(a, [1, 2])\nassert k == {1}",
        "def f(): return [1, 3], {1}",
    ),
    "equal_to_a_list": (
        "import collections\ndef f(): return collections.UserList([1, 2])",
        "assert f() == [1, 2]",
        "import collections\ndef f(): return collections.deque([1, 2])",
    ),
    "unequal_to_a_list": (
        "import collections\ndef f(): return collections.deque([1, 2])",
        "assert [1, 2] != f() == f()\nnp.testing.assert_allclose(f(), [1, 2])",
        "import collections\ndef f(): return collections.UserList([1, 2])",
    ),
    "data_frame": (
        "def f(table): return table.groupby('k').v.sum().to_frame()",
        "import pandas as pd\ngot = f(pd.DataFrame({'k': ['a', 'a'], 'v': [1, 2]}))\n"
        "pd.testing.assert_frame_equal(got, pd.DataFrame({'v': [3]}, pd.Index(['a'], name='k')))",
        "def f(table): return table",
    ),
    "generator_argument": (
        "def f(rng): return rng.random()",
        "assert f(np.random.default_rng(1)) == np.random.default_rng(1).random()",
        "def f(rng): return 0.5",
    ),
    "printing": (
        "def f(): print('hi')",
        "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as out:\n    f()\n"
        "assert out.getvalue() == 'hi\\n'",
        "def f(): return 'hi'",
    ),
    "docstring": (
        "def f():\n    'Mine.'",
        "assert f.__doc__ and f.__name__ == 'f'",
        "def f(): pass",
    ),
    "rebinding": (
        "def g(): return 1\ndef f(): return g()",
        "kept = g\ng = lambda: 9\ntry:\n    assert f() == 9\nfinally:\n    g = kept",
        "def g(): return 1\ndef f(): return 1",
    ),
    "global_set_by_the_test": (
        "def f(): return scale * 2",
        "scale = 4\nassert f() == 8",
        "def f(): return 2",
    ),
    "shadowed_builtin": ("def pow(a): return -a", "assert pow(2) == -2", "def pow(a): return a"),
    "setup_data_changed_by_the_answer": ("data -= data.mean()", "assert data.sum() == 0", "pass"),
    "swallowed_crash": (
        "def f(): pass",
        "try:\n    f()\nexcept BaseException:\n    pass",
        "import os\ndef f(): os._exit(0)",
    ),
}


SETUP = cell("setup", "setup", "import numpy as np\ndata = np.arange(3.0)")


def test_each_crossing_passes_the_right_answer_and_fails_the_wrong_one(tmp_path):
    cells = [SETUP]
    for name, (right, test, _) in CROSSINGS.items():
        cells += [solution(name, right), hidden(f"test_{name}", 1, "", test)]
    # Entering the engine has checked the right answers.
    found = scores(
        ToyCourse(tmp_path, cells), **{name: wrong for name, (_, _, wrong) in CROSSINGS.items()}
    )
    assert found == {f"test_{name}": 0 for name in CROSSINGS}


def test_state_carries_from_visible_tests_to_later_answers_and_tests(tmp_path):
    cells = [
        cell(
            "setup",
            "setup",
            "import numpy as np\nrng = np.random.default_rng(0)\nnp.random.seed(1)",
        ),
        solution("first", "class Box:\n    size = 0"),
        cell("test", "test_first", "box = Box()\nbox.size = 3\nsample = [1, 2]", 1),
        cell(
            "free",
            "demo",
            "shown = box.size\nnoise = rng.random(3)\nnoise += np.random.rand()\n"
            "more = np.random.rand()",
        ),
        solution("second", "box.size += sum(sample)\ntotal = noise.sum() + more"),
        hidden(
            "test_second",
            1,
            "",
            "assert box.size == 6 and total == noise.sum() + more\nbox.size = 1",
        ),
        hidden("test_third", 1, "", "assert box.size == 1"),
    ]
    # This student also draws from the generator, and so gets other noise than the master.
    answers = {
        "first": "rng.random(), np.random.rand()\nclass Box:\n    size = 0",
        "second": "box.size = 6\ntotal = sum(noise) + more",
    }
    assert set(scores(ToyCourse(tmp_path, cells), **answers).values()) == {1}


def test_a_crash_does_not_lose_what_an_earlier_visible_test_defined(tmp_path):
    cells = [
        *[answer("f", "", "return 1"), cell("test", "a", "size = f() + 1", 1)],
        *[answer("g", "", "return 1"), hidden("b", 1, "", "assert g() == 1")],
        *[answer("h", "", "return size"), hidden("c", 1, "", "assert h() == 2")],
    ]
    answers = {
        "f": "def f(): return 1",
        "g": "import os\ndef g(): os._exit(0)",
        "h": "def h(): return size",
    }
    assert scores(ToyCourse(tmp_path, cells), **answers) == {"a": 1, "b": 0, "c": 1}


def test_partial_credit_and_values_that_need_a_person(tmp_path):
    cells = [
        *[answer("f", "", "return 4"), cell("test", "partial", "f() / 2", 2)],
        *[answer("g", "", "return 0.5"), cell("test", "opaque", "assert g() == 0.5", 1)],
        *[answer("p", "", "return 1j"), cell("test", "derived", "assert p().imag == 1", 1)],
        *[answer("h", "", "return [1]"), cell("test", "huge", "assert len(h())", 1)],
    ]
    answers = {
        "f": "f = lambda: 1",
        "g": "class Half:\n    def __eq__(self, other): return other == 0.5\ng = Half",
        "p": "import collections\np = lambda: collections.namedtuple('P', 'imag')(1)",
        "h": "import numpy as np\nh = lambda: np.zeros(10**8)",
    }
    assert scores(ToyCourse(tmp_path, cells), **answers) == {
        "partial": 0.5,
        "opaque": None,
        "derived": None,
        "huge": None,
    }


# By name: a right answer, a test that data is left alone, and an answer that changes it.
OUT_OF_SIGHT = {
    "in_a_call": (
        "def f(): return sorted(ranks)",
        "before = list(ranks)\nassert f() == [1, 2]\nassert ranks == before",
        "def f():\n    ranks.sort()\n    return ranks",
    ),
    "in_the_cell": (
        "last = data[::-1][0]",
        "assert last == 2\nnp.testing.assert_equal(data, [0, 1, 2])",
        "data[:] = data[::-1]\nlast = data[0]",
    ),
    "library_object": (
        "def f(a): return (2 * a).sum()",
        "from scipy import sparse\nfor a in [sparse.csr_array([[1.0]])]:\n"
        "    assert f(a) == 2\n    assert a.sum() == 1",
        "def f(a):\n    a.data *= 2\n    return a.sum()",
    ),
}


def test_a_change_that_the_judge_cannot_see_is_held_and_never_passed(tmp_path):
    cells = [SETUP, cell("setup", "ranks", "ranks = [2, 1]")]
    for name, (right, test, _) in OUT_OF_SIGHT.items():
        cells += [solution(name, right), hidden(f"test_{name}", 1, "", test)]
    # This test uses the changed data too, and the answer is right whatever became of it.
    cells += [answer("g", "x", "return x[0]"), hidden("uses", 1, "", "assert g(data) == data[0]")]
    answers = {name: wrong for name, (_, _, wrong) in OUT_OF_SIGHT.items()}
    found = scores(ToyCourse(tmp_path, cells), g="def g(x): return x[0]", **answers)
    assert found == {"uses": 1} | {f"test_{name}": None for name in OUT_OF_SIGHT}


def test_release_names_each_test_that_cannot_work(tmp_path):
    tests = {
        "false": "f() == 2",
        "negative": "-1",
        "zero": "np.float64(0)",
        "text": "'done'",
        "patch": "from unittest.mock import patch\nwith patch('numpy.mean'):\n    f()",
        "module": "np.no_such_name = None",
        "view": "assert not np.shares_memory(data, np.ones(f()))",
        "magic": "%time x = f()",
        "own_object": "class Spy: pass\nf(Spy())",
        "source": "import inspect\nassert inspect.getsource(f)",
    }
    cells = [SETUP, answer("f", "*a", "return 1"), cell("test", "fine", "%%time\nf();", 2)]
    toy = ToyCourse(
        tmp_path, cells + [cell("test", name, source, 2) for name, source in tests.items()]
    )
    message = toy.run("release", "ps1", code=2).stderr
    assert message.count("\n") == 1
    assert re.findall(r"'(\w+)' \(", message) == list(tests)
    assert not (toy.root / "release").exists()


def test_a_broken_master_is_never_graded_against(toy):
    toy.write_master([answer("f", "", "return 1"), cell("test", "typo", "assert f() == 2", 1)])
    with pytest.raises(CourseError, match="'typo'"), Engine(toy.assignment(), confined=False):
        pass


def test_checking_works_without_fork_or_confinement(toy, monkeypatch):
    monkeypatch.setattr(engine_module, "CAN_FORK", False)
    monkeypatch.setattr(confine, "available", lambda: False)
    toy.write_master(
        [
            answer("f", "", "return 1"),
            hidden("a", 1, "", "assert f() == 1"),
            answer("g", "", "return 1"),
            hidden("b", 2, "", "assert g() == 1"),
        ]
    )
    assert scores(toy, f="import os\nf = lambda: os._exit(0)", g="g = lambda: 1") == {
        "a": 0,
        "b": 2,
    }


@pytest.mark.confined
def test_nbgraders_own_example_gets_stocks_scores(tmp_path, stock_scores):
    guide = Path(nbgrader.__file__).parent / "docs/source/user_guide"
    shutil.copytree(guide / "source/ps1", tmp_path / "source/ps1")
    shutil.copytree(guide / "submitted", tmp_path / "submitted")
    (tmp_path / "nbgrader_config.py").write_text("c = get_config()\n")
    course(tmp_path, "release", "ps1")
    expected = stock_scores(tmp_path, "ps1")
    course(tmp_path, "grade", "ps1")
    course(tmp_path, "export", "--format", "questions", "--output", "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    found = {
        (r["student_id"], r["question"]): float(r["score"]) if r["score"] else None for r in rows
    }
    assert found == expected
    assert {0, 0.5, 1, None} <= set(expected.values())
