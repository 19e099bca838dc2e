"""The one reader behind `parse`, `review`, `train` and `evaluate`."""

import json
import subprocess
import sys
import tracemalloc

import pytest

from atc_intent.transcripts import Record, read_records

CLIMB, ROGER = "climb, flight level 90", "收到"
ROWS = [{"time": 1.5, "speaker": "tower", "text": CLIMB}, {"time": 62, "speaker": "pilot", "text": ROGER}]
SEGMENTS = [{"start": row["time"], "speaker": row["speaker"], "text": f" {row['text']}"} for row in ROWS]
SAMPLES = {
    "a.txt": f"{CLIMB}\n{ROGER}\n",
    "a.jsonl": "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS),
    "a.csv": f'time,speaker,text\n1.5,tower,"{CLIMB}"\n62,pilot,{ROGER}\n',
    "a.tsv": f"time\tspeaker\ttext\n1.5\ttower\t{CLIMB}\n62\tpilot\t{ROGER}\n",
    "a.srt": f"1\n00:00:01,500 --> 00:00:03,000\n<i>climb,</i>\nflight level 90\n\n2\n00:01:02,000 --> 00:01:03,000\n{ROGER}\n",  # noqa: E501
    "a.vtt": f"WEBVTT\n\nNOTE hi\n\n00:01.500 --> 00:03.000\n<v tower>{CLIMB}\n\nb\n01:02.000 --> 01:03.000 line:0\n{ROGER}\n",  # noqa: E501
    "a.json": json.dumps({"text": "all of it", "segments": SEGMENTS}, ensure_ascii=False, indent=1),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records(str(tmp_path / name), **options))

    return read


def without_lines(records):
    return [(record.text, record.fields) for record in records]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_texts_and_times(read, name):
    records = read(name, SAMPLES[name])
    assert [record.text for record in records] == [CLIMB, ROGER]
    if name != "a.txt":
        assert [repr(record.fields["time"]) for record in records] == ["1.5", "62.0"]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16-le"])
def test_a_byte_order_mark_line_ends_and_blank_lines_change_nothing(read, name, ending, encoding):
    saved = f"\ufeff\n \n{SAMPLES[name]}\n\n".replace("\n", ending).encode(encoding)
    assert without_lines(read(name.upper(), saved, encoding=encoding)) == without_lines(read(name, SAMPLES[name]))


@pytest.mark.parametrize(
    "table",
    [
        f"Transcript;;\n;;\n TIME;Speaker ;Text\n1,500;tower;{CLIMB}\n;;\n62;pilot;{ROGER}\n",
        f'Transcript\ntime, speaker, transmission,\n1.5, tower, "{CLIMB}",\n0:01:02, pilot, {ROGER},\n',
        f"sep=|\ntext|time|speaker\n{CLIMB}|1.5|tower\ntext|time|speaker\n{ROGER}|62|pilot",
    ],
)
def test_delimiters_titles_and_the_spelling_of_the_header_change_nothing(read, table):
    assert without_lines(read("a.csv", table)) == without_lines(read("a.csv", SAMPLES["a.csv"]))


def test_a_table_of_one_column_keeps_its_commas(read):
    assert read("a.csv", f'text\n{CLIMB}\n"{CLIMB}"\n') == [Record(CLIMB, 2, {}), Record(CLIMB, 3, {})]


def test_a_row_is_numbered_by_the_line_on_which_it_starts(read):
    assert read("a.csv", 'Log\nid,text\n1,"a\nb"\n\n2,\n') == [
        Record("a\nb", 3, {"id": "1"}),
        Record("", 6, {"id": "2"}),
    ]


def test_only_line_feeds_and_carriage_returns_end_a_plain_line(read):
    text = "a\x0b\x0c\x1c\x85\u2028b"
    assert read("a.txt", f" {text} \r\rc\r\nd") == [Record(text, 1, {}), Record("c", 3, {}), Record("d", 4, {})]


def test_line_ends_and_characters_may_straddle_two_reads(read):
    assert read("a.txt", "收到1\r\n" * 70_000) == [Record("收到1", line, {}) for line in range(1, 70_001)]


def test_jsonl_keeps_its_text_and_values_as_they_are(read):
    rows = '{"Text": " a ", "Slots": [{"Span": [1, 2]}], "recording": 7, "speaker": null, "time": NaN}\n\n{"text": ""}'
    assert read("a.jsonl", rows) == [
        Record(" a ", 1, {"slots": [{"Span": [1, 2]}], "recording": "7"}),
        Record("", 3, {}),
    ]


@pytest.mark.parametrize("name", ["a.log", "a.json"])
def test_jsonl_is_read_under_other_names(read, name):
    assert read(name, SAMPLES["a.jsonl"]) == read("a.jsonl", SAMPLES["a.jsonl"])


def test_braces_in_a_transcript_are_not_json(read):
    assert read("a.txt", "{noise} roger") == [Record("{noise} roger", 1, {})]


def test_a_cue_gives_its_voice_and_loses_its_markup(read):
    records = read("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Tower><b>A</b> &amp; B</v>\n")
    assert records == [Record("A & B", 3, {"time": 1.0, "end": 2.0, "speaker": "Tower"})]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", 'start\tend\ttext\n1500\t3000\t"roger" he said\n'),
        ("a.json", '{"transcription": [{"offsets": {"from": 1500, "to": 3000}, "text": " roger"}]}'),
    ],
)
def test_milliseconds_from_whisper_become_seconds(read, name, content):
    assert read(name, content)[0].fields["time"] == 1.5


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("75,5", 75.5),
        ("01:15.5", 75.5),
        ("14:05:09Z", 50709),
        ("2:05:09 PM", 50709),
        ("12:00:01 am", 1),
        ("1970-01-02 00:00:01", 86401),
        ("1970/1/2 0:01", 86460),
        ("1970-01-02T08:00:01+08:00", 86401),
    ],
)
def test_a_time_becomes_seconds(read, written, seconds):
    assert read("a.tsv", f"timestamp\ttext\n{written}\troger")[0].fields == {"timestamp": written, "time": seconds}


@pytest.mark.parametrize("name", SAMPLES)
def test_an_empty_file_has_no_records(read, name):
    assert read(name, "") == read(name, "\ufeff\r\n") == []


def test_a_time_marked_as_missing_is_absent(read):
    assert [record.fields for record in read("a.csv", "time,text\nNaN,a\nn/a,b\n,c")] == [{}, {}, {}]


def test_zero_bytes_that_pad_a_line_are_not_taken_for_utf16(read):
    assert len(read("a.txt", "roger\0\nwilco\0\0\n")) == 2


def test_a_plain_line_of_bad_utf8_is_passed_on(read):
    assert [record.text for record in read("a.txt", b"a\n\xffb\nc")] == ["a", "\udcffb", "c"]


@pytest.mark.parametrize(
    ("name", "content", "encoding", "message"),
    [
        ("a.csv", "text\na\n收到".encode("gb18030"), "utf-8", "line 3: .*--encoding"),
        ("a.log", b'{"text": "a"}\n{"text": "\xff"}', "utf-8", "line 2: .*--encoding"),
        ("a.txt", b"a\n\xff\n", "gb18030", "line 2: .*--encoding"),
        ("a.txt", "a\nb".encode("utf-16")[:-1], "utf-16", "line 2: .*--encoding"),
        ("a.txt", "roger".encode("utf-16"), "utf-8", "line 1: .*--encoding utf-16"),
        ("a.txt", "roger".encode("utf-16-be"), "utf-8", "line 1: .*--encoding utf-16"),
        ("a.txt", "收到\n".encode("utf-16-le"), "utf-8", "line 1: .*--encoding utf-16"),
        ("a.txt", "roger".encode("utf-16-le"), "utf-16", "line 1: .*utf-16-le"),
        ("a.txt", "\ufeff收到", "gb18030", "line 1: .*marked as UTF-8"),
        ("a.xlsx", b"PK\x03\x04", "utf-8", "line 1: .*save it as CSV"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "utf-8", "line 2: not valid JSON"),
        ("a.jsonl", '{"said": "a"}', "utf-8", 'line 1: .*no "text".*said'),
        ("a.jsonl", '{"text": null}', "utf-8", "line 1: .*string, not null"),
        ("a.jsonl", '"a"', "utf-8", "line 1: expected an object"),
        ("a.json", '\n{\n"segments": [,]}', "utf-8", "line 3: not valid JSON"),
        ("a.json", '{"segments": [{"text": "a"}, {}]}', "utf-8", 'segment 2: .*no "text"'),
        ("a.json", '{"segments": []}\n{"segments": []}', "utf-8", "line 2: more follows"),
        ("a.csv", "id,said\n1,a", "utf-8", "line 1: no header names a text column"),
        ("a.csv", "text,Text\na,b", "utf-8", "line 1: two columns"),
        ("a.csv", "id,text\n1,a, b", "utf-8", "line 2: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b', "utf-8", "line 2: check the quotes"),
        ("a.csv", "time,text\n12:30,a", "utf-8", "line 2: time '12:30' is ambiguous"),
        ("a.csv", 'time,text\n"1,234",a', "utf-8", "line 2: time '1,234' is ambiguous"),
        ("a.csv", "time,text\n01/02/2024 10:00:00,a", "utf-8", "line 2: .*cannot be read as a time"),
        ("a.srt", SAMPLES["a.srt"].replace("01:02", "01:xx"), "utf-8", "line 7: cannot read the times"),
        ("a.srt", SAMPLES["a.srt"].replace("-->", "->"), "utf-8", "line 1: .*in no cue"),
        ("a.srt", SAMPLES["a.srt"].replace("\n\n", "\n"), "utf-8", "line 6: a blank line is missing"),
        ("a.vtt", "roger\nwilco", "utf-8", "line 1: there is no cue"),
    ],
)
def test_a_problem_names_the_file_the_line_and_the_cause(read, name, content, encoding, message):
    with pytest.raises(ValueError, match=f"{name}, {message}"):
        read(name, content, encoding=encoding)


def test_a_missing_file_or_an_unknown_encoding_raises_at_the_call(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_records(str(tmp_path / "missing.csv"))
    with pytest.raises(ValueError, match="unknown --encoding 'klingon'"):
        read_records(__file__, encoding="klingon")


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.csv"])
def test_line_formats_are_read_in_flat_memory(tmp_path, name):
    row = json.dumps({"text": "roger " * 200}) + "\n"
    (tmp_path / name).write_text(row * 5000 if name == "a.jsonl" else "text\n" + row[10:] * 4999)
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_records(str(tmp_path / name))) >= 4999
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


LISTENER = """
import queue, threading, time
from atc_intent.transcripts import read_records
records, arrived = read_records("-"), queue.Queue()
threading.Thread(target=lambda: [arrived.put(record) for record in records], daemon=True).start()
print(arrived.get().text)
time.sleep(0.1)
"""


@pytest.mark.parametrize("line", [b"roger\n", b"roger\r", b'{"text": "roger"}\r\n'])
def test_standard_input_is_live_and_a_waiting_thread_does_not_abort_the_exit(line):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", LISTENER], bufsize=0, **pipes) as process:
        try:
            process.stdin.write(line)
            assert process.wait(timeout=30) == 0
            assert (process.stdout.read(), process.stderr.read()) == (b"roger\n", b"")
        finally:
            process.kill()
