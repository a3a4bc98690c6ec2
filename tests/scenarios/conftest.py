from pathlib import Path

import pytest
from stored import RELEASES
from workspace import furnish


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    return furnish(tmp_path)


@pytest.fixture(params=RELEASES)
def release(request: pytest.FixtureRequest) -> Path:
    """The folder of the files that a release wrote."""
    return RELEASES[request.param]
