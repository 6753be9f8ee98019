"""`report`."""

from autograder.cli.common import AssignmentName, Commands, find, say


def report(assignment: AssignmentName) -> None:
    """Write a page on the whole class, and what to reteach, into reports/."""
    from autograder.reports.overview import write_report

    found = find(assignment)
    path, unlinked = write_report(found)
    say(f"Wrote {path}")
    if unlinked:
        say(
            f"{unlinked} student(s) have no current feedback page to link to. "
            f"Run `autograder feedback {found.name}`, then this command again."
        )


COMMANDS: Commands = {"report": report}
