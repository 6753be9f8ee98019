import numpy as np


class Perceptron:
    """Rosenblatt's perceptron, for the labels -1 and +1."""

    def __init__(self, eta=0.1, n_epochs=10, seed=42):
        self.eta = eta
        self.n_epochs = n_epochs
        self.seed = seed

    def net_input(self, X):
        """Return z for each row of X, computed from self.w_ and self.b_."""
        ### BEGIN SOLUTION
        return X @ self.w_ + self.b_
        ### END SOLUTION

    def predict(self, X):
        """Return a label for each row of X: +1 where z >= 0, and -1 elsewhere."""
        ### BEGIN SOLUTION
        return np.where(self.net_input(X) >= 0, 1, -1)
        ### END SOLUTION

    def fit(self, X, y):
        """Learn from the start. Set self.w_, self.b_ and self.errors_, and return self."""
        ### BEGIN SOLUTION
        rng = np.random.default_rng(self.seed)
        start = rng.normal(0, 0.01, X.shape[1] + 1)
        self.b_, self.w_ = start[0], start[1:]
        self.errors_ = []
        for _ in range(self.n_epochs):
            updates = 0
            for x, label in zip(X, y, strict=True):
                error = label - self.predict(x)
                if error != 0:
                    step = self.eta * error
                    weight_step, bias_step = step * x, step
                    self.w_ += weight_step
                    self.b_ += bias_step
                    updates += 1
            self.errors_.append(updates)
        return self
        ### END SOLUTION
