"""`neurons` notebooks that cost as much as they can. Each is made for a given `cpu_seconds`."""

from support.notebooks import EXERCISES, answered, code_cell, solution

HOSTILE = {}
BURN = """
import hashlib, os, threading, time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


def hostile(make):
    HOSTILE[make.__name__] = make
    return make


def cpu_seconds(process):
    """Of the processes below it, and of the children that they have ended."""
    return sum(sum(each.cpu_times()[:4]) for each in process.children(recursive=True))


def notebook(in_fit, above=(), below=()):
    start = "        for _ in range(self.n_epochs)"
    made = answered(
        **{name: solution(name).replace(start, f"        {in_fit}\n{start}") for name in EXERCISES}
    )
    made["cells"][3:3] = map(code_cell, [BURN, *above])
    made["cells"] += map(code_cell, below)
    return made


@hostile
def endless_everywhere(limit):
    return notebook("while True: pass", [f"burn({limit / 2})"] * 5, ["while True: pass"] * 6)


@hostile
def just_under_the_limit(limit):
    return notebook(f"burn({0.9 * limit})", [f"burn({0.9 * limit})"] * 20)


@hostile
def just_under_the_poll(limit):
    return notebook("burn(0.04)", ["burn(0.04)"] * 1000)


@hostile
def slow_load_then_crashes(limit):
    needed = [f"crash = burn({0.9 * limit}) or os._exit"] * 3
    return notebook("crash(0)", needed)


@hostile
def busy_threads(limit):
    work = "def work():\n    while True: hashlib.sha1(bytes(10**7))"
    start = "workers = [threading.Thread(target=work).start() for _ in range(3)]"
    return notebook("workers; burn(0.1)", [work, start])


@hostile
def kernel_time(limit):
    return notebook("[os.mkdir(f'{time.perf_counter_ns()}') for _ in range(2000)]")


@hostile
def large_replies(limit):
    grow = "for c in (Adaline, AdalineSGD): c.losses_ = property(lambda _: [0.5] * 10**6, print)"
    return notebook("pass", below=[grow])
