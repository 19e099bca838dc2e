"""How well texts are routed, by COO alone and with the safety net. Run it on labelled files."""

import sys
from collections.abc import Sequence

from atc_intent.engines.cpu import cpu_engines
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent.routing import has_coordination, has_several_intents
from atc_intent_build.examples import Example
from atc_intent_build.labelled_files import read_examples


def single_branch_shares(examples: Sequence[Example], to_asa: Sequence[bool]) -> dict[str, float]:
    """The percentage of the multi-intent and of the single-intent texts that take the single-intent branch."""
    took_single: dict[str, list[bool]] = {}
    for example, several in zip(examples, to_asa, strict=True):
        if example.intents:
            took_single.setdefault("multi_intent" if len(example.intents) > 1 else "single_intent", []).append(
                not several
            )
    return {kind: round(100 * sum(taken) / len(taken), 1) for kind, taken in sorted(took_single.items())}


def main(files: Sequence[str]) -> None:
    release = Release.bundled()
    recogniser = Recogniser(release, cpu_engines(release))
    sets = {name: read_examples(name) for name in files}
    for name, examples in (sets | {"all": [example for part in sets.values() for example in part]}).items():
        texts = recogniser.tag([recogniser.split(example.text) for example in examples])
        print(name)
        print("  COO alone      ", single_branch_shares(examples, [has_coordination(text.relations) for text in texts]))
        print("  with safety net", single_branch_shares(examples, [has_several_intents(t.relations, t) for t in texts]))


if __name__ == "__main__":
    main(sys.argv[1:])
