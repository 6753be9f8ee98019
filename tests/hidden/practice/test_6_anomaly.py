"""The online fault detector."""

from functools import cache

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.suite import Mismatch, Plot, Series, StudentError, Table, points, show

import practice_probes as probes
from practice_data import SENSORS, Machine

from .measures import GOOD, agrees, balanced_accuracy, usable

MACHINES = (
    Machine((55.0, 620.0, 1.5), (2.0, 30.0, 0.1), fault=(3.0, -9.0, 0.0)),
    Machine((85.0, 300.0, 3.0), (1.0, 40.0, 0.3), fault=(-4.0, 0.0, 9.0)),
)
FAULTS = (0, 6, 5, 0, 6, 6, 4, 6, 0, 0)
FAULTS_IN_EVERY_BATCH = tuple(count or 2 for count in FAULTS)
BATCH_SIZE = 150
BETTER_THAN_CHANCE = 0.6


@cache
def readings(machine, faults):
    """The probe's arguments, and the labels that it is not given."""
    healthy, _ = machine.readings(200, 0, seed=1)
    rows, truth = machine.readings(400, 40, seed=2)
    odd_batch = machine.readings(12, 11, seed=3)
    return (healthy, machine.stream(faults, BATCH_SIZE), rows, odd_batch), truth


def run_stream(work, machine, faults):
    """What the probe saw, with the labels from the detector's best recent moment."""
    arguments, truth = readings(machine, faults)
    try:
        seen = work.run(probes.anomaly, work.FaultDetector, *arguments)
    except StudentError as error:  # If only `ranking` raises, only its line is charged.
        seen = work.run(probes.anomaly, work.FaultDetector, *arguments, False) | {"ranking": error}
    labels = max(seen["recent_labels"], key=lambda labels: balanced_accuracy(truth, labels))
    quality = balanced_accuracy(truth, labels)
    return seen | {"rows": arguments[2], "truth": truth, "labels": labels, "quality": quality}


def watch(work, machine):
    """A detector that cannot take a batch without faults is given none, and charged once."""
    try:
        return run_stream(work, machine, FAULTS) | {"error": None}
    except StudentError as error:
        return run_stream(work, machine, FAULTS_IN_EVERY_BATCH) | {"error": error}


def starts_afresh(seen):
    return "fit" in seen["methods"] or seen["rows_remembered"] < seen["rows_learned"]


def detection_score(side, *labels):
    return side.run(probes.numbers_from, side.detection_score, "detection_score", (), *labels)


@points(anomaly=1)
@settings(max_examples=8)
@given(
    caught=st.integers(1, 3),
    missed=st.integers(0, 3),
    false_alarms=st.integers(0, 4),
    quiet=st.sampled_from([8, 16]),
)
def test_detection_score(work, caught, missed, false_alarms, quiet):
    """`detection_score` is the balanced accuracy"""
    counts = [quiet, caught, false_alarms, missed]
    labels = np.repeat([0, 1, 0, 1], counts), np.repeat([0, 1, 1, 0], counts)
    got, expected = (detection_score(side, *labels) for side in (work, work.reference))
    assert agrees(got, expected), f"The score should be {show(expected, 3)}, not {show(got, 3)}."


@points(anomaly=1.5)
def test_online(work):
    """One `Perceptron` learns through `partial_fit`, also from batches without a fault"""
    seen = watch(work, MACHINES[0])
    assert len(seen["methods"]) > 1, "`learn` does not train a `Perceptron` on each batch."
    if "fit" in seen["methods"]:
        work.blame("starts-afresh", "Your detector calls the perceptron's `fit`.")
    elif starts_afresh(seen):
        kept = f"{seen['rows_remembered']:g} of the {seen['rows_learned']}"
        work.blame("starts-afresh", f"The last perceptron has learned from {kept} rows.")
    elif seen["error"]:
        work.blame("needs-a-fault-in-each-batch", f"It raised {seen['error']}")


@points(anomaly=1.5)
def test_detects(work):
    """On machines that it has not met, the detector reaches a balanced accuracy of 80%"""
    for machine in MACHINES:
        seen = watch(work, machine)
        if how := rescaling(seen):
            return work.blame("scaler-refitted", how)
        if seen["quality"] >= GOOD or (starts_afresh(seen) and learns_a_little(work, machine)):
            continue
        evidence = Mismatch(
            "Late in the stream, the best balanced accuracy on new readings is "
            f"{seen['quality']:.0%}. It should be at least {GOOD:.0%}.",
            plots=lambda seen=seen, machine=machine: [errors_plot(seen, machine)],
        )
        if watch(work, machine._replace(usual=(0, 0, 0), spread=(1, 1, 1)))["quality"] < GOOD:
            raise evidence
        return work.blame("readings-not-scaled", evidence)


def learns_a_little(work, machine):
    """All that can be asked of a detector that remembers only the last batch."""
    return run_stream(work, machine, FAULTS_IN_EVERY_BATCH)["quality"] >= BETTER_THAN_CHANCE


def rescaling(seen):
    learned = seen["odd_as_learned"]
    if learned is not None and np.allclose(learned.mean(axis=0), 0, atol=1e-4):
        return "A batch that is nearly all faults reaches your perceptron with a mean of 0."
    if not np.array_equal(seen["among_healthy"], seen["among_faults"]):
        return "The label of a reading depends on which others `predict` is given with it."
    return None


def errors_plot(seen, machine):
    columns = np.argsort(np.abs(machine.fault))[1:]
    right = seen["labels"] == seen["truth"]
    groups = {
        "right": right,
        "false alarm": ~right & (seen["truth"] == 0),
        "missed fault": ~right & (seen["truth"] == 1),
    }
    series = [
        Series(name, *seen["rows"][chosen][:, columns].T.tolist(), "points")
        for name, chosen in groups.items()
    ]
    return Plot("Your detector on new readings", *(SENSORS[n] for n in columns), series)


@points(anomaly=1)
def test_ranking(work):
    """`ranking` orders the sensors by the size of your perceptron's weights"""
    runs = [watch(work, machine) for machine in MACHINES]
    ranked = []
    for seen in runs:
        if isinstance(seen["ranking"], StudentError):
            raise seen["ranking"]
        names, weights = usable(seen["ranking"]), seen["weights"]
        assert np.shape(weights) == (3,), "There is no `Perceptron` with a weight for each sensor."
        ranked.append(weights[[SENSORS.index(name) for name in names]])

    def falling(key):
        return [bool(np.all(np.diff(key(weights)) <= 1e-9)) for weights in ranked]

    if all(falling(np.abs)):
        return
    wrong = falling(np.abs).index(False)
    cells = [[n, show(w, 3)] for n, w in zip(runs[wrong]["ranking"], ranked[wrong], strict=True)]
    evidence = Mismatch(
        "Your ranking does not go from the largest weight in size to the smallest.",
        lambda: [Table("", ["your ranking", "your perceptron's weight"], cells)],
    )
    if runs[0]["ranking"] == runs[1]["ranking"]:
        raise evidence  # A fixed list can fit a mistake by chance.
    if all(falling(lambda weights: -np.abs(weights))):
        work.blame("ranking-reversed", evidence)
    elif all(falling(np.positive)):
        work.blame("ranked-by-signed-weight", evidence)
    else:
        raise evidence
