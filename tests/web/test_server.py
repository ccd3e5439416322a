import base64
import json
import random
import re
import socket

import httpx
import pytest

from sdline.web import server
from sdline.web.answering import TABS, answer, tab_named
from sdline.web.inputs import Menu, inputs_of

JSON = {"content-type": "application/json"}


@pytest.fixture
def client(served_address):
    with httpx.Client(base_url=served_address, trust_env=False, timeout=60) as client:
        yield client


def test_it_listens_on_loopback_and_checks_the_host(client, served_address):
    assert served_address.startswith("http://127.0.0.1:")
    assert client.get("/").status_code == 200
    assert client.get("/", headers={"host": "elsewhere.example"}).status_code == 400


def test_only_its_own_files_and_only_json(client):
    assert client.get("/%2e%2e/server.py").status_code == 404
    assert client.post("/api/solve", data={"r": "0.5"}).status_code == 415


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_request_is_refused(client, chunked):
    body = b" " * (server.LARGEST_REQUEST + 1)
    response = client.post("/api/data", content=iter([body]) if chunked else body, headers=JSON)
    assert response.status_code == 413


def test_a_path_in_a_request_is_never_opened(client, tmp_path):
    secret = tmp_path / "secret.csv"
    secret.write_text("hidden_a,hidden_b\n1,2\n2,5\n3,4\n")
    path = str(secret)
    for sent in (
        {"fields": {"cells": path}},
        {"fields": {"data": path, "file": path, "more": f"pool={path}", "question": "effect"}},
        {"fields": {}, "file": path},
        {"fields": {}, "file": {"name": path, "data": ""}},
    ):
        for tab in TABS:
            assert "hidden_a" not in client.post(f"/api/{tab}", json=sent).text


def test_a_port_in_use_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--port", taken.getsockname()[1])
    assert (ran.status, ran.err.count("\n")) == (2, 1)


ODD = [
    *("0", "1", "-1", "2", "3", "0.5", ".999999999", "50", "1e300", "1e-300", "-1e300", "10%"),
    *("nan", "inf", "1/0", "abc", "'", "\x00", "é=é", "a", "b", "g", "on", "r2=2", "9" * 30),
    *("line=x=y", "2024-01-01", "a>1", "comma", "lower", "lowest", "above", "utf-16", "z"),
]
CELLS = [
    "a,b,g\n" + "".join(f"{k},{k * 7 % 11},{k % 2}\n" for k in range(1, 40)),
    "a,b\n1,1\n1,1\n1,1",
    "a\n1\n2",
    "Variable,M,SD,1,2\n1. A,3,1,-\n2. B,4,2,.5,-",
]
SENSIBLE = {"mean_x": "60", "sd_x": "15", "mean_y": "62", "sd_y": "14", "r": ".6", "n": "40"}


@pytest.mark.parametrize("seed", range(300))
def test_any_form_gets_an_answer_or_a_refusal(seed):
    draw = random.Random(seed)
    tab = draw.choice([*TABS, "data", "rtm", "rtm", "rtm"])
    inputs = list(inputs_of(tab_named(tab).FORM))
    fields = SENSIBLE | {"cut": "20", "x": "1", "y": "2"}
    menus = (each for each in inputs if isinstance(each, Menu) and each.choices)
    fields |= {m.name: draw.choice(list(m.choices)) for m in menus if m.use != "reading"}
    fields |= {draw.choice(inputs).name: draw.choice(ODD) for _ in range(draw.randint(1, 5))}
    data = draw.choice([None, None, draw.randbytes(60), *(cells.encode() for cells in CELLS)])
    file = data and {"name": "a.csv", "data": base64.b64encode(data).decode()}
    reply = answer(tab, json.dumps({"fields": fields, "file": file}).encode())
    assert ("error" in reply) != ("answer" in reply)
    if "nan" not in fields.values():
        assert not re.search(r"\bnan\b", reply.get("answer", ""), re.I)


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b'{"fields": {"r": 1}}', b'{"fields": {"name_x": "\\ud800"}}', b"[" * 10**5],
    ids=range(5),
)
def test_a_malformed_request_is_refused(client, body):
    assert (
        "Reload" in client.post("/api/solve", content=body, headers=JSON).json()["error"]["message"]
    )
