"""Failures that a user can act on. Each message names the cause and, where there is one, the fix."""


class TenderlensError(Exception):
    """The root of all expected failures."""


class InvalidInputError(TenderlensError, ValueError):
    """A parameter, a setting or a record is wrong."""


class SourceError(TenderlensError):
    """A source cannot be read, so nothing of the load is kept."""


class NotFoundError(TenderlensError, LookupError):
    """No tender, key or the like has this id."""


class UnavailableError(TenderlensError):
    """A part that the answer needs is down, busy or not built yet."""


class TooOftenError(TenderlensError):
    """A limit of rate is used up for so many more seconds."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds
