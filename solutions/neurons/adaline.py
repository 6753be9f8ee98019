import numpy as np


class Adaline:
    """The adaptive linear neuron, trained by batch gradient descent."""

    def __init__(self, eta=0.05, n_epochs=30, seed=42):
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
        """Learn from the start. Set self.w_, self.b_ and self.losses_, and return self."""
        ### BEGIN SOLUTION
        rng = np.random.default_rng(self.seed)
        start = rng.normal(0, 0.01, X.shape[1] + 1)
        self.b_, self.w_ = start[0], start[1:]
        self.losses_ = []
        for _ in range(self.n_epochs):
            errors = y - self.net_input(X)
            rate = self.eta / len(X)
            weight_step, bias_step = rate * (X.T @ errors), rate * errors.sum()
            self.w_ += weight_step
            self.b_ += bias_step
            loss = np.mean(errors**2)
            self.losses_.append(loss)
        return self
        ### END SOLUTION
