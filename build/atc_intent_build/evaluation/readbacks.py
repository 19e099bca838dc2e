"""Measures readback checking on labelled logs: as they are, and with each right readback spoiled in five ways."""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from atc_intent.engines.cpu import cpu_engines
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent.transcripts import Record, read_records
from atc_intent.values.reading import read_value
from atc_intent.words import split_words
from atc_intent_build.evaluation import readback_changes as changes
from atc_intent_client import Reply, Value
from atc_intent_client.following import Finding, Frequency

Parse = Callable[[Sequence[str]], list[Reply]]
Log = list[tuple[Record, Reply]]
# The lines replayed before and after a changed readback.
_BEFORE, _AFTER = 40, 8
_ALARMS = ("mismatch", "wrong_aircraft")
_CHANGES = ("one digit", "direction", "call sign", "value left out", "readback removed")
_GOALS = {
    "right: ok or incomplete": "≥ 85%",
    "right: ok": "≥ 70%",
    "right: false alarm": "≤ 2%",
    **{f"changed: {change}": "≥ 90%" for change in _CHANGES},
    "changed: removed, any flag": "",
    "wrong: alarm": "",
    "other lines: alarm": "",
}


class Trial(NamedTuple):
    measure: str
    hit: bool
    detail: str


def follow(log: Log, *, speakers: bool) -> tuple[dict[int, str], list[Finding]]:
    """The verdict for each line that has one, and the findings."""
    frequency, verdicts, findings = Frequency(), {}, []
    for record, reply in log:
        time, speaker, recording = map(record.fields.get, ("time", "speaker", "recording"))
        heard = frequency.hear(
            reply, time=time, speaker=speaker if speakers else None, recording=recording, line=record.line
        )
        findings += heard["findings"]
        if heard["readback"]:
            verdicts[record.line] = str(heard["readback"]["verdict"])
    return verdicts, findings + frequency.finish()


def trials(records: list[Record], parse: Parse, *, speakers: bool) -> Iterator[Trial]:
    log = list(zip(records, parse([record.text for record in records]), strict=True))
    log = [(record, reply) for record, reply in log if "error" not in reply]
    verdicts, _ = follow(log, speakers=speakers)
    for at, (record, _reply) in enumerate(log):
        label, verdict = record.fields.get("readback"), verdicts.get(record.line)
        detail = f"line {record.line}: {verdict}: {log[at - 1][0].text} // {record.text}"
        if label == "ok":
            yield Trial("right: ok or incomplete", verdict in ("ok", "incomplete"), detail)
            yield Trial("right: ok", verdict == "ok", detail)
            yield Trial("right: false alarm", verdict in _ALARMS, detail)
            yield from _spoiled(log, at, parse, speakers=speakers)
        elif label == "wrong":
            yield Trial("wrong: alarm", verdict in _ALARMS, detail)
        else:
            yield Trial("other lines: alarm", verdict in _ALARMS, detail)


def _spoiled(log: Log, at: int, parse: Parse, *, speakers: bool) -> Iterator[Trial]:
    record, reply = log[at]
    before, after = log[max(at - _BEFORE, 0) : at], log[at + 1 : at + 1 + _AFTER]
    # The labels, not the code under test, say which instruction is read back.
    told = next((entry for entry in before[:-7:-1] if _is_read_back(entry[0], record)), None)
    if told is None:
        return
    chance = random.Random(record.text)
    digits = changes.change_digit(reply, told[1], chance)
    texts = {
        "one digit": (next((text for text, value in digits if _is_possible(text, reply, value)), None), "mismatch"),
        "direction": (changes.change_direction(reply, told[1]), "mismatch"),
        "call sign": (changes.change_callsign(reply, told[1], [r for _, r in before[::-1] + after]), "wrong_aircraft"),
        "value left out": (changes.leave_out_value(reply, told[1], chance), "incomplete"),
    }
    for name, (text, expected) in texts.items():
        if text:
            verdict = follow([*before, (record, parse([text])[0])], speakers=speakers)[0].get(record.line)
            yield Trial(
                f"changed: {name}", verdict == expected, f"line {record.line}: {verdict}: {told[0].text} // {text}"
            )
    # A second right readback would still answer the instruction.
    if not any(other.fields.get("readback") and _is_read_back(told[0], other) for other, _ in after[:2]):
        findings = follow(before + after, speakers=speakers)[1]
        kinds = {found["kind"] for found in findings if found["evidence"][0]["line"] == told[0].line}
        detail = f"line {record.line}: {told[0].text} // {' // '.join(other.text for other, _ in after[:2])}"
        yield Trial("changed: readback removed", "no_readback" in kinds, detail)
        # The rest of a readback that was split over two lines, or a "roger", is still there.
        yield Trial("changed: removed, any flag", bool(kinds & {"no_readback", "incomplete"}), detail)


def _is_read_back(instruction: Record, readback: Record) -> bool:
    told, said = instruction.fields, readback.fields
    same_value = not set(told.get("values", ())).isdisjoint(said.get("values", ()))
    return same_value and told.get("speaker") == "controller" and told.get("recording") == said.get("recording")


def _is_possible(text: str, original: Reply, value: Value) -> bool:
    """Whether the changed words are another value that a pilot could say. No model decides this."""
    start, stop = value["span"][0], value["span"][1] + len(text) - len(original["text"])
    words = split_words(text)
    inside = [index for index, span in enumerate(words.spans) if start <= span[0] < stop]
    changed, _ = read_value(value["type"], "assigned", text, words, range(inside[0], inside[-1] + 1))
    return changed["value"] not in (None, value["value"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="LABELLED.jsonl", help="with `readback`, `speaker` and `values`")
    parser.add_argument("--release", type=Path, metavar="FOLDER", help="default: the bundled one")
    parser.add_argument("--speakers", action="store_true", help="give the labelled speakers to the checker")
    parser.add_argument("--errors", action="store_true", help="list the misses and the false alarms")
    options = parser.parse_args()
    release = Release.open(options.release) if options.release else Release.bundled()
    parse = Recogniser(release, cpu_engines(release)).parse
    hits: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for file in options.files:
        for measure, hit, detail in trials(list(read_records(file)), parse, speakers=options.speakers):
            hits[measure][file].append(hit)
            hits[measure]["all"].append(hit)
            if options.errors and hit == (measure in ("right: false alarm", "other lines: alarm")):
                print(f"{measure}: {Path(file).stem} {detail}")
    columns = [*options.files, "all"]
    rows = [["Readbacks", "Goal", *(Path(column).stem for column in columns)], ["---"] * (len(columns) + 2)]
    for measure, goal in _GOALS.items():
        cells = [hits[measure][column] for column in columns]
        rows.append([measure, goal, *(f"{sum(cell) / len(cell):.1%} of {len(cell)}" if cell else "" for cell in cells)])
    for name, goal, *figures in rows:
        print(f"| {name:<26} | {goal:<5} |" + "".join(f" {figure:>13} |" for figure in figures))


if __name__ == "__main__":
    main()
