"""Does a little real work with one extra, in an environment that has no other."""

import asyncio
import contextlib
import io
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

import rulebound
from rulebound.cli import main

assert "site-packages" in rulebound.__file__
CLAIM = '{"claim": "C.", "verdict": "supported", "premises": [{"holds": true, "stance": "supports"}]}'


def says(command, text):
    with contextlib.redirect_stdout(io.TextIOWrapper(output := io.BytesIO())) as stream:
        assert main(command.split()) < 2
        stream.flush()
        assert text in output.getvalue().decode(), output.getvalue()


def core():
    from rulebound.plugins import promptfoo, pydantic, rewards

    says("audit review.csv --jobs 2", "2 inconsistent")
    says("audit claims.jsonl --format html", "premise-contradicts-ontology")
    workspace()
    says("bioasq score batch.json batch.json", "1.0000")
    assert pydantic.model_for("claim").model_validate_json(CLAIM) and rewards.reward_for("claim")(
        completions=[CLAIM]
    ) == [1]
    assert promptfoo.get_assert(CLAIM, {"config": {"rules": "claim"}})["pass"]


def workspace():
    command = [sys.executable, "-m", "rulebound", "open", "review.csv", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for path, text in (("records/3", b"Smallest repair"), ("static/workspace.js", b"import")):
                assert text in direct.open(url + path).read()
        finally:
            server.terminate()
    says("audit review.csv.review", "2 inconsistent")


def testing():
    from hypothesis import find

    from rulebound.plugins.strategies import records

    assert rulebound.verify(find(records("rob1"), bool), "rob1").verdict == "consistent"


def stats():
    assert rulebound.audit("review.csv", gold="review.csv").summary.gold["tests"]


def plots():
    says("audit review.csv --plots plots", "5 records")
    assert Path("plots/levels.png").stat().st_size and Path("plots/bars.pdf").stat().st_size


def models():
    from rulebound.agents.retrieval import Index
    from rulebound.plugins.litellm import Guardrail

    assert Index(["zinc", "iron"]).ranked("iron") == [1] and Guardrail("claim").guardrail_name


def local():
    import gguf
    import huggingface_hub

    from rulebound.agents.model.local import MODEL

    assert gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, 1) and MODEL in huggingface_hub.hf_hub_url(
        MODEL, "config.json"
    )


def owl():
    opening = '<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="http://example.org/o">'
    Path("a.owl").write_text(f'{opening}<Declaration><Class IRI="#Flu"/></Declaration></Ontology>')
    says("ontology search flu --ontology a.owl", "Flu")


def onnx():
    from rulebound.encoders.models import RERANKER, Reranker

    first, second = Reranker(RERANKER).scores(
        "What treats gout?", ["Colchicine treats gout.", "The tower is tall."]
    )
    assert first > second


def serve():
    from rulebound.servers.http.app import create_app
    from rulebound.servers.service import Service

    assert "/v1/verify" in create_app(Service()).openapi()["paths"] and __import__("uvicorn")


def mcp():
    from rulebound.servers.mcp import create_server
    from rulebound.servers.service import Service

    assert "consistent" in str(asyncio.run(create_server(Service()).call_tool("verify", {"record": CLAIM})))


def dask():
    import pyarrow.parquet
    from distributed import LocalCluster

    pyarrow.parquet.write_table(pyarrow.table({"D1": ["high"], "overall": ["low"]}), "a.parquet")
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        says(
            f"audit file://{Path.cwd()}/a.parquet --scheduler {cluster.scheduler_address}", "overall-too-low"
        )


def pandas():
    import pandas

    assert len(rulebound.audit(pandas.read_csv("review.csv")).to_frame()) > 5


def inspect():
    from rulebound.plugins.inspect import reasoning

    assert len(reasoning().dataset) == 1


def instructor():
    import instructor

    from rulebound.plugins.pydantic import model_for

    assert instructor.openai_schema(model_for("claim")).model_validate_json(CLAIM)


def pydantic_ai():
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from rulebound.plugins.pydantic import model_for

    model = FunctionModel(lambda _, info: ModelResponse([ToolCallPart(info.output_tools[0].name, CLAIM)]))
    assert Agent(model, output_type=model_for("claim")).run_sync("Go.").output.verdict == "supported"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(["demo", "--save", "."])
        globals()[sys.argv[1].replace("-", "_")]()
