"""What runs beyond the boundary, beside the student's code. None of it is trusted."""
