"""Running a class: collected work, grading it, and final grades."""
