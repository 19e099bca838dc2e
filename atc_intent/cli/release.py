"""Publish, list and roll back the releases of a running server."""

import argparse
import json
from pathlib import Path
from typing import Any

from atc_intent.cli.options import DEFAULT_PORTS, add_repository_option, default_repository
from atc_intent.cli.table import printable
from atc_intent.release import ReleaseError
from atc_intent.rollout.control import NoServerError, command
from atc_intent.rollout.gate import TOLERANCE
from atc_intent.rollout.inbox import REFUSAL_SUFFIX
from atc_intent.rollout.repository import Repository


def add_options(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action", metavar="ACTION")
    publish = actions.add_parser("publish", help="check a release, and make it live")
    publish.add_argument("folder", type=Path, metavar="FOLDER", help="a release from `train`")
    publish.add_argument(
        "--tolerance",
        type=float,
        default=TOLERANCE,
        metavar="POINTS",
        help="of F1, by which it may be worse than the live release (default: %(default)g)",
    )
    listing = actions.add_parser("list", help="show the releases, and those refused from the inbox")
    listing.add_argument("--json", action="store_true", help="print them as JSON")
    rollback = actions.add_parser("rollback", help="make an earlier release live again")
    rollback.add_argument("number", nargs="?", type=int, metavar="N", help="(default: the one before the live one)")
    for action in (publish, listing, rollback):
        add_repository_option(action)
        port = DEFAULT_PORTS["grpc"]
        action.add_argument("--grpc-port", type=int, default=port, metavar="N", help=f"the server's (default: {port})")


def run(options: argparse.Namespace) -> int:
    repository = Repository(options.repository or default_repository(options.grpc_port))
    if options.action == "publish":
        print(command(repository.folder, "publish", str(options.folder.absolute()), options.tolerance))
    elif options.action == "rollback":
        print(command(repository.folder, "rollback", options.number))
    elif options.json:
        print(json.dumps(_rows(repository), ensure_ascii=False))
    else:
        for row in _rows(repository):
            scores = [f"{name} {score}" for name, score in row["scores"].items()]
            print(printable(f"{row['release']:<8} {row['state']:<10} {'; '.join([*scores, row['about']])}"))
    return 0


def _rows(repository: Repository) -> list[dict[str, Any]]:
    try:
        states = dict(zip(command(repository.folder, "loaded"), ("live", "standby"), strict=False))
    except NoServerError:
        if not repository.history():
            raise
        states = {repository.history()[-1]: "next live"}
    rows: list[dict[str, Any]] = []
    for number in sorted({*repository.numbers(), *states}):
        row: dict[str, Any] = {
            "release": number,
            "state": states.get(number, "kept"),
            "scores": {},
            "about": "the server began with it",
        }
        try:
            if number in repository.numbers():
                manifest = repository.release(number).manifest
                row |= {"scores": manifest.get("scores", {}), "about": manifest.get("provenance", "")}
        except ReleaseError as problem:
            row |= {"state": "damaged", "about": str(problem)}
        rows.append(row)
    for note in sorted(repository.inbox.glob(f"*{REFUSAL_SUFFIX}")):
        if (repository.inbox / (name := note.name.removesuffix(REFUSAL_SUFFIX))).exists():
            rows.append({"release": name, "state": "refused", "scores": {}, "about": note.read_text("utf-8").strip()})
    return rows
