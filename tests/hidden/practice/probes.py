"""The probes are released, as `practice_probes`. This has the sandbox preload what answers use."""

import sklearn.feature_extraction.text
import sklearn.metrics
import sklearn.preprocessing  # noqa: F401

import practice_probes  # noqa: F401
