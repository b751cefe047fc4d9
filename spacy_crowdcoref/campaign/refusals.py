"""Why a request is turned down. Any other `CrowdCorefError` stands for invalid content."""

from ..errors import CrowdCorefError, show


class Unauthorised(CrowdCorefError):
    """The token or key is missing or wrong."""


class NotFound(CrowdCorefError):
    """There is no such thing, or it is someone else's."""


class Conflict(CrowdCorefError):
    """The request is sound, but the campaign's state does not allow it."""


class NameTaken(Conflict):
    """The organiser has named somebody whose name a stranger may have chosen."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"somebody joined by the shared link as {show(name)}, and may not be whom you mean; "
            "use another name, or give --same-person if it is them"
        )


class TooLarge(CrowdCorefError):
    pass


class TooFast(CrowdCorefError):
    pass


class NotStored(CrowdCorefError):
    """The write failed, and the same request should be sent again."""
