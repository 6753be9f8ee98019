import numpy as np


class AdalineSGD:
    """The adaptive linear neuron, trained by stochastic gradient descent."""

    def __init__(self, eta=0.01, n_epochs=15, shuffle=True, seed=42):
        self.eta = eta
        self.n_epochs = n_epochs
        self.shuffle = shuffle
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
        rng = self._start_afresh(X)
        self.losses_ = []
        for _ in range(self.n_epochs):
            order = rng.permutation(len(X)) if self.shuffle else np.arange(len(X))
            errors = self._one_pass(X[order], y[order])
            loss = np.mean(errors**2)
            self.losses_.append(loss)
        return self
        ### END SOLUTION

    def partial_fit(self, X, y):
        """Make one pass over the rows in order, from the current weights, and return self."""
        ### BEGIN SOLUTION
        if not hasattr(self, "w_"):
            self._start_afresh(X)
        self._one_pass(X, y)
        return self

    def _start_afresh(self, X):
        rng = np.random.default_rng(self.seed)
        start = rng.normal(0, 0.01, X.shape[1] + 1)
        self.b_, self.w_ = start[0], start[1:]
        return rng

    def _one_pass(self, X, y):
        seen = []
        for x, label in zip(X, y, strict=True):
            error = label - self.net_input(x)
            step = self.eta * error
            weight_step, bias_step = step * x, step
            self.w_ += weight_step
            self.b_ += bias_step
            seen.append(error)
        return np.array(seen)
        ### END SOLUTION
