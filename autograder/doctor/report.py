"""What the trial of the sandbox tells the driver."""

import msgspec


class Report(msgspec.Struct):
    landlock_abi: int
    fallback_uid: int
    refused: dict[str, bool] = {}
    """Whether each attempt was, by what it set out to do."""
    unusable: dict[str, str] = {}
    """The error of each module that could not be imported or read."""
    failure: str = ""
    """Why the trial could not be finished."""
