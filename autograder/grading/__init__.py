"""One submission becomes a `Result`. It runs in a worker."""
