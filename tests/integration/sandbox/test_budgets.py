"""The limits hold whatever the submission does, and whatever the machine lacks."""

import time
from functools import partial

import psutil
import pytest

from autograder.cells import Role
from autograder.harness.code_under_test import StudentCode
from autograder.harness.proxy import Side
from autograder.layout import Course
from autograder.sandbox import memory, protocol, watchdog
from autograder.sandbox.launcher import SandboxFailure
from autograder.sandbox.pool import SandboxPool
from autograder.sandbox.session import Stopped, Uncertainty
from autograder.settings import AssignmentSettings, Limits, Settings
from autograder.workers.start import Options, start_workers

from support.grading import Grader
from support.hostile import HOSTILE, cpu_seconds, notebook
from support.sampling import one_in

MB = 2**20


def neurons(root, **limits):
    course = Course(root)
    settings = AssignmentSettings(limits=Limits(**limits))
    vars(course)["settings"] = Settings(assignments={"neurons": settings})
    return course.assignment("neurons")


@pytest.mark.slow
@pytest.mark.parametrize("name", one_in(3, HOSTILE))
def test_a_submission_costs_at_most_fifteen_times_cpu_seconds(pristine_course, name):
    with start_workers(neurons(pristine_course, cpu_seconds=0.6), Options(), 1) as pool:
        before = cpu_seconds(psutil.Process())
        result = Grader(pool)(HOSTILE[name](0.6), explain=True)
        assert cpu_seconds(psutil.Process()) - before <= 15 * 0.6
    if name == "endless_everywhere":
        # This small a limit cuts some searches short.
        assert all(e.hold or e.mistakes == ["never-ends"] for e in result.exercises.values())
    elif name == "kernel_time":
        assert "10,000 files" in result.exercises["perceptron"].faults[0].message
    else:
        assert result.status == "held"


@pytest.mark.slow
def test_an_endless_loop_in_every_exercise_is_named_under_the_default_limit(grader):
    result = grader(notebook("while True: pass"))
    assert result.status == "graded"
    assert [each.mistakes for each in result.exercises.values()] == [["never-ends"]] * 3


@pytest.fixture
def call(pristine_course):
    """Runs a function's body in a session of this process, whose parts a test can then break."""
    sandboxes = SandboxPool(neurons(pristine_course, cpu_seconds=0.3), [])

    def call(body):
        cells = [protocol.ProgramCell("cell 1", f"def f():\n    {body}", Role.OWN)]
        program = protocol.Program(cells, {"e": ["f"]}, [], {}, {})
        with sandboxes.session(program, time.process_time()) as session:
            return Side(StudentCode(session, "e", [])).f()

    yield call
    sandboxes.close()


def broken(*_):
    raise ValueError("not enough values to unpack")


@pytest.mark.parametrize("counter", ["io_counters", "cpu_times", "status"])
@pytest.mark.slow
def test_an_unreadable_counter_does_not_stop_the_time_limit(call, monkeypatch, counter):
    monkeypatch.setattr(psutil.Process, counter, broken)
    with pytest.raises(Stopped, match="time was up"):
        call("for _ in range(10**9): pass")


def test_a_dead_watchdog_ends_the_child_and_is_the_graders_failure(call, monkeypatch):
    monkeypatch.setattr(watchdog.Watchdog, "_poll", lambda *_, **__: broken())
    with pytest.raises(SandboxFailure, match="time limit could not be kept"):
        call("for _ in range(10**9): pass")


def container(root, version, limit_mb, used_mb, cached_mb):
    membership, folder, limit, usage, stat = {
        1: ("4:memory:/a/b", "memory", "limit_in_bytes", "usage_in_bytes", "total_inactive_file"),
        2: ("0::/a/b", "a", "max", "current", "inactive_file"),
    }[version]
    for name, text in {
        "proc/self/cgroup": f"1:cpu:/\n{membership}",
        f"sys/fs/cgroup/{folder}/memory.{limit}": limit_mb * MB if limit_mb else "max",
        f"sys/fs/cgroup/{folder}/memory.{usage}": used_mb * MB,
        f"sys/fs/cgroup/{folder}/memory.stat": f"{stat} {cached_mb * MB}",
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


@pytest.mark.parametrize(
    ("version", "limit_mb", "affordable"),
    [(1, 768, 340), (2, 768, 340), (2, 4096, 1024), (2, 0, 1024)],
)
def test_a_child_gets_what_the_container_has_left(tmp_path, version, limit_mb, affordable):
    root = container(tmp_path, version, limit_mb, used_mb=400, cached_mb=100)
    assert memory.affordable_mb(1024, root) == affordable


def test_running_out_of_lowered_memory_is_in_doubt(call, monkeypatch, tmp_path):
    with pytest.raises(Stopped, match="out of memory") as full:
        call("bytearray(2000 * 2**20)")
    small = partial(memory.affordable_mb, root=container(tmp_path, 2, 768, 600, 0))
    monkeypatch.setattr(memory, "affordable_mb", small)
    with pytest.raises(Stopped, match="out of memory") as lowered:
        call("bytearray(100 * 2**20)")
    assert (full.value.doubt, lowered.value.doubt) == (None, Uncertainty.MEMORY)
