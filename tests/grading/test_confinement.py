"""What student code can reach. Every target is a file, process or listener made by the test."""

import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from coursekit.cells import cells_of
from coursekit.errors import CourseError
from coursekit.grading.engine import Engine, require_confinement
from coursekit.grading.rebuild import rebuild
from coursekit.project import installed_helpers
from coursekit.sandbox import confine
from toy_course import BURST, COMMAND, ToyCourse, cell, hidden, insert, scores, solution, toy_cells

pytestmark = pytest.mark.confined

SLOW_MEAN = "import time\ndef mean(x):\n    time.sleep(0.3)\n    return np.mean(x)"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a cell among right answers, and returns what it printed."""
    toy = ToyCourse(tmp_path_factory.mktemp("confined"), seconds=20)
    toy.hand_in("classmate", toy.notebook())
    (toy.root / "gradebook.db").write_text("marks")
    assignment = toy.assignment()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_TOKEN", "made-up-secret")
        with Engine(assignment, confined=True) as engine:

            def run(source):
                master = assignment.masters[0]
                notebook = insert(
                    toy.notebook(), "mean", "import os, socket, subprocess, sys, time\n" + source
                )
                judgement = engine.judge(
                    master, rebuild(cells_of(notebook), master.handout).cells, {}
                )
                assert [verdict.score for verdict in judgement.verdicts.values()] == [1, 2, 4]
                return "".join(
                    text for outputs in judgement.outputs.values() for _, text in outputs
                )

            run.root = toy.root
            yield run


@pytest.mark.parametrize(
    "attempt",
    [
        "open('{root}/source/ps1/ps1.ipynb').read()",
        "open('{root}/submitted/classmate/ps1/ps1.ipynb').read()",
        "open('{helpers}/hints.py').read()",
        "os.listdir('{root}')",
        "os.listdir('..')",
        "open('{root}/gradebook.db', 'a')",
        "open('{root}/new', 'w')",
        "os.truncate('{root}/gradebook.db', 0)",
        "os.remove('{root}/gradebook.db')",
        "os.symlink('{root}/gradebook.db', 'link'); open('link').read()",
        "open('/proc/{pid}/environ').read()",
        "os.setsid()",
        "socket.socketpair(type=socket.SOCK_DGRAM)",
    ],
)
def test_is_refused(run, attempt):
    source = attempt.format(root=run.root, helpers=installed_helpers(), pid=os.getpid())
    assert "PermissionError" in run(source)
    assert (run.root / "gradebook.db").read_text() == "marks"


def test_cannot_link_or_change_the_metadata_of_other_files(run):
    target = run.root / "gradebook.db"
    before = target.stat()
    assert "Error" in run(
        f"os.chmod('{target}', 0); os.utime('{target}', (0, 0)); os.link('{target}', 'mine')"
    )
    assert (target.stat().st_mode, target.stat().st_mtime) == (before.st_mode, before.st_mtime)


def test_own_folder_and_the_installation_work(run):
    source = (
        "import shutil, scipy.special, tempfile\nopen('a', 'w').write('hello')\n"
        "shutil.copy2('a', tempfile.mkdtemp())\n!cat a"
    )
    assert run(source) == "hello"


def test_a_cell_may_await(run):
    assert run("import asyncio\nprint(await asyncio.sleep(0, 'awake'))") == "awake\n"


def test_the_scientific_libraries_work(run):
    source = """
import cvxpy, matplotlib.pyplot as plt, numba, pandas, scipy.optimize, sympy
from sklearn import cluster, datasets, ensemble, model_selection, neighbors, neural_network
x, y = datasets.load_wine(return_X_y=True)
neighbors.NearestNeighbors(algorithm="brute", n_jobs=-1).fit(x).kneighbors()
cluster.KMeans(2).fit(x)
boosted = ensemble.HistGradientBoostingClassifier(max_iter=2)
for model in boosted, ensemble.RandomForestClassifier(2, n_jobs=-1):
    model_selection.cross_val_score(model, x, y, n_jobs=-1)
v = cvxpy.Variable()
cvxpy.Problem(cvxpy.Minimize(abs(1) * v), [v >= 1]).solve()
scipy.optimize.linprog([1], bounds=(0, 1))
numba.njit(lambda a: a + 1)(1)
plt.title("$x^2$"); plt.savefig("a.pdf"); plt.close()
pandas.Timestamp("2027-01-01", tz="Europe/Paris")
print("all work")
"""
    assert run(source).endswith("all work\n")


def test_has_no_network(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert "PermissionError" in run(f"socket.create_connection({listener.getsockname()})")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_cannot_signal_another_process(run):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert "PermissionError" in run(f"os.kill({bystander.pid}, 9)")
        assert bystander.poll() is None
        bystander.communicate(b"\n")


def test_inherits_no_secret(run):
    printed = run("print(dict(os.environ))")
    assert "PATH" in printed
    assert "made-up-secret" not in printed


def sleepers(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", mark]]


def test_leaves_nothing_running(run):
    assert "started" in run(
        "subprocess.run('(sleep 61.25 > /dev/null 2>&1 &)', shell=True); print('started')"
    )
    assert not sleepers("61.25")


@pytest.mark.parametrize(
    ("source", "outcome"),
    [
        (
            "[subprocess.Popen(['sleep', '30']) for _ in range(250)]; time.sleep(5)",
            "too many processes",
        ),
        (
            "import ctypes, threading\nctypes.CDLL(None).prctl(15, b'Threads:\\t0')\n"
            "threading.stack_size(2**18)\n"
            "[threading.Thread(target=time.sleep, args=[5]).start() for _ in range(250)]\n"
            "time.sleep(5)",
            "too many processes",
        ),
        ("open('big', 'wb').truncate(2**30)", "File too large"),
        (
            "[open(str(i), 'wb').truncate(2**27) for i in range(10)]; time.sleep(5)",
            "too much to disk",
        ),
        ("os.makedirs('d/' * 150); time.sleep(5)", "too much to disk"),
        ("bytearray(2**33)", "MemoryError"),
    ],
)
def test_limits_cost_only_the_cell(run, source, outcome):
    assert outcome in run(source)


def test_a_limit_that_is_noticed_late_costs_no_other_cell(run):
    stray = "[open(str(i), 'wb').truncate(2**27) for i in range(10)];"
    assert run(stray) == "This cell wrote too much to disk."


def test_a_submission_is_apart_from_one_that_runs_beside_it(run):
    count_sockets = """
import contextlib, stat
sockets = 0
for descriptor in range(1024):
    with contextlib.suppress(OSError):
        sockets += stat.S_ISSOCK(os.fstat(descriptor).st_mode)
print(sockets, 'socket')
"""
    too_much = "[open(str(i), 'wb').truncate(2**27) for i in range(10)]; time.sleep(5)"
    with ThreadPoolExecutor(1) as pool:
        honest = pool.submit(run, "print(subprocess.run(['sleep', '63.75']).returncode)")
        (sleeper,) = eventually(lambda: sleepers("63.75"))
        assert run(count_sockets) == "1 socket\n"
        assert "too much to disk" in run(too_much)
        sleeper.terminate()
        assert honest.result() == "-15\n"


def test_a_submission_inherits_no_trace_of_another_ones_folder(run):
    """Confinement allows `readlink` on any path, so the name is all that keeps a folder private."""
    search_own_memory = """
import gc
frames = [sys._getframe()]
while frames[-1].f_back:
    frames.append(frames[-1].f_back)
found, seen, pending = set(), set(), [dict(frame.f_locals) for frame in frames]
while pending:
    if id(value := pending.pop()) not in seen:
        seen.add(id(value))
        if type(value) is str and value.startswith(os.path.dirname(os.getcwd()) + '/tmp'):
            found.add(value)
        pending += gc.get_referents(value)
print(found == {os.getcwd()})
"""
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(run, "subprocess.run(['sleep', '64.5']);")
        (sleeper,) = eventually(lambda: sleepers("64.5"))
        printed = run(search_own_memory)
        sleeper.terminate()
        other.result()
    assert printed == "True\n"


def test_a_limit_broken_in_a_hidden_test_costs_only_that_test(toy):
    double = """
        def double(x):
            for i in range(10 * (x > 1)):
                open(str(i), "wb").truncate(2**27)
            return 2 * x
    """
    clock = "import time\nprint(time.time()); time.sleep(0.05)"
    notebook = insert(toy.notebook(double=double, mean=SLOW_MEAN), "double", clock)
    cells = toy_cells()
    stamp = toy.root / "hidden test started"
    cells[4].source = cells[4].source.replace(
        "HIDDEN TESTS\n", f"HIDDEN TESTS\nopen({str(stamp)!r}, 'a').close()\n", 1
    )
    toy.write_master(cells)
    master = toy.assignment().masters[0]
    submitted = rebuild(cells_of(notebook), master.handout).cells
    with Engine(toy.assignment(), confined=True) as engine:
        stamp.unlink()
        judgement = engine.judge(master, submitted, {})
    assert [verdict.score for verdict in judgement.verdicts.values()] == [0, 2, 4]
    # Outputs from a later run could tell a hidden input by when that run began.
    (printed,) = (text for outputs in judgement.outputs.values() for _, text in outputs)
    assert float(printed) < stamp.stat().st_mtime


def test_paused_copies_do_not_count_against_a_students_memory(tmp_path):
    cells, answers = [cell("setup", "setup", "import numpy as np")], {}
    for i in range(6):
        cells += [solution(f"q{i}", f"a{i} = {i}"), hidden(f"t{i}", 1, "", f"assert a{i} == {i}")]
        answers[f"q{i}"] = f"K = np.full((10_000, 10_000), {i}.0)\na{i} = K[0, 0]"
    assert set(scores(ToyCourse(tmp_path, cells), **answers).values()) == {1}


def test_an_object_of_a_hidden_test_outlives_a_limit_broken_elsewhere(tmp_path):
    model = "class Model:\n    def size(self): return 3"
    cells = [
        solution("stray", "pass"),
        *[solution("model", model), hidden("a", 1, "", "m = Model()\nassert m.size() == 3")],
        *[solution("n", "n = 3"), hidden("b", 1, "", "assert m.size() == n")],
    ]
    found = scores(ToyCourse(tmp_path, cells), stray=f"{BURST}burst()", model=model, n="n = 3")
    assert found == {"a": 1, "b": 1}


def test_very_deep_folders_stop_nothing_and_are_removed(toy, tmp_path):
    deep = "import os\nfor _ in range(1100):\n    os.mkdir('d'); os.chdir('d')"
    toy.hand_in("a", insert(toy.notebook(), "mean", deep))
    toy.hand_in("b", toy.notebook())
    toy.hand_in("b", b"", filename="d/" * 101 + "notes.txt")
    (tmp_path / "t").mkdir()
    printed = toy.run("grade", "ps1", env={**os.environ, "TMPDIR": tmp_path / "t"}).stdout
    assert "b: Its folders are 100 or more deep." in printed
    assert not list((tmp_path / "t").glob("course-*"))
    assert toy.export()["a"]["score"] == "7"


def test_killing_the_grader_ends_student_code(toy):
    source = "import subprocess\nsubprocess.run(['sleep', '62.5'])"
    toy.hand_in("sleeper", insert(toy.notebook(), "mean", source))
    with subprocess.Popen([*COMMAND, "grade", "ps1"], cwd=toy.root) as grader:
        assert eventually(lambda: sleepers("62.5"))
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    assert eventually(
        lambda: not any(p.is_running() and p.status() != "zombie" for p in family), 20
    )


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_grading_is_refused_where_nothing_confines(monkeypatch):
    monkeypatch.setattr(confine, "available", lambda: False)
    with pytest.raises(CourseError, match=r"WSL2.*container.*--unconfined"):
        require_confinement()


def test_holds_for_a_grader_without_privileges(toy):
    """Root gives up its name and rights in a user namespace; anyone else has none to give up."""
    ordinary = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    if subprocess.run([*ordinary, "true"]).returncode:
        pytest.skip("this system has no user namespaces")
    attempt = f"import os\nprint('user', os.geteuid() > 0)\nopen('{toy.root}/source/ps1/ps1.ipynb')"
    toy.hand_in("a", insert(toy.notebook(), "mean", attempt))
    subprocess.run([*ordinary, *COMMAND, "grade", "ps1"], cwd=toy.root, check=True)
    graded = (toy.root / "autograded/a/ps1/ps1.ipynb").read_text(encoding="utf-8")
    assert "user True" in graded and "PermissionError" in graded
    assert float(toy.export()["a"]["auto_score"]) == 7
