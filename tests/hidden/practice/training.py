"""Runs an exercise that takes training and test rows. Its tests share two calls between them."""

from dataclasses import replace

import numpy as np

from autograder.suite import Mismatch, Table, show

import practice_probes as probes

from .measures import GOOD, agrees, balanced_accuracy, usable
from .problems import mail, measurements, opposite

ALPHA = 0.0003


class Training:
    """A model that works only on standardised rows gets those, so that it is charged once."""

    def __init__(self, work):
        self.work = work
        self.problem = raw = mail() if work.exercise == "spam" else measurements()
        self.quality = self.raw_quality = self._quality(raw)
        self.needs_scaling = False
        if self.quality >= GOOD:
            return
        if raw.is_numeric and (quality := self._quality(raw.standardised())) >= GOOD:
            self.problem, self.quality, self.needs_scaling = raw.standardised(), quality, True
        elif self._ignores_training_labels() and not self.uses_test_labels():
            raise Mismatch("Your model is the same whatever training labels it is given.")

    def _ignores_training_labels(self):
        misled = replace(self.problem, train=opposite(self.problem.train))
        return probes.same_models(self.run(), self._run(misled))

    def _run(self, problem, test=None, again=False):
        exercise = self.work.exercise
        function = getattr(self.work, probes.TRAINERS[exercise][1])
        arguments = [*problem.train, *(test or problem.test)]
        arguments += [ALPHA] if exercise == "holdout" else []
        # The call that would show a leak also shows unseeded chance, which spares a third call.
        seed = int(again or test is problem.other_test)
        return self.work.run(probes.trained, exercise, function, arguments, problem.rows, seed)

    def run(self, test=None, again=False):
        return self._run(self.problem, test, again)

    def uses_test_labels(self):
        return not probes.same_models(self.run(), self.run(opposite(self.problem.test)))

    def _quality(self, problem):
        """The worst model's. Hard test rows harm one that learns from them, which is not judged
        here, so it has a second try with easy ones."""
        for test in (problem.test, problem.easy_test):
            quality = min(
                balanced_accuracy(problem.fresh[1], problem.on("fresh", model["labels"]))
                for model in self._run(problem, test)["models"].values()
            )
            if quality >= GOOD:
                break
        return quality

    def model(self, name="model"):
        return self.run()["models"][name]

    def reported(self, key, what, measure, model="model", mistakes=None):
        """Check a score against the student's own model, on two sets of test rows.

        `measure` takes the true and the predicted labels. `mistakes` gives the measures that a
        mistake would use in its place.
        """
        parts = self.problem.parts
        runs = {part: self.run(parts[part]) for part in ("test", "other_test")}
        got = {part: usable(seen[key]) for part, seen in runs.items()}

        def value(measure, part, on=None):
            labels = self.problem.on(on or part, runs[part]["models"][model]["labels"])
            return measure(parts[on or part][1], labels)

        def fits(measure, on=None):
            return all(agrees(got[part], value(measure, part, on)) for part in runs)

        if fits(measure):
            return
        part = next(part for part in runs if not agrees(got[part], value(measure, part)))
        rows = {
            "You report": got[part],
            "Your model, on the test rows": value(measure, part),
            "Your model, on the training rows": value(measure, part, "train"),
        }
        evidence = Mismatch(
            f"You do not report your model's {what} on the test data.",
            lambda: [_table(what, rows)],
        )
        if self.work.exercise == "tuning" and self._reports_best_score():
            return self.work.blame("validation-score-reported", evidence)
        if fits(measure, "train"):
            return self.work.blame("scored-on-training-rows", evidence)
        for name, measures in (mistakes or {}).items():
            if any(fits(wrong) for wrong in measures):
                return self.work.blame(name, evidence)
        if not agrees(*got.values()) and self.uses_test_labels():
            return  # It may score its model, and then refit it on all rows. That leak has a line.
        raise evidence

    def _reports_best_score(self):
        """Only on hard training rows does that differ from the training accuracy."""
        runs = self.run(), self._run(replace(self.problem, train=self.problem.test))
        return all(
            isinstance(seen["search"], dict)
            and agrees(usable(seen["score"]), seen["search"]["best_score"])
            for seen in runs
        )


def _table(what, rows):
    if np.ndim(rows["You report"]):
        yours, right, _ = rows.values()
        label = 0 if agrees(yours[1], right[1]) else 1
        cells = [[who, *(show(cell, 4) for cell in table[label])] for who, table in rows.items()]
        return Table(f"The report's row for class {label}", ["", *probes.REPORT_COLUMNS], cells)
    return Table("", ["", what], [[who, show(score, 3)] for who, score in rows.items()])
