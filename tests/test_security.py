"""Who may call the real Triton, and what they may do."""

import asyncio
import json
import urllib.error
import urllib.request

import pytest
import tritonclient.grpc as triton
import trustme
from tritonclient.utils import InferenceServerException

from atc_intent.serving.server import Server
from atc_intent.serving.settings import ServerTls, Settings
from atc_intent_client import AsyncClient, Client, Tls, UnavailableError

TEXT = "Speedbird 42A, squawk 4521"
INFER = {"inputs": [{"name": "TEXT", "datatype": "BYTES", "shape": [1, 1], "data": [TEXT]}]}
# For each call: the stock gRPC client's method and arguments, then the HTTP path and body.
ADMIN_CALLS = [
    ("load_model", ["ernie"], "repository/models/ernie/load", {}),
    ("unload_model", ["ernie"], "repository/models/ernie/unload", {}),
    ("get_model_repository_index", [], "repository/index", {}),
    (
        "register_system_shared_memory",
        ["region", "/atc-test-absent", 8],
        "systemsharedmemory/region/region/register",
        {"key": "/atc-test-absent", "offset": 0, "byte_size": 8},
    ),
    ("unregister_system_shared_memory", [], "systemsharedmemory/unregister", {}),
    ("register_cuda_shared_memory", ["region", b"", 0, 8], "cudasharedmemory/region/region/register", {}),
    ("update_log_settings", [{"log_verbose_level": 1}], "logging", {"log_verbose_level": 1}),
    ("update_trace_settings", [None, {"trace_rate": "1"}], "trace/setting", {"trace_rate": "1"}),
    ("update_trace_settings", ["router", {"trace_rate": "1"}], "models/router/trace/setting", {"trace_rate": "1"}),
]


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """The files by name. `foreign` comes from another authority than `server` and `client`."""
    folder, ours, theirs = tmp_path_factory.mktemp("pem"), trustme.CA(), trustme.CA()
    blobs = {"ca": ours.cert_pem, "foreign_ca": theirs.cert_pem}
    for name, authority in {"server": ours, "client": ours, "foreign": theirs}.items():
        issued = authority.issue_cert(f"{name}.test", *["127.0.0.1"] * (name == "server"))
        blobs |= {name: issued.cert_chain_pems[0], f"{name}_key": issued.private_key_pem}
    for name, blob in blobs.items():
        blob.write_to_path(folder / name)
    (folder / "junk").write_text("no PEM")
    return {name: folder / name for name in (*blobs, "junk", "absent")}


@pytest.fixture(scope="module")
def tls_server(pem):
    with Server(Settings(tls=ServerTls(pem["server"], pem["server_key"]))) as running:
        yield running


@pytest.fixture(scope="module")
def mutual_server(pem):
    with Server(Settings(tls=ServerTls(pem["server"], pem["server_key"], pem["ca"]))) as running:
        yield running


@pytest.fixture(params=["tls_server", "mutual_server"])
def secured(request, pem):
    """A server, and what a client needs for it."""
    own = (pem["client"], pem["client_key"]) if request.param == "mutual_server" else ()
    return request.getfixturevalue(request.param), Tls(pem["ca"], *own)


def assert_forbidden(server, path, body, headers=()):
    request = urllib.request.Request(f"http://127.0.0.1:{server.http_port}/v2/{path}", json.dumps(body).encode())
    request.headers.update(headers)
    with pytest.raises(urllib.error.HTTPError, match="403") as refusal:
        urllib.request.urlopen(request, timeout=60)
    with refusal.value as response:
        assert "restricted" in json.load(response)["error"]


def assert_unanswered(server, tls):
    with Client(server.url, tls=tls, retry=False) as client, pytest.raises(UnavailableError):
        client.parse(TEXT)


@pytest.mark.parametrize(("method", "arguments", "path", "body"), ADMIN_CALLS, ids=[call[2] for call in ADMIN_CALLS])
def test_a_client_cannot_unload_models_or_change_the_server(server, client, method, arguments, path, body):
    for key in (None, "", "wrong"):
        headers = {} if key is None else {"admin-key": key, "triton-grpc-protocol-admin-key": key}
        refused = pytest.raises(InferenceServerException, match="restricted")
        with triton.InferenceServerClient(server.url) as stock, refused:
            getattr(stock, method)(*arguments, headers=headers)
        assert_forbidden(server, path, body, headers)
    assert client.parse(TEXT)["callsigns"] == ["BAW42A"]


def test_both_clients_are_answered_over_tls(secured, recogniser):
    server, tls = secured

    async def ask():
        async with AsyncClient(server.url, tls=tls) as client:
            return await client.parse(TEXT)

    with Client(server.url, tls=tls) as client:
        assert [client.parse(TEXT)] == [asyncio.run(ask())] == recogniser.parse([TEXT])


def test_parse_is_answered_over_tls(secured, run):
    server, tls = secured
    own = ["--tls-cert", tls.certificate, "--tls-key", tls.key] if tls.key else []
    result = run("parse", "-", "--json", "--url", server.url, "--tls-ca", tls.authority, *own, stdin=TEXT)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["callsigns"] == ["BAW42A"]


def test_a_plaintext_client_gets_no_answer_from_a_tls_server(secured):
    assert_unanswered(secured[0], None)


def test_http_is_no_way_around_tls(secured):
    for model in ("atc_intent", "router", "router/versions/1"):
        assert_forbidden(secured[0], f"models/{model}/infer", INFER)
        assert_forbidden(secured[0], f"models/{model}/generate", {"TEXT": TEXT})
        assert_forbidden(secured[0], f"models/{model}/generate_stream", {"TEXT": TEXT})


def test_mutual_tls_turns_away_a_client_with_no_or_a_foreign_certificate(mutual_server, pem):
    assert_unanswered(mutual_server, Tls(pem["ca"]))
    assert_unanswered(mutual_server, Tls(pem["ca"], pem["foreign"], pem["foreign_key"]))


def test_a_certificate_gives_no_right_to_unload_models(mutual_server, pem):
    files = {"root_certificates": pem["ca"], "certificate_chain": pem["client"], "private_key": pem["client_key"]}
    refused = pytest.raises(InferenceServerException, match="restricted")
    with triton.InferenceServerClient(mutual_server.url, ssl=True, **files) as stock, refused:
        stock.unload_model("ernie")


def test_a_client_checks_the_authority_and_the_name_of_the_server(tls_server, pem):
    for tls in (Tls(), Tls(pem["foreign_ca"]), Tls(pem["ca"], server_name="other.test")):
        assert_unanswered(tls_server, tls)
    with Client(tls_server.url, tls=Tls(pem["ca"], server_name="server.test")) as client:
        assert client.parse(TEXT)["callsigns"] == ["BAW42A"]


@pytest.mark.parametrize("host", ["0.0.0.0", "", "192.0.2.1"])
def test_a_host_beyond_loopback_needs_tls_or_insecure(host, pem):
    # Settings alone open no socket.
    with pytest.raises(ValueError, match="give --tls-cert and --tls-key, or --insecure"):
        Settings(host=host)
    Settings(host=host, insecure=True)
    Settings(host=host, tls=ServerTls(pem["server"], pem["server_key"]))


@pytest.mark.parametrize(
    ("files", "culprit"),
    [
        ("junk server_key", "junk"),
        ("absent server_key", "absent"),
        ("server junk", "junk"),
        ("server client_key", "client_key"),
        ("server server_key junk", "junk"),
        ("server server_key absent", "absent"),
    ],
)
def test_a_bad_certificate_or_key_is_named_before_the_server_starts(pem, files, culprit):
    with pytest.raises(ValueError, match="no PEM certificate") as problem:
        Settings(tls=ServerTls(*map(pem.get, files.split())))
    assert str(pem[culprit]) in str(problem.value)


def test_a_certificate_without_its_key_is_explained(tls_server, pem, run):
    result = run("serve", "--grpc-port", 0, "--tls-cert", pem["server"])
    assert (result.returncode, result.stderr) == (1, "atc-intent: TLS needs both --tls-cert and --tls-key\n")
    with pytest.raises(ValueError, match="needs both a certificate and its key"):
        Client(tls_server.url, tls=Tls(pem["ca"], pem["client"]))


@pytest.mark.parametrize("files", ["junk", "ca junk client_key", "ca client junk", "ca client foreign_key"])
def test_a_client_names_its_own_bad_certificate_or_key(mutual_server, pem, files):
    tls = Tls(*map(pem.get, files.split()))
    with pytest.raises(ValueError, match="PEM"), Client(mutual_server.url, tls=tls, retry=False) as client:
        client.parse(TEXT)
