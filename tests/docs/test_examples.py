"""Every fenced block of the README and the manual is run, or is listed here with the reason why not."""

import json
import re
import shutil
import sys
from pathlib import Path

import platformdirs
import pytest
import yaml
from msgspec import structs

from tenderlens import logs
from tenderlens.service import Tenderlens
from tenderlens.settings import FILE, Settings
from tests.docs.blocks import ROOT, block, blocks
from tests.harness import Site

NOT_RUN = {
    "README: scripts/demo": "It installs from the network, and then runs these tests.",
    "deployment: # /etc/systemd": "It needs systemd, and the live publisher.",
    "deployment: limit_req_zone": "It needs nginx and a certificate.",
    "deployment: pytest": "These are the tests.",
    "design: sources ->": "It is a diagram, which test_project holds the imports to.",
    "portal: <script": "It needs a browser, and tests/portal/test_widgets.py runs it.",
    "scale: printf": "It needs Docker. tests/cluster/test_compose.py checks the compose file.",
    "search: pip install": "It installs PyTorch and downloads a large model.",
}
LINES_NOT_RUN = {
    "scripts/services python benchmarks/scale.py": "It installs and starts servers.",
    "python -m benchmarks.wide SMALL_SET": "It needs OpenSearch, Meilisearch and minutes.",
}
RUN = []


def runs(*openings):
    """Gives a test the text of each block that begins so, as `text`."""
    RUN.extend(openings)
    return pytest.mark.parametrize("text", openings, indirect=True)


@pytest.fixture
def text(request):
    lines = block(request.param).splitlines(keepends=True)
    return "".join(line.removeprefix("$ ") for line in lines if not line.startswith(tuple(LINES_NOT_RUN)))


def shape(value):
    if isinstance(value, dict):
        return {name: shape(one) for name, one in value.items()}
    return [shape(one) for one in value[:1]] if isinstance(value, list) else type(value).__name__


def test_every_block_is_run_or_listed():
    listed = (*RUN, *NOT_RUN)
    assert [one for one in blocks() if not one.startswith(listed)] == []
    assert all(map(block, listed))
    assert [line for line in LINES_NOT_RUN if not any(f"\n{line}" in one for one in blocks())] == []


def test_a_failing_command_fails_and_an_unknown_address_is_not_tried(desk):
    with pytest.raises(AssertionError, match="first"):
        desk.run("echo first; false; echo second")
    with pytest.raises(AssertionError, match="stand-ins"):
        desk.run("echo https://tenders.example/feed")


@runs("README: tenderlens load")
def test_the_readme(desk, text):
    printed = desk.run(text)
    assert "Café roof repairs" in printed
    assert '"searchable":412'  # the example's 406, and three from each source in printed


@pytest.mark.skipif(sys.platform != "linux" or sys.prefix == sys.base_prefix, reason="It is for a venv on Linux.")
@runs("cli: source")
def test_commands_beside_the_demo(desk, text):
    (desk.folder / ".venv").symlink_to(sys.prefix)
    demo = "unset TENDERLENS_HOME XDG_CACHE_HOME; tenderlens serve example\n"
    shutil.copytree(platformdirs.user_cache_path("tenderlens"), desk.folder / ".cache/tenderlens", ignore=_folders)
    assert "same buyer" in desk.run(demo + text, HOME=str(desk.folder))


def _folders(folder, names):
    """The cached dictionaries are worth copying, and a developer's own demo is not."""
    return [name for name in names if Path(folder, name).is_dir()]


@runs("loading: tenderlens load notices")
def test_each_kind_of_source(desk, text):
    assert '"searchable":415' in desk.run(text)


@runs("loading: tenderlens load cpv")
def test_code_lists(desk, text):
    desk.run(text)
    with Tenderlens(desk.settings) as lens:
        lens.upsert([{"id": "1", "title": "Roofs", "category": "238160", "category_scheme": "NAICS"}])
        lens.upsert([{"id": "2", "title": "Roofs", "category": "45261910", "category_scheme": "CPV"}])
        assert [lens.tender(id, ["es"]).category_label for id in "12"] == ["Roofers", "Arreglo de tejados"]


@runs('loading: {"id"')
def test_a_version(desk, text):
    shown = json.loads(text)
    [change], site = shown["changes"], Site(desk.settings)
    stated = {name: value for name, value in shown.items() if name != "changes"}
    with site.lens:
        same = {"title": shown["title"], "buyer": "Kestrel Town Council", "reference": "KT-2031-1"}
        site.lens.delete(shown["id"])
        site.add(same | {"id": "A", "published": "2031-03-01", "deadline": change["before"]})
        site.add(same | stated | {"deadline": change["after"]})
        assert site.get(f"/tenders/{shown['id']}")["versions"][-1] == shown


@runs("search: tenderlens search")
def test_searching(served, text):
    printed = served.run(text)
    assert '"reasons"' in printed
    assert json.loads(printed.splitlines()[-1])["facets"].keys() == {"buyer", "category"}


@runs("search: # tenderlens.toml")
def test_languages_and_synonyms(tmp_path, text):
    (tmp_path / FILE).write_text(text)
    site = Site(Settings.load(home=tmp_path, semantic_model="none"))
    with site.lens:
        site.add("Lift servicing", {"title": "Reparatur der Dächer", "language": "de"}, "Road salt")
        assert (site.search("elevator"), site.search("Dach")) == (["1"], ["2"])


@runs("taxonomy: $ tenderlens sectors")
def test_sectors(desk, text):
    printed = desk.run(text)
    assert re.search(r"Shelter\W+tarpaulin", printed)
    assert re.search(r"WASH\W+(clean|water)", printed)


@runs("vendors: tenderlens suppliers")
def test_vendors(desk, text):
    printed = desk.run(text)
    assert printed.count("S-SLATE") >= 2  # looked up, and invited
    assert "Learned from" in printed


@runs("vendors: curl")
def test_a_profile(served, text):
    assert json.loads(served.run(text))["regions"] == ["North"]


@runs("alerts: curl")
def test_a_saved_search(served, mailbox, text):
    profile = served.client.post("/api/v1/profiles", json={}).json()
    assert '"atom"' in served.run(text, ID=profile["id"], SECRET=profile["secret"])
    assert [message["To"] for message in mailbox.take()] == ["bids@example.org"]


@runs("risk: tenderlens load")
def test_risk(desk, text):
    assert re.search(r"review \d+ of \d+", desk.run(text))
    assert "<svg" in (desk.folder / "report.html").read_text("utf-8")


@runs('api: {"total"')
def test_the_shape_of_an_answer(served, text):
    shown, real = json.loads(text), served.client.get("/api/v1/tenders/T-7/similar").json()
    real["results"] = [{name: hit[name] for name in shown["results"][0]} for hit in real["results"]]
    assert (shape(real), real["next"]) == (shape(shown), shown["next"])


@runs("api: KEY=")
def test_writing(served, text):
    assert json.loads(served.run(text))["title"] == served.client.get("/api/v1/tenders/R-1").json()["title"]


@runs("api: from tenderlens")
def test_python(text, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(text, {})
    first, *_, last = capsys.readouterr().out.splitlines()
    assert first.startswith("Roof repairs")
    assert last == "Thatch repairs"


@runs("deployment: # tenderlens.toml")
def test_settings_behind_a_proxy(tmp_path, text):
    (tmp_path / FILE).write_text(text)
    settings = Settings.load(home=tmp_path)
    assert (settings.proxies, settings.public_url) == (1, "https://tenders.example.org")


@runs("deployment: tenderlens backup")
def test_backups(desk, text):
    assert "Restored 406 tenders" in desk.run(text)


@runs('deployment: {"time"')
def test_a_line_of_the_log(desk, text, caplog):
    site = Site(structs.replace(desk.settings, log_requests=True, log_format="json"))
    with site.lens, caplog.at_level("INFO"):
        site.search("roof")
    shown, real = json.loads(text), json.loads(logs.Formatter(site.settings).format(caplog.records[-1]))
    assert shape(real) == shape(shown)
    assert real | {name: shown[name] for name in ("time", "pid", "milliseconds")} == shown


@runs("deployment: scrape_configs")
def test_a_scrape_as_prometheus_would_make_it(served, text):
    [job] = yaml.safe_load(text)["scrape_configs"]
    [target], path = job["static_configs"][0]["targets"], job.get("metrics_path", "/metrics")
    scheme = job["authorization"].get("type", "Bearer")
    script = f'curl {target}{path} -H "Authorization: {scheme} $(tenderlens keys create --scope metrics)"'
    assert target in served.stand_ins
    assert "tenderlens_searchable_tenders" in served.run(script)


@runs("portal: cd tenderlens/portal")
def test_updating_a_catalogue(desk, text):
    portal = shutil.copytree(ROOT / "tenderlens/portal", desk.folder / "tenderlens/portal")
    (portal / "templates/new.html").write_text('{{ _("A new text") }}')
    desk.run(text)
    assert 'msgid "A new text"' in (portal / "translations/fr.po").read_text("utf-8")


@runs("scale: export TENDERLENS_SEARCH_URL")
def test_a_cluster_and_postgresql(desk, servers, text):
    desk.settings = structs.replace(desk.settings, home=desk.folder / "new", namespace=servers.settings()["namespace"])
    desk.stand_ins["https://es1.example.org:9200,https://es2.example.org:9200"] = servers.search_url
    desk.stand_ins["postgresql://tenderlens:PASSWORD@db.example.org/tenders"] = servers.database_url
    assert '"searchable":3' in desk.run(text)
    assert servers.cluster("GET", f"/{desk.settings.namespace}/_count")["count"] == 3


@runs("scale: curl")
def test_the_clusters_own_analyzers(desk, servers, text):
    with Tenderlens(settings := Settings(home=desk.folder / "new", **servers.settings())) as lens:
        lens.upsert([{"title": "Sweeping of leaves"}, {"title": "Leaf blowers"}, {"title": "Road salt"}])
    desk.stand_ins["localhost:9200/tenderlens"] = f"{servers.search_url}/{settings.namespace}"
    analysis, search = map(json.loads, desk.run(text.replace("\ncurl", "\necho; curl")).splitlines())
    assert {token["token"] for token in analysis["tokens"]} == set(re.search(r"# (.*)", text)[1].split(", "))
    assert search["hits"]["total"]["value"] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="The scale benchmark reads /proc.")
@runs("scale: python benchmarks/corpus.py")
def test_the_scale_benchmarks(desk, text):
    printed = desk.run(text)
    assert "Load of 100 new tenders" in printed
    assert "Recall@10" in printed
    assert (desk.folder / "NEW_FOLDER/awards.csv").exists()


@runs("scale: python -m benchmarks.wide")
def test_the_wide_benchmark(desk, text):
    assert {"Search", "Pages", "Writes"} <= set(re.findall(r"### (.*)", desk.run(text)))
