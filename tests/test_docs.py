import re
import subprocess
import sys
from pathlib import Path

import pytest

from atc_intent_build.labelled_files import read_examples

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("interpreter", "code"),
    [(sys.executable, code) for code in blocks("docs/api.md", "python")]
    + [("bash", code) for code in blocks("docs/api.md", "bash")],
    ids=["client", "asyncio", "tritonclient", "curl"],
)
def test_the_api_examples_run(server, interpreter, code):
    code = code.replace(":8001", f":{server.grpc_port}").replace(":8000", f":{server.http_port}")
    assert "BAW42A" in subprocess.check_output([interpreter, "-c", code], text=True, timeout=60)


def test_the_labelled_rows_in_the_manual_are_valid(tmp_path):
    (tmp_path / "rows.jsonl").write_text("".join(blocks("docs/training.md", "json")))
    _, full = read_examples(str(tmp_path / "rows.jsonl"))
    assert [full.text[slice(*slot.span)] for slot in full.slots] == ["Delta 12", "5000"]


@pytest.mark.parametrize("page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
