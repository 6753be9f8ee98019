"""The course as nbgrader keeps it: release, exchange and gradebook."""
