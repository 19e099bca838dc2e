"""Why a whole call failed. A row that fails alone has `error` in its reply instead."""


class ClientError(Exception):
    """The server failed, or one of the subclasses."""


class UnavailableError(ClientError):
    """No server answered at the address."""


class OverloadedError(UnavailableError):
    """The server's queue was full."""


class DeadlineError(ClientError):
    """The call's timeout passed while a server had the request."""


class RequestError(ClientError):
    """The server refused the request itself; sending it again cannot help."""
