"""A reader's shell, with the fictional files that the examples name. Their addresses become the test's servers'."""

import csv
import gzip
import os
import re
import signal
import sqlite3
import subprocess
import tarfile
from contextlib import closing, suppress
from pathlib import Path

import openpyxl

from tests.docs.blocks import ROOT
from tests.harness import COMMAND, environment

FIXTURES = ROOT / "tests/sources/fixtures"
_ADDRESS = re.compile(r"\w+://[^\s'\"]*|localhost\S*")
_PRELUDE = """set -euo pipefail
curl() { command curl --silent --show-error --fail-with-body --noproxy '*' "$@"; }
tenderlens() {  # a server is stopped once it is ready, and says how much it serves
    [ "$1" = serve ] || { command tenderlens "$@"; return; }
    "$COMMAND" "$@" --workers 1 &
    until curl "127.0.0.1:$TENDERLENS_PORT/healthz" 2>/dev/null | grep '"ready":true'; do kill -0 $!; sleep 0.2; done
    kill $! && wait $!
}
"""
_AWARDS = "tender_id,supplier,date,value,currency\nF-1,Fleece Ltd,2031-05-01,60000,GBP\n"
_REPORTS = {"Water": "Clean water is needed", "Shelter": "Tents are needed", "Food": "Rice has run out"}


class Desk:
    def __init__(self, folder, settings, stand_ins):
        """`stand_ins` are what to put in place of the examples' addresses and placeholders."""
        self.folder, self.settings, self.stand_ins = folder, settings, dict(stand_ins)
        _lay_out(folder)

    def run(self, script, **variables):
        """What it prints. Every command must succeed."""
        pattern = "|".join(map(re.escape, sorted(self.stand_ins, key=len, reverse=True)))
        strangers = _ADDRESS.findall(re.sub(rf"(\w+://)?({pattern})\S*", "", script))
        assert not strangers, "An example's addresses need stand-ins."
        script = re.sub(pattern, lambda found: str(self.stand_ins[found[0]]), script)
        path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
        variables |= {"PATH": path, "COMMAND": COMMAND, "COLUMNS": "200", "no_proxy": "127.0.0.1"}
        with subprocess.Popen(
            ["bash", "-c", _PRELUDE + script],
            cwd=self.folder,
            env=environment(self.settings) | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as shell:
            try:
                printed, _ = shell.communicate(timeout=600)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
        assert shell.returncode == 0, printed
        return printed


def _lay_out(folder):
    notices = (FIXTURES / "tenders.csv").read_text("utf-8")
    reports = "".join(f"{text} in camp {camp},{label}\n" for label, text in _REPORTS.items() for camp in range(10))
    for name, text in {
        "notices.csv": notices,
        "tenders.csv": notices,
        "cpv.csv": "code,en,fr,es\n45261910,Mending roofs,Réfection de toits,Arreglo de tejados\n",
        "list.csv": "code,title\n238160,Roofers\n",
        "reports.csv": f"text,labels\n{reports}",
    }.items():
        (folder / name).write_text(text, "utf-8")
    for name, text in (("notices.xlsx", notices), ("awards.xlsx", _AWARDS)):
        book = openpyxl.Workbook()
        for row in csv.reader(text.splitlines()):
            book.active.append(row)
        book.save(folder / name)
    (folder / "awards.csv.gz").write_bytes(gzip.compress(_AWARDS.encode()))
    with tarfile.open(folder / "ted-package.tar.gz", "w:gz") as package:
        package.add(FIXTURES / "eforms-notice.xml", "notice.xml")
    with closing(sqlite3.connect(folder / "buying.db")) as database:
        database.executescript("CREATE TABLE notices AS SELECT 'D-1' AS id, 'Wool blankets' AS title")
    for name in ("benchmarks", "tests"):
        (folder / name).symlink_to(ROOT / name)
