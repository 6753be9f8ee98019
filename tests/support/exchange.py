"""What `nbgrader submit` leaves in the exchange."""

import os
from datetime import UTC, datetime

from autograder.files import write_tree


def into_exchange(assignment, student, stamp, files, arrived=None):
    """Times are such as "2020-03-27 12:00", in UTC. By default the files arrive at their stamp."""
    name = f"{student}+{assignment.name}+{stamp}:00.000000 UTC+x"
    folder = assignment.course.root / "exchange/perceptrons/inbound" / name
    write_tree(folder, {"timestamp.txt": f"{stamp}:00.000000 UTC".encode()} | files)
    seconds = datetime.fromisoformat(arrived or stamp).replace(tzinfo=UTC).timestamp()
    for path in folder.rglob("*"):
        os.utime(path, (seconds, seconds))
    return folder
