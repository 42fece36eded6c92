"""A script that sends a Parquet file to `parquet.py`: each batch's names and columns, then `None` or the fault."""

import pickle
import sys
from collections.abc import Iterator

from arro3.io import read_parquet


def messages(path: str) -> Iterator[object]:
    try:
        for batch in read_parquet(path):
            yield batch.schema.names, [column.to_pylist() for column in batch.columns]
    except GeneratorExit:
        raise
    except BaseException as error:  # the library meets damage with a Rust panic, which has no class to import
        yield str(error).partition("\n")[0][:200] or "it is damaged"
    else:
        yield None


if __name__ == "__main__":
    for message in messages(sys.argv[1]):
        pickle.dump(message, sys.stdout.buffer)
