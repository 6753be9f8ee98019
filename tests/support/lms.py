"""Files as Canvas and Moodle write them, and marks as the formgrader gives them."""

import csv
import zipfile

from autograder.course.finality import read_grades
from autograder.gradebook.register_cells import open_gradebook

from support import notebooks

RIGHT = notebooks.as_bytes(notebooks.answered())
WRONG = notebooks.as_bytes(notebooks.wrong())

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Neurons (8),Current Score
    Points Possible,,,,,5.00,40.00,(read only)
"001, Student",101,9001,synthetic-01,A,4.50,,90
"002, Student",102,9002,synthetic-02,A,-1.00,,80
"003, Student",103,9003,synthetic-03,A,,12.00,
"Student, Test",999,,0a1b,A,,,
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 501,Student 001,s1@example.org,Submitted,,40.00,Yes,"Thu, 5 March 2020, 11:58 PM",-,
Participant 502,Student 002,s2@example.org,Submitted,,40.00,Yes,"Saturday, 7 March 2020, 9:00 AM",-,
Participant 503,Student 003,s3@example.org,No submission,,40.00,Yes,-,-,Kept
"""


def write_zip(path, entries):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def write_text(path, text):
    path.write_text(text, encoding="utf-8", newline="")
    return path


def moodle_name(number, name=None, file="neurons.ipynb"):
    return f"{name or f'Student {number % 100:03}'}_{number}_assignsubmission_file/{file}"


def read_table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def grades_of(assignment):
    return {grade.student: grade for grade in read_grades(assignment)}


def mark_written(assignment, points=2, only=None):
    with open_gradebook(assignment.course) as gradebook:
        for submission in gradebook.notebook_submissions(assignment.name, assignment.name):
            for grade in submission.grades:
                if grade.name.startswith("written-") and only in (None, submission.student.id):
                    grade.manual_score, grade.needs_manual_grade = points, False
        gradebook.db.commit()
