"""The image, the compose file and the manifests agree with Kubernetes' schemas and with the server. None is run."""

import copy
import json
import re
from pathlib import Path
from unittest import mock

import kubernetes_validate
import pytest
import trustme
import yaml

from atc_intent import cli
from atc_intent.cli.options import DEFAULT_PORTS
from atc_intent.serving import server as supervisor
from atc_intent.serving.triton import DRAIN_SECONDS

DEPLOY = Path(__file__).parents[1] / "deploy"
KUBERNETES = DEPLOY / "kubernetes"
OLDEST_KUBERNETES = "1.30"

KUSTOMIZATION = yaml.safe_load((KUBERNETES / "kustomization.yaml").read_text())
FILES = sorted(path.name for path in KUBERNETES.glob("*.yaml") if path.name != "kustomization.yaml")
MANIFESTS = [manifest for name in FILES for manifest in yaml.safe_load_all((KUBERNETES / name).read_text())]
KINDS = {manifest["kind"]: manifest for manifest in MANIFESTS}
TEMPLATE = KINDS["Deployment"]["spec"]["template"]
POD = TEMPLATE["spec"]
(CONTAINER,) = POD["containers"]
PORTS = {port["name"]: port["containerPort"] for port in CONTAINER["ports"]}
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["atc-intent"]
DOCKERFILE = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "")
HEALTHCHECK, IMAGE_COMMAND = map(json.loads, re.findall(r"CMD (\[.*\])", DOCKERFILE))
XDG_FOLDERS = set(re.findall(r"XDG_(?:CACHE|DATA)_HOME=(\S+)", DOCKERFILE))


def parsed(command):
    assert command[0] == "atc-intent"
    with (
        mock.patch.object(cli.serve, "run") as run,
        mock.patch.object(cli, "signal"),
        mock.patch.object(cli, "logging"),
    ):
        cli.main(command[1:])
    return run.call_args.args[0]


@pytest.fixture
def settings_of(tmp_path, release):
    """What `serve` makes of a command, with stand-ins for the container's /tls and /release."""
    authority = trustme.CA()
    certificate = authority.issue_cert("atc-intent.default.svc")
    authority.cert_pem.write_to_path(tmp_path / "ca.crt")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "tls.crt")
    certificate.private_key_pem.write_to_path(tmp_path / "tls.key")

    def settings(command):
        words = [word.replace("=/tls/", f"={tmp_path}/").replace("=/release", f"={release.folder}") for word in command]
        return cli.serve._settings(parsed(words))

    return settings


@pytest.mark.parametrize("version", [OLDEST_KUBERNETES, kubernetes_validate.utils.latest_version()])
@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda manifest: manifest["kind"])
def test_manifests_fit_the_strict_schemas(manifest, version):
    kubernetes_validate.validate(manifest, version, strict=True)


def test_a_misspelt_field_is_rejected():
    deployment = copy.deepcopy(KINDS["Deployment"])
    container = deployment["spec"]["template"]["spec"]["containers"][0]
    container["readynessProbe"] = container.pop("readinessProbe")
    with pytest.raises(kubernetes_validate.ValidationError, match="readynessProbe"):
        kubernetes_validate.validate(deployment, OLDEST_KUBERNETES, strict=True)


def test_the_manifests_refer_to_each_other():
    assert sorted(KUSTOMIZATION["resources"]) == FILES
    assert [image["name"] for image in KUSTOMIZATION["images"]] == [CONTAINER["image"]]
    labels, service = TEMPLATE["metadata"]["labels"], KINDS["Service"]["spec"]
    assert (service["selector"], service["clusterIP"]) == (labels, "None")
    for kind in ("Deployment", "PodDisruptionBudget"):
        assert KINDS[kind]["spec"]["selector"] == {"matchLabels": labels}
    target = KINDS["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]
    assert target["name"] == KINDS[target["kind"]]["metadata"]["name"]


@pytest.mark.parametrize("command", [IMAGE_COMMAND, CONTAINER["args"]], ids=["image", "pod"])
def test_the_image_and_the_pods_serve_mutual_tls(command, settings_of):
    settings = settings_of(command)
    assert settings.host == "0.0.0.0" and settings.plans
    assert all(settings.tls) and not settings.insecure


def test_compose_goes_without_tls_on_the_hosts_loopback_only(settings_of):
    settings = settings_of(COMPOSE["command"])
    assert settings.host == "0.0.0.0" and settings.plans
    assert COMPOSE["ports"] == [f"127.0.0.1:{settings.grpc_port}:{settings.grpc_port}"]


def test_the_pods_ports_are_those_that_the_server_opens(settings_of):
    addresses = settings_of(CONTAINER["args"]).addresses()
    assert {name: port for name, (host, port) in addresses.items() if host == "0.0.0.0"} == PORTS
    assert TEMPLATE["metadata"]["annotations"]["prometheus.io/port"] == str(PORTS["metrics"])
    # A headless Service maps no ports.
    assert [port["port"] for port in KINDS["Service"]["spec"]["ports"]] == [PORTS["grpc"]]


def test_probes_ask_what_the_supervisor_answers():
    with (
        mock.patch.object(supervisor, "Triton") as triton,
        mock.patch.object(supervisor, "answering_probes") as answering,
    ):
        triton.return_value.fault.return_value = None
        with supervisor.Server() as server:
            answers = answering.call_args.args[1]
            requests = [CONTAINER[f"{kind}Probe"]["httpGet"] for kind in ("startup", "readiness", "liveness")]
            assert [answers[request["path"]]() for request in requests] == [True, True, True]
            # As while Triton restarts, which must not cost the pod its life.
            server.is_ready = False
            assert [answers[request["path"]]() for request in requests] == [False, False, True]
    assert {request["port"] for request in requests} == {"health"}
    assert HEALTHCHECK[-1] == f"http://127.0.0.1:{DEFAULT_PORTS['health']}{requests[1]['path']}"


def test_a_stop_outlasts_the_drain():
    assert POD["terminationGracePeriodSeconds"] > DRAIN_SECONDS + 3
    assert int(COMPOSE["stop_grace_period"].removesuffix("s")) > DRAIN_SECONDS + 3


def test_compose_keeps_the_folders_that_commands_use_without_options():
    assert {volume.split(":")[1] for volume in COMPOSE["volumes"]} == XDG_FOLDERS
    options = parsed(COMPOSE["command"])
    assert options.repository is None and options.grpc_port is None


def test_a_pod_has_its_files_and_can_write_where_the_server_does():
    volumes = {volume["name"]: volume for volume in POD["volumes"]}
    mounted = {mount["mountPath"]: volumes[mount["name"]] for mount in CONTAINER["volumeMounts"]}
    assert {path for path, volume in mounted.items() if "emptyDir" in volume} == {*XDG_FOLDERS, "/tmp", "/dev/shm"}
    assert mounted["/dev/shm"]["emptyDir"]["medium"] == "Memory"
    options = parsed(CONTAINER["args"])
    assert "secret" in mounted[str(options.tls_key.parent)]
    assert (KUBERNETES / "Dockerfile").read_text().endswith(f" . {options.release}\n")
    assert f"\nUSER {POD['securityContext']['runAsUser']}\n" in DOCKERFILE
