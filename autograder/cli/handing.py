"""`release` and `collect`."""

from autograder.cli.common import AssignmentName, Commands, find, say


def release(assignment: AssignmentName) -> None:
    """Build the assignment, and hand it out through nbgrader's exchange."""
    from autograder.course.build import build
    from autograder.course.exchange import run_exchange

    found = find(assignment)
    build(found)
    exchange = run_exchange(found, "ReleaseAssignment", force=True)
    say(f"Released {found.name} to {exchange.dest_path}")


def collect(assignment: AssignmentName) -> None:
    """Bring new and resubmitted work from the exchange into submitted/."""
    from autograder.course.exchange import run_exchange

    exchange = run_exchange(find(assignment), "Collect", update=True)
    for problem in exchange.problems:
        say(problem, err=True)
    say(f"Collected {len(exchange.collected)} new or changed submission(s).")


COMMANDS: Commands = {"release": release, "collect": collect}
