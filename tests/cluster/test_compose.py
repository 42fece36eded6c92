"""What `docker-compose config` makes of the compose file. That needs no Docker engine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tenderlens.settings import PREFIX, Settings

ROOT = Path(__file__).parents[2]


@pytest.fixture
def config(servers):
    if not (command := shutil.which("docker-compose")):
        pytest.skip("docker-compose is not on the PATH. `scripts/services` puts it there.")
    arguments = [command, "--env-file", os.devnull, "config", "--format", "json"]
    return lambda **variables: subprocess.run(arguments, cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("given", ["ELASTIC_PASSWORD", "POSTGRES_PASSWORD"])
def test_there_is_no_built_in_password(config, given):
    done = config(**{given: "chosen"})
    assert (done.returncode != 0, "choose a password" in done.stderr) == (True, True)


def test_only_tenderlens_is_published_and_its_settings_are_real(config, monkeypatch, tmp_path):
    services = json.loads(config(ELASTIC_PASSWORD="one", POSTGRES_PASSWORD="two").stdout)["services"]
    published = [(name, port["host_ip"]) for name, one in services.items() for port in one.get("ports", ())]
    assert published == [("tenderlens", "127.0.0.1")]
    assert all(one["volumes"] and ("healthcheck" in one or "build" in one) for one in services.values())
    for name, value in services["tenderlens"]["environment"].items():
        if name.startswith(PREFIX):
            monkeypatch.setenv(name, value)
    assert Settings.load(home=tmp_path).search_password == "one"
