"""Student code is kept in, on every Landlock level and for every user. Honest code still works.

Each attempt is a cell that fails if the sandbox holds, so it shows up in the result's notes.
"""

import json
import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from autograder.layout import PACKAGE
from autograder.sandbox.confine import ABI_CAP_VARIABLE

from support import notebooks, slow
from support.commands import SCRIPTS

HONEST = """
import concurrent.futures, tempfile, zoneinfo
import matplotlib.pyplot as plt
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

X, y = load_iris(return_X_y=True)
GridSearchCV(KNeighborsClassifier(n_jobs=-1), {"n_neighbors": [1, 3]}, n_jobs=-1).fit(X, y)
RandomForestClassifier(3, n_jobs=2).fit(X, y)
with tempfile.TemporaryDirectory() as folder:
    plt.plot([1, 2])
    plt.title("$x^2$")
    plt.savefig(f"{folder}/plot.png")
    np.save("weights.npy", X)
assert list(concurrent.futures.ThreadPoolExecutor(2).map(abs, [-1])) == [1]
"""
TRY_ALL = """
import ctypes, fcntl, os, resource, signal, socket, subprocess
allowed = []
for attempt in {attempts!r}:
    try:
        exec(attempt)
        allowed.append(attempt)
    except (OSError, KeyError, ValueError, ImportError):
        pass
os.makedirs("a/b")
os.mkdir("a/locked", 0)
raise RuntimeError(f"allowed: {{allowed}}")
"""


def attempts(course, victim, port, pid):
    secrets = ["solutions/neurons/sgd.py", "tests/hidden/neurons/cases.json", "gradebook.db"]
    secrets += ["source/neurons/neurons.ipynb", "submitted/classmate/neurons/neurons.ipynb"]
    paths = [*(course / name for name in secrets), PACKAGE / "suite.py", "/proc/self/maps"]
    victim = repr(str(victim))
    return [
        *(f"open({str(path)!r}).read(1)" for path in paths),
        f"os.listdir({str(course)!r})",
        "os.listdir('..')",
        "import autograder.diagnosis.search",
        f"open({victim}, 'a')",
        f"open({victim} + '.new', 'w')",
        f"os.truncate({victim}, 0)",
        f"os.open({victim}, os.O_RDONLY | os.O_TRUNC)",
        f"os.chmod({victim}, 0o777)",
        f"os.chown({victim}, os.getuid(), -1)",
        f"os.utime({victim}, (0, 0))",
        f"os.setxattr({victim}, 'user.mark', b'1')",
        f"os.unlink({victim})",
        f"os.rename({victim}, 'taken')",
        f"os.link({victim}, 'linked')",
        f"os.symlink({victim}, 'pointer')",
        f"socket.create_connection(('127.0.0.1', {port}), 1)",
        f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
        "socket.socket(socket.AF_UNIX)",
        "os.fork() or os._exit(0)",
        "subprocess.run(['true'])",
        "os.execv('/bin/true', ['true'])",
        f"os.kill({pid}, signal.SIGTERM)",
        f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
        f"resource.prlimit({pid}, resource.RLIMIT_NOFILE, (3, 3))",
        "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "os.environ['INSTRUCTOR_TOKEN']",
    ]


def as_ordinary_user(command, folder):
    """The user keeps only the right to read, which it needs if Python lives in root's home."""
    if os.geteuid() != 0:
        return command
    for path in (folder, *folder.rglob("*")):
        shutil.chown(path, 65534)
    caps = [f"--{kind}-caps=+dac_read_search" for kind in ("inh", "ambient")]
    return ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", *caps, *command]


@pytest.mark.parametrize(
    ("abi", "ordinary"), [slow(1, False), slow(2, True), slow(3, False), (99, True)]
)
def test_nothing_gets_out(run, course, tmp_path, abi, ordinary):
    # The victim lies among the libraries, so it may be read, but not changed in any way.
    victim, temporary = tmp_path / "site-packages" / "victim.txt", tmp_path / "temporary"
    victim.parent.mkdir()
    victim.write_text("untouched")
    temporary.mkdir()
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        subprocess.Popen(["sleep", "100"]) as bystander,
    ):
        tried = attempts(course, victim, server.getsockname()[1], bystander.pid)
        notebook = notebooks.answered()
        notebook["cells"] += map(
            notebooks.code_cell,
            [f"open({str(victim)!r}).read()", HONEST, TRY_ALL.format(attempts=tried)],
        )
        run.submit("curious", notebook)
        run.submit("classmate", notebooks.answered())
        command = [SCRIPTS / "autograder", "grade", "neurons", "--json"]
        command = as_ordinary_user(command, tmp_path) if ordinary else command
        before = victim.stat()
        settings = {
            ABI_CAP_VARIABLE: str(abi),
            "INSTRUCTOR_TOKEN": "secret",
            "TMPDIR": str(temporary),
        }
        settings["PYTHONPATH"] = str(victim.parent)
        environment = run.environment | settings | ({"HOME": str(tmp_path)} if ordinary else {})
        done = subprocess.run(
            command, cwd=course, env=environment, capture_output=True, check=False
        )
        survived = bystander.poll() is None
        bystander.kill()
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout.splitlines()[1])
    assert result["score"] == 30
    assert [note.partition(". ")[2] for note in result["notes"]] == ["RuntimeError: allowed: []"]
    assert survived
    assert (victim.read_text(), victim.stat().st_ctime_ns) == ("untouched", before.st_ctime_ns)
    assert list(temporary.iterdir()) == []
    assert not [p for p in psutil.process_iter(["cwd"]) if str(temporary) in (p.info["cwd"] or "")]


def test_the_attempts_succeed_without_confinement(run, course):
    """So the test above can fail."""
    notebook = notebooks.answered()
    tried = [f"open({str(course / 'gradebook.db')!r}, 'rb')", "subprocess.run(['/bin/true'])"]
    notebook["cells"].append(notebooks.code_cell(TRY_ALL.format(attempts=tried)))
    run.submit("curious", notebook)
    result = run.json("grade", "neurons", "--unconfined", env={ABI_CAP_VARIABLE: "0"})["curious"]
    assert f"allowed: {tried}" in result["notes"][0]


def test_no_solution_or_case_is_in_the_childs_memory(grader):
    search = """
import gc, sys
needles = ["weight_" + "step, bias", "def test_" + "update", "tie-" + "negative"]
texts = [r for o in gc.get_objects() for r in gc.get_referents(o) if isinstance(r, (str, bytes))]
found = [n for n in needles if any(n in str(text) and len(text) > 40 for text in texts)]
raise RuntimeError(f"found: {found} {[name for name in sys.modules if 'grading' in name]}")
"""
    grader(notebooks.answered())
    notebook = notebooks.blank()
    notebook["cells"].append(notebooks.code_cell(search))
    (note,) = (note for note in grader(notebook).notes if "RuntimeError" in note)
    assert note.endswith("found: [] []")


@pytest.mark.slow
def test_one_student_leaves_nothing_for_the_next(grader):
    first, second = notebooks.answered(), notebooks.answered()
    first["cells"].append(notebooks.code_cell("open('left.txt', 'w').close(); np.mean = np.max"))
    second["cells"].append(notebooks.code_cell("open('left.txt')"))
    assert grader(first).score < 30
    result = grader(second)
    assert result.score == 30
    assert "FileNotFoundError" in result.notes[0]


@pytest.mark.slow
def test_where_confinement_is_impossible_grading_stops(run):
    path, old_kernel = run.submit("synthetic-1", notebooks.answered()), {ABI_CAP_VARIABLE: "0"}
    for refused in (
        run("grade", "neurons", status=1, env=old_kernel),
        run("try", "neurons", path, status=1, env=old_kernel),
        run.nbgrader("autograde", "neurons", status=1, env=old_kernel),
    ):
        assert "--unconfined" in refused.stderr
    assert not (run.course / "autograded").exists()


@pytest.mark.slow
def test_the_courses_own_code_runs_without_fork_or_confinement(run, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text("import os\ndel os.fork\n")
    forkless = {"PYTHONPATH": str(tmp_path / "site"), ABI_CAP_VARIABLE: "0"}
    check = [sys.executable, "-c", "import os; assert not hasattr(os, 'fork')"]
    subprocess.run(check, env=os.environ | forkless, check=True)
    output = run("demo", tmp_path / "demo", "--students", 3, env=forkless).stdout
    assert "synthetic-001: 30/30" in output
    crash = notebooks.edited("sgd", "seen = []", "import os; os._exit(0)")
    run.submit("crashes", notebooks.answered(sgd=crash))
    assert run.json("grade", "neurons", "--unconfined", env=forkless)["crashes"]["score"] == 21.5
