from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Perceptron
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline


def train_spam_filter(texts_train, y_train, texts_test, y_test):
    """Return the fitted pipeline, and the F1 score of spam (label 1) on the test messages."""
    ### BEGIN SOLUTION
    model = make_pipeline(TfidfVectorizer(), Perceptron())
    model.fit(texts_train, y_train)
    return model, f1_score(y_test, model.predict(texts_test))
    ### END SOLUTION
