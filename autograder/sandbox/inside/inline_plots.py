"""Importing this draws one figure, so that no child has to load the fonts and the backend."""

import matplotlib.pyplot as plt

from autograder.sandbox.inside.shell import SHELL

plt.plot([0, 1], label="$x$")
plt.legend()
SHELL.events.trigger("post_execute")
