"""Fits estimators to tensors and to NumPy's arrays, and names each whose results agree."""

import numpy as np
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
