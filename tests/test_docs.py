"""Runs the examples in the README and the docs.

A block with a title is appended to that file. Python and sh blocks are run. In a console block, each command is
run, and each line shown under it must be in its output. A scripted server stands in for every model.
"""

import contextlib
import inspect
import json
import os
import re
import signal
import socket
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import rulebound
from rulebound.checks.findings import SEVERITIES
from rulebound.cli import COMMANDS
from rulebound.solver.cache import compiled
from tests.reference import record
from tests.server import at_random

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
SETUP = re.compile(
    r"make \w+|pip install |rulebound open |rulebound local-model|rulebound ontology get|rulebound claim .* --corpus"
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return str(taken.getsockname()[1])


def run(command, folder, environment):
    """Whatever it starts in the background ends with it."""
    log = folder / ".output"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output, start_new_session=True
        )
        try:
            status = process.wait()
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert status == 0 and "Traceback" not in log.read_text(), log.read_text()[-3000:]
    return log.read_text()


def in_bash(script):
    """Only rulebound may exit with 1, which says that it found something."""
    return ["bash", "-ec", f'rulebound() {{ command rulebound "$@" || [ $? = 1 ]; }}\n{script}']


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_give_what_they_show(page, tmp_path, server):
    text = page.read_text().replace("http://127.0.0.1:8080/v1", server.url)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for port in ("8000", "8786"):
        text = text.replace(port, free_port())
    server.script = lambda request: at_random(request) if "response_format" in request else record()
    environment = os.environ | dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), server.url)
    environment |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "MODEL": "openai/gpt-4o",
        "XDG_DATA_HOME": str(tmp_path),
    }
    for language, title, body in BLOCK.findall(text):
        if title:
            with (tmp_path / title).open("a") as file:
                file.write(body)
        if language == "python":
            run([sys.executable, "-c", body], tmp_path, environment)
        elif language == "sh":
            run(in_bash(body), tmp_path, environment)
        elif language == "shell":
            assert all(map(SETUP.match, body.splitlines())), body
        elif language == "console":
            for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                command, *shown = step.splitlines()
                output = run(in_bash(command), tmp_path, environment)
                assert not [line for line in shown if line not in output.splitlines()], output


def test_every_finding_code_has_an_example_that_gives_it(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs/findings.md").read_text()
    for _, title, body in BLOCK.findall(text):
        write(title, body)
    declared = {
        each.reports.code: each.reports.severity
        for pack in ("claim-grounded", "qa")
        for each in compiled(pack).pack.relations.values()
        if each.reports
    }
    rows = re.findall(r"^\| `([a-z-]+)` \| (\w+) \| .* \| `(\{.*?)`(?: `(.*)`)? \|$", text, re.MULTILINE)
    assert {code: severity for code, severity, _, _ in rows} == SEVERITIES | declared
    for code, _, example, flags in rows:
        found = cli("audit", write("record.json", example), *flags.split(), "--format", "json")[1]
        assert code in json.loads(found)["summary"]["findings"], code


def test_the_manual_has_every_command_and_public_name():
    manual, api = "".join(each.read_text() for each in PAGES), (ROOT / "docs/api.md").read_text()
    assert [each for each in COMMANDS if f"rulebound {each}" not in manual] == []
    assert [each for each in rulebound.__all__ if f"`{each}" not in api] == []
    for module, name, written in re.findall(r"^\| `(?:(\w+)\.)?(\w+)\((.*?)\)` \|", api, re.MULTILINE):
        home = {"": rulebound, "pack": rulebound.load_pack("rob2")}.get(module)
        function = getattr(home or import_module(f"rulebound.plugins.{module}"), name)
        assert re.findall(r"(?:^|, \**)(\w+)", written) == list(inspect.signature(function).parameters), name


def test_every_file_that_the_developers_page_names_exists():
    names = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/developing.md").read_text())
    files = [
        f"/{each.relative_to(ROOT)}"
        for folder in ("rulebound", "tests")
        for each in (ROOT / folder).rglob("*.py")
    ]
    assert names and [name for name in names if not any(each.endswith(f"/{name}") for each in files)] == []
