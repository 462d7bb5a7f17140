"""Equalise an image's histogram, then threshold it and find its edges."""

import numpy as np

h, w = 48, 64
yy, xx = np.meshgrid(np.arange(h), np.arange(w), indexing="ij")
disc = (xx - 40) ** 2 + (yy - 20) ** 2 < 150
rgb = np.stack([80 + xx // 2, 90 + yy // 3, 100 + (xx * yy) % 17], axis=-1).astype(np.uint8)
rgb[disc] += 40
gray = np.dot(rgb[..., :3], [0.299, 0.587, 0.114]).round().astype(np.uint8)
print(gray.shape, gray.dtype, gray.min(), gray.max())

hist, edges = np.histogram(gray.flatten(), bins=256, range=(0, 256))
cdf = hist.cumsum()
first = cdf[np.nonzero(cdf)[0][0]]
lut = np.clip((cdf - first) * 255 / (cdf[-1] - first), 0, 255).astype("uint8")
equal = lut[gray]
print(f"mean {equal.mean():.4f} std {gray.std():.4f} -> {equal.std():.4f}")
print("levels", len(np.unique_values(equal)))

p = hist / hist.sum()
weight = np.cumulative_sum(p)
mean = np.cumulative_sum(p * np.arange(256))
between = (mean[-1] * weight - mean) ** 2 / np.maximum(weight * (1 - weight), 1e-12)
between[(weight < 1e-9) | (weight > 1 - 1e-9)] = np.nan
threshold = np.argmax(between == np.nanmax(between))
mask = gray > threshold
print("Otsu", threshold, f"overlap {(mask & disc).sum() / (mask | disc).sum():.4f}")
print(f"entropy {-np.sum(p[p > 0] * np.log2(p[p > 0])):.6f}")

padded = np.pad(gray.astype(np.float32), 1, mode="edge")
gx = padded[1:-1, 2:] - padded[1:-1, :-2]
gy = padded[2:, 1:-1] - padded[:-2, 1:-1]
rows, cols = np.where(np.sqrt(gx**2 + gy**2) > 20)
print("box", rows.min(), rows.max(), cols.min(), cols.max())
print(equal.reshape(4, 12, 4, 16).mean(axis=(1, 3)).astype(int))
