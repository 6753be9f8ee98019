"""Why each mutant that keeps full marks should. Keys are patterns for the audit's "old -> new"."""

EQUIVALENT = {
    r"-> constant = np\.ptp\(X_train, axis=0\) <= 0$": "A column's range is never negative.",
    r"-> .*scores - b for": "The list of biases holds the negative of each.",
    r"-> labels = np\.where\(z > 0,": "No corner lies on any of the lines.",
    r"-> (labels = np\.where\(z <=? 0,|accuracies = \(labels != y\))": (
        "The search holds the opposite of each of its lines."
    ),
    r"-> return np\.column_stack\(\[x1, x2, x1 \*\* x2\]\)$": (
        "Another map that works: the power is 0 at (0, 1) alone."
    ),
    r"-> either = \[( 2, 1|1, 2), -0\.5\]$": "The unit still gives -1 at (0, 0) alone.",
    r"-> output = \[1, -1, - 2\]$": "The +1 corners now have z = 0, which gives +1.",
}
