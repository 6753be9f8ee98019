"""Makes self-checks from the tests and examples that are marked `public`."""
