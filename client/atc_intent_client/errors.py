"""Why a whole call failed. A row that fails alone has `error` in its reply instead."""


class ClientError(Exception):
    """The server failed, or one of the subclasses."""


class UnavailableError(ClientError):
    """No server answers at the address."""


class DeadlineError(ClientError):
    """The call's timeout passed."""


class RequestError(ClientError):
    """The server refused the request itself; sending it again cannot help."""
