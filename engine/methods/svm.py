"""Moved to `algorithms.svm`."""

from ..algorithms.svm import Hyperplane, fit_on_landmarks, fit_svm, rbf_margins, stacked

__all__ = ["Hyperplane", "fit_on_landmarks", "fit_svm", "rbf_margins", "stacked"]
