"""Runs `autograder mark` as an instructor would, and reads the gradebook as nbgrader does."""

import re
import signal
import subprocess
from contextlib import contextmanager

from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course

from support.commands import SCRIPTS

PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR4"
    "2mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)

EQUAL = "It removes the mean."
RICH = f"""With $\\frac{{1}}{{n}}$ it is **centred** <script>window.hacked = 1</script>

| before | after |
|---|---|
| 3 | $|x|$ |

![](attachment:second.gif) ![](attachment:first.png) ![](https://example.invalid/a.png)
![](data:image/jpeg;base64,{"A" * 120_000}) The end."""
GUIDE = """# written-why
## Model answer
The mean $\\bar x$ becomes 0.
## Guide
Be kind.
## Rubric
- [+2] Complete.
- [+1] Half of it.
- [-0.5] Vague.
"""


@contextmanager
def marking_server(root, assignment="quiz", port=0):
    """Gives the link."""
    command = [SCRIPTS / "autograder", "mark", assignment, "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"http://\S+", line) for line in server.stdout)
            yield next(filter(None, links))[0]
        finally:
            server.send_signal(signal.SIGTERM)


def in_gradebook(root, cell="written-why", assignment="quiz"):
    """Each student's score and comment. The score is None while it needs a person."""
    with open_gradebook(Course(root)) as book:
        found = {}
        for submission in book.assignment_submissions(assignment):
            place = (cell, assignment, assignment, submission.student_id)
            grade, comment = book.find_grade(*place), book.find_comment(*place).manual_comment
            found[submission.student_id] = (
                None if grade.needs_manual_grade else grade.score,
                comment,
            )
        return found
