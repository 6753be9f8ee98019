"""`grade --scheduler`, on a real Dask scheduler and worker processes on loopback."""

import contextlib
import json
import subprocess
import time

import psutil
import pytest

from support import corpus
from support.commands import SCRIPTS
from support.sampling import one_in


@pytest.fixture
def cluster(run, tmp_path):
    """The scheduler's address, and a function that starts a worker and waits for it."""
    from distributed import Client

    file, processes = tmp_path / "scheduler.json", []

    def dask(*arguments, env=None):
        command = [SCRIPTS / "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
        environment = run.environment | {"TMPDIR": str(tmp_path)} | (env or {})
        processes.append(
            psutil.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL)
        )
        return processes[-1]

    def add_workers(*environments):
        started = [dask("worker", "--nthreads", "1", "--no-nanny", env=env) for env in environments]
        client.wait_for_workers(len(client.nthreads()) + len(started), timeout=120)
        return started

    try:
        dask("scheduler", "--port", "0")
        with Client(scheduler_file=str(file), timeout=120, set_as_default=False) as client:
            yield client.scheduler.address, add_workers
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
                process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_local_scores_even_when_a_worker_dies(run, course, cluster, tmp_path):
    address, add_workers = cluster
    samples = [sample for sample in corpus.samples("set_a") if "never-ends" not in sample.mistakes]
    for number, sample in enumerate(one_in(14, samples)):
        run.submit(f"synthetic-{number:02}", sample.notebook())
    doomed, _ = add_workers({}, {})
    command = [SCRIPTS / "autograder", "grade", "neurons", "--json", "--scheduler", address]
    with subprocess.Popen(
        command, cwd=course, env=run.environment, stdout=subprocess.PIPE
    ) as driver:
        while not (any((course / "autograded").glob("*")) and doomed.children()):
            assert driver.poll() is None
            time.sleep(0.01)
        doomed.kill()
        remote = [json.loads(line) for line in driver.stdout]
    assert driver.returncode == 0
    assert remote == list(run.json("grade", "neurons", "--force").values())
    assert len({line["score"] for line in remote}) > 3

    (tmp_path / "old" / "numpy-1.0.dist-info").mkdir(parents=True)
    (tmp_path / "old/numpy-1.0.dist-info/METADATA").write_text("Name: numpy\nVersion: 1.0\n")
    add_workers({"PYTHONPATH": str(tmp_path / "old")}, {"AUTOGRADER_MAX_LANDLOCK_ABI": "0"})
    refusal = run("grade", "neurons", "--force", "--scheduler", address, status=1).stderr
    assert "it has numpy 1.0" in refusal
    assert "cannot confine" in refusal
