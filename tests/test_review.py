import csv
import html
import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

DEMO = Path(__file__).parents[1] / "demo" / "readbacks.txt"
LINES = DEMO.read_text(encoding="utf-8").splitlines()
MARKUP = "</script><img src=x onerror=\"document.title='run'\"> <!-- $rows 😀 Speedbird four two alfa"
# Drives the page as a reader would, and leaves what it saw in its own body.
DRIVER = """<!doctype html><meta charset="utf-8"><iframe src="page.html"></iframe><script>onload = () => {
  const page = frames[0].document, texts = query => [...page.querySelectorAll(query)].map(node => node.textContent);
  const search = words => {
    page.forms[0].search.value = words;
    page.forms[0].dispatchEvent(new Event("input"));
    return texts("#log [lang]");
  };
  const seen = {summary: texts("#summary")[0], rows: texts(".row").length, wrong: texts("#findings mark.mismatch")};
  Object.assign(seen, {lanes: texts(".lane button"), bars: texts(".bar button"), mandarin: search("三千六")});
  Object.assign(seen, {markup: search("onerror"), callsigns: texts("#log mark.callsign"), images: page.images.length});
  search("");
  page.querySelector("#findings .quote button").click();
  document.body.textContent = JSON.stringify({...seen, chosen: texts(".chosen [lang]")});
}</script>"""


@pytest.fixture
def review(run, server):
    return lambda *arguments, **options: run("review", "--url", server.url, *arguments, **options)


def test_the_demo_log_shows_one_caught_error_and_its_correction(review):
    result = review(DEMO)
    assert result.returncode == 0
    assert "line 5: MISMATCH, DLH718: altitude FL120 read back as FL110" in result.stdout
    assert result.stdout.endswith("Findings: 1 mismatch, 1 corrected\n")


def test_json_adds_a_verdict_to_each_reply(review, client):
    replies = [json.loads(line) for line in review("--json", DEMO).stdout.splitlines()]
    assert [reply["intents"] for reply in replies] == [reply["intents"] for reply in client.parse_many(LINES)]
    verdicts = [reply["readback"] and reply["readback"]["verdict"] for reply in replies]
    assert verdicts[:9] == [None, None, "ok", None, "mismatch", None, "ok", None, "ok"]


def test_times_and_recordings_in_the_file_part_a_readback_from_its_instruction(review, tmp_path):
    rows = [(1, 0, "a"), (2, 300, "a"), (1, 310, "a"), (2, 315, "b"), (1, 320, "b")]
    log = tmp_path / "log.jsonl"
    log.write_text("\n".join(json.dumps({"text": LINES[n], "time": t, "recording": r}) for n, t, r in rows))
    replies = [json.loads(line) for line in review("--json", log).stdout.splitlines()]
    assert [reply["readback"] for reply in replies] == [None] * 5
    assert [found["line"] for reply in replies for found in reply["findings"]] == [1, 3, 5]


def test_a_live_stream_is_answered_at_once_and_ctrl_c_leaves_a_whole_page(command, server, tmp_path):
    arguments = [command, "review", "--url", server.url, "--json", "--html", tmp_path / "page.html", "-"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for line in LINES[3:5]:
            print(line, file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 130
    assert reply["readback"]["verdict"] == "mismatch"
    assert (tmp_path / "page.html").read_text(encoding="utf-8").endswith("</html>\n")


def test_the_csv_keeps_mandarin_and_holds_no_formula(review, tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", "roger;=1+1"]
    review("-", "--csv", tmp_path / "log.csv", stdin="\n".join([LINES[7], *formulas]))
    assert (tmp_path / "log.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    assert texts == [LINES[7], "'=1+1", "'+1", "'-1", "'@SUM(A1)", "'＝1", "roger;'=1+1"]


def test_the_csv_puts_a_late_finding_on_the_row_that_it_is_about(review):
    rows = list(csv.DictReader(review("-", "--csv", stdin="\n".join([LINES[1], *LINES[3:13]])).stdout.splitlines()))
    assert rows[0]["findings"].startswith("no_readback")
    assert len(rows) == 11


def test_a_bad_row_is_reported_and_the_rest_is_reviewed(review):
    result = review("-", stdin="\n".join(["roger " * 1000, *LINES]))
    assert (result.returncode, "line 1:" in result.stderr, "MISMATCH" in result.stdout) == (1, True, True)


def test_an_output_never_overwrites_the_log(review, tmp_path):
    log = shutil.copy(DEMO, tmp_path)
    assert "different files" in review(log, "--csv", log).stderr
    assert Path(log).read_bytes() == DEMO.read_bytes()


def test_two_outputs_cannot_both_be_printed(review):
    assert "only one of" in review(DEMO, "--json", "--html").stderr


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_works_in_a_browser_and_shows_transcripts_as_text(review, tmp_path):
    review("-", "--html", tmp_path / "page.html", stdin="\n".join([*LINES * 10, MARKUP]))
    (tmp_path / "driver.html").write_text(DRIVER, encoding="utf-8")
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--allow-file-access-from-files"]
    browser = ["chromium", *flags, f"--user-data-dir={tmp_path}", "--dump-dom", (tmp_path / "driver.html").as_uri()]
    document = subprocess.run(browser, capture_output=True, text=True, timeout=180, check=True).stdout
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", document, re.DOTALL)[1]))
    assert seen["summary"].startswith("Transmissions: 151")
    assert seen["rows"] == 100
    assert set(seen["wrong"]) == {"flight level one one zero"}
    assert "CSN3527" in seen["lanes"] and "altitude" in seen["bars"]
    assert seen["mandarin"] == LINES[7:9] * 10
    assert (seen["markup"], seen["images"]) == ([MARKUP], 0)
    assert seen["callsigns"][-1] == "Speedbird four two alfa"
    assert seen["chosen"] == [LINES[3]]
