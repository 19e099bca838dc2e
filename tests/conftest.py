import subprocess
import sys
from pathlib import Path

import pytest

from atc_intent.engines.cpu import cpu_engines
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent.serving.server import Server
from atc_intent_client import Client


@pytest.fixture(scope="session", autouse=True)
def _no_repository_in_the_home_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def release():
    return Release.bundled()


@pytest.fixture(scope="session")
def engines(release):
    return cpu_engines(release)


@pytest.fixture(scope="session")
def recogniser(release, engines):
    return Recogniser(release, engines)


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    with Client(server.url) as connected:
        yield connected


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the measuring data in ../shared")
    return folder


@pytest.fixture(scope="session")
def command():
    return str(Path(sys.executable).with_name("atc-intent"))


@pytest.fixture(scope="session")
def run(command):
    def run_command(*arguments, stdin=""):
        return subprocess.run([command, *map(str, arguments)], input=stdin, capture_output=True, text=True, timeout=600)

    return run_command
