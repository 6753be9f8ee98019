import numpy as np
from sklearn.linear_model import Perceptron
from sklearn.preprocessing import StandardScaler


def detection_score(y_true, y_pred):
    """Return the balanced accuracy of the labels y_pred."""
    ### BEGIN SOLUTION
    caught = np.mean(y_pred[y_true == 1])
    false_alarms = np.mean(y_pred[y_true == 0])
    return (caught + 1 - false_alarms) / 2
    ### END SOLUTION


class FaultDetector:
    """Learns from batches of readings. `NAMES` names the columns."""

    NAMES = ("temperature", "pressure", "vibration")

    def __init__(self, healthy):
        """Get ready. `healthy` holds readings from a time without faults."""
        ### BEGIN SOLUTION
        self.scaler = StandardScaler().fit(healthy)
        self.model = Perceptron()
        ### END SOLUTION

    def learn(self, X, y):
        """Go on learning from one more batch."""
        ### BEGIN SOLUTION
        self.model.partial_fit(self.scaler.transform(X), y, classes=[0, 1])
        ### END SOLUTION

    def predict(self, X):
        """Return 1 for each reading that looks like a fault, and 0 for the others."""
        ### BEGIN SOLUTION
        return self.model.predict(self.scaler.transform(X))
        ### END SOLUTION

    def ranking(self):
        """Return the names of the three sensors, the most influential first."""
        ### BEGIN SOLUTION
        influence = np.abs(self.model.coef_[0])
        return [self.NAMES[column] for column in np.argsort(-influence)]
        ### END SOLUTION
