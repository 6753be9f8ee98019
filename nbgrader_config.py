"""nbgrader's configuration. It sends nbgrader's own commands through the kit's engine."""

from autograder.course.config import configure

c = get_config()  # noqa: F821
configure(c, __file__)

c.CourseDirectory.course_id = "perceptrons"

# The exchange is the folder `exchange` in this course. For students with accounts on this machine,
# move it to a place that they can reach, and give them the same line:
# c.Exchange.root = "/srv/nbgrader/exchange"
