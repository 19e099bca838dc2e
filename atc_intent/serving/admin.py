"""The supervisor's calls to its Triton: over loopback HTTP, so that they need no certificate."""

import contextlib
import http.client
import json
import secrets
from typing import Any

from atc_intent.serving.installation import ServerError
from atc_intent.serving.layout import PROBE_ID
from atc_intent.serving.settings import LOOPBACK

# Several intents, then one, so that every engine answers.
_PROBES = ("turn left heading two four zero descend flight level eight zero", "cleared to land")


class RefusalError(ServerError):
    """Triton answered with an error."""


class Admin:
    def __init__(self, port: int) -> None:
        self.port, self.key = port, secrets.token_hex(16)

    def probe(self, model: str, *, version: int = 1, seconds: float) -> None:
        """Triton's own readiness flag can be true while every request fails, so this asks for real answers."""
        text = {"name": "TEXT", "datatype": "BYTES", "shape": [len(_PROBES), 1], "data": _PROBES}
        inputs = [text, text | {"name": "CALLSIGNS", "data": [""] * len(_PROBES)}]
        answer = self._post(f"models/{model}/versions/{version}/infer", {"id": PROBE_ID, "inputs": inputs}, seconds)
        for reply in map(json.loads, answer["outputs"][0]["data"]):
            if "error" in reply:
                raise RefusalError(reply["error"]["message"])

    def load(self, model: str) -> None:
        self._post(f"repository/models/{model}/load", {}, 300)

    def unload(self, model: str) -> None:
        self._post(f"repository/models/{model}/unload", {}, 10)

    def versions(self, model: str) -> set[int]:
        """Those in memory. One that is being unloaded stays until its last request is answered."""
        rows = self._post("repository/index", {}, 10)
        return {int(r["version"]) for r in rows if r["name"] == model and r.get("state") not in (None, "UNAVAILABLE")}

    def _post(self, path: str, body: dict[str, Any], seconds: float) -> Any:
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=seconds)) as connection:
            try:
                connection.request("POST", f"/v2/{path}", json.dumps(body), {"admin-key": self.key})
                response = connection.getresponse()
                answer = json.loads(response.read() or "{}")
            except (OSError, http.client.HTTPException, ValueError) as problem:
                raise ServerError(f"Triton does not answer: {problem}") from None
        if response.status != 200:
            raise RefusalError(answer.get("error", response.reason))
        return answer
