"""Self-checks for the fault detector, the cascade and the integer predictor."""

from __future__ import annotations

from itertools import permutations

import numpy as np

import practice_probes as probes
from practice_checks_models import LOWEST_QUALITY, expect_score, observe, require, usable
from practice_data import SENSORS, Machine, digit_split
from selfcheck import Work, expect, self_check, show


@self_check("anomaly")
def scores_both_classes(work: Work) -> None:
    """`detection_score` is the balanced accuracy."""
    truth = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1]
    for labels, expected in (([0] * 10, 0.5), ([0, 0, 0, 0, 0, 0, 1, 1, 1, 1], 0.875)):
        arguments = ("detection_score", (), np.array(truth), np.array(labels))
        got = observe(probes.numbers_from, work["detection_score"], *arguments)
        expect_score(f"the score of {labels} against {truth}", expected, got)


def watch(work: Work, fault: tuple[float, ...] = (0, -3, 9)) -> probes.Seen:
    """Half of the new readings are faults, so the plain share of right labels is a fair score."""
    machine = Machine(fault=fault)
    healthy, (rows, truth) = machine.readings(200, 0, seed=1)[0], machine.readings(300, 150, seed=2)
    batches, odd = machine.stream([0, 5, 6, 0, 4, 6, 5, 6, 0, 0], 150), machine.readings(9, 8, 3)
    seen: probes.Seen = observe(probes.anomaly, work["FaultDetector"], healthy, batches, rows, odd)
    return seen | {"quality": max(np.mean(y == truth) for y in seen["recent_labels"])}


@self_check("anomaly")
def learns_online(work: Work) -> None:
    """One perceptron learns through `partial_fit`, starting with a batch that has no fault."""
    seen = watch(work)
    require(set(seen["methods"]) == {"partial_fit"}, "Train with `partial_fit` and nothing else.")
    require(seen["rows_remembered"] >= seen["rows_learned"], "Earlier batches are forgotten.")


@self_check("anomaly", needs=[learns_online])
def detects(work: Work) -> None:
    """The detector finds the faults among new readings."""
    seen = watch(work)
    same = np.array_equal(seen["among_healthy"], seen["among_faults"])
    require(same, "The label of a reading depends on which others `predict` is given with it.")
    centred = np.allclose(seen["odd_as_learned"].mean(axis=0), 0, atol=1e-4)
    problem = "A batch that is nearly all faults reaches your perceptron with a mean of 0."
    require(not centred, problem, "Scale every batch in the same way.")
    quality = min(seen["quality"], watch(work, (0, 0, 10))["quality"])
    problem = f"Of a machine's new readings, half of them faults, it gets {quality:.0%} right."
    require(quality >= LOWEST_QUALITY, problem)


@self_check("anomaly", needs=[learns_online])
def ranks_by_size(work: Work) -> None:
    """`ranking` starts with the sensor whose weight is largest in size."""
    for seen in (watch(work), watch(work, (4, -9, 0)), watch(work, (-4, 0, 9))):
        weights = dict(zip(SENSORS, seen["weights"], strict=True))
        ranked = [weights[name] for name in usable(seen["ranking"])]
        problem = f"In the order of your ranking, the weights are {show(np.round(ranked, 2))}."
        require(np.all(np.diff(np.abs(ranked)) <= 1e-9), problem)


@self_check("cascade")
def first_stage_learns(work: Work) -> None:
    """The first stage is a perceptron that recognises new digits."""
    digits = digit_split()
    seen = observe(probes.first_stage, work["train_first_stage"], *digits[:3])
    require(seen["perceptron"], "There is no fitted `Perceptron` in your first stage.")
    quality = np.mean(seen["labels"] == digits.y_test)
    require(quality >= LOWEST_QUALITY, f"It gets {quality:.0%} of new images right.")


@self_check("cascade")
def passes_on_the_unsure(work: Work) -> None:
    """`cascade_predict` is right on the handout's example, with three thresholds."""
    scores, classes = [[5, 4, -3], [-6, -1, -4], [0, -2, 7]], [1, 4, 7]
    for threshold, passed in {3: [0], 4: [0, 1], 0: []}.items():
        seen = observe(probes.cascade, work["cascade_predict"], scores, classes, threshold)
        flags, case = np.isin(range(3), passed), f"with the threshold {threshold}"
        expect(f"`passed` {case}", flags, seen["passed"])
        what = f"`labels` {case}, where the strong model would say 7, 1 and 4,"
        expect(what, np.where(flags, [7, 1, 4], classes), seen["labels"])
        require([] not in seen["strong_calls"], "Do not call `strong` when nothing is passed on.")
        shown = sorted(image for call in seen["strong_calls"] for image in call)
        expect(f"the images that `strong` sees {case}", passed, shown)


@self_check("cascade", needs=[passes_on_the_unsure])
def lead_in_any_order(work: Work) -> None:
    """The lead is right wherever the two best scores stand."""
    for row in permutations([9, 7, 2, -4]):
        for threshold, passed in ((3, True), (1.5, False)):
            seen = observe(probes.cascade, work["cascade_predict"], [row], [0, 2, 5, 8], threshold)
            what = f"`passed` for the scores {show(row)} and the threshold {threshold}"
            expect(what, [passed], seen["passed"])


@self_check("cascade", needs=[passes_on_the_unsure])
def tie_has_no_lead(work: Work) -> None:
    """A tie for first place is a lead of 0."""
    seen = observe(probes.cascade, work["cascade_predict"], [[2, -5, 2]], [1, 4, 7], 3)
    expect("`passed` for the scores 2, -5, 2 and the threshold 3", [True], seen["passed"])


@self_check("integer")
def keeps_the_boundary(work: Work) -> None:
    """`quantise` gives integers in range that decide clear rows as the floats do."""
    check_quantised(work, [0.1, -0.4], 30, [[0, 60], [0, 90], [200, 105], [200, 145]])
    check_quantised(work, [0.007, -0.003], -0.7, [[88, 0], [112, 0], [175, 250], [240, 250]])
    check_quantised(work, [-600, -250], 60000, [[90, 0], [110, 0], [0, 222], [0, 255]])


def check_quantised(work: Work, floats: list[float], bias: float, rows: list[list[int]]) -> None:
    weights = np.array(floats)
    whole, offset = observe(probes.quantised, work["quantise"], weights, bias)
    found = f"For the weights {show(weights)} and the bias {bias}, "
    found += f"you give {show(whole)} and {offset:g}."
    require(whole.min() >= -128 and whole.max() <= 127, f"{found} A weight is out of range.")
    for x in rows:
        z, yours = weights @ x + bias, whole @ x + offset
        problem = f"{found} For the row {x}, z was {z:g} and is now {yours:g}."
        require((z > 0) == (yours > 0), problem)


@self_check("integer")
def predicts(work: Work) -> None:
    """`predict_integer` gives 1 where z > 0, and 0 elsewhere."""
    for bias, expected in {-1: 1, -2: 0, -3: 0}.items():
        (got,) = observe(probes.integer_labels, work["predict_integer"], [([2, -1], bias, [3, 4])])
        expect(f"`predict_integer([2, -1], {bias}, [3, 4])`", expected, got)
    for bias, expected in {-25144: 1, -25145: 0}.items():
        case = ([127, -128, 100], bias, [255, 205, 190])
        (got,) = observe(probes.integer_labels, work["predict_integer"], [case])
        expect(f"`predict_integer{case}`", expected, got)


@self_check("integer", needs=[predicts])
def has_no_floats(work: Work) -> None:
    """`predict_integer` computes without floats."""
    cases = [([1, -1], 0, [2**56 + lead, 2**56]) for lead in (1024, 1)]
    try:
        labels = probes.integer_labels(work["predict_integer"], cases)
    except Exception:  # It may insist on the chip's sizes.
        return
    problem = "It loses the last digit of a 17-digit number. Floats do that, and integers do not."
    require(labels != [1, 0], problem)
