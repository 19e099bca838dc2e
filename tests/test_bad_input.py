"""Bad requests to the real Triton: each gets a clear answer, and harms no other."""

import contextlib
import http.client
import json
import logging
import struct
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from tritonclient.grpc import service_pb2, service_pb2_grpc
from tritonclient.utils import deserialize_bytes_tensor

GOOD = "Speedbird 42A, squawk 4521"
# Slow to read, so that the requests after it wait, and share a batch.
SLOW = "one, " * 200


class RefusedError(Exception):
    """INVALID_ARGUMENT over gRPC, or status 400 over HTTP."""


def column(*rows, name="TEXT", datatype="BYTES", shape=None, raw=None):
    encoded = [row if isinstance(row, bytes) else row.encode() for row in rows]
    framed = b"".join(struct.pack("<I", len(row)) + row for row in encoded)
    head = {"name": name, "datatype": datatype, "shape": [len(rows), 1] if shape is None else shape}
    return head, framed if raw is None else raw


def listed(*rows):
    return column(*rows, name="CALLSIGNS")


def over_grpc(server, *inputs, model="atc_intent"):
    heads, contents = [head for head, _ in inputs], [raw for _, raw in inputs]
    request = service_pb2.ModelInferRequest(model_name=model, inputs=heads, raw_input_contents=contents)
    with grpc.insecure_channel(server.url) as channel:
        try:
            response = service_pb2_grpc.GRPCInferenceServiceStub(channel).ModelInfer(request, timeout=60)
        except grpc.RpcError as failure:
            assert failure.code() == grpc.StatusCode.INVALID_ARGUMENT, failure.details()
            raise RefusedError(failure.details()) from None
    return list(map(json.loads, deserialize_bytes_tensor(response.raw_output_contents[0])))


def over_http(server, *inputs, model="atc_intent"):
    heads = json.dumps({"inputs": [head | {"parameters": {"binary_data_size": len(raw)}} for head, raw in inputs]})
    body = heads.encode() + b"".join(raw for _, raw in inputs)
    status, answer = post(server, model, body, {"Inference-Header-Content-Length": len(heads)})
    if status == 400:
        raise RefusedError(answer["error"])
    assert status == 200, answer
    return list(map(json.loads, answer["outputs"][0]["data"]))


def post(server, model, body, headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.http_port, timeout=60)) as connection:
        connection.request("POST", f"/v2/models/{model}/infer", body, headers)
        response = connection.getresponse()
        return response.status, json.load(response)


def codes(replies):
    return [reply.get("error", {}).get("code") for reply in replies]


@pytest.fixture(autouse=True)
def _the_server_does_not_restart(server):
    triton = server._triton
    yield
    assert server.is_ready
    assert server._triton is triton
    assert triton._process.status is None


@pytest.fixture(params=[over_grpc, over_http], ids=["grpc", "http"])
def ask(request, server, recogniser):
    """Sends a request among good ones, and checks the answers to those."""
    send, expected = request.param, recogniser.parse([GOOD])

    def among_good_requests(*inputs, **options):
        # Only requests with the same inputs share a batch.
        good = [column(GOOD), listed("")][: max(len(inputs), 1)]
        with ThreadPoolExecutor(7) as pool:
            others = [pool.submit(send, server, *good) for _ in range(3)]
            asked = pool.submit(send, server, *inputs, **options)
            others += [pool.submit(send, server, *good) for _ in range(3)]
        assert [other.result() for other in others] == [expected] * len(others)
        return asked.result()

    return among_good_requests


REFUSED = {
    "no shape": ([column(GOOD, shape=[])], "'TEXT' has no shape"),
    "one dimension": ([column(GOOD, shape=[1])], "unexpected shape for input 'TEXT'"),
    "two columns": ([column(GOOD, GOOD, shape=[1, 2])], "unexpected shape for input 'TEXT'"),
    "numbers": ([column(datatype="INT32", shape=[1, 1], raw=bytes(4))], "expects 'BYTES'"),
    "an unknown type": ([column(GOOD, datatype="WORDS")], "expects 'BYTES'"),
    "an unknown name": ([column(GOOD, name="text")], "unexpected inference input 'text'"),
    "no input": ([], "missing required input"),
    "TEXT twice": ([column(GOOD), column(GOOD)], "'TEXT' already exists"),
    "zero rows": ([column()], "input 'TEXT' .* got 0"),
    "more call signs than texts": ([column(GOOD), listed("", "")], "batch size does not match"),
    "more texts than call signs": ([column(GOOD, GOOD), listed("")], "batch size does not match"),
    "a cut-off length": ([column(GOOD, raw=b"\x01\x00")], "incomplete string length"),
    "fewer rows than the shape": ([column(GOOD, shape=[2, 1])], "expected 2 string elements"),
    "more rows than the shape": ([column(GOOD, GOOD, shape=[1, 1])], "unexpected number of string elements"),
    "1,025 rows": ([column(*["roger"] * 1025)], "must be <= 1024"),
    "over 256 KiB": ([column(*["a" * 1024] * 256, "a")], "262,145 bytes, and the limit for a request is 262,144"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_malformed_request_is_refused_as_a_whole_and_told_why(ask, case):
    inputs, reason = REFUSED[case]
    with pytest.raises(RefusedError, match=reason):
        ask(*inputs)


def test_a_text_without_its_length_is_refused(server):
    for send in (over_grpc, over_http):
        with pytest.raises(RefusedError, match="incomplete string data"):
            send(server, column(GOOD, raw=GOOD.encode()))


def test_our_client_is_not_harmed_by_a_neighbours_text_without_its_length(server, client):
    def send_misframed():
        with pytest.raises(RefusedError):
            over_grpc(server, column(GOOD, raw=GOOD.encode()))

    with ThreadPoolExecutor(20) as pool:
        busy = [pool.submit(client.parse, SLOW) for _ in range(4)]
        pairs = [(pool.submit(client.parse, GOOD), pool.submit(send_misframed)) for _ in range(8)]
    assert all("instructions" in call.result() for call in (*busy, *(good for good, _ in pairs)))
    assert all(bad.result() is None for _, bad in pairs)


def test_call_signs_without_a_text_are_refused(ask):
    with pytest.raises(RefusedError):
        ask(listed("BAW42A"))


def test_call_signs_without_a_text_are_refused_by_a_pinned_release(server):
    with pytest.raises(RefusedError, match="TEXT"):
        over_grpc(server, listed("BAW42A"), model="router")


@pytest.mark.parametrize("body", [b"", b"roger", b'{"inputs": [', b'{"inputs": [{"name": "TEXT"}]}', b"\xff\x00"])
def test_a_body_that_is_no_request_gets_an_error(server, body):
    status, answer = post(server, "atc_intent", body, {})
    assert status >= 400
    assert answer["error"]


def test_control_characters_come_back_as_sent_and_hide_no_instruction(ask):
    texts = ["\0", "".join(map(chr, range(32))) + "\x7f\x85\u2028", f"\0{GOOD}\0\0", GOOD.replace(" ", "\0\x1b\r\n")]
    replies = ask(column(*texts))
    assert [reply["text"] for reply in replies] == texts
    assert [reply["intents"] for reply in replies] == [[], [], ["radar_identification"], ["radar_identification"]]


def test_a_word_repeated_500_times_is_answered(ask, recogniser):
    texts = ["climb " * 500, "nine " * 500, "九" * 500]
    replies = ask(column(*texts))
    assert codes(replies) == [None] * len(texts)
    assert replies == recogniser.parse(texts)


def test_malformed_call_signs_fail_their_own_row(ask):
    lists = ['["BAW42A"]', "SPEEDBIRD42A", "BAW42A\0", "国航1234", b"\xff", "BAW42A " * 600, "baw42a, G-ABCD"]
    replies = ask(column(*[GOOD] * len(lists)), listed(*lists))
    assert codes(replies) == ["invalid_callsigns"] * 4 + ["invalid_utf8", "too_long", None]
    assert all(reply["error"]["message"].startswith("CALLSIGNS") for reply in replies[:-1])


def test_a_row_of_a_megabyte_fails_alone(ask):
    replies = ask(column(GOOD, "a" * 1_000_000, GOOD))
    assert codes(replies) == [None, "too_long", None]
    assert replies[1]["text"] == "a" * 200
    assert "1,000,000 characters, and the limit is 4,000" in replies[1]["error"]["message"]


def test_a_request_at_both_limits_is_answered(ask):
    assert codes(ask(column(*[" " * 256] * 1024))) == [None] * 1024


def test_our_client_splits_a_batch_of_long_texts(client):
    texts = [f"Delta {number}, radar contact".ljust(4000) for number in range(100, 180)]
    with_a_huge_one = client.parse_many([*texts, "a" * 1_000_000])
    assert [reply["callsigns"] for reply in with_a_huge_one[:-1]] == [[f"DAL{number}"] for number in range(100, 180)]
    assert codes(with_a_huge_one)[-1] == "too_long"


def test_transcripts_reach_neither_the_logs_nor_the_metrics(server, caplog):
    def metrics():
        with urllib.request.urlopen(f"http://127.0.0.1:{server.metrics_port}/metrics", timeout=60) as response:
            return response.read().decode()

    def refusals():
        return sum(float(line.split()[-1]) for line in metrics().splitlines() if "bad_request" in line)

    caplog.set_level(logging.DEBUG, "atc_intent")
    text, before = "Zorblat 42A, proceed direct ZORBLAT", refusals()
    for send in (over_grpc, over_http):
        rows = column(text, text * 200, text.encode() + b"\xff", text), listed("ZORBLAT", "", "", "ZORBLAT!")
        assert codes(send(server, *rows)) == [None, "too_long", "invalid_utf8", "invalid_callsigns"]
        for bad in (column(text, shape=[1]), column(text, raw=text.encode()), column(*[text * 100] * 100)):
            with pytest.raises(RefusedError):
                send(server, bad)
    post(server, "atc_intent", text.encode(), {})
    # The router reports its counts a little later.
    deadline = time.monotonic() + 60
    while refusals() < before + 2:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    triton_log = server._triton._process._log.read_text(errors="replace")
    assert "Started GRPCInferenceService" in triton_log
    for written in (triton_log, metrics(), caplog.text):
        assert "zorblat" not in written.lower()
