"""The docs name everything and link to what exists, and imports go one way."""

import ast
import re

import click
import pytest

from tenderlens import api
from tenderlens.api.operations import PREFIX
from tenderlens.cli import tenderlens
from tenderlens.settings import Settings
from tests.docs.blocks import PAGES, ROOT

MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
LAYERS = ["analyzers", "sources", "store", "indexer", "taxonomy", "recommend", "risk", "alerts", "evaluation"]
LAYERS += ["service", "api", "portal", "web", "cli"]


def commands(group, path=()):
    for name, command in group.commands.items():
        yield " ".join([*path, name])
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_every_setting_is_documented():
    assert re.findall(r"^\| `(\w+)`", (ROOT / "docs/settings.md").read_text("utf-8"), re.M) == list(
        Settings.__struct_fields__
    )


def test_every_command_is_documented():
    assert [name for name in commands(tenderlens) if not re.search(rf"(`|tenderlens ){name}\b", MANUAL)] == []


def test_every_route_is_documented():
    def plain(text):
        return re.sub(r"{\w+}", "{}", text)

    paths = {one.path.removeprefix(PREFIX) for operations in api.OPERATIONS for one in operations}
    assert sorted(path for path in paths if plain(path) not in plain(MANUAL)) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_imports_go_one_way():
    def layer(module):
        package = [*module.split("."), ""][1]
        return LAYERS.index(package) if package in LAYERS else -1

    backwards = []
    for path in ROOT.glob("tenderlens/**/*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tenderlens"):
                backwards += [
                    (module, node.module) for name in node.names if layer(f"{node.module}.{name.name}") > layer(module)
                ]
    assert backwards == []
