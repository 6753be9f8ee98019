"""Brings the kit's fixes into a course's copies of the bundled assignments."""
