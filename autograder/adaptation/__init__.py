"""What an instructor changes in an assignment: `skip`, `labels`, and the names in a solution."""
