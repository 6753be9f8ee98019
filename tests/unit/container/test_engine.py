"""Finding an engine, and building with it. Scripts stand in for states that Podman is not in."""

import pytest

from autograder.container.engine import ENGINE_VARIABLE, Engine, find_engine
from autograder.container.image import Recipe, provide_image
from autograder.container.run import Containers
from autograder.errors import ContainerError, CourseError
from autograder.layout import Course
from autograder.settings import read_settings
from autograder.workers.start import Options

STOPPED = "echo 'cannot connect' >&2; exit 125"
RUNNING = "echo linux 4 8589934592"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """`install(docker=SCRIPT)` makes that the only engine."""

    def write(**scripts):
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(ENGINE_VARIABLE)
    find_engine.cache_clear()
    yield write
    find_engine.cache_clear()


def test_a_stopped_engine_is_passed_over(install):
    install(podman=STOPPED, docker=RUNNING)
    engine = find_engine()
    assert (engine.name, engine.cores, engine.memory_mb) == ("docker", 4, 8192)


def test_the_variable_chooses(install, monkeypatch):
    install(podman=RUNNING, docker=RUNNING)
    monkeypatch.setenv(ENGINE_VARIABLE, "Dokcer")
    with pytest.raises(ContainerError, match="podman, docker or none"):
        find_engine()
    monkeypatch.setenv(ENGINE_VARIABLE, "docker")
    assert find_engine().name == "docker"


@pytest.mark.parametrize(
    ("docker", "told"),
    [(STOPPED, "Start it. It said: cannot connect"), ("echo windows 4 1", "Linux containers")],
)
def test_the_refusal_says_what_was_found(install, monkeypatch, docker, told):
    install(docker=docker)
    monkeypatch.delattr("os.fork")
    with pytest.raises(ContainerError, match=f"Podman is not installed.\nDocker .*{told}"):
        Options().require_confinement()
    Options(unconfined=True).require_confinement()


@pytest.mark.parametrize(("cores", "memory_mb", "jobs"), [(8, 1900, 1), (8, 7900, 5), (2, 7900, 2)])
def test_a_small_virtual_machine_gets_few_containers(cores, memory_mb, jobs):
    assert Containers(Engine("docker", (), cores, memory_mb), "", 1024).most_at_once == jobs


def test_a_build_tells_its_progress(install, capsys):
    said = "#7 1.2 Collecting numpy==2.0.0 (from -r requirements.txt)\n#7 9.1 Downloading"
    install(docker=f'case $1 in info) {RUNNING};; build) echo "{said}";; *) exit 1;; esac')
    image = provide_image(find_engine(), Recipe(None))
    told = capsys.readouterr()
    assert told.err.splitlines()[1:] == ["  Collecting numpy==2.0.0", f"Built {image}."]
    assert not told.out


def test_the_image_follows_the_libraries_and_holds_nothing_of_the_course(course):
    first = Recipe(Course(course))
    assert not any(b"class AdalineSGD" in content for content in first.context.values())
    (course / "solutions/neurons/sgd.py").write_text("import numpy")
    assert Recipe(Course(course)).image == first.image
    (course / "autograder.toml").write_text('[container]\nlibraries = ["PyYAML"]')
    second = Recipe(Course(course))
    assert second.image != first.image
    assert b"pyyaml==" in second.context["requirements.txt"]


@pytest.mark.parametrize("base", ["", "--privileged", r"python\nRUN true", r"python\n", "a b"])
def test_a_base_is_only_a_name(tmp_path, base):
    (tmp_path / "autograder.toml").write_text(f'[container]\nbase = "{base}"')
    with pytest.raises(CourseError, match=r"container\.base"):
        read_settings(tmp_path)
