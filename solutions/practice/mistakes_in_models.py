"""Mistakes that are particular to `holdout`, `compare`, `tuning` or `spam`."""

from autograder.suite import Mistake, insert_after, replace

PROBABILITY = "logistic.predict_proba(X_test)[:, 1]"
CHEAPER = "probability * miss_cost > (1 - probability) * alarm_cost"
F1 = "f1_score(y_test, model.predict(texts_test))"


def split_with(settings):
    split = "train_test_split(X, y, test_size=test_size, {})"
    return replace(split.format("stratify=y, random_state=seed"), split.format(settings))


MISTAKES = [
    Mistake(
        id="split-not-stratified",
        says="Your split is not stratified.",
        hint="By chance, a rare class can all but vanish from the test rows. Hold out the same "
        "share of each class.",
        costs=["split"],
        named_by_test=True,
        edits=[split_with("random_state=seed")],
    ),
    Mistake(
        id="split-ignores-seed",
        says="`seed` does not decide your split.",
        hint="The same seed must give the same split, and another seed another.",
        costs=["split"],
        named_by_test=True,
        edits=[split_with("stratify=y"), split_with("stratify=y, random_state=42")],
    ),
    Mistake(
        id="alpha-without-penalty",
        says="Your perceptron has no penalty, so `alpha` does nothing.",
        hint="`alpha` is only the strength of the penalty, and by default `penalty` is None.",
        costs=["settings", "search"],
        named_by_test=True,
        edits=[replace('"l2"', "None")],
    ),
    Mistake(
        id="no-early-stopping",
        says="Your perceptron does not use early stopping.",
        hint="It is off by default. `tol` alone watches the training loss, not a validation score.",
        costs=["settings"],
        named_by_test=True,
        edits=[
            replace(
                'Perceptron(penalty="l2", alpha=alpha, early_stopping=True)',
                'Perceptron(penalty="l2", alpha=alpha)',
            )
        ],
    ),
    Mistake(
        id="truth-and-prediction-swapped",
        says="The report has the true and the predicted labels the wrong way round.",
        hint="That exchanges precision and recall. scikit-learn's metrics take the truth first.",
        costs=["report"],
        named_by_test=True,
        edits=[
            replace(
                "classification_report(y_test, model.predict(X_test), output_dict=True)",
                "classification_report(model.predict(X_test), y_test, output_dict=True)",
            )
        ],
    ),
    Mistake(
        id="probability-of-class-0",
        says="`probability` is that of class 0.",
        hint="`predict_proba` has a column for each class, in the order of `classes_`.",
        fatal="Every decision that uses it is reversed.",
        costs=["probability"],
        named_by_test=True,
        edits=[replace(PROBABILITY, "logistic.predict_proba(X_test)[:, 0]")],
    ),
    Mistake(
        id="not-a-probability",
        says="`probability` holds labels or net inputs, not probabilities.",
        hint="`predict` gives labels and `decision_function` gives z. There is a third method.",
        fatal="The result holds no probabilities.",
        costs=["probability"],
        named_by_test=True,
        edits=[
            replace(PROBABILITY, "logistic.predict(X_test)"),
            replace(PROBABILITY, "logistic.decision_function(X_test)"),
        ],
    ),
    Mistake(
        id="costs-ignored",
        says="`decide` cuts at 0.5, whatever the costs.",
        hint="That is right only if both errors cost the same. Compare the two expected costs.",
        fatal="`decide` does not pick the cheaper answer.",
        costs=["decide"],
        edits=[replace(CHEAPER, "probability > 0.5"), replace(CHEAPER, "probability >= 0.5")],
    ),
    Mistake(
        id="costs-swapped",
        says="`decide` has the two costs the wrong way round.",
        hint="The dearer a miss is, the sooner you should answer 1.",
        fatal="`decide` does not pick the cheaper answer.",
        costs=["decide"],
        edits=[replace(CHEAPER, "probability * alarm_cost > (1 - probability) * miss_cost")],
    ),
    Mistake(
        id="dearer-answer",
        says="`decide` picks the answer with the higher expected cost.",
        hint="Answering 0 risks a miss, and answering 1 risks a false alarm.",
        fatal="`decide` does not pick the cheaper answer.",
        costs=["decide"],
        edits=[replace(CHEAPER, "probability * miss_cost < (1 - probability) * alarm_cost")],
    ),
    Mistake(
        id="setting-not-tuned",
        says="Your search does not compare values for all of `alpha`, `eta0` and `max_iter`.",
        hint="Give each at least two. A value that `Perceptron` rejects does not count.",
        costs=["search"],
        named_by_test=True,
        edits=[
            replace("[0.1, 1.0]", "[1.0]"),
            insert_after("grid = ...", 'del grid["perceptron__max_iter"]'),
        ],
    ),
    Mistake(
        id="scaler-outside-search",
        says="The scaler is fitted before the search, so the validation folds leak into it.",
        hint="Hand the whole pipeline to `GridSearchCV`. It then fits a scaler for each fold.",
        costs=["search"],
        named_by_test=True,
        edits=[
            replace(
                "GridSearchCV(pipeline, grid, cv=3)",
                "make_pipeline(pipeline[0], GridSearchCV(pipeline[1:], grid, cv=3))",
            )
        ],
    ),
    Mistake(
        id="validation-score-reported",
        says="You report the search's best validation score.",
        hint="The winner was picked for that score, so it flatters. Score it on the test rows.",
        costs=["test_accuracy"],
        named_by_test=True,
        edits=[replace("model.score(X_test, y_test)", "model.best_score_")],
    ),
    Mistake(
        id="no-idf",
        says="Your pipeline does not weight the words by TF-IDF.",
        hint="With plain counts, a word that is in every message weighs as much as a telling one.",
        costs=["pipeline"],
        named_by_test=True,
        edits=[replace("TfidfVectorizer()", "TfidfVectorizer(use_idf=False)")],
    ),
    Mistake(
        id="accuracy-for-f1",
        says="You report accuracy, although the classes are unbalanced.",
        hint="A filter that lets all spam through has a high accuracy. Its F1 score is 0.",
        costs=["f1"],
        named_by_test=True,
        edits=[replace(F1, "model.score(texts_test, y_test)")],
    ),
    Mistake(
        id="f1-not-of-spam",
        says="Your F1 score is that of the ordinary messages, or an average over both classes.",
        hint="The large, easy class then hides the rare one. Score the label 1 alone.",
        costs=["f1"],
        named_by_test=True,
        edits=[
            replace(F1, f"f1_score(y_test, model.predict(texts_test), {option})")
            for option in ("pos_label=0", "average='macro'", "average='weighted'")
        ],
    ),
]
