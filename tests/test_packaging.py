import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def unpacked_wheel(project, folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=project, check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return folder / "site"


def run_without(packages, site, code, stdin=""):
    for package in packages:
        (site / f"{package}.py").write_text(f"raise ImportError('{package} is not installed')")
    environment = os.environ | {"PYTHONPATH": str(site)}
    return subprocess.check_output(
        [sys.executable, "-c", code], cwd=site.parent, env=environment, input=stdin, text=True
    )


def test_the_wheel_parses_outside_the_checkout_without_torch(tmp_path):
    site = unpacked_wheel(ROOT, tmp_path)
    code = "from atc_intent import cli, release; print(release.BUNDLED_REPOSITORY); cli.main(['parse', '--json', '-'])"
    output = run_without(
        ["torch", "transformers"],
        site,
        f"import sys; sys.stdout.reconfigure(line_buffering=True); {code}",
        "Delta 12, go around",
    )
    repository, reply = output.splitlines()
    assert Path(repository).is_relative_to(site)
    assert json.loads(reply)["intents"] == ["procedural_flight"]


def test_the_client_needs_nothing_of_the_server(tmp_path, server):
    site = unpacked_wheel(ROOT / "client", tmp_path)
    code = (
        f"import atc_intent_client as c; print(c.__file__, c.Client('{server.url}').parse('go around')['intents'][0])"
    )
    module, intent = run_without(["atc_intent", "onnxruntime", "tokenizers", "rapidfuzz", "orjson"], site, code).split()
    assert (Path(module).is_relative_to(site), intent) == (True, "procedural_flight")


def test_the_bundled_release_is_within_30_mb(release):
    assert sum(file.stat().st_size for file in release.folder.iterdir()) <= 30_000_000
