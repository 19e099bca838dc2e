import contextlib
import copy
import json
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from atc_intent_build.examples import Example
from atc_intent_loadtest import arrivals, traffic, wire
from atc_intent_loadtest.answers import Checker, WrongAnswerError
from atc_intent_loadtest.drivers import arrive
from atc_intent_loadtest.scenarios import SCENARIOS

LOCUSTFILE = Path(__file__).parents[1] / "loadtest" / "locustfile.py"
# Objectives that hold on a machine of any speed.
LENIENT = "--max-p99", 60_000, "--min-right", 30


@contextlib.contextmanager
def locust(*arguments):
    # A process of its own: importing Locust patches the standard library.
    command = [sys.executable, "-m", "locust", "-f", LOCUSTFILE, "--headless", "--only-summary", *arguments]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def finished(process):
    output = process.communicate(timeout=120)[0]
    return process.returncode, output


def test_every_kind_of_user_gets_checked_answers_and_a_report_is_written(server, tmp_path):
    with locust("-H", server.url, "-u", 10, "-t", 3, "--html", tmp_path / "report.html", *LENIENT) as process:
        code, output = finished(process)
    assert code == 0, output
    assert all(user in output for user in ("Plain", "WithCallsigns", "Stock", "Batches"))
    assert "en short single" in (tmp_path / "report.html").read_text("utf-8")


def test_a_missed_objective_fails_the_run(server):
    with locust("-H", server.url, "--scenario", "burst", "-u", 4, "-t", 2, *LENIENT, "--min-rate", 1e9) as process:
        code, output = finished(process)
    assert code == 1
    assert re.search("Missed an objective: .* requests a second", output), output


def test_a_master_judges_the_answers_that_its_worker_checked(server):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        locust("--master", "--master-bind-port", port, "-H", server.url, "-u", 4, "-t", 3, *LENIENT) as master,
        locust("--worker", "--master-port", port),
    ):
        code, output = finished(master)
    assert code == 0, output
    assert int(re.search(r"Checked (\d+) answers", output)[1]) > 0


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_a_scenario_reaches_its_peak_and_ends(scenario):
    users = [scenario.users(second, peak=50) for second in range(scenario.seconds + 1)]
    assert users.pop() is None
    assert min(users) >= 1 and max(users) == 50


def test_the_traffic_mixes_languages_lengths_and_routes():
    assert len({traffic.kind([example]) for example in traffic.transmissions()}) == 8


def test_a_swapped_refused_or_changed_reply_is_a_failure(recogniser):
    example, checker = Example("descend flight level eight zero", ["altitude"]), Checker()
    reply = recogniser.parse([example.text])[0]
    checker.check([example], "", [reply])
    changed = copy.deepcopy(reply)
    changed["instructions"][0]["action"] = "cancel"
    for wrong in (reply | {"text": "roger"}, reply | {"error": {"code": "too_long"}}, changed):
        with pytest.raises(WrongAnswerError):
            checker.check([example], "", [wrong])
    assert checker.tally == {"right": 1}


def test_the_fixed_rate_command_sends_every_request_that_is_due(server, capsys):
    assert arrivals.main(["--url", server.url, "--rate", "40", "--seconds", "0.5", "--max-p99", "60000"]) == 0
    assert json.loads(capsys.readouterr().out).items() >= {"requests": 20, "failed": 0}.items()


def test_arrivals_do_not_wait_for_answers_and_refusals_are_counted():
    arrived = []

    def refuse_once_all_have_arrived(request, _context):
        arrived.append(request)
        deadline = time.monotonic() + 5
        while len(arrived) < 5 and time.monotonic() < deadline:
            time.sleep(0.01)
        return b'{"error":{}}' if len(arrived) == 5 else b"{}"

    _, service, method = wire.INFER.split("/")
    handlers = {method: grpc.unary_unary_rpc_method_handler(refuse_once_all_have_arrived)}
    mock = grpc.server(ThreadPoolExecutor(5), [grpc.method_handlers_generic_handler(service, handlers)])
    port = mock.add_insecure_port("127.0.0.1:0")
    mock.start()
    try:
        assert arrive(f"127.0.0.1:{port}", ["roger"], rate=50, seconds=0.1).failed == 5
    finally:
        mock.stop(None).wait()
