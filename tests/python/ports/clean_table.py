"""Clean a table of measurements with gaps and outliers, and summarise it."""

import numpy as np

TEXT = """site,age,height,weight
1,34,171.5,70.2
2,,165.0,58.9
1,51,180.2,
3,29,-999,81.0
2,43,158.7,54.3
3,38,175.1,480.0
1,,,
2,61,169.9,66.6
3,25,183.4,90.1
2,43,158.7,54.3
1,47,177.0,77.7
"""
data = np.array([[float(v or "nan") for v in line.split(",")] for line in TEXT.split()[1:]])
data[data == -999] = np.nan
print("missing", np.isnan(data).sum(axis=0))
data = data[np.isnan(data).sum(axis=1) < 3]

q1, q3 = np.array([np.percentile(c[~np.isnan(c)], [25, 75]) for c in data.T]).T
outlier = (data < q1 - 3 * (q3 - q1)) | (data > q3 + 3 * (q3 - q1))
print("outliers", np.argwhere(outlier).tolist())
data = np.where(outlier, np.nan, data)
gaps = np.where(np.isnan(data))
data[gaps] = np.take(np.nanmedian(data, axis=0), gaps[1])
data = np.array(sorted(set(map(tuple, data.tolist()))))

site = data[:, 0].astype(int)
values = data[:, 1:]
sites, _, inverse, counts = np.unique_all(site)
means = np.bincount(inverse, weights=values[:, 2]) / counts
for s, count, mean in zip(sites, counts, means, strict=True):
    print(f"site {s}: {count:2d} rows, weight {mean:6.2f}")
print("ages", np.digitize(values[:, 0], [30, 40, 50]))
by_height = np.argsort(-values[:, 1], stable=True)
print("order", by_height[np.argsort(site[by_height], stable=True)])
z = (values - values.mean(0)) / values.std(0)
print("range", (z.max(axis=0) - z.min(axis=0)).round(3))
print(f"weighted height {np.average(values[:, 1], weights=values[:, 2]):.4f}")
