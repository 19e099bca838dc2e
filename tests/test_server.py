"""The real Triton, as its clients see it."""

import asyncio
import json
import re
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tritonclient.grpc as triton

from atc_intent_client import AsyncClient, Client, DeadlineError, UnavailableError

TEXTS = ["Easy two one kilo, contact tower 118.7", "国航幺两三四，上升到八千九，航向两拐洞", "", "good day"]


def test_triton_answers_as_the_pipeline_does_in_process(client, recogniser):
    assert client.parse_many(TEXTS) == recogniser.parse(TEXTS)


def test_many_texts_come_back_in_order(server, client):
    async def ask():
        async with AsyncClient(server.url) as other:
            return await other.parse_many(texts)

    texts = [f"Delta {number}, radar contact" for number in range(100, 1300)]
    assert [reply["text"] for reply in client.parse_many(iter(texts))] == texts
    assert [reply["text"] for reply in asyncio.run(ask())] == texts


def test_a_bad_row_does_not_harm_its_neighbours(client):
    replies = client.parse_many([b"\xff\xfe", "\ud800", TEXTS[0], "word " * 1000])
    assert [reply.get("error", {}).get("code") for reply in replies] == [
        "invalid_utf8",
        "invalid_utf8",
        None,
        "too_long",
    ]


def test_call_signs_reach_the_server(client):
    assert client.parse("two one kilo, contact tower 118.7", callsigns=["EZY21K"])["callsigns"] == ["EZY21K"]


def test_concurrent_requests_are_batched_and_keep_their_own_replies(server):
    texts = [f"Delta {number}, radar contact" for number in range(100, 300)]

    async def ask():
        async with AsyncClient(server.url) as client:
            return await asyncio.gather(*map(client.parse, texts))

    def executions():
        with triton.InferenceServerClient(server.url) as stock:
            return stock.get_inference_statistics("router").model_stats[0].execution_count

    before = executions()
    assert [reply["callsigns"] for reply in asyncio.run(ask())] == [[f"DAL{number}"] for number in range(100, 300)]
    assert executions() - before < len(texts)


def test_a_stock_client_may_leave_call_signs_out(server):
    text = triton.InferInput("TEXT", [1, 1], "BYTES").set_data_from_numpy(np.array([[TEXTS[0]]], object))
    with triton.InferenceServerClient(server.url) as stock:
        assert json.loads(stock.infer("atc_intent", [text]).as_numpy("RESULT")[0, 0])["intents"] == ["handover"]


def test_a_passed_deadline_is_a_deadline_error(client):
    with pytest.raises(DeadlineError):
        client.parse_many(TEXTS * 2000, timeout=0.001)


def test_no_server_is_an_unavailable_error():
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        with Client(f"127.0.0.1:{bound_but_deaf.getsockname()[1]}") as client, pytest.raises(UnavailableError):
            client.parse("roger", timeout=0.5)


def test_the_server_listens_on_loopback_alone(server):
    rows = [
        line.split()
        for table in ("tcp", "tcp6")
        if Path("/proc/net", table).exists()
        for line in Path("/proc/net", table).read_text().splitlines()[1:]
    ]
    for port in (server.grpc_port, server.http_port, server.metrics_port):
        addresses = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")]
        assert addresses
        assert all(address.endswith(f"0100007F:{port:04X}") for address in addresses)


def test_a_taken_port_is_explained(server, run):
    result = run("serve", "--grpc-port", server.grpc_port)
    assert result.returncode == 1
    assert f"127.0.0.1:{server.grpc_port}: Address already in use. Choose another with --grpc-port" in result.stderr


def test_serve_says_when_it_is_ready_and_leaves_nothing_behind(command, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with subprocess.Popen([command, "serve", "--grpc-port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"is ready: .*gRPC (\S+),", process.stdout.readline())[1]
            (scratch,) = tmp_path.glob("atc-intent-*")
            with Client(url) as client:
                assert client.parse(TEXTS[0])["intents"] == ["handover"]
            assert list(Path("/dev/shm").glob(f"{scratch.name}*"))
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    assert not list(tmp_path.iterdir())
    assert not list(Path("/dev/shm").glob(f"{scratch.name}*"))
