"""Trains a 784-256-10 network to classify Fashion-MNIST.

The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
Usage: python3 train.py [--device=NAME] [FOLDER [CHECKPOINT.safetensors, saved and resumed]]
"""

import argparse
from pathlib import Path

import gtensor as gt
from gtensor import nn

parser = argparse.ArgumentParser()
parser.add_argument("folder", nargs="?", type=Path, default="/usr/share/datasets/fashion-mnist")
parser.add_argument("checkpoint", nargs="?", type=Path)
parser.add_argument("--device", default="cpu")
options = parser.parse_args()
FOLDER, CHECKPOINT, DEVICE = options.folder, options.checkpoint, options.device
N_EPOCHS, BATCH_SIZE = 10, 128


def read(part: str) -> tuple[gt.Tensor, gt.Tensor]:
    images = gt.load(FOLDER / f"{part}-images-idx3-ubyte.gz").to_device(DEVICE)
    labels = gt.load(FOLDER / f"{part}-labels-idx1-ubyte.gz").to_device(DEVICE)
    return gt.reshape(images, (-1, 784)), labels


images, labels = read("train")
test_images, test_labels = read("t10k")

generator = gt.random.Generator(0, DEVICE)
model = {
    "hidden.weight": generator.uniform(-1 / 28, 1 / 28, (256, 784), dtype=gt.float32),
    "hidden.bias": generator.uniform(-1 / 28, 1 / 28, 256, dtype=gt.float32),
    "output.weight": generator.uniform(-1 / 16, 1 / 16, (10, 256), dtype=gt.float32),
    "output.bias": generator.uniform(-1 / 16, 1 / 16, 10, dtype=gt.float32),
}
optimizer = gt.optim.Adam(model.values(), lr=0.001)

n_done = 0
if CHECKPOINT and CHECKPOINT.exists():
    saved = gt.load(CHECKPOINT)
    for name, parameter in model.items():
        parameter[...] = saved[name].to_device(DEVICE)
    optimizer.load_state_dict(saved)
    n_done = int(saved["epoch"])
for parameter in model.values():
    parameter.requires_grad = True


def predict(pixels: gt.Tensor) -> gt.Tensor:
    hidden = nn.relu(nn.linear(pixels / 255, model["hidden.weight"], model["hidden.bias"]))
    return nn.linear(hidden, model["output.weight"], model["output.bias"])


def train_on(picks: gt.Tensor) -> float:
    loss = nn.cross_entropy(predict(gt.take(images, picks, axis=0)), gt.take(labels, picks))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return float(loss)


for epoch in range(n_done + 1, N_EPOCHS + 1):
    order = gt.random.Generator(epoch, DEVICE).permutation(len(labels))
    losses = [train_on(order[i : i + BATCH_SIZE]) for i in range(0, len(order), BATCH_SIZE)]
    with gt.no_grad():
        accuracy = float(gt.mean(gt.argmax(predict(test_images), axis=1) == test_labels))
    print(f"epoch {epoch}: loss {sum(losses) / len(losses):.4f}, test accuracy {accuracy:.2%}")
    if CHECKPOINT:
        gt.save(CHECKPOINT, {**optimizer.state_dict(), **model, "epoch": epoch})
