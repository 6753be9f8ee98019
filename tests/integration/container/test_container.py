"""Grading in real Podman containers. The image is built once, which needs a package index."""

import json
import shutil
import sys
import tarfile
import time

import psutil
import pytest

from autograder.container.image import Recipe
from autograder.files import write_tree
from autograder.layout import Course

from support import notebooks, quiz
from support.commands import SCRIPTS, Commands
from support.containers import NO_LANDLOCK, import_base, podman, without_posix

pytestmark = [pytest.mark.slow, pytest.mark.root]

BASE = "localhost/autograder-test-base:{}.{}.{}".format(*sys.version_info)
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('plot.png')"
EVERYWHERE = """
import os
def folders():
    yield from (os.getcwd(), "/tmp", "/var/tmp", "/run/lock", "/dev/shm", "/dev/mqueue")
    for parent, names, _ in os.walk("/"):
        names[:] = [name for name in names if name not in ("proc", "sys", "site-packages")]
        yield parent
def works(attempt, *arguments):
    try:
        return attempt(*arguments) or True
    except OSError:
        return False
"""
LEAVES = """
written = {folder for folder in folders() if works(open, f"{folder}/left", "w")}
os.mkdir("locked", 0)
raise RuntimeError(f"uid {os.getuid()} wrote outside: {written - {os.getcwd()}}")
"""
LOOKS = """
left = [folder for folder in folders() if os.path.exists(f"{folder}/left")]
seen = [folder for folder in folders() if "solutions" in folder or "kit/autograder/" in folder]
raise RuntimeError(f"found: {left + seen} {os.path.exists('locked')}")
"""


def use_base(root, base=BASE):
    (root / "autograder.toml").write_text(f'[container]\nbase = "{base}"\n')
    return Commands(root)


def wait_until(condition):
    for _ in range(300):
        if found := condition():
            return found
        time.sleep(0.2)
    pytest.fail("It never happened.")


def containers_of(image):
    return podman("ps", "--all", "--quiet", f"--filter=ancestor={image}").split()


@pytest.fixture(scope="module")
def first_use(pristine_quiz, tmp_path_factory):
    """The base and the libraries' layer stay in Podman, for the next run of these tests."""
    if not shutil.which("podman"):
        pytest.skip("Podman is not installed")
    if not podman("images", "--quiet", BASE):
        import_base(BASE)
    run = use_base(shutil.copytree(pristine_quiz, tmp_path_factory.mktemp("first") / "course"))
    image = Recipe(Course(run.course)).image
    if podman("images", "--quiet", image):
        podman("untag", image)
    quiz.submit(run.course, "a", "median")
    return image, run("grade", "quiz", "--json", env=NO_LANDLOCK)


@pytest.fixture
def run(first_use, pristine_quiz, tmp_path):
    yield use_base(shutil.copytree(pristine_quiz, tmp_path / "quiz"))
    wait_until(lambda: not containers_of(first_use[0]))


def test_the_first_use_builds_the_image(first_use):
    image, done = first_use
    assert f"Built {image}" in done.stderr
    assert json.loads(done.stdout)["exercises"]["warmup"]["mistakes"] == ["median"]


def test_results_equal_a_local_runs(first_use, course, tmp_path):
    run = use_base(course)
    plotting = notebooks.answered()
    plotting["cells"].append(notebooks.code_cell(PLOT))
    run.submit("plots", plotting)
    run.submit("blank", notebooks.blank())
    crash = notebooks.edited("sgd", "seen = []", "import os; os._exit(0)")
    run.submit("crashes", notebooks.answered(sgd=crash))
    # A file of this size is passed to a local worker by its path.
    run.submit("large", notebooks.as_bytes(notebooks.answered()) + b" " * 5 * 2**20)
    local = run.json("grade", "neurons")
    assert [each["score"] for each in local.values()] == [0, 21.5, 30, 30]
    for driver in (NO_LANDLOCK, without_posix(tmp_path / "site")):
        done = run("grade", "neurons", "--force", "--json", env=driver)
        assert list(map(json.loads, done.stdout.splitlines())) == list(local.values())
        assert "Building" not in done.stderr


def test_without_landlock_nothing_is_left_for_the_next_student(run):
    for student, code in (("a", LEAVES), ("b", LOOKS)):
        quiz.submit(run.course, student, quiz.CODE["right"] + EVERYWHERE + code)
    first, second = run.json("grade", "quiz", "--jobs", 1, env=NO_LANDLOCK).values()
    assert first["notes"][0].endswith("uid 65533 wrote outside: set()")
    assert second["notes"][0].endswith("found: [] False")
    assert first["score"] == second["score"] == 3


def test_nbgraders_commands_use_it(run):
    quiz.submit(run.course, "a", quiz.CODE["median"] + "\nimport os\nraise OSError(os.getuid())")
    told = run.nbgrader("autograde", "quiz", env=NO_LANDLOCK).stderr
    assert "a: 1/3" in told and "OSError: 65533" in told and "Building" not in told
    assert "WARNING" not in run.nbgrader("generate_feedback", "quiz", env=NO_LANDLOCK).stderr
    assert "median" in (run.course / "feedback/a/quiz/quiz.html").read_text()


@pytest.mark.parametrize("victim", ["the driver", "the engine's command"])
def test_it_is_closed_off_and_gone_after_a_kill(run, first_use, victim):
    with (run.course / "autograder.toml").open("a") as settings:
        settings.write("[assignments.quiz.limits]\ncpu_seconds = 200\n")
    quiz.submit(run.course, "a", "import threading\nthreading.Event().wait(190)")
    command = [SCRIPTS / "autograder", "grade", "quiz"]
    driver = psutil.Popen(command, cwd=run.course, env=run.environment | NO_LANDLOCK)
    try:
        (container,) = wait_until(lambda: containers_of(first_use[0]))
        pid = wait_until(lambda: int(podman("inspect", "--format={{.State.Pid}}", container)))
        first = psutil.Process(pid)
        wait_until(lambda: any(p.uids().real == 65533 for p in first.children(recursive=True)))
        (found,) = json.loads(podman("inspect", container))
        (driver if victim == "the driver" else driver.children()[0]).kill()
        assert driver.wait(100) == (-9 if victim == "the driver" else 1)
    finally:
        if driver.poll() is None:
            driver.kill()
    wait_until(lambda: not containers_of(first_use[0]))
    limits = found["HostConfig"]
    assert (found["Mounts"], limits["NetworkMode"], limits["ReadonlyRootfs"]) == ([], "none", True)
    assert (limits["Memory"], limits["PidsLimit"]) == (3 * 2**30, 512)


def test_doctor(run, tmp_path):
    told = run("doctor", "--module", "yaml", status=1, env=without_posix(tmp_path / "site")).stdout
    assert "Landlock (level" in told and "in Podman containers" in told
    assert told.count("Student code could not") == 7
    assert "cannot use yaml" in told and "`libraries` under [container]" in told
    assert "Not ready: 1 fault" in told


def test_a_failed_build_costs_no_grade(run, tmp_path):
    quiz.submit(run.course, "a")
    run("grade", "quiz")
    write_tree(tmp_path / "empty", {"file": b""})
    with tarfile.open(tmp_path / "empty.tar", "w") as archive:
        archive.add(tmp_path / "empty", ".")
    podman("import", tmp_path / "empty.tar", empty := "localhost/autograder-test-empty")
    try:
        use_base(run.course, empty)
        refused = run("grade", "quiz", "--force", status=1, env=NO_LANDLOCK).stderr
    finally:
        podman("untag", empty)
    assert "could not be built" in refused and "`base` under [container]" in refused
    assert "Ran 0 new or changed submission(s). The class: 1 graded" in run("grade", "quiz").stdout
