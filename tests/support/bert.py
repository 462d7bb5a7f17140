"""BERT in NumPy and f64, a text at a time, and a tiny model with random weights."""

import json
import math
import string

import numpy as np
import safetensors.numpy
import tokenizers

erf = np.vectorize(math.erf, otypes=[float])

TINY_CONFIG = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "hidden_size": 12,
    "intermediate_size": 20,
    "num_attention_heads": 3,
    "num_hidden_layers": 2,
    "max_position_embeddings": 120,
    "type_vocab_size": 2,
    "layer_norm_eps": 1e-3,
}
LETTERS = string.ascii_lowercase + string.digits + "ßøσςιλжи中文\u1112\u1161\u11ab"
TINY_VOCABULARY = [
    *"[PAD] un ##want ##ed [UNK] want ##ing [CLS] [SEP] [MASK] the there ##re aaa ##aa".split(),
    *LETTERS,
    *(f"##{letter}" for letter in LETTERS),
    *".,!?[]#$«—。",
]


class Bert:
    def __init__(self, folder):
        self.config = json.loads((folder / "config.json").read_text())
        stored = safetensors.numpy.load_file(folder / "model.safetensors")
        self.weights = {name: array.astype(float) for name, array in stored.items()}

    def linear(self, name, x):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def norm(self, name, x):
        deviation = np.sqrt(x.var(1, keepdims=True) + self.config["layer_norm_eps"])
        scores = (x - x.mean(1, keepdims=True)) / deviation
        return scores * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def attention(self, name, x):
        parts = [self.linear(f"{name}.{part}", x) for part in ("query", "key", "value")]
        answers = []
        for q, k, v in np.split(np.stack(parts), self.config["num_attention_heads"], axis=2):
            scores = q @ k.T / math.sqrt(q.shape[1])
            shares = np.exp(scores - scores.max(1, keepdims=True))
            answers.append(shares @ v / shares.sum(1, keepdims=True))
        return np.hstack(answers)

    def embed(self, ids):
        words, places, segments = (
            self.weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        x = self.norm("embeddings.LayerNorm", words[ids] + places[: len(ids)] + segments[0])
        for i in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{i}"
            context = self.attention(f"{layer}.attention.self", x)
            x += self.linear(f"{layer}.attention.output.dense", context)
            x = self.norm(f"{layer}.attention.output.LayerNorm", x)
            inner = self.linear(f"{layer}.intermediate.dense", x)
            x += self.linear(f"{layer}.output.dense", inner * (1 + erf(inner / math.sqrt(2))) / 2)
            x = self.norm(f"{layer}.output.LayerNorm", x)
        return x.mean(0) / np.linalg.norm(x.mean(0))


def write_tiny_model(folder, rng, dtype=np.float32):
    """Gives the `tokenizers` package's tokeniser for it."""
    config = TINY_CONFIG | {"vocab_size": len(TINY_VOCABULARY)}
    width, inner = config["hidden_size"], config["intermediate_size"]
    shapes = {
        "embeddings.word_embeddings.weight": (config["vocab_size"], width),
        "embeddings.position_embeddings.weight": (config["max_position_embeddings"], width),
        "embeddings.token_type_embeddings.weight": (config["type_vocab_size"], width),
    }
    layers = {"embeddings.LayerNorm": (width,)}
    for i in range(config["num_hidden_layers"]):
        for name, shape in {
            **{f"attention.self.{part}": (width, width) for part in ("query", "key", "value")},
            "attention.output.dense": (width, width),
            "attention.output.LayerNorm": (width,),
            "intermediate.dense": (inner, width),
            "output.dense": (width, inner),
            "output.LayerNorm": (width,),
        }.items():
            layers[f"encoder.layer.{i}.{name}"] = shape
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}

    weights = {name: rng.normal(0, 0.5, shape).astype(dtype) for name, shape in shapes.items()}
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(TINY_VOCABULARY) + "\n")
    tokenizer = tokenizers.BertWordPieceTokenizer(str(folder / "vocab.txt"))
    tokenizer.enable_truncation(config["max_position_embeddings"])
    return tokenizer
