"""Training a 784-256-10 network with Adam, as the examples do: one step, and the whole run.

Gradient clipping is here too.
"""

import gzip
import itertools
import math
from pathlib import Path

import numpy as np

from benchmarks.case import Case, Input, integers, normal

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
N_EPOCHS, N_IMAGES, BATCH_SIZE = 10, 60_000, 128
FLOPS_PER_IMAGE = 4 * 784 * 256 + 6 * 256 * 10
# One batch is shown over and over. At the usual rate its gradients would soon be subnormal.
STEP_RATE, RUN_RATE = 1e-7, 1e-3


def draw_weights(rng, shape, bound):
    return rng.uniform(-bound, bound, shape)


def draw_orders(rng, shape):
    return [rng.permutation(shape[1]) for _ in range(shape[0])]


def read_idx(rng, shape, name):
    content = gzip.decompress((FASHION_MNIST / f"{name}-ubyte.gz").read_bytes())
    return np.frombuffer(content[-math.prod(shape) :], np.uint8).reshape(shape)


WEIGHTS = {
    "w1": Input(draw_weights, (256, 784), parameters=(1 / 28,)),
    "b1": Input(draw_weights, (256,), parameters=(1 / 28,)),
    "w2": Input(draw_weights, (10, 256), parameters=(1 / 16,)),
    "b2": Input(draw_weights, (10,), parameters=(1 / 16,)),
}


class Ours:
    """Each trainer copies the weights, and takes a step on pixels from 0 to 255."""

    def __init__(self, xp, weights, rate):
        self.nn, self.model = xp.nn, [xp.asarray(each, copy=True) for each in weights]
        for parameter in self.model:
            parameter.requires_grad = True
        self.optimizer = xp.optim.Adam(self.model, rate)

    def predict(self, pixels):
        hidden = self.nn.relu(self.nn.linear(pixels / 255, *self.model[:2]))
        return self.nn.linear(hidden, *self.model[2:])

    def step(self, pixels, labels):
        loss = self.nn.cross_entropy(self.predict(pixels), labels)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.detach()

    def step_on(self, images, labels, picks):
        self.step(images.take(picks, 0), labels.take(picks, 0))


class Torch(Ours):
    def __init__(self, xp, weights, rate):
        self.nn, self.model = xp.nn.functional, [each.clone().requires_grad_() for each in weights]
        self.optimizer = xp.optim.Adam(self.model, rate, fused=True)

    def step_on(self, images, labels, picks):
        self.step(images.index_select(0, picks), labels.index_select(0, picks))


class Jax:
    """The whole step is one compiled function, which reuses the memory of its state."""

    compiled = None

    def __init__(self, xp, weights, rate):
        import jax

        self.jax, self.xp, self.rate, self.n_steps = jax, xp, rate, 0
        self.state = [
            (xp.array(each), xp.zeros_like(each), xp.zeros_like(each)) for each in weights
        ]
        Jax.compiled = Jax.compiled or jax.jit(self._update, donate_argnums=0)

    def _forward(self, model, pixels):
        hidden = self.jax.nn.relu(pixels.astype("float32") / 255 @ model[0].T + model[1])
        return hidden @ model[2].T + model[3]

    def _update(self, state, factors, pixels, labels, picks):
        if picks is not None:
            pixels, labels = pixels[picks], labels[picks]

        def find_loss(model):
            logarithms = self.jax.nn.log_softmax(self._forward(model, pixels))
            return -self.xp.take_along_axis(logarithms, labels[:, None], 1).mean()

        def move(p, m, v, g):
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
            return p - factors[0] * m / (self.xp.sqrt(v) * factors[1] + 1e-8), m, v

        loss, gradients = self.jax.value_and_grad(find_loss)([each[0] for each in state])
        return [move(*each, g) for each, g in zip(state, gradients, strict=True)], loss

    def predict(self, pixels):
        return self._forward([each[0] for each in self.state], pixels)

    def step(self, pixels, labels, picks=None):
        t = self.n_steps = self.n_steps + 1
        factors = np.array([self.rate / (1 - 0.9**t), (1 - 0.999**t) ** -0.5], np.float32)
        self.state, loss = Jax.compiled(self.state, factors, pixels, labels, picks)
        return loss

    step_on = step


def stepping(kind):
    def prepare(xp, pixels, labels, **weights):
        trainer = kind(xp, weights.values(), STEP_RATE)
        return lambda: trainer.step(pixels, labels)

    return prepare


def running(kind):
    def prepare(xp, images, labels, test_images, test_labels, orders, **weights):
        # Slicing one of JAX's own arrays would be a call of its own.
        orders = np.asarray(orders) if kind is Jax else orders

        def run():
            trainer = kind(xp, weights.values(), RUN_RATE)
            for order in orders:
                for start in range(0, N_IMAGES, BATCH_SIZE):
                    trainer.step_on(images, labels, order[start : start + BATCH_SIZE])
            return xp.sum(xp.argmax(trainer.predict(test_images), axis=1) == test_labels)

        return run

    return prepare


C_START = """
  GTensor *weights[] = {{ w1, b1, w2, b2 }};
  for (int i = 0; i < 4; i++)
    gtensor_set_requires_grad (
        model[i] = gtensor_copy (weights[i], GTENSOR_ORDER_ROW_MAJOR, error), TRUE, error);
  optimizer = gtensor_optimizer_adam (model, 4, {}, 0.9, 0.999, 1e-8, 0, error);"""
C_PREDICT = """
  g_autoptr (GTensor) white = gtensor_literal_int64 (255);
  g_autoptr (GTensor) scaled = gtensor_divide ({}, white, error);
  g_autoptr (GTensor) sums = gtensor_linear (scaled, model[0], model[1], error);
  g_autoptr (GTensor) hidden = gtensor_relu (sums, error);
  g_autoptr (GTensor) logits = gtensor_linear (hidden, model[2], model[3], error);"""
C_LEARN = """
  g_autoptr (GTensor) loss =
      gtensor_cross_entropy (logits, {}, 1, GTENSOR_LOSS_REDUCTION_MEAN, error);
  gtensor_optimizer_zero_grad (optimizer);
  gtensor_backward (loss, NULL, FALSE, error);
  gtensor_optimizer_step (optimizer, error);"""

C_STEP = f"""
  static GTensor *model[4];
  static GTensorOptimizer *optimizer;
  if (optimizer == NULL) {{ {C_START.format(STEP_RATE)} }}
  {C_PREDICT.format("pixels")}
  {C_LEARN.format("labels")}
  return g_steal_pointer (&loss);"""
C_RUN = f"""
  GTensor *model[4];
  g_autoptr (GTensorOptimizer) optimizer = NULL;
  {C_START.format(RUN_RATE)}
  for (int epoch = 0; epoch < {N_EPOCHS}; epoch++)
    for (int start = 0; start < {N_IMAGES}; start += {BATCH_SIZE})
      {{
        g_autoptr (GTensor) order = gtensor_index_axis (orders, 0, epoch, error);
        g_autoptr (GTensor) picks = gtensor_slice (order, start, start + {BATCH_SIZE}, error);
        g_autoptr (GTensor) batch = gtensor_take (images, picks, 0, error);
        g_autoptr (GTensor) answers = gtensor_take (labels, picks, 0, error);
        {C_PREDICT.format("batch")}
        {C_LEARN.format("answers")}
      }}
  {C_PREDICT.format("test_images")}
  g_autoptr (GTensor) guesses = gtensor_argmax_axes (logits, AXES (1), FALSE, error);
  for (int i = 0; i < 4; i++)
    g_object_unref (model[i]);
  return gtensor_sum (TEMPORARY (gtensor_eq (guesses, test_labels, error)), error);"""


def clipping(xp, **gradients):
    """Each call lowers the limit a little, so that it always has to scale the gradients."""
    parameters, limits = [], (0.9999**step for step in itertools.count())
    for gradient in gradients.values():
        parameters.append(xp.zeros_like(gradient))
        parameters[-1].requires_grad = True
        parameters[-1].grad = gradient * 1

    def clip():
        xp.nn.utils.clip_grad_norm_(parameters, limit := next(limits))
        return parameters[-1].grad / limit

    return clip


def training(name, way, **options):
    ways = {"numpy": None, "torch": way(Torch), "jax": way(Jax)}
    return Case(name, way(Ours), reference="torch", large=True, **ways, **WEIGHTS, **options)


CASES = [
    training(
        "training step, 784-256-10, batch 128",
        stepping,
        pixels=integers(BATCH_SIZE, 784, end=256, dtype="ui8"),
        labels=integers(BATCH_SIZE, end=10),
        c=C_STEP,
        flops=BATCH_SIZE * FLOPS_PER_IMAGE,
        tolerance=1e-5,
        target=1.1,
    ),
    training(
        "training run, Fashion-MNIST, 10 epochs",
        running,
        images=Input(read_idx, (N_IMAGES, 784), "ui8", ("train-images-idx3",)),
        labels=Input(read_idx, (N_IMAGES,), "i64", ("train-labels-idx1",)),
        test_images=Input(read_idx, (10_000, 784), "ui8", ("t10k-images-idx3",)),
        test_labels=Input(read_idx, (10_000,), "i64", ("t10k-labels-idx1",)),
        orders=Input(draw_orders, (N_EPOCHS, N_IMAGES), "i64"),
        c=C_RUN,
        flops=N_EPOCHS * N_IMAGES * FLOPS_PER_IMAGE,
        # Roundings send each library its own way, so each need only get 87.5% right.
        check=lambda n_right, _: n_right >= 8750,
        target=1.0,
        rounds=3,
        one_thread=False,
    ),
    Case(
        "clipping by norm, 24 gradients, 3M",
        clipping,
        numpy=None,
        jax=None,
        c=None,
        reference="torch",
        tolerance=1e-4,
        **{f"w{layer}": normal(512, 500) for layer in range(12)},
        **{f"b{layer}": normal(512) for layer in range(12)},
    ),
]
