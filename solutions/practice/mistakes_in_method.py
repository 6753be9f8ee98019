"""Mistakes of method, which the four exercises with training and test rows share."""

from autograder.suite import Mistake, insert_after, replace

FIT = "model.fit(X_train, y_train)"
FIT_TEXTS = "model.fit(texts_train, y_train)"
ALL_ROWS = "[*X_train, *X_test]"
ALL_LABELS = "[*y_train, *y_test]"


def without_scaler(model):
    return replace(f"make_pipeline(StandardScaler(), {model})", f"make_pipeline({model})")


def on_training_rows(model):
    return replace(f"{model}.score(X_test, y_test)", f"{model}.score(X_train, y_train)")


MISTAKES = [
    Mistake(
        id="model-does-not-scale",
        says="The model that you return does not scale the rows that it is given.",
        hint="Whoever uses it has raw rows. Make the scaler a step of a pipeline, so that `fit` "
        "and `predict` both go through it.",
        fatal="The model does not work on raw rows.",
        costs=["learns"],
        named_by_test=True,
        only=["holdout", "compare", "tuning"],
        edits=[
            without_scaler("perceptron"),
            without_scaler("Perceptron()") | without_scaler("LogisticRegression()"),
            without_scaler('Perceptron(penalty="l2")'),
        ],
    ),
    Mistake(
        id="not-repeatable",
        says="Equal arguments give different models.",
        hint="Make new estimators inside the function, and give a fixed `random_state` to "
        "whatever shuffles or draws at random.",
        fatal="A leak cannot be ruled out while the models differ by chance.",
        costs=["no_leak"],
        named_by_test=True,
        only=["holdout", "compare", "tuning", "spam"],
        edits=[
            replace("Perceptron()", "Perceptron(random_state=None)"),
            *(
                replace(f"Perceptron({settings})", f"Perceptron(random_state=None, {settings})")
                for settings in ('penalty="l2"', 'penalty="l2", alpha=alpha, early_stopping=True')
            ),
        ],
    ),
    Mistake(
        id="test-rows-in-scaler",
        says="The test rows leak into the scaling.",
        hint="A scaler learns too: a mean and a spread for each feature. Fit it on the training "
        "rows alone, and only transform the test rows.",
        costs=["no_leak"],
        named_by_test=True,
        only=["holdout", "compare"],
        edits=[
            replace(FIT, f"model[-1].fit(model[0].fit({ALL_ROWS}).transform(X_train), y_train)"),
            insert_after(FIT, "model[0].fit(X_test)"),
        ],
    ),
    Mistake(
        id="test-messages-in-vocabulary",
        says="The test messages leak into the vocabulary or its IDF weights.",
        hint="A filter in use meets words that it has never seen, and its test should too. Fit "
        "the whole pipeline on the training messages alone.",
        costs=["no_leak"],
        named_by_test=True,
        edits=[
            replace(
                FIT_TEXTS,
                "model[0].fit(texts_train + texts_test)\n"
                "model[-1].fit(model[0].transform(texts_train), y_train)",
            )
        ],
    ),
    Mistake(
        id="trained-on-test-rows",
        says="Your model learns from the test labels.",
        hint="Its score then tells you how well it remembers, not how well it predicts. The test "
        "labels belong in the final score and nowhere else.",
        fatal="The score says nothing about unseen data.",
        costs=["no_leak"],
        named_by_test=True,
        only=["holdout", "compare", "spam"],
        edits=[
            replace(FIT, f"model.fit({ALL_ROWS}, {ALL_LABELS})"),
            replace(FIT_TEXTS, f"model.fit(texts_train + texts_test, {ALL_LABELS})"),
        ],
    ),
    Mistake(
        id="test-rows-in-search",
        says="The test rows leak into the search.",
        hint="The search makes its own validation folds out of the training rows. Use the test "
        "rows once, after it has finished.",
        costs=["no_leak"],
        named_by_test=True,
        only=["tuning"],
        edits=[
            replace(FIT, f"model.fit({ALL_ROWS}, {ALL_LABELS})"),
            replace(
                FIT, f"model.fit({ALL_ROWS}, {ALL_LABELS}).best_estimator_.fit(X_train, y_train)"
            ),
        ],
    ),
    Mistake(
        id="scored-on-training-rows",
        says="The score that you report comes from the training rows.",
        hint="A model does best on rows that it has seen. Score it on the held-out ones.",
        fatal="The score says nothing about unseen data.",
        costs=["report", "accuracies", "test_accuracy", "f1"],
        named_by_test=True,
        edits=[
            replace(
                "classification_report(y_test, model.predict(X_test), output_dict=True)",
                "classification_report(y_train, model.predict(X_train), output_dict=True)",
            ),
            on_training_rows("perceptron") | on_training_rows("logistic"),
            on_training_rows("model"),
            replace(
                "f1_score(y_test, model.predict(texts_test))",
                "f1_score(y_train, model.predict(texts_train))",
            ),
        ],
    ),
]
