"""The forms in which students get a release: a tidy folder, and a notebook that works alone."""
