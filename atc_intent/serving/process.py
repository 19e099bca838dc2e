"""One Triton process and its backends, which leave nothing behind however they or we end."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from atc_intent.serving.admin import Admin
from atc_intent.serving.installation import ServerError, find_triton
from atc_intent.serving.settings import Settings
from atc_intent.serving.staging import MODELS

# Whoever can load a model can run code, so these APIs take a key that is made at each start.
_CLOSED_APIS = "model-repository,shared-memory,logging,trace"
# It waits for its input to close, which also happens when we are killed.
_SWEEP = 'read -r _; kill -s KILL -- "-$1"; sleep "$2"; rm -rf -- "$3" "/dev/shm/${3##*/}-"*'
_CONNECTION_SECONDS = 300
_ERROR_LINES = 3


class TritonProcess:
    def __init__(self) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="atc-intent-"))
        self.repository, self._log = self._scratch / "models", self._scratch / "triton.log"
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, settings: Settings, admin: Admin) -> None:
        """`settings` has real ports."""
        triton = find_triton(self._scratch, tensorrt=settings.plans is not None)
        with self._log.open("wb") as log:
            # In a session of its own, Ctrl-C reaches us alone, and we stop Triton in order.
            self._process = subprocess.Popen(
                triton.command + self._arguments(settings, admin.key),
                env=triton.environment,
                # The backend imports from its working folder first.
                cwd=self._scratch,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._janitor = self._sweep(self._process.pid, grace=0.2)

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll() if self._process else -1

    def terminate(self, seconds: float) -> None:
        """Lets Triton send the answers that it has, and close its connections."""
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(seconds)
            except subprocess.TimeoutExpired:
                self._process.kill()

    def kill(self) -> None:
        process, self._process = self._process, None
        if process:
            self._janitor.kill()
            self._janitor.communicate()
            self._sweep(process.pid, grace=0.02).communicate()
            process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def failure(self, summary: str) -> ServerError:
        lines = self._log.read_text(errors="replace").splitlines() if self._log.exists() else []
        errors = [line for line in lines if line.startswith(("E", "error")) or "error while loading" in line]
        shown = [line[:400] for line in (errors or lines)[-_ERROR_LINES:]]
        return ServerError("\n".join([f"{summary}. From its log:", *shown]) if shown else summary)

    def _sweep(self, group: int, *, grace: float) -> subprocess.Popen[bytes]:
        command = ["sh", "-c", _SWEEP, "atc-intent-janitor", str(group), str(grace), str(self._scratch)]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)

    def _arguments(self, settings: Settings, key: str) -> list[str]:
        tls, addresses = settings.tls, settings.addresses()
        # HTTP has no TLS, and must be no way around it.
        closed_to_http = _CLOSED_APIS + (",inference,metadata,model-config,statistics" if tls else "")
        arguments = [
            f"--model-repository={self.repository}",
            "--model-control-mode=explicit",
            *(f"--load-model={model}" for model in MODELS),
            "--disable-auto-complete-config",
            *(f"--{api}-address={addresses[api][0]}" for api in ("grpc", "http", "metrics")),
            *(f"--{api}-port={addresses[api][1]}" for api in ("grpc", "http", "metrics")),
            f"--grpc-restricted-protocol={_CLOSED_APIS}:admin-key={key}",
            f"--http-restricted-api={closed_to_http}:admin-key={key}",
            f"--backend-config=python,shm-region-prefix-name={self._scratch.name}-",
            # A client looks for new replicas only when a connection ends. Requests in flight end first.
            f"--grpc-max-connection-age={_CONNECTION_SECONDS * 1000}",
            # Our client pings while it waits, and would be cut off for it.
            "--grpc-http2-min-recv-ping-interval-without-data=1000",
            "--grpc-http2-max-ping-strikes=0",
            "--allow-gpu-metrics=false",
            "--metrics-config=summary_latencies=true",
        ]
        if tls:
            arguments += ["--grpc-use-ssl=1", f"--grpc-server-cert={tls.certificate.absolute()}"]
            arguments += [f"--grpc-server-key={tls.key.absolute()}"]
        if tls and tls.client_authority:
            arguments += ["--grpc-use-ssl-mutual=1", f"--grpc-root-cert={tls.client_authority.absolute()}"]
        return arguments
