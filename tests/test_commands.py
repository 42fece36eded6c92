import csv
import io
import json
import signal
import socket
import subprocess
import sys

import pytest

from tenderlens.errors import InvalidInputError
from tenderlens.settings import Settings
from tests.harness import environment, eventually, ids, run, serving


def test_commands_give_the_apis_answers(example):
    found = run(example.settings, "search", "roof", "repairs", "--region", "North", "--no-fold", "--format", "json")
    assert json.loads(found.stdout) == example.get("/search", q="roof repairs", region="North", fold="false")
    table = run(example.settings, "similar", "T-7", "--ranker", "tfidf", "--format", "csv").stdout
    assert [row["id"] for row in csv.DictReader(io.StringIO(table))] == example.similar("T-7", ranker="tfidf")
    assert "Road salt, depot" in run(example.settings, "search", "salt").stdout


def test_a_failure_is_one_message(example):
    for arguments, message in [
        (["similar", "nope"], "'nope'"),
        (["search", "--limit", "0"], "`limit`"),
        (["load", "nil.csv"], "nil.csv"),
    ]:
        done = run(example.settings, *arguments, check=False)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert message in done.stderr


def test_a_search_of_an_empty_home_says_so(site):
    assert f"No tenders are loaded in {site.settings.home}" in run(site.settings, "search", "roof").stderr
    assert "loaded" not in run(site.add("Road salt").settings, "search", "roof", "--buyer", "Nobody").stderr


def test_export_is_what_the_api_shows_and_is_safe_to_open(site):
    site.add({"title": "=HYPERLINK(1)", "value": 5}, "Red \x1b[31m [bold]paint")
    assert json.loads(run(site.settings, "export").stdout) == [site.get("/tenders/1"), site.get("/tenders/2")]
    first, _ = csv.DictReader(io.StringIO(run(site.settings, "export", "--format", "csv").stdout))
    assert (first["title"], first["value"]) == ("'=HYPERLINK(1)", "5.0")
    assert "Red  [31m [bold]paint" in run(site.settings, "search", "paint").stdout


def test_keys(site):
    secret = run(site.settings, "keys", "create", "--scope", "review", "--name", "audit").stdout.strip()
    listed = run(site.settings, "keys", "list", "--format", "json").stdout
    assert secret not in listed
    assert site.lens.keys.find(secret).name == "audit"
    run(site.settings, "keys", "revoke", json.loads(listed)[0]["id"])
    assert site.lens.keys.find(secret) is None


def test_help_and_serving_import_only_what_they_need(example):
    def imported(code):
        script = f"import sys; {code}; print(*{{name.partition('.')[0] for name in sys.modules}})"
        return set(
            subprocess.check_output(
                [sys.executable, "-c", script], text=True, env=environment(example.settings)
            ).split()
        )

    assert not imported("import tenderlens.cli") & {"numpy", "flask", "sqlalchemy", "rich"}
    asked = "[create_app().test_client().get('/api/v1' + path) for path in ('/search?q=roof', '/tenders/T-7/similar')]"
    serving_modules = imported(f"from tenderlens.web.app import create_app; {asked}")
    assert "faiss" in serving_modules
    assert not serving_modules & {
        "sklearn",
        "scipy",
        "tomotopy",
        "onnxruntime",
        "alembic",
        "pandas",
        "pyarrow",
        "torch",
    }


def test_serve_loads_trains_follows_writes_and_stops_cleanly(new_settings):
    settings = new_settings(workers=2)
    with serving(settings, "example") as client:
        assert client.get("/healthz").json()["searchable"] == 406
        assert client.get("/api/v1/tenders/T-7/similar?ranker=lda").json()["results"]
        key = {"Authorization": f"Bearer {run(settings, 'keys', 'create', '--scope', 'write').stdout.strip()}"}

        def found_everywhere(expected):
            fresh = {"Connection": "close"}  # each request may then reach either worker
            return all(
                ids(client.get('/api/v1/search?q="hovercraft"', headers=fresh).json()) == expected for _ in range(20)
            )

        client.put("/api/v1/tenders/a%2Fb", json={"title": "Hovercraft hire"}, headers=key).raise_for_status()
        eventually(lambda: found_everywhere(["a/b"]))
        run(settings, "reindex")
        assert found_everywhere(["a/b"])
        client.delete("/api/v1/tenders/a%2Fb", headers=key).raise_for_status()
        eventually(lambda: found_everywhere([]))
        client.process.send_signal(signal.SIGTERM)
        assert client.process.wait(60) == 0


def test_serve_refuses_a_port_in_use(new_settings):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        done = run(new_settings(), "serve", "--port", taken.getsockname()[1], check=False)
    assert done.returncode == 1
    assert "--port" in done.stderr


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    (tmp_path / "tenderlens.toml").write_text('port = 1\nworkers = 1\nhost = "::1"\nsynonyms = [["a", "b"]]')
    for name, value in {"HOME": str(tmp_path), "PORT": "2", "WORKERS": "2", "LANGUAGES": "en, de"}.items():
        monkeypatch.setenv(f"TENDERLENS_{name}", value)
    loaded = Settings.load(port=3, host=None)
    assert (loaded.port, loaded.workers, loaded.host) == (3, 2, "::1")
    assert (loaded.languages, loaded.synonyms) == (("en", "de"), (("a", "b"),))


@pytest.mark.parametrize(
    ("saved", "variable"), [("prot = 1", "PORT"), ("port = 0", "WORKERS"), ("port =", "PORT"), ("", "PROT")]
)
def test_a_wrong_setting_is_an_error(tmp_path, monkeypatch, saved, variable):
    (tmp_path / "tenderlens.toml").write_text(saved)
    monkeypatch.setenv(f"TENDERLENS_{variable}", "1")
    with pytest.raises(InvalidInputError, match=r"(?i)prot|port|TOML"):
        Settings.load(home=tmp_path)
