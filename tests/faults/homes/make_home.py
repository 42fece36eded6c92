"""Keep a home of today's format, which every later release must open: `python -m tests.faults.homes.make_home`.

Run it once for each release that changes the format, and never remake an earlier one. The zip holds the store alone:
the fictional example and what `furniture.furnish` adds. The JSON holds that store's keys, which open nothing else.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from tenderlens.service import Tenderlens
from tenderlens.settings import Settings
from tests.faults.furniture import furnish

if __name__ == "__main__":
    with TemporaryDirectory() as home, Tenderlens(Settings(home=Path(home), semantic_model="none")) as lens:
        secrets = furnish(lens)
        with lens.database.reading() as connection:
            version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        path = Path(__file__).with_name(f"{version}.zip")
        with path.with_suffix(".json").open("x") as file:
            file.write(json.dumps(secrets, indent=2) + "\n")
        lens.backups.save(path)
