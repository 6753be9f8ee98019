"""No submission takes a trusted process past 500 MB. `pytest -s` prints the peaks."""

import contextlib
import json
import os
import re
import resource
import shutil
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from autograder.intake import size_limits

from support import awkward, notebooks
from support.awkward import NAME
from support.commands import SCRIPTS
from support.notebooks import EXERCISES, code_cell, solution
from support.sampling import one_in

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="Reads /proc"),
]

MB = 2**20
LARGE = 95 * MB
ADDRESS_SPACE = 3072 * MB
ASTRAL = "\U0001f600".encode()


def repeated(item, size=LARGE):
    return b"[" + (item + b",") * (size // (len(item) + 1)) + item + b"]"


def notebook_with(cells=(), **values):
    """Slightly wrong work, so that `feedback` runs it again. "@name" stands for a JSON value."""
    notebook = notebooks.wrong()
    notebook["cells"] += cells
    content = json.dumps(notebook, ensure_ascii=False).encode()
    for name, value in values.items():
        content = content.replace(f'"@{name}"'.encode(), value)
    return content


def one_cell(**fields):
    placed = code_cell("1") | {name: f"@{name}" for name in fields}
    return {NAME: notebook_with([placed], **fields)}


def printed(text):
    return one_cell(outputs=b'[{"output_type": "stream", "text": %b}]' % text)


def plots():
    output = {"output_type": "display_data", "data": {"image/png": "A" * 450_000}}
    return {NAME: notebook_with([code_cell("1") | {"outputs": [output] * 5}] * 43)}


def text_at_its_limits():
    text = {"cell_type": "markdown", "source": "\U0001f600\n&\1" * 24_000}
    picture = {"cell_type": "markdown", "attachments": {"a": {"image/png": "A" * 3 * MB}}}
    comments = code_cell("#\U0001f600\1\n" * 490_000)
    output = code_cell("1") | {"outputs": [{"text": "\U0001f600" + "\1" * 2000}] * 2}
    content = notebook_with([*[text] * 41, *[picture] * 4, comments, *[output] * 1900])
    return {NAME: content, "data.csv": bytes(19 * MB)}


def script(statements):
    return {"neurons.py": ("\n".join(map(solution, EXERCISES)) + statements).encode()}


def full_size():
    work = printed(b'"%b"' % (ASTRAL + b"x" * LARGE))
    archive = awkward.zipped(work | {"data.csv": bytes(LARGE)})
    return {"work.zip": archive, "a.csv": bytes(LARGE), "b.csv": bytes(LARGE)}


GRADED = {
    "tiny metadata values": lambda: one_cell(metadata=b'{"x": %b}' % repeated(b"{}")),
    "tiny outputs": lambda: one_cell(outputs=repeated(b"{}")),
    "tiny lines of print": lambda: printed(repeated(b'"%b\\n"' % ASTRAL)),
    "lax JSON": lambda: printed(repeated(b'"a line of print\n", NaN, "\\ud83d", 123456789')),
    "one long key": lambda: one_cell(metadata=b'{"\\n%b": 1}' % (b"x" * LARGE)),
    "plots": plots,
    "text at its limits": text_at_its_limits,
    "the longest script": lambda: script("1\n" * (size_limits.MAX_TOKENS - 2000)),
    "full size, and again in a zip": full_size,
}
REFUSED = {
    "tiny cells": lambda: {NAME: b'{"cells": %b}' % repeated(b"{}")},
    "tiny lines of code": lambda: one_cell(source=repeated(b'"%b"' % ASTRAL)),
    "one line of code": lambda: one_cell(source=b'"%b"' % (ASTRAL + b"x" * LARGE)),
    "control characters": lambda: printed(b'"%b"' % (b"\1" * LARGE)),
    "deep nesting": lambda: one_cell(metadata=b"[" * LARGE),
    "tiny statements": lambda: script("1\n" * 990_000),
    "many long notebooks": lambda: dict.fromkeys(
        (f"{n}.ipynb" for n in range(50)),
        notebook_with([code_cell("#\U0001f600" + "x" * 1_900_000)]),
    ),
}


def peaks(run, *arguments):
    """The most resident memory of the driver and of any worker, in MB."""
    found = {"driver": 0, "worker": 0}
    with subprocess.Popen(
        [SCRIPTS / "autograder", *arguments],
        cwd=run.course,
        env=run.environment | {"OPENBLAS_NUM_THREADS": "1"},
        stdout=subprocess.DEVNULL,
    ) as command:
        resource.prlimit(command.pid, resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
        driver = psutil.Process(command.pid)
        while command.poll() is None:
            with contextlib.suppress(psutil.Error, OSError):
                for process in (driver, *driver.children()):
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    role = "driver" if process is driver else "worker"
                    for kilobytes in re.findall(r"VmHWM:\s*(\d+)", status):
                        found[role] = max(found[role], int(kilobytes) >> 10)
            time.sleep(0.05)
    assert command.returncode == 0
    assert found["driver"]
    return found


def check(run, case, files, students, score):
    first = [run.submit("s0", content, name) for name, content in files.items()]
    for number in range(1, students):
        folder = run.course / "submitted" / f"s{number}" / "neurons"
        shutil.copytree(first[0].parent, folder, copy_function=os.link)
    try:
        found = {name: peaks(run, name, "neurons") for name in ("grade", "feedback", "export")}
        print(f"\n{case}: {found}")
        lines = run.json("grade", "neurons").values()
    finally:
        shutil.rmtree(run.course / "submitted")
    assert max(peak for command in found.values() for peak in command.values()) < 500
    assert [(line["status"], line["score"]) for line in lines] == [score] * students


@pytest.mark.parametrize("case", one_in(6, GRADED))
def test_large_work_is_graded(run, case):
    check(run, case, GRADED[case](), 1, ("graded", 30 if "script" in case else 29.5))


@pytest.mark.parametrize("case", one_in(4, REFUSED))
def test_work_past_a_limit_is_refused(run, case):
    check(run, case, REFUSED[case](), 1, ("unreadable", None))


def test_a_class_of_large_submissions(run):
    check(run, "a class", plots() | {"data.csv": bytes(LARGE)}, 6, ("graded", 29.5))
