import json
import subprocess

import pytest

LINES = ["Delta 212, turn left heading 270", "南方三五两拐，联系塔台幺幺八点幺"]


def test_parse_starts_its_own_server_and_prints_a_table(run):
    result = run("parse", "-", stdin="\n".join(LINES))
    assert result.returncode == 0, result.stderr
    rows = [line.split() for line in result.stdout.splitlines() if line.startswith("  ")][1:]
    assert [row[:3] for row in rows] == [["DAL212", "heading", "left"], ["CSN3527", "handover", "contact"]]


def test_parse_answers_a_live_line_before_the_next_arrives(command, server):
    arguments = [command, "parse", "--json", "--url", server.url, "-"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for line in LINES:
            print(line, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["text"] == line


def test_a_bad_line_is_named_and_the_rest_are_answered(run, server, tmp_path):
    log = tmp_path / "log.txt"
    log.write_bytes(b"roger\nclimb \xff\nwilco\n")
    result = run("parse", "--json", "--url", server.url, log)
    assert ["error" in json.loads(line) for line in result.stdout.splitlines()] == [False, True, False]
    assert (result.returncode, "line 2" in result.stderr) == (1, True)


def test_a_transcript_cannot_restyle_the_terminal(run, server):
    assert "\x1b" not in run("parse", "--url", server.url, "-", stdin="roger \x1b[2J").stdout


def test_a_missing_file_is_one_line_and_no_traceback(run):
    result = run("parse", "no-such-log.txt")
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)


def test_evaluate_reports_figures_errors_and_a_plot(run, server, tmp_path):
    labelled = tmp_path / "labelled.csv"
    labelled.write_text(f'text,intents\n"{LINES[0]}",heading\n{LINES[1]},handover;speed\nroger,\n', encoding="utf-8")
    result = run("evaluate", "--json", "--plot", tmp_path / "plot.png", "--url", server.url, labelled)
    report = json.loads(result.stdout)
    assert (report["scores"]["micro"]["f1"], report["scores"]["paper"]["recall"]) == (80.0, 75.0)
    assert [(error["line"], error["found"]) for error in report["errors"]] == [(3, ["handover"])]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": "climb", "intents": ["climbing"]}, "'climbing' is no intent; choose from"),
        ({"text": "climb"}, "'intents' is missing"),
        (
            {"text": "climb", "scopes": [{"span": [0, 9], "intent": "altitude", "action": "climb"}]},
            "not inside the text",
        ),
    ],
)
def test_a_bad_labelled_row_is_reported_with_its_line(run, tmp_path, row, message):
    labelled = tmp_path / "labelled.jsonl"
    labelled.write_text(f'{{"text": "roger", "intents": []}}\n{json.dumps(row)}\n')
    result = run("evaluate", labelled)
    assert (result.returncode, "line 2: " in result.stderr, message in result.stderr) == (1, True, True)
