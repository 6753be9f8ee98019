"""Why each mutant that keeps full marks should. Keys are patterns for the audit's "old -> new"."""

EQUIVALENT = {
    r"-> .*miss_cost >= \(": "It differs only at a tie, where either answer is right.",
    r'-> "perceptron__\w+": \[ ?\d[\d.]*, ?\d[\d.]*\],$': "Any valid values are right.",
    r"-> .*cv= ?4\)": "Any number of folds from 3 up is right.",
    r"-> .*y_true (>= 1|<= 0)\]": "The labels are 0 and 1, so the same rows are selected.",
    r"-> .*coef_\[ ?-1\]": "With two classes, `coef_` has one row.",
    r"-> scale = 126 /": "Any factor that uses at least half of the range is right.",
    r"-> .*strict=False": "The weights and the row have the same length, so nothing changes.",
}
