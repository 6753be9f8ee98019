from sklearn.linear_model import Perceptron
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def split_rows(X, y, test_size, seed):
    """Return X_train, X_test, y_train, y_test: a random, stratified split."""
    ### BEGIN SOLUTION
    return train_test_split(X, y, test_size=test_size, stratify=y, random_state=seed)
    ### END SOLUTION


def train_and_report(X_train, y_train, X_test, y_test, alpha):
    """Return the fitted model, and its classification report on the test rows as a dict."""
    ### BEGIN SOLUTION
    perceptron = Perceptron(penalty="l2", alpha=alpha, early_stopping=True)
    model = make_pipeline(StandardScaler(), perceptron)
    model.fit(X_train, y_train)
    return model, classification_report(y_test, model.predict(X_test), output_dict=True)
    ### END SOLUTION
