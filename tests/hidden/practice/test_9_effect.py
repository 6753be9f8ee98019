"""What a fault does on ordinary input. That decides how much it costs."""

import numpy as np

from autograder.suite import essential, ordinary_use

import practice_probes as probes

from . import test_2_holdout as holdout
from . import test_3_compare as compare
from . import test_4_tuning as tuning
from . import test_5_spam as spam
from . import test_6_anomaly as anomaly
from . import test_7_cascade as cascade
from . import test_8_integer as integer
from .measures import GOOD, agrees, balanced_accuracy
from .training import Training

BETTER_THAN_CHANCE = anomaly.BETTER_THAN_CHANCE
BETTER_THAN_CHANCE_ON_DIGITS = 0.3
TWO_CLASSES = ([60, 40], 0.25, [3])
ORDINARY_THRESHOLDS = (2.5, 4, 10)
"""Each passes some images on, and equals no lead."""
TRUTH = np.repeat([0, 1], [12, 4])
GUESSES = [np.repeat([0, 1, 0, 1], [12 - n, n, n, 4 - n]) for n in (3, 1, 0)]
"""Ever better."""


def ordinary_holdout(work):
    holdout.check_shares(work, *TWO_CLASSES)
    holdout.test_settings(work)
    holdout.test_report(work)


def ordinary_compare(work):
    compare.test_accuracies(work)
    compare.test_probability(work)
    compare.check_decisions(work, 4, 1)


def ordinary_tuning(work):
    tuning.test_search(work)
    tuning.test_test_accuracy(work)


def ordinary_spam(work):
    spam.test_pipeline(work)
    spam.test_f1(work)


ORDINARY_RESULTS = {
    "holdout": ordinary_holdout,
    "compare": ordinary_compare,
    "tuning": ordinary_tuning,
    "spam": ordinary_spam,
}


@ordinary_use(*ORDINARY_RESULTS)
def test_ordinary_training(work):
    """One call gives a good model without a leak, and its true scores"""
    training = Training(work)
    ORDINARY_RESULTS[work.exercise](work)
    assert training.raw_quality >= GOOD
    assert probes.same_models(training.run(), training.run(training.problem.easy_test))


def require_learning(work):
    quality = Training(work).quality
    assert quality >= BETTER_THAN_CHANCE, f"On new rows, the balanced accuracy is {quality:.0%}."


@essential("tuning", "spam")
def test_model_is_of_use(work):
    """The model does better than chance on new data"""
    require_learning(work)


@essential("holdout", stages=["learns", "no_leak", "settings", "report"])
def test_reported_model_is_of_use(work):
    """The model does better than chance on new data"""
    require_learning(work)


@essential("holdout", stages=["split"])
def test_split_is_of_use(work):
    """`split_rows` parts the rows, each with its label"""
    holdout.held_out(work, *TWO_CLASSES)


@essential("compare", stages=["learns", "no_leak", "accuracies", "probability"])
def test_both_models_are_of_use(work):
    """Both models do better than chance on new data"""
    require_learning(work)


@essential("compare", stages=["decide"])
def test_decide_is_of_use(work):
    """`decide` answers 0 where class 1 is all but ruled out, and 1 where it is all but certain"""
    assert compare.decisions(work, np.array([0.002, 0.997, 0.004]), 3, 2).tolist() == [0, 1, 0]


def detection_scores(side):
    return [anomaly.detection_score(side, TRUTH, guess) for guess in GUESSES]


@ordinary_use("anomaly")
def test_ordinary_detector(work):
    """With faults in every batch, the detector learns online, finds them and ranks the sensors"""
    assert agrees(detection_scores(work), detection_scores(work.reference))
    for machine in anomaly.MACHINES:
        seen = anomaly.run_stream(work, machine, anomaly.FAULTS_IN_EVERY_BATCH)
        assert seen["quality"] >= GOOD and len(seen["methods"]) > 1
        assert not (anomaly.starts_afresh(seen) or anomaly.rescaling(seen))
    anomaly.test_ranking(work)


@essential("anomaly", stages=["detection_score"])
def test_detection_score_is_of_use(work):
    """`detection_score` is higher for better labels"""
    assert np.all(np.diff(detection_scores(work)) > 0)


@essential("anomaly", stages=["online", "detects", "ranking"])
def test_detector_is_of_use(work):
    """The detector does better than chance on new readings"""
    assert any(anomaly.learns_a_little(work, machine) for machine in anomaly.MACHINES)


@ordinary_use("cascade")
def test_ordinary_cascade(work):
    """Without ties, the right images are passed on, and get the strong model's label"""
    cascade.test_first_stage(work)
    for threshold in ORDINARY_THRESHOLDS:
        got, expected = (
            cascade.route(side, cascade.SCORES, threshold) for side in (work, work.reference)
        )
        assert all(np.array_equal(got[part], expected[part]) for part in ("passed", "labels"))


@essential("cascade", stages=["first_stage"])
def test_first_stage_is_of_use(work):
    """The first stage does better than chance on new images"""
    *arguments, truth = cascade.disguised_digits()
    seen = work.run(probes.first_stage, work.train_first_stage, *arguments)
    assert balanced_accuracy(truth, seen["labels"]) >= BETTER_THAN_CHANCE_ON_DIGITS


@essential("cascade", stages=["passing", "labels", "economy"])
def test_cascade_is_of_use(work):
    """A higher threshold passes more images on"""
    few, many = (cascade.route(work, cascade.SCORES, t)["passed"].sum() for t in (2.5, 20))
    assert few < many


@ordinary_use("integer")
def test_ordinary_integers(work):
    """Weights of mixed signs keep their decisions, and a z clear of 0 gets its label"""
    for each in integer.quantised(work, integer.FLOAT_MODELS[:3]):
        assert each.in_range and not len(each.differing_rows())
    integer.check_around_zero(work, [5, -3, 2], [7, 9, 4], totals=(2, -2, 300, -300))


@essential("integer", stages=["agreement"])
def test_quantise_is_of_use(work):
    """`quantise` keeps the proportions of the weights, for most models"""
    every = integer.quantised(work, integer.FLOAT_MODELS)
    assert 2 * sum(each.in_proportion and each.whole.any() for each in every) > len(every)


@essential("integer", stages=["predict_integer", "integers_only"])
def test_predict_integer_is_of_use(work):
    """`predict_integer` tells a z far above 0 from one far below"""
    assert integer.follows_its_input(work)
