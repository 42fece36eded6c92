"""Models on disk: JSON, with each array beside it in a file that is mapped when read. No pickle."""

import os
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")
_INDEX = "model.json"


def save(model: object, folder: Path) -> None:
    folder.mkdir(parents=True)
    names = (f"{number}.npy" for number in count())

    def set_aside(array: Any) -> str:
        np.save(folder / (name := next(names)), np.ascontiguousarray(array), allow_pickle=False)
        return name

    (folder / _INDEX).write_bytes(msgspec.json.encode(model, enc_hook=set_aside))
    sync(folder)


def load(kind: type[T], folder: Path) -> T:
    """Raises `OSError` or `ValueError` if a file is missing or damaged."""

    def bring_back(_kind: type, name: str) -> Any:
        try:
            return np.asarray(np.load(folder / name, mmap_mode="r"))  # plain arrays index faster than memmaps
        except EOFError as error:
            raise ValueError(f"{folder / name} is empty") from error

    return msgspec.json.decode((folder / _INDEX).read_bytes(), type=kind, dec_hook=bring_back)


def sync(folder: Path) -> None:
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
