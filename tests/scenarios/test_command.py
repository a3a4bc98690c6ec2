"""Runs the scenarios of commands.toml."""

import json
from pathlib import Path

import pytest
import tomllib
from patterns import assert_content
from workspace import HERE, run

SCENARIOS = tomllib.loads((HERE / "commands.toml").read_text())
OPTIONS = SCENARIOS.pop("options")


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name: str, folder: Path) -> None:
    for step in SCENARIOS[name]:
        if "config" in step:
            (folder / "config.json").write_text(json.dumps(step["config"]))
        stdin = (folder / step["stdin"]).read_bytes() if "stdin" in step else b""
        line = step["line"].format(**OPTIONS)
        out, err = run(folder, line, step.get("status", 0), stdin, **step.get("environment", {}))
        streams = {"stdout": out, "stderr": err}
        for place, expected in step["expect"].items():
            content = streams[place] if place in streams else (folder / place).read_text()
            assert_content(content, expected, place)
