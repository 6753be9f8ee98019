import numpy as np
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def compare_models(X_train, y_train, X_test, y_test):
    """Return a dict with the five keys that the table above lists."""
    ### BEGIN SOLUTION
    perceptron = make_pipeline(StandardScaler(), Perceptron())
    logistic = make_pipeline(StandardScaler(), LogisticRegression())
    for model in (perceptron, logistic):
        model.fit(X_train, y_train)
    return {
        "perceptron": perceptron,
        "logistic": logistic,
        "perceptron_accuracy": perceptron.score(X_test, y_test),
        "logistic_accuracy": logistic.score(X_test, y_test),
        "probability": logistic.predict_proba(X_test)[:, 1],
    }
    ### END SOLUTION


def decide(probability, miss_cost, alarm_cost):
    """Return 0 or 1 for each probability: the answer with the lower expected cost."""
    ### BEGIN SOLUTION
    return np.where(probability * miss_cost > (1 - probability) * alarm_cost, 1, 0)
    ### END SOLUTION
