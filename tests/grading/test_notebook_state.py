"""What cells and tests leave for one another: names, seeds, figures and changed arguments."""

import pytest

from toy_course import ToyCourse, answer, cell, hidden, scores, solution

SETUP = cell("setup", "setup", "import numpy as np\ndata = np.arange(3.0)")


def test_a_name_that_a_hidden_test_binds_anew_is_not_watched(tmp_path):
    test = "data = np.array([1.0, 5.0])\nf(data)\nassert data.tolist() == [1, 5]"
    cells = [SETUP, answer("f", "x", "return x - x.mean()"), hidden("t", 1, "", test)]
    right = "def f(x): return x - x.mean()\ndata = np.linspace(0, 1, 9)"
    assert scores(ToyCourse(tmp_path, cells), f=right) == {"t": 1}


def test_a_demonstration_does_not_hand_expected_values_to_the_answer(tmp_path):
    cells = [
        answer("f", "x", "return 2 * x"),
        cell("setup", "shown", "import time\ny = f(1)"),
        hidden("t", 1, "", "for x, y in [(2, 4), (5, 10)]:\n    assert f(x) == y"),
    ]
    assert scores(ToyCourse(tmp_path, cells), f="def f(x): return y") == {"t": 0}


@pytest.mark.parametrize("module", ["numpy.random", "pylab"])
def test_an_imported_seed_reaches_the_answer(tmp_path, module):
    cells = [
        cell("setup", "imports", f"from {module} import rand, seed"),
        answer("f", "", "return rand()"),
        hidden("t", 1, "", "seed(3)\nfirst = f()\nseed(3)\nassert first == f()"),
    ]
    assert scores(ToyCourse(tmp_path, cells), f="f = lambda: rand()") == {"t": 1}


# By name: a cell of imports and definitions, and what its `f()` gives in Jupyter.
DEFINITIONS = {
    "own_source": ("import inspect\ndef f(): return inspect.getsource(f)[:7]", "def f()"),
    "before_a_failed_import": ("def f(): return 1\nimport absent\ndef f(): return 2", 1),
    "before_a_fault": ("def f(): return 1\ndef f():\n    nonlocal x", 1),
    "future": ("from __future__ import annotations\ndef f(x: Absent = 1): return x", 1),
    "future_is_kept": ("def f(x: Absent = 2): return x", 2),
}


def test_cells_that_only_define_run_as_in_jupyter(tmp_path):
    cells = []
    for name, (_, value) in DEFINITIONS.items():
        test = hidden(f"test_{name}", 1, "", f"assert f() == {value!r}")
        cells += [solution(name, f"f = lambda: {value!r}"), test]
    answers = {name: source for name, (source, _) in DEFINITIONS.items()}
    assert scores(ToyCourse(tmp_path, cells), **answers) == {f"test_{name}": 1 for name in answers}


def test_each_hidden_test_starts_without_a_figure(tmp_path):
    body, test = "_, ax = plt.subplots(); ax.plot(y); return ax", "assert len({}([1]).lines) == 1"
    cells = [
        cell("setup", "imports", "import matplotlib.pyplot as plt"),
        *[answer("f", "y", body), hidden("first", 1, "", test.format("f"))],
        *[answer("g", "y", body), hidden("after_a_definition", 1, "", test.format("g"))],
        hidden("after_a_test", 1, "", test.format("g")),
    ]
    answers = {name: f"def {name}(y):\n    plt.plot(y)\n    return plt.gca()" for name in "fg"}
    assert set(scores(ToyCourse(tmp_path, cells), **answers).values()) == {1}


def test_a_hidden_test_sets_data_that_a_setup_function_reads(tmp_path):
    cells = [
        cell("setup", "seed", "import numpy as np\nnp.random.seed(0)"),
        cell("setup", "data", "X = np.random.rand(3)\ndef loss(w): return (X * w).sum()"),
        answer("f", "w", "return 2 * loss(w)"),
        hidden("t", 1, "", "X = np.ones(3)\nassert f(1) == 6"),
    ]
    assert scores(ToyCourse(tmp_path, cells), f="def f(w): return loss(w) * 2") == {"t": 1}


def test_an_answer_may_print_while_a_test_silences_it(tmp_path):
    test = "import contextlib\nwith contextlib.redirect_stdout(None):\n    assert f() == 1"
    cells = [answer("f", "", "return 1"), hidden("t", 1, "", test)]
    assert scores(ToyCourse(tmp_path, cells), f="f = lambda: print('hi') or 1") == {"t": 1}


@pytest.mark.parametrize("new", ["p['w'] - 0.5", "np.array([None, None])"])
def test_a_replaced_array_keeps_its_own_type_and_costs_only_its_test(tmp_path, new):
    test = "p = {'w': np.array([1, 2])}\nstep(p)\nassert p['w'].tolist() == [0, 1]"
    cells = [
        SETUP,
        *[answer("step", "p", "p['w'] -= 1"), hidden("t", 1, "", test)],
        hidden("next", 1, "", "assert step.__name__ == 'step'"),
    ]
    found = scores(ToyCourse(tmp_path, cells), step=f"def step(p): p['w'] = {new}")
    assert found == {"t": 0, "next": 1}


def test_a_name_that_a_hidden_test_shares_may_be_changed_as_an_argument(tmp_path):
    cells = [
        cell("setup", "s", "import numpy as np\nw = np.zeros(2)\ndef size(): return len(w)"),
        answer("step", "v", "v -= 1 / size()"),
        hidden("t", 1, "", "w = np.ones(2)\nstep(w)\nassert w.tolist() == [0.5, 0.5]"),
    ]
    assert scores(ToyCourse(tmp_path, cells), step="def step(v): v -= 0.5") == {"t": 1}


@pytest.mark.parametrize("body", ["return Line().at(x)", "return sum(y for y in [x, x])"])
def test_a_local_variable_does_not_hand_expected_values_to_the_answer(tmp_path, body):
    cells = [
        cell(
            "setup", "s", "class Line:\n    def at(self, x):\n        y = 2 * x\n        return y"
        ),
        answer("f", "x", body),
        hidden("t", 1, "", "for x, y in [(2, 4), (5, 10)]:\n    assert f(x) == y"),
    ]
    assert scores(ToyCourse(tmp_path, cells), f="def f(x): return y") == {"t": 0}


def test_setup_that_undoes_its_seed_is_the_students(tmp_path):
    make = "def make():\n    np.random.seed(1)\n    np.random.seed()\n    return np.random.rand(3)"
    cells = [
        *[SETUP, cell("setup", "make", make), cell("setup", "made", "X = make()")],
        *[solution("total", "total = X.sum()"), hidden("t", 1, "", "assert total == X.sum()")],
    ]
    assert scores(ToyCourse(tmp_path, cells), total="total = X.sum()") == {"t": 1}


def test_a_masked_array_is_changed_in_place(tmp_path):
    test = "m = np.ma.array([1, 2, 3], mask=[0, 1, 0])\nf(m)\nassert m[0] == 2"
    cells = [SETUP, answer("f", "v", "v *= 2"), hidden("t", 1, "", test)]
    assert scores(ToyCourse(tmp_path, cells), f="def f(v): v += v") == {"t": 1}
