"""Time each reader on generated, fictional files, from the file to the store.

python benchmarks/readers.py                    # every format, 20,000 tenders each
python benchmarks/readers.py --ocds-mb 2048     # one OCDS package of that size
python benchmarks/readers.py FILE_OR_FOLDER...  # your own data
"""

import argparse
import csv
import gzip
import json
import multiprocessing
import random
import sqlite3
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

FIXTURES = Path(__file__).parent.parent / "tests" / "sources" / "fixtures"
WORDS = [f"{first}{last}" for first in ("road", "roof", "park", "lift", "pipe", "desk") for last in range(500)]


def rows(count):
    pick = random.Random(1)
    for number in range(count):
        yield {
            "id": f"T{number}",
            "reference": f"KT-2031-{number}",
            "title": " ".join(pick.choices(WORDS, k=8)),
            "description": " ".join(pick.choices(WORDS, k=100)),
            "buyer": f"Fictional council {number % 300}",
            "cpv": f"45{number % 900:03}000",
            "value": round(pick.uniform(1e3, 1e6), 2),
            "currency": "EUR",
            "published": f"2031-{number % 12 + 1:02}-{number % 28 + 1:02}",
        }


def write_csv(file, count, respell=lambda row: row, **dialect):
    with file:
        writer = csv.DictWriter(file, next(rows(1)), **dialect)
        writer.writeheader()
        writer.writerows(map(respell, rows(count)))


def continental(row):
    return row | {
        "value": str(row["value"]).replace(".", ","),
        "published": "/".join(row["published"].split("-")[::-1]),
    }


def write_ocds(path, count=None, size=None):
    """Two releases a tender, the second half of the file amending the first."""
    tender, amendment, _ = json.loads((FIXTURES / "ocds.json").read_text("utf-8"))["releases"]

    def release(template, row):
        text = {name: row[name] for name in ("title", "description")}
        return json.dumps(template | {"ocid": row["id"], "tender": template["tender"] | text})

    count = count or size // sum(len(release(one, next(rows(1)))) for one in (tender, amendment))
    with path.open("w") as file:
        file.write('{"releases": [')
        for template in (tender, amendment):
            for row in rows(count):
                file.write(("," if file.tell() > 20 else "") + release(template, row))
        file.write("]}")


def generate(folder, count):
    import openpyxl
    from arro3.core import Array, DataType, Table
    from arro3.io import write_parquet

    names = list(next(rows(1)))
    write_csv((folder / "plain.csv").open("w", newline=""), count)
    write_csv(gzip.open(folder / "packed.csv.gz", "wt", newline=""), count)  # noqa: SIM115
    write_csv((folder / "day-first.csv").open("w", newline=""), count, continental, delimiter=";")
    (folder / "array.json").write_text(json.dumps(list(rows(count))))
    (folder / "lines.jsonl").write_text("\n".join(map(json.dumps, rows(count))))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for cells in (names, *(list(row.values()) for row in rows(count))):
        sheet.append(cells)
    book.save(folder / "workbook.xlsx")
    columns = zip(names, zip(*(map(str, row.values()) for row in rows(count)), strict=True), strict=True)
    table = Table.from_pydict({name: Array(cells, DataType.string()) for name, cells in columns})
    write_parquet(table, folder / "columns.parquet")
    write_ocds(folder / "ocds.json", count)
    notice = (FIXTURES / "eforms-notice.xml").read_text("utf-8")
    with zipfile.ZipFile(folder / "eforms.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(count // 10):
            archive.writestr(
                f"{number}.xml", notice.replace("notice-1", f"n{number}").replace("folder-1", f"f{number}")
            )
    with closing(sqlite3.connect(folder / "query.db")) as database, database:
        database.execute(f"CREATE TABLE tenders ({', '.join(names)})")
        database.executemany(f"INSERT INTO tenders VALUES (:{', :'.join(names)})", rows(count))


def measure(path):
    import resource

    from tenderlens import sources, store
    from tenderlens.settings import Settings

    with TemporaryDirectory() as home:
        database = store.Database(Settings(home=Path(home)))
        location = f"sqlite:///{path}" if path.suffix == ".db" else str(path)
        started = time.perf_counter()
        report = store.load(database, sources.read(location, sources.ReadOptions()))
        seconds = time.perf_counter() - started
    return report.added, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_new_process(work, *arguments):
    """So that each peak of memory is one reader's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--tenders", type=int, default=20_000)
    parser.add_argument("--ocds-mb", type=int)
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        if given.ocds_mb:
            write_ocds(folder / "ocds.json", size=given.ocds_mb << 20)
        elif not given.paths:
            in_new_process(generate, folder, given.tenders)
        print("| Source | MB | Tenders | Seconds | Tenders a second | Peak memory, MB |\n|---|---|---|---|---|---|")
        for path in [*given.paths, *sorted(folder.iterdir())]:
            size = sum(file.stat().st_size for file in (path.rglob("*") if path.is_dir() else [path])) / 2**20
            added, seconds, peak = in_new_process(measure, path)
            print(f"| {path.name} | {size:,.0f} | {added:,} | {seconds:.2f} | {added / seconds:,.0f} | {peak:.0f} |")


if __name__ == "__main__":
    main()
