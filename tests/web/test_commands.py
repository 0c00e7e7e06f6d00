"""`fstag serve` and `fstag label` as users run them."""

import json
import re
import shlex
import socket

import httpx
import pytest
from benchmarks.servers import started
from typer.testing import CliRunner

from fstag.cli.main import app
from fstag.io.reading import load_examples
from fstag.web import listening
from fstag.web.server import Server
from tests.tiny import DATA, ROOT, needs_data

pytestmark = pytest.mark.slow

SERVING = (ROOT / "docs" / "serving.md").read_text("utf-8")


@pytest.fixture(scope="module")
def checkpoint(bare_tagger, tmp_path_factory):
    folder = tmp_path_factory.mktemp("names") / "checkpoint"
    bare_tagger.save_pretrained(folder)
    return folder


@pytest.fixture
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts.csv").write_text("id,text\n1,fly to oslo\n2,go to rome\n3,thanks that is all\n")


@needs_data
def test_the_walk_through_of_serving(tmp_path, monkeypatch):
    monkeypatch.chdir(DATA / "RasaHQ/financial-demo/data/nlu")
    command = re.search(r"^fstag (serve .+)", SERVING, re.MULTILINE)[1]
    calls = [shlex.split(call) for call in re.findall(r"^curl localhost:8000(.+)", SERVING, re.MULTILINE)]
    with started(*shlex.split(command)) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        answers = [
            client.post(path, content=data[-1], timeout=120) if data else client.get(path) for path, *data in calls
        ]
    parse, several, own_support, health = (answer.raise_for_status().json() for answer in answers)
    shown = json.loads(re.search(r"```json\n(.*?)```", SERVING, re.DOTALL)[1])

    def without_scores(entities):
        return [entity | {"confidence_entity": None} for entity in entities]

    assert parse.keys() == shown.keys() and parse["intent"]["name"] == shown["intent"]["name"]
    assert without_scores(parse["entities"]) == without_scores(shown["entities"])
    assert len(several) == 2 and [entity["word"] for entity in own_support] == ["Lima"]
    assert shown["intent"]["name"] in health["intents"]


def test_a_killed_page_has_lost_nothing(checkpoint, texts, monkeypatch, run_app):
    command = ["label", "--input", "texts.csv", "--output", "out.jsonl", "--model", checkpoint, "--backend", "torch"]
    with started(*command, "--label", "city") as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        client.post("/page/add-labels", json={"names": ["date"]})
        client.post("/page/skip", json={"text": "go to rome"})
        marks = {"spans": [{"start": 7, "end": 11, "label": "city"}]}
        client.post("/page/accept", json={"text": "fly to oslo", "marks": marks}).raise_for_status()
        server.process.kill()
    assert [example.spans for example in load_examples("out.jsonl")] == [((7, 11, "city"),)]

    built = []
    monkeypatch.setattr(Server, "run", lambda server, sockets: built.append(server.config.app))
    settings = ["--support", "out.jsonl", "--describe", "date=a day", "--threshold", "date=0.9", "--port", "0"]
    result = CliRunner().invoke(app, [*map(str, command), *settings])
    assert result.exit_code == 0, result.output
    monkeypatch.undo()
    client = run_app(built[0]).client
    labels = [(label["name"], label["description"]) for label in client.get("/page/state").json()["labels"]]
    assert labels == [("city", None), ("date", "a day")]
    assert client.post("/page/next").json()["text"] == "thanks that is all"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("label --output out.jsonl", "--input"),
        ("label --input texts.csv --output out.csv", "end the name in .jsonl"),
        ("label --input texts.csv --output texts.csv", "is also an input"),
        ("label --input . --output out.jsonl", "a part of the folder"),
        ("label --input texts.csv --output nowhere/out.jsonl", "no folder"),
        ("label --input texts.csv --output out.jsonl --port {taken}", "cannot listen on port"),
        ("serve --label city --port {taken}", "cannot listen on port"),
        ("serve --support missing.yml", "no file or folder"),
    ],
)
def test_mistakes_show_before_a_model_loads(texts, arguments, cause, monkeypatch):
    monkeypatch.setattr("fstag.cli.common.load_tagger", lambda *_, **__: pytest.fail("a model was loaded"))
    with socket.create_server((listening.LOOPBACK, 0)) as taken:
        result = CliRunner().invoke(app, arguments.format(taken=taken.getsockname()[1]).split())
    assert result.exit_code == 2 and cause in result.output


def test_a_claimed_port_refuses_connections_until_the_server_runs():
    with listening.claim(listening.LOOPBACK, listening.ANY_PORT) as claimed, pytest.raises(ConnectionRefusedError):
        socket.create_connection(claimed.getsockname())
