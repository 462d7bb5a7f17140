"""Runs scikit-learn and SciPy on tensors and on NumPy's arrays, and names what agrees."""

import numpy as np
import scipy.signal
import sklearn
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import gtensor as gt

rng = np.random.default_rng(1)
labels = np.arange(150) % 3
samples = rng.normal(size=(150, 5)) + rng.normal(0, 2, (3, 5))[labels]

for estimator, methods in [
    (PCA(2, svd_solver="full"), ["transform", "score_samples"]),
    (LinearDiscriminantAnalysis(), ["predict", "predict_proba"]),
]:
    reference = sklearn.clone(estimator).fit(samples, labels)
    for method in methods:
        with sklearn.config_context(array_api_dispatch=True):
            estimator.fit(gt.asarray(samples), gt.asarray(labels))
            result = getattr(estimator, method)(gt.asarray(samples))
        assert isinstance(result, gt.Tensor)
        np.testing.assert_allclose(result.tolist(), getattr(reference, method)(samples), atol=1e-9)
    print(type(estimator).__name__)

# Both call `lstsq` with `rcond`.
for function, arguments in [(scipy.signal.detrend, []), (scipy.signal.savgol_filter, [5, 2])]:
    result = function(gt.asarray(samples[:, 0]), *arguments)
    assert isinstance(result, gt.Tensor)
    np.testing.assert_allclose(result, function(samples[:, 0], *arguments), atol=1e-12)
    print(function.__name__)
