"""The sentence transformer that the semantic model learns from."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeAlias

import numpy as np

from tenderlens.errors import UnavailableError
from tenderlens.indexer.arrays import Array, unit

Transformer: TypeAlias = Callable[[Sequence[str]], Array]
"""Texts to unit vectors."""

MINILM = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 128
MOST_CHARACTERS = 800
_TOKENS_A_BATCH = 2_048


@cache
def transformer(name: str) -> Transformer:
    """Downloads the model on first use. Raises `UnavailableError` if that fails."""
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    return _minilm() if name == "minilm" else _sentence_transformer(name)


def _minilm() -> Transformer:
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_fetched("tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # leave the cores to searches
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(_fetched("onnx/model_quantized.onnx"), options, ["CPUExecutionProvider"])

    def embed(texts: Sequence[str]) -> Array:
        tokens = [encoding.ids for encoding in tokenizer.encode_batch([text[:MOST_CHARACTERS] for text in texts])]
        lengths = np.array([len(ids) for ids in tokens])
        vectors = np.zeros((len(texts), session.get_outputs()[0].shape[-1]), np.float32)
        for length in np.unique(lengths):  # texts of one length need no padding
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, 1 + len(alike) * length // _TOKENS_A_BATCH):
                ids = np.array([tokens[row] for row in rows], np.int64)
                inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
                vectors[rows] = session.run(None, inputs)[0].sum(1)
        return unit(vectors)

    return embed


def _fetched(file: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MINILM, file), str):
        return cached
    try:
        return hf_hub_download(MINILM, file)
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise UnavailableError(f"{MINILM} could not be downloaded from huggingface.co.") from error


def _sentence_transformer(name: str) -> Transformer:
    try:
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(name, device="cpu")
    except ImportError as error:
        raise UnavailableError(f"The model {name} needs tenderlens's `transformers` extra.") from error
    except (OSError, ValueError) as error:
        raise UnavailableError(f"The model {name} could not be loaded: {str(error).splitlines()[0]}") from error
    model.max_seq_length = min(model.max_seq_length, MOST_TOKENS)
    return lambda texts: unit(model.encode(list(texts), show_progress_bar=False).astype(np.float32))
