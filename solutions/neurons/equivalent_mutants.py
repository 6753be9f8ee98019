"""Why each mutant that keeps full marks should. Keys are patterns for the audit's "old -> new"."""

EQUIVALENT = {
    r"-> start = rng\.normal\(": "Another seeded start, which `any-start` accepts.",
    r"-> self\.b_, self\.w_ = start\[ ?-?1\], start\[1:\]$": (
        "The bias starts from another of the seeded numbers, which `any-start` accepts."
    ),
    r"-> step = self\.eta / error$": "With the labels 0 and 1, a wrong row's error is 1 or -1.",
    r"-> .*strict=False": "X and y always have the same length, so nothing changes.",
}
