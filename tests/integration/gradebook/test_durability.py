"""A killed run, a full disk and two runs at once leave a true gradebook to finish from."""

import contextlib
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time

import psutil
import pytest

from support import notebooks
from support.commands import SCRIPTS

SIZE = 30
EXPECTED = {f"synthetic-{n:02}": 29.5 if n % 2 else 30 for n in range(SIZE)}
SCORES = """
    SELECT student_id, sum(auto_score) FROM submitted_assignment a
    JOIN submitted_notebook n ON n.assignment_id = a.id LEFT JOIN grade g ON g.notebook_id = n.id
    GROUP BY student_id"""


@pytest.fixture
def start(run, course, tmp_path):
    for student, score in EXPECTED.items():
        run.submit(student, notebooks.answered() if score == 30 else notebooks.wrong())
    (tmp_path / "temporary").mkdir()
    environment = run.environment | {"TMPDIR": str(tmp_path / "temporary")}

    def start_grading(cwd=course, **options):
        command = [SCRIPTS / "autograder", "grade", "neurons", "--jobs", "1"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return psutil.Popen(command, cwd=cwd, env=environment, **pipes, **options)

    return start_grading


def recorded(course):
    with contextlib.closing(sqlite3.connect(course / "gradebook.db", timeout=30)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return dict(database.execute(SCORES))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_killed_runs(start, run, course, tmp_path):
    for moment, how in (
        (lambda: any((course / "autograded").glob("*")), signal.SIGINT),
        (lambda: recorded(course), signal.SIGKILL),
    ):
        process = start()
        wait_until(moment)
        family = process.children(recursive=True)
        process.send_signal(how)
        process.communicate()
        assert recorded(course).items() <= EXPECTED.items()
        wait_until(lambda family=family: not any(map(is_alive, family)))
        assert list((tmp_path / "temporary").iterdir()) == []
    left = SIZE - len(recorded(course))
    assert f"Ran {left} new" in run("grade", "neurons").stdout
    assert recorded(course) == EXPECTED


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_killed_worker_costs_no_grade(start, run, course):
    process = start()
    wait_until(lambda: any((course / "autograded").glob("*")))
    process.children()[0].kill()
    assert "1 grader-error" in process.communicate()[0]
    assert "Ran 1 new" in run("grade", "neurons").stdout
    assert recorded(course) == EXPECTED


def test_two_runs_at_once(start, course):
    outputs = [process.communicate()[0] for process in (start(), start())]
    assert sorted(f"Ran {SIZE} new" in output for output in outputs) == [False, True]
    assert recorded(course) == EXPECTED


def test_a_gradebook_that_cannot_grow(start, run, course):
    """A limit on file size fails the write as a full disk does, and needs no special rights."""
    size = (course / "gradebook.db").stat().st_size + 40_000
    process = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
    output = process.communicate()[0]
    assert (process.returncode, "Traceback" in output) == (1, False)
    assert "The gradebook cannot be used" in output
    assert recorded(course).items() < EXPECTED.items()
    run("grade", "neurons")
    assert recorded(course) == EXPECTED


def test_a_full_disk(start, course, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("Mounting a small disk needs root")
    try:
        small = shutil.copytree(course, disk / "course")
        with (disk / "filler").open("wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free - 300_000)
        process = start(cwd=small)
        output = process.communicate()[0]
        assert (process.returncode, "Traceback" in output) == (1, False)
        assert "space" in output or "full" in output
        (disk / "filler").unlink()
        assert recorded(small).items() < EXPECTED.items()
        start(cwd=small).communicate()
        assert recorded(small) == EXPECTED
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
