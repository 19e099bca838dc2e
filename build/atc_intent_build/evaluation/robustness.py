"""Whether recogniser errors in the words around a number change the assigned values.

Run it on a table with the columns `said` and `recognised`.
"""

import csv
import sys
from pathlib import Path

from atc_intent.engines.cpu import cpu_engines
from atc_intent.labels import CLEARED_TYPES
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent.values.numbers import POINTS, is_number
from atc_intent.words import split_words
from atc_intent_client.reply import Reply


def _numbers(text: str) -> list[str]:
    return [key for key in split_words(text).keys if is_number(key) and key not in POINTS]


def _assigned(reply: Reply) -> set[str]:
    return {
        f"{value['type']} {value['value']} {value.get('unit')}"
        for instruction in reply["instructions"]
        for value in instruction["values"]
        if value["status"] == "assigned" and value["type"] in CLEARED_TYPES and value["value"] is not None
    }


def main(table: Path) -> None:
    rows = csv.DictReader(table.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    pairs = [(row["said"], row["recognised"]) for row in rows]
    pairs = [(said, heard) for said, heard in pairs if _numbers(said) and _numbers(said) == _numbers(heard)]
    release = Release.bundled()
    recogniser = Recogniser(release, cpu_engines(release))
    agreeing = sum(_assigned(said) == _assigned(heard) for said, heard in map(recogniser.parse, pairs))
    print(f"The assigned values agree in {agreeing} of {len(pairs)} pairs ({agreeing / len(pairs):.1%}).")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
