"""all-MiniLM-L6-v2, from texts to embeddings: the search example beside `transformers`."""

import ctypes
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.case import Case, Unavailable
from benchmarks.from_c import compile_library, package_flags
from support import minilm

EXAMPLE = Path(__file__).parents[3] / "examples/search"
# The default of sentence-transformers.
BATCH_SIZE = 32


def prepare(lengths):
    try:
        folder = minilm.download()
    except minilm.DownloadError as error:
        raise Unavailable(error) from error
    return folder, minilm.make_texts(folder, np.random.default_rng(0), lengths)


def build_example():
    sources = [EXAMPLE / f"{name}.c" for name in ("encoder", "model", "tokenizer")]
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-O2", *package_flags("json-glib-1.0")]
        example = ctypes.CDLL(compile_library(Path(folder, "search.so"), sources, flags))
    for function in example.model_load, example.encoder_embed, example.gtensor_to_floats:
        function.restype = ctypes.POINTER(ctypes.c_float)
    return example


def in_example(lengths):
    folder, texts = prepare(lengths)
    example = build_example()
    model = example.model_load(bytes(folder), None)
    assert model, f"{folder} doesn't load"

    def embed():
        strings, size = (ctypes.c_char_p * len(texts))(*map(str.encode, texts)), ctypes.c_size_t()
        tensor = example.encoder_embed(model, strings, len(texts), None)
        floats = example.gtensor_to_floats(tensor, ctypes.byref(size), None)
        result = np.ctypeslib.as_array(floats, [size.value]).reshape(len(texts), -1).copy()
        example.g_free(floats)
        example.g_object_unref(tensor)
        return result

    return embed


def in_transformers(torch, lengths):
    """As sentence-transformers does it, but sorted by the true number of tokens."""
    import transformers

    folder, texts = prepare(lengths)
    tokenizer = minilm.load_tokenizer(folder)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    model = transformers.BertModel.from_pretrained(folder, add_pooling_layer=False).eval()

    @torch.inference_mode()
    def embed():
        ids = [torch.tensor(each.ids) for each in tokenizer.encode_batch(texts)]
        counts = torch.tensor(list(map(len, ids)))
        result = torch.empty(len(texts), model.config.hidden_size)
        for batch in counts.argsort().split(BATCH_SIZE):
            padded = torch.nn.utils.rnn.pad_sequence([ids[i] for i in batch], batch_first=True)
            mask = torch.arange(padded.shape[1]) < counts[batch, None]
            states = model(padded, attention_mask=mask).last_hidden_state
            result[batch] = torch.nn.functional.normalize((states * mask[..., None]).sum(1))
        return result

    return embed


def embedding(name, lengths):
    return Case(
        f"MiniLM, {name}",
        lambda xp: in_example(lengths),
        torch=lambda xp: in_transformers(xp, lengths),
        numpy=None,
        jax=None,
        reference="torch",
        check=lambda actual, expected: abs(actual - expected).max() <= 1e-4,
        flops=sum(6 * (24 * 384**2 * n + 4 * 384 * n**2) for n in lengths),
        large=True,
        target=1.0,
        rounds=5,
    )


# Texts of one length leave PyTorch nothing to pad.
CASES = [
    embedding("a query of 12 tokens", [12]),
    embedding("128 lines of 8 to 39 tokens", [8 + i % 32 for i in range(128)]),
    embedding("64 lines of 32 tokens", [32] * 64),
    embedding("8 passages of 256 tokens", [256] * 8),
]
