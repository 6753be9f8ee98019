"""Making courses and assignments: `init`, `new`, `build` and `audit`."""
