"""Releases going in and out of a real server, through its commands and its inbox."""

import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from atc_intent.release import MANIFEST, Release, checksum
from atc_intent.rollout.control import command
from atc_intent.rollout.repository import Repository
from atc_intent.serving.installation import ServerError
from atc_intent_client import Client, RequestError
from atc_intent_loadtest import commands
from atc_intent_loadtest.drills.outcome import wait_until
from atc_intent_loadtest.reordering import reordered

TEXT = "Speedbird four two turn left heading two four zero descend flight level eight zero"


@pytest.fixture(scope="module")
def serving():
    with commands.serve() as running:
        yield running


@pytest.fixture
def make(release, tmp_path):
    return lambda number: reordered(release, tmp_path / f"release {number}", number=number).folder


def answering(server, **options):
    with Client(server.grpc, retry=False, **options) as client:
        reply = client.parse(TEXT)
    assert reply["intents"] == ["heading", "altitude"]
    return reply["release"]


def states(server):
    return {row["release"]: row["state"] for row in json.loads(server.release("list", "--json"))}


def edit_manifest(folder, change):
    manifest = json.loads((folder / MANIFEST).read_text())
    change(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))


def truncate(folder):
    (folder / "asa.safetensors").write_bytes((folder / "asa.safetensors").read_bytes()[:1000])


def break_graph(folder):
    (folder / "ernie.onnx").write_bytes(b"no graph")
    edit_manifest(
        folder, lambda manifest: manifest["checksums"].update({"ernie.onnx": checksum(folder / "ernie.onnx")})
    )


def swap_left_and_right(manifest):
    actions = manifest["labels"]["actions"]
    left, right = actions.index("left"), actions.index("right")
    actions[left], actions[right] = "right", "left"


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda folder: (folder / "ssran.onnx").unlink(), "not a whole release"),
        (truncate, "damaged or half copied"),
        (lambda folder: edit_manifest(folder, lambda manifest: manifest.update(format=99)), "format 99, newer"),
        (lambda folder: edit_manifest(folder, lambda manifest: manifest["checksums"].clear()), "no checksum for"),
        (lambda folder: edit_manifest(folder, lambda manifest: manifest.update(release="../x")), "a whole one"),
        (lambda folder: edit_manifest(folder, lambda manifest: manifest.update(release=1)), "has the number 1"),
        (break_graph, "does not load"),
        (lambda folder: edit_manifest(folder, swap_left_and_right), "worse than the live release at actions"),
    ],
)
def test_a_bad_release_is_refused_with_the_reason_and_the_live_one_serves_on(serving, make, spoil, reason):
    live, folder = answering(serving), make(50)
    spoil(folder)
    with pytest.raises(ServerError, match=reason):
        serving.release("publish", folder)
    assert answering(serving) == live
    assert 50 not in states(serving)


def test_a_slow_copy_into_the_inbox_is_refused_until_it_is_whole(serving, make):
    live, source, copy = answering(serving), make(7), serving.repository / "inbox" / "new"
    shutil.copytree(source, copy)
    truncate(copy)
    assert wait_until(copy.with_name("new.refused.txt").exists, 60)
    assert (states(serving)["new"], answering(serving)) == ("refused", live)
    shutil.copy(source / "asa.safetensors", copy)
    assert wait_until(lambda: not list(copy.parent.iterdir()), 120)
    assert states(serving) == {live: "standby", 7: "live"}
    assert (answering(serving), answering(serving, release=live)) == (7, live)
    with pytest.raises(RequestError, match="release 8 is not loaded"):
        answering(serving, release=8)
    assert wait_until(lambda: not serving.metric("atc_intent_release_live", release=live), 10)
    assert wait_until(lambda: serving.metric("atc_intent_release_live", release=7), 10)

    serving.release("rollback")
    shutil.copytree(source, copy)
    assert wait_until(lambda: states(serving).get("new") == "refused", 60)
    assert answering(serving) == live

    shutil.rmtree(serving.repository / "releases" / "7")
    edit_manifest(source, lambda manifest: manifest.update(provenance="Trained again."))
    with pytest.raises(ServerError, match="has the number 7"):
        serving.release("publish", source)


def test_a_rollback_cancels_the_publish_that_is_in_the_gate(make):
    second = make(2)
    with commands.serve("--release", second) as server, ThreadPoolExecutor() as pool:
        shutil.rmtree(second)
        server.release("publish", make(3))
        alone = len(server.processes())
        publishing = pool.submit(server.release, "publish", make(4))
        assert wait_until(lambda: len(server.processes()) > alone, 60)
        command(server.repository, "rollback", None)
        with pytest.raises(ServerError, match="there was a rollback"):
            publishing.result()
        assert answering(server) == 2


def test_the_metrics_count_routes_intents_reviews_errors_and_stages(serving):
    wanted = [
        ("transmissions", {"route": "single"}, 2),
        ("instructions", {"intent": "speed"}, 1),
        ("reviews", {}, 1),
        ("errors", {"code": "invalid_utf8"}, 1),
    ]
    with Client(serving.grpc) as client:
        client.parse_many(["Easy one two reduce speed 180 knots", "Easy one two squawk 4589", b"\xff"])
    for name, labels, count in wanted:
        assert wait_until(lambda n=name, ls=labels, c=count: serving.metric(f"atc_intent_{n}_total", **ls) == c, 10), (
            name
        )
    assert serving.metric("atc_intent_stage_seconds_total", stage="ssran") > 0
    assert (
        serving.metric("nv_inference_queue_summary_us", model="router", version=answering(serving), quantile=0.99) > 0
    )


def test_a_second_server_cannot_use_the_same_repository(serving, run):
    assert "another server uses" in run("serve", "--grpc-port", 0, "--repository", serving.repository).stderr


def test_without_a_server_the_commands_say_so(run, tmp_path):
    result = run("release", "rollback", "--repository", tmp_path)
    assert (result.returncode, "no running server uses" in result.stderr) == (1, True)


def test_a_kill_in_a_publish_and_a_rollback_both_leave_the_right_release_for_the_next_start(make, tmp_path):
    second, options = make(2), ("--repository", tmp_path / "repository")
    with commands.serve(*options) as server, ThreadPoolExecutor() as pool:
        with pytest.raises(ServerError, match="no release was live before 1"):
            server.release("rollback")
        publishing = pool.submit(server.release, "publish", second)
        assert wait_until((server.repository / "releases" / "2").exists, 120)
        server.process.kill()
        with pytest.raises(ServerError, match="the server stopped"):
            publishing.result()
    with commands.serve(*options) as server:
        assert answering(server) == 1
        server.release("publish", second)
        assert answering(server) == 2
        server.release("rollback")
    with commands.serve(*options) as server:
        assert (answering(server), answering(server, release=2)) == (1, 2)
        server.release("rollback", 2)
        assert answering(server) == 2
    truncate(server.repository / "releases" / "2")
    assert [release.number for release in Repository(server.repository).to_serve()] == [1]


def test_a_repository_opens_after_a_kill_at_any_step_that_writes_to_it(release, make, tmp_path, monkeypatch):
    """The folder is copied at each flush and rename: those are the states that a kill can leave."""
    repository, moments = Repository(tmp_path / "repository"), []

    def photograph(*_):
        moments.append(shutil.copytree(repository.folder, tmp_path / str(len(moments)), copy_function=os.link))

    with repository.held():
        with repository.snapshot(release) as copy:
            repository.keep(copy)
        repository.record([1], 1)
        monkeypatch.setattr(os, "fsync", photograph)
        with repository.snapshot(Release.open(make(2))) as copy:
            repository.keep(copy)
        repository.record([1, 2], 1)
    live = []
    for folder in moments:
        with Repository(folder).held():
            live.append(Repository(folder).to_serve()[0].number)
    assert live == [1] * (len(moments) - 1) + [2]


def test_a_repository_of_a_newer_format_is_refused(tmp_path):
    (tmp_path / "live.json").write_text('{"format": 2, "history": [1]}')
    with pytest.raises(ValueError, match="format 2, newer than 1"):
        Repository(tmp_path).to_serve()


@pytest.mark.parametrize("pin", [None, 1])
def test_sigterm_lets_the_requests_in_flight_end(pin):
    texts, sent = [TEXT] * 256, threading.Barrier(7)
    with (
        commands.serve() as server,
        Client(server.grpc, retry=False, release=pin) as client,
        ThreadPoolExecutor(6) as pool,
    ):
        calls = [pool.submit(lambda: (sent.wait(), client.parse_many(texts))[1]) for _ in range(6)]
        sent.wait()
        assert wait_until(lambda: any(call.done() for call in calls), 60)
        server.process.terminate()
        assert not all(call.done() for call in calls)
        assert all(len(call.result()) == len(texts) for call in calls)
        assert server.process.wait(60) == 0
