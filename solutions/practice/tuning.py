from sklearn.linear_model import Perceptron
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def tune_perceptron(X_train, y_train, X_test, y_test):
    """Return the fitted GridSearchCV, and its accuracy on the test rows."""
    ### BEGIN SOLUTION
    pipeline = make_pipeline(StandardScaler(), Perceptron(penalty="l2"))
    grid = {
        "perceptron__alpha": [0.0001, 0.01],
        "perceptron__eta0": [0.1, 1.0],
        "perceptron__max_iter": [30, 300],
    }
    model = GridSearchCV(pipeline, grid, cv=3)
    model.fit(X_train, y_train)
    return model, model.score(X_test, y_test)
    ### END SOLUTION
