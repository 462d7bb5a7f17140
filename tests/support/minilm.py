"""The published model of the search example, and text for it."""

import functools
from pathlib import Path

NAME = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 256


class DownloadError(Exception):
    pass


@functools.cache
def download():
    """Gives the folder in Hugging Face's cache, and asks the hub only if that lacks a file."""
    import huggingface_hub

    try:
        paths = [
            huggingface_hub.try_to_load_from_cache(NAME, name)
            or huggingface_hub.hf_hub_download(NAME, name, token=False)
            for name in ("config.json", "vocab.txt", "model.safetensors", "tokenizer.json")
        ]
    except OSError as error:
        raise DownloadError(f"{NAME} can't be downloaded: {error}") from error
    return Path(paths[0]).parent


def load_tokenizer(folder):
    """The `tokenizers` package, set up by the model's own file."""
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def make_texts(folder, rng, lengths):
    """Texts of common words, each of which is one token. [CLS] and [SEP] count in the lengths."""
    tokens = (folder / "vocab.txt").read_text().split("\n")[2000:8000]
    words = [token for token in tokens if token.isascii() and token.isalpha()]
    return [" ".join(rng.choice(words, length - 2)) for length in lengths]
