"""Makes the formgrader's tables and buttons agree with the kit."""
