"""Locust's users. Importing this patches the process for gevent."""

import random
import time

import grpc
from grpc.experimental.gevent import init_gevent
from locust import User, task

from atc_intent_build.examples import Example
from atc_intent_client.client import DEFAULT_URL
from atc_intent_loadtest import traffic, wire
from atc_intent_loadtest.answers import Checker, WrongAnswerError

init_gevent()
CHECKER = Checker()
_TIMEOUT = 10


class GrpcUser(User):
    abstract = True
    host = DEFAULT_URL
    rows = 1

    def callsigns(self, example: Example) -> str | None:
        return ""

    def wait_time(self) -> float:
        # A pause for each text, so that a user of batches adds no more load than any other.
        return self.rows * random.expovariate(1) * self.environment.parsed_options.pause

    def on_start(self) -> None:
        # Otherwise all the users of a process would share one connection.
        self._channel = grpc.insecure_channel(self.host, [("grpc.use_local_subchannel_pool", 1)])
        self._infer = self._channel.unary_unary(wire.INFER)

    def on_stop(self) -> None:
        self._channel.close()

    @task
    def parse(self) -> None:
        examples = random.sample(traffic.transmissions(), self.rows)
        callsigns = self.callsigns(examples[0])
        request = wire.request([example.text for example in examples], callsigns)
        response, failure, started = b"", None, time.perf_counter()
        try:
            response = self._infer(request, timeout=_TIMEOUT)
        except grpc.RpcError as error:
            failure = f"{error.code().name}: {error.details()}"
        milliseconds = 1000 * (time.perf_counter() - started)
        if failure is None:
            try:
                CHECKER.check(examples, callsigns, wire.replies(response))
            except (WrongAnswerError, KeyError, ValueError) as problem:
                failure = repr(problem)
        self.environment.events.request.fire(
            request_type=type(self).__name__,
            name=traffic.kind(examples),
            response_time=milliseconds,
            response_length=len(response),
            exception=failure,
        )


class Plain(GrpcUser):
    """Sends an empty CALLSIGNS, as our client does."""

    weight = 4


class WithCallsigns(GrpcUser):
    weight = 3

    def callsigns(self, example: Example) -> str:
        return traffic.on_frequency(example)


class Stock(GrpcUser):
    """Leaves CALLSIGNS out, so Triton cannot batch it with the others."""

    weight = 2

    def callsigns(self, example: Example) -> None:
        return None


class Batches(GrpcUser):
    weight = 1
    rows = 16
