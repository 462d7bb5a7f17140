"""The search example against the `tokenizers` package and BERT in NumPy."""

import json
import string
import subprocess
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from support import bert, minilm

SENTENCES = [
    "The cat sleeps on the warm windowsill.",
    "Interest rates rose again this quarter.",
    "Preheat the oven, then whisk the eggs with sugar.",
    "The rocket reached orbit nine minutes after lift-off.",
    "Crème brûlée, naïve Ångström: 東京 is 9,700 km away 🙂",
    "x",
    "\u200b",
]
ODD_PARTS = [
    *"[CLS] [SEP] [MASK] [PAD] [UNK] [mask] [SEP [[ ## ##ing unwanted THERE wanting".split(),
    *"İstanbul STRAẞE ΟΔΟΣ Ǆ ﬁ Ⅷ Ⓐ 한국어 がぎ 中文 \uf900 \U00020000 ≠ e\u0301\u0323 🙂".split(),
    *"\t\r\v\f\x01\x1c\x7f\x85\xa0\xad\u2003\u200b\u2028\u3000\ue000\ufeff\ufffd",
    *string.punctuation,
    *" " * 40,
    *("a" * n for n in (50, 99, 100, 101)),
    "é" * 100,
]
# `tokenizers` has the tables of Unicode 8. These old characters have changed their class since.
RECLASSIFIED = "\u166d\u1734\u1885\u1886"
OLD_CHARACTERS = [
    c
    for c in map(chr, range(1, 0x10000))
    if unicodedata.ucd_3_2_0.category(c) not in ("Cn", "Cs") and c not in "\n" + RECLASSIFIED
]


@dataclass
class Search:
    program: Path
    folder: Path
    tokenizer: object
    document: Path

    def run(self, lines, *arguments, status=0):
        self.document.write_bytes(lines if isinstance(lines, bytes) else "\n".join(lines).encode())
        command = [self.program, self.folder, self.document, *arguments]
        result = subprocess.run(command, capture_output=True)
        assert result.returncode == status, result.stderr
        assert not (result.stdout if status else result.stderr)
        return (result.stderr if status else result.stdout).decode()

    def embed(self, lines):
        path = self.document.with_suffix(".npy")
        self.run(lines, "--save", path)
        return np.load(path)

    def embed_in_numpy(self, lines):
        model = bert.Bert(self.folder)
        return np.stack([model.embed(self.tokenizer.encode(line).ids) for line in lines])


@pytest.fixture
def tiny(build_dir, tmp_path, rng):
    tokenizer = bert.write_tiny_model(tmp_path, rng)
    return Search(build_dir / "examples/semantic-search", tmp_path, tokenizer, tmp_path / "a.txt")


@pytest.fixture(scope="module")
def published_folder():
    try:
        return minilm.download()
    except minilm.DownloadError as error:
        pytest.skip(str(error))


@pytest.fixture
def published(tiny, published_folder):
    tokenizer = minilm.load_tokenizer(published_folder)
    return Search(tiny.program, published_folder, tokenizer, tiny.document)


@pytest.fixture(params=["tiny", "published"])
def search(request):
    return request.getfixturevalue(request.param)


def odd_lines(rng, count):
    parts = ODD_PARTS * 4 + [OLD_CHARACTERS[i] for i in rng.integers(0, 6000, 200)]
    lines = (
        "".join(parts[i] for i in rng.integers(0, len(parts), int(2 ** rng.uniform(0, 9))))
        for _ in range(count)
    )
    return [line for line in lines if line.strip()]


def test_tokens(search, rng):
    lines = [*SENTENCES, *odd_lines(rng, 2000)]
    for start in range(0, len(OLD_CHARACTERS), 12):
        lines.append(" ".join(f"a{c}b {c} a" for c in OLD_CHARACTERS[start : start + 12]))
    printed = search.run(lines, "--tokens").splitlines()
    for line, ids, expected in zip(
        lines, printed, map(search.tokenizer.encode, lines), strict=True
    ):
        assert list(map(int, ids.split())) == expected.ids, ascii(line)


def test_embeddings(search):
    lines = [*SENTENCES, " ".join(SENTENCES) * 5, *SENTENCES[:2]]
    assert abs(search.embed(lines) - search.embed_in_numpy(lines)).max() < 1e-5


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_many_batches(tiny, rng, dtype):
    bert.write_tiny_model(tiny.folder, rng, dtype)
    lines = [*odd_lines(rng, 300), *rng.choice(list(string.ascii_letters), 700)]
    assert abs(tiny.embed(lines) - tiny.embed_in_numpy(lines)).max() < 1e-5


def test_ranking(tiny):
    text = b"\r\n\r\n".join(line.encode() for line in SENTENCES)
    *lines, query = tiny.embed_in_numpy([*SENTENCES, "unwanted"])
    cosines = np.stack(lines) @ query
    rows = [row.split(maxsplit=2) for row in tiny.run(text, "unwanted", "-n", "99").splitlines()]

    assert [(int(number), line) for _, number, line in rows] == [
        (2 * i + 1, SENTENCES[i]) for i in np.argsort(-cosines)
    ]
    assert [float(row[0]) for row in rows] == pytest.approx(np.sort(cosines)[::-1], abs=6e-4)


def test_meaning_is_found_without_shared_words(published):
    queries = ["a napping kitten", "monetary policy", "how to bake", "space travel"]
    answers = published.run(SENTENCES, "--top=1", *queries).split("\n\n")
    for answer, query, line in zip(answers, queries, SENTENCES[:4], strict=True):
        assert answer.startswith(query) and answer.strip().endswith(line)


@pytest.mark.parametrize("name", ["config.json", "vocab.txt", "model.safetensors"])
def test_damaged_files(tiny, name):
    path = tiny.folder / name
    for content in path.read_bytes()[:-20], b"", b"[1]", b"\xff\xfe\x00":
        path.write_bytes(content)
        assert str(path) in tiny.run(SENTENCES, "query", status=1)
    path.unlink()
    assert f"{path} is missing" in tiny.run(SENTENCES, "query", status=1)


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("model_type", "gpt2", 'model_type must be "bert"'),
        ("hidden_act", ["gelu"], 'hidden_act must be "gelu"'),
        ("position_embedding_type", "relative_key", 'must be "absolute"'),
        ("num_attention_heads", 0, "num_attention_heads must be a whole number from 1"),
        ("num_attention_heads", 5, "a multiple of num_attention_heads"),
        ("num_hidden_layers", 10**12, "num_hidden_layers must be a whole number"),
        ("num_hidden_layers", 3, "encoder.layer.2.attention.self.query.weight"),
        ("intermediate_size", 21, "intermediate.dense.weight doesn't have the shape"),
        ("vocab_size", 9, "but vocab_size is 9"),
        ("layer_norm_eps", None, "layer_norm_eps must be"),
    ],
)
def test_another_kind_of_model(tiny, setting, value, message):
    path = tiny.folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {setting: value}))
    assert message in tiny.run(SENTENCES, "query", status=1)


def test_a_weight_of_another_rank(tiny):
    path = tiny.folder / "model.safetensors"
    weights = safetensors.numpy.load_file(path) | {"embeddings.LayerNorm.bias": np.ones(())}
    safetensors.numpy.save_file(weights, path)
    assert "LayerNorm.bias doesn't have the shape" in tiny.run(SENTENCES, "query", status=1)


def test_bad_text_and_arguments(tiny):
    assert "a.txt isn't UTF-8 text: see byte 4" in tiny.run(b"caf\xe9", "query", status=1)
    assert "a.txt has no text" in tiny.run(b" \n\n", "query", status=1)
    assert "a query isn't UTF-8" in tiny.run(SENTENCES, b"\xff", status=1)
    assert "--help" in tiny.run(SENTENCES, status=2)
    assert "--top" in tiny.run(SENTENCES, "query", "--top=0", status=2)
