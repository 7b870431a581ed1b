import gc
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rulebound.cli import main
from tests import graphs
from tests.reference import record
from tests.server import Server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--all-paths", action="store_true", help="run the slow evaluators on every path, not a sample"
    )


def pytest_configure(config):
    # A worker comes to hold millions of objects, which each full collection would walk.
    gc.set_threshold(50_000, 20, 50)
    folder = tempfile.TemporaryDirectory(prefix="rulebound-cache-")
    os.environ["RULEBOUND_CACHE"] = folder.name
    config.add_cleanup(folder.cleanup)


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process, and gives its status, output and errors."""

    def cli(*words):
        try:
            status = main([str(word) if isinstance(word, Path | int) else word for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return cli


@pytest.fixture(scope="session")
def obo(tmp_path_factory):
    path = tmp_path_factory.mktemp("ontology") / "small.obo"
    path.write_text(graphs.OBO)
    return path


@pytest.fixture(scope="session")
def edges(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ontology")
    for name in ("edges", "nodes", "metaedges"):
        (folder / f"small-{name}.tsv").write_text(getattr(graphs, name.upper()))
    return folder / "small-edges.tsv"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("rulebound.agents.model.client.BACKOFF", 0.01)
    monkeypatch.setenv("RULEBOUND_API_KEY", "a-key-for-the-test-server")
    with Server() as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium,
            args=[
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-quic",
            ],
        )


@pytest.fixture
def replies():
    """By pack: a reply whose logic fails, a word of the feedback on it, and a consistent one."""
    sound = {key: record()[key] for key in ("answers", "judgements")}
    claim = {
        "claim": "C.",
        "premises": [{"id": "p1", "text": "P.", "holds": True, "stance": "supports"}],
        "verdict": "supported",
    }
    answer = {"question": "Q?", "snippets": [{"text": "She had a fever."}], "answer": "pyrexia"}
    found = {
        "rob2": (sound | {"answers": sound["answers"] | {"1.2": "N"}}, "Domain 1 is judged", sound),
        "claim": (claim | {"verdict": "refuted"}, "no opposing premise", claim),
        "qa": (answer | {"answer": "seizure"}, "none of the snippets", answer),
    }
    return {
        pack: (json.dumps(wrong), said, json.dumps(right)) for pack, (wrong, said, right) in found.items()
    }
